//! Total delay on a road network with tolls, by repeated shortest paths and averaging of flows.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

pub const POINT: &[f64] = &[0.31, 0.12, 0.53, 0.24, 0.07, 0.46, 0.18, 9.0, 0.15];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct NodeId(usize);

#[derive(Clone, Copy, Debug, PartialEq, adjoin::Differentiable)]
struct Cost(f64);

#[adjoin::differentiable]
impl Eq for Cost {}

#[adjoin::differentiable]
impl PartialOrd for Cost {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[adjoin::differentiable]
impl Ord for Cost {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

#[derive(Debug, Clone, adjoin::Differentiable)]
struct Edge<E> {
    from: NodeId,
    to: NodeId,
    data: E,
}

#[derive(Debug, Clone, adjoin::Differentiable)]
struct Graph<E> {
    nodes: usize,
    edges: Vec<Edge<E>>,
}

#[adjoin::differentiable]
impl<E> Graph<E> {
    fn new() -> Self {
        Graph { nodes: 0, edges: Vec::new() }
    }

    fn connect(&mut self, from: usize, to: usize, data: E) {
        self.nodes = self.nodes.max(from.max(to) + 1);
        self.edges.push(Edge { from: NodeId(from), to: NodeId(to), data });
    }

    fn map<F, U>(&self, mut f: F) -> Graph<U>
    where
        F: FnMut(usize, &E) -> U,
    {
        let edges = self.edges.iter().enumerate().map(|(i, e)| Edge { from: e.from, to: e.to, data: f(i, &e.data) });
        Graph { nodes: self.nodes, edges: edges.collect() }
    }

    fn leaving(&self, node: NodeId) -> impl Iterator<Item = (usize, &Edge<E>)> {
        self.edges.iter().enumerate().filter(move |(_, edge)| edge.from == node)
    }
}

#[adjoin::differentiable]
impl Graph<f64> {
    fn shortest_path(&self, start: NodeId, goal: NodeId) -> Option<(f64, Vec<usize>)> {
        let mut best = vec![f64::INFINITY; self.nodes];
        let mut via: Vec<Option<usize>> = vec![None; self.nodes];
        let mut frontier = BinaryHeap::from([Reverse((Cost(0.0), start))]);
        best[start.0] = 0.0;
        while let Some(Reverse((Cost(cost), node))) = frontier.pop() {
            if node == goal {
                let path = std::iter::successors(via[goal.0], |&edge| via[self.edges[edge].from.0]);
                return Some((cost, path.collect()));
            }
            if cost > best[node.0] {
                continue;
            }
            for (index, Edge { to, data, .. }) in self.leaving(node) {
                let next = cost + data;
                if next < best[to.0] {
                    (best[to.0], via[to.0]) = (next, Some(index));
                    frontier.push(Reverse((Cost(next), *to)));
                }
            }
        }
        None
    }
}

#[derive(Debug, Clone, Copy, adjoin::Differentiable)]
struct Road {
    minutes: f64,
    capacity: f64,
}

#[adjoin::differentiable]
impl Road {
    fn delay(&self, flow: f64, congestion: f64) -> f64 {
        self.minutes * (1.0 + congestion * (flow / self.capacity).powi(4))
    }
}

fn network() -> Graph<Road> {
    let mut graph = Graph::new();
    let roads = [
        (0, 1, 2.0, 4),
        (0, 2, 3.1, 6),
        (1, 2, 0.7, 3),
        (1, 3, 3.3, 5),
        (2, 3, 1.9, 4),
        (2, 4, 4.2, 7),
        (3, 4, 1.3, 6),
    ];
    for (from, to, minutes, lanes) in roads {
        graph.connect(from, to, Road { minutes, capacity: lanes as f64 });
    }
    graph
}

#[derive(Debug, Default, adjoin::Differentiable)]
struct Report {
    flows: Vec<f64>,
    generalized_cost: f64,
    rounds: u32,
}

#[adjoin::differentiable]
fn assign(roads: &Graph<Road>, tolls: &[f64], demand: f64, congestion: f64) -> Result<Report, &'static str> {
    let mut report = Report { flows: vec![0.0; tolls.len()], ..Report::default() };
    while report.rounds < 8 {
        report.rounds += 1;
        let costs = roads.map(|i, road| road.delay(report.flows[i], congestion) + tolls[i]);
        let (cost, path) = costs.shortest_path(NodeId(0), NodeId(roads.nodes - 1)).ok_or("the goal is unreachable")?;
        let share = 1.0 / report.rounds as f64;
        report.flows.iter_mut().for_each(|flow| *flow *= 1.0 - share);
        path.into_iter().for_each(|edge| report.flows[edge] += share * demand);
        report.generalized_cost += share * (cost - report.generalized_cost);
    }
    Ok(report)
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let roads = network();
    let [tolls @ .., demand, congestion] = x else { panic!("too few parameters") };
    match assign(&roads, tolls, *demand, *congestion) {
        Ok(Report { flows, generalized_cost, .. }) => {
            let delay: f64 = roads.edges.iter().zip(&flows).map(|(edge, &f)| f * edge.data.delay(f, *congestion)).sum();
            let revenue: f64 = flows.iter().zip(tolls).map(|(f, t)| f * t).sum();
            delay + generalized_cost - 0.5 * revenue
        }
        Err(reason) => {
            eprintln!("{reason} at {x:?}");
            f64::MAX
        }
    }
}
