//! Log likelihood of a DNA alignment on a tree in Newick notation, with rate classes and rescaling.

use std::collections::HashMap;
use std::iter::Peekable;
use std::str::Chars;

pub const POINT: &[f64] = &[0.1, 0.2, 0.05, 0.3, 0.15, 0.12, 0.22, 0.4, 2.5, 0.45, 0.7];

const TREE: &str = "((a,b),((c,d),e))";
const ALIGNMENT: [(char, &str); 5] =
    [('a', "ACGTTAGC"), ('b', "ACGTCAGC"), ('c', "ATGT-AGT"), ('d', "ATGACAGT"), ('e', "GCGTTAAC")];

type Partial = [f64; 4];
type Transition = [[f64; 4]; 4];

#[derive(Debug, adjoin::Differentiable)]
enum Node {
    Leaf(char),
    Fork(Vec<(f64, Node)>),
}

#[adjoin::differentiable]
fn parse(text: &mut Peekable<Chars>, lengths: &mut dyn Iterator<Item = f64>) -> Option<Node> {
    match text.next()? {
        '(' => {
            let mut children = Vec::new();
            loop {
                let child = parse(text, lengths)?;
                children.push((lengths.next()?, child));
                if text.next_if_eq(&')').is_some() {
                    return Some(Node::Fork(children));
                }
                text.next_if_eq(&',')?;
            }
        }
        name => Some(Node::Leaf(name)),
    }
}

#[adjoin::differentiable]
trait Substitution {
    fn frequencies(&self) -> Partial {
        [0.25; 4]
    }
    fn transition(&self, distance: f64) -> Transition;
}

#[derive(adjoin::Differentiable)]
struct Tamura {
    kappa: f64,
    gc: f64,
}

#[adjoin::differentiable]
fn multiply(a: &Transition, b: &Transition) -> Transition {
    a.map(|row| std::array::from_fn(|j| row.iter().zip(b).map(|(r, other)| r * other[j]).sum()))
}

#[adjoin::differentiable]
impl Substitution for Tamura {
    fn frequencies(&self) -> Partial {
        let (strong, weak) = (self.gc / 2.0, (1.0 - self.gc) / 2.0);
        [weak, strong, strong, weak]
    }

    fn transition(&self, distance: f64) -> Transition {
        const SQUARINGS: u32 = 6;
        let step = distance / (1 << SQUARINGS) as f64;
        let mut matrix: Transition = Default::default();
        for (i, row) in matrix.iter_mut().enumerate() {
            for (j, frequency) in self.frequencies().into_iter().enumerate().filter(|&(j, _)| j != i) {
                row[j] = step * frequency * if i % 2 == j % 2 { self.kappa } else { 1.0 };
            }
            row[i] = 1.0 - row.iter().sum::<f64>();
        }
        (0..SQUARINGS).fold(matrix, |m, _| multiply(&m, &m))
    }
}

fn observed(base: u8) -> Partial {
    match b"ACGT".iter().position(|&known| known == base) {
        Some(index) => std::array::from_fn(|i| if i == index { 1.0 } else { 0.0 }),
        None => [1.0; 4],
    }
}

fn patterns() -> Vec<(HashMap<char, Partial>, usize)> {
    let mut counts = std::collections::BTreeMap::new();
    for site in 0..ALIGNMENT[0].1.len() {
        *counts.entry(ALIGNMENT.map(|(name, bases)| (name, bases.as_bytes()[site]))).or_insert(0) += 1;
    }
    counts
        .into_iter()
        .map(|(column, n)| (column.iter().map(|&(name, base)| (name, observed(base))).collect(), n))
        .collect()
}

#[adjoin::differentiable]
impl Node {
    fn total_length(&self) -> f64 {
        let Node::Fork(children) = self else { return 0.0 };
        children.iter().map(|(length, child)| length + child.total_length()).sum()
    }

    fn prune<M>(&self, model: &M, rate: f64, column: &HashMap<char, Partial>, log_scale: &mut f64) -> Partial
    where
        M: Substitution,
    {
        match self {
            Node::Leaf(name) => column[name],
            Node::Fork(children) => {
                let mut partial = [1.0; 4];
                for (length, child) in children {
                    let below = child.prune(model, rate, column, log_scale);
                    for (p, row) in partial.iter_mut().zip(model.transition(rate * length)) {
                        *p *= (0..4).map(|j| row[j] * below[j]).sum::<f64>();
                    }
                }
                let largest = partial.into_iter().reduce(f64::max).unwrap();
                *log_scale += largest.ln();
                partial.map(|p| p / largest)
            }
        }
    }
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let mut values = x.iter().copied();
    let tree = parse(&mut TREE.chars().peekable(), &mut values).expect("a tree");
    let (Some(kappa), Some(gc), Some(spread)) = (values.next(), values.next(), values.next()) else {
        panic!("three parameters follow the lengths");
    };
    let model = Tamura { kappa, gc };
    let rates = [-1.0, 0.0, 1.0].iter().map(|z| (z * spread).exp()).collect::<Vec<f64>>();
    let mut total = -10.0 * tree.total_length();
    for (column, count) in patterns() {
        let site = rates.iter().fold(0.0, |site, &rate| {
            let mut log_scale = 0.0;
            let root = tree.prune(&model, rate, &column, &mut log_scale);
            site + log_scale.exp() * root.iter().zip(model.frequencies()).map(|(p, f)| p * f).sum::<f64>()
        });
        total += count as f64 * (site / rates.len() as f64).ln();
    }
    total
}
