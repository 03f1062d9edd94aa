//! Structs and enums of every shape, their methods and their operators.

mod geometry {
    use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg};

    #[derive(Clone, Copy, Debug, Default, PartialEq, adjoin::Differentiable)]
    pub struct Point<T = f64> {
        pub x: T,
        pub y: T,
    }

    #[adjoin::differentiable]
    impl<T: num_traits::Float> Point<T> {
        pub fn new(x: T, y: T) -> Self {
            Point { x, y }
        }
        pub fn len(self) -> T {
            self.x.hypot(self.y)
        }
    }

    #[adjoin::differentiable]
    impl<T: Add<Output = T>> Add for Point<T> {
        type Output = Self;
        fn add(self, other: Self) -> Self {
            Self { x: self.x + other.x, y: self.y + other.y }
        }
    }

    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, adjoin::Differentiable)]
    pub struct Meters(pub f64);

    #[derive(Clone, Debug, adjoin::Differentiable)]
    pub struct Grid {
        columns: usize,
        cells: Vec<f64>,
    }

    #[adjoin::differentiable]
    impl Grid {
        pub const EDGE: f64 = 0.5;

        pub fn filled(rows: usize, columns: usize) -> Self {
            Self { columns, cells: vec![Self::EDGE; rows * columns] }
        }
        pub fn row(&self, row: usize) -> &[f64] {
            &self.cells[row * self.columns..][..self.columns]
        }
        pub fn corner(&mut self) -> &mut f64 {
            &mut self.cells[0]
        }
        pub fn iter(&self) -> impl Iterator<Item = &f64> {
            self.cells.iter()
        }
        pub fn get(&self, row: usize, column: usize) -> f64 {
            self[(row, column)]
        }
        pub fn set(&mut self, row: usize, column: usize, value: f64) {
            self[(row, column)] = value;
        }
        pub fn with_corner(mut self, value: f64) -> Self {
            *self.corner() = value;
            self
        }
    }

    #[adjoin::differentiable]
    impl Index<(usize, usize)> for Grid {
        type Output = f64;
        fn index(&self, (row, column): (usize, usize)) -> &f64 {
            &self.cells[row * self.columns + column]
        }
    }

    #[adjoin::differentiable]
    impl IndexMut<(usize, usize)> for Grid {
        fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
            &mut self.cells[row * self.columns + column]
        }
    }

    #[adjoin::differentiable]
    impl Mul<f64> for &Grid {
        type Output = Grid;
        fn mul(self, factor: f64) -> Grid {
            Grid { cells: self.cells.iter().map(|cell| cell * factor).collect(), ..*self }
        }
    }

    #[adjoin::differentiable]
    impl AddAssign<&Grid> for Grid {
        fn add_assign(&mut self, other: &Grid) {
            self.cells.iter_mut().zip(&other.cells).for_each(|(a, b)| *a += b);
        }
    }

    #[adjoin::differentiable]
    impl Neg for Meters {
        type Output = Meters;
        fn neg(self) -> Meters {
            Meters(-self.0)
        }
    }

    #[adjoin::differentiable]
    impl From<f64> for Meters {
        fn from(length: f64) -> Self {
            Self(length)
        }
    }

    #[adjoin::differentiable]
    impl std::iter::Sum for Meters {
        fn sum<I: Iterator<Item = Self>>(lengths: I) -> Self {
            lengths.fold(Meters(0.0), |a, Meters(b)| Meters(a.0 + b))
        }
    }

    #[adjoin::differentiable]
    impl std::ops::Deref for Meters {
        type Target = f64;
        fn deref(&self) -> &f64 {
            &self.0
        }
    }
}

#[adjoin::differentiable]
mod marked {
    use super::geometry::{Grid, Meters, Point};
    use std::rc::Rc;

    pub fn generic_struct(x: &[f64]) -> f64 {
        let origin = Point::new(1.0, 2.0);
        let mut walker: Point = Point::default();
        for pair in x.chunks(2) {
            walker = walker + Point { x: pair[0], y: pair[1] } + origin;
        }
        let cell = Point { x: 1usize, y: 2 } + Point { x: 1, y: 1 };
        if walker == origin { 0.0 } else { walker.len() * origin.len() * x[cell.x] }
    }

    pub fn accessors(x: &[f64]) -> f64 {
        let fixed = Grid::filled(2, 2);
        let mut grid = Grid::filled(2, 2).with_corner(x[0]);
        grid[(1, 1)] = x[1];
        grid[(0, 1)] += grid[(1, 1)] * Grid::EDGE;
        *grid.corner() *= x[2];
        grid.set(1, 0, 3.0);
        grid += &(&fixed * x[3]);
        grid += &fixed;
        let mut other = fixed.clone();
        other.set(0, 0, x[4]);
        grid.row(0).iter().product::<f64>() + grid.iter().sum::<f64>() * other.get(0, 0) * fixed[(0, 0)]
    }

    pub fn newtypes(x: &[f64]) -> f64 {
        let total: Meters = x.iter().copied().map(Meters).sum();
        let converted: Meters = x[0].into();
        let Meters(negated) = -Meters::from(x[1]);
        if total > Meters(1.0) { total.0 * negated + converted.sin() * *converted } else { 0.0 }
    }

    #[derive(Clone, Copy, PartialEq)]
    enum Activation {
        Tanh,
        Identity,
    }

    impl Activation {
        fn apply(self, v: f64) -> f64 {
            match self {
                Activation::Tanh => v.tanh(),
                Self::Identity => v,
            }
        }
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, adjoin::Differentiable)]
    enum Axis {
        X,
        Y,
    }

    impl Axis {
        const ALL: [Axis; 2] = [Axis::X, Axis::Y];

        fn of(self, point: Point) -> f64 {
            use Axis::*;
            match self {
                X => point.x,
                Y => point.y,
            }
        }
    }

    pub fn enums_without_floats(x: &[f64]) -> f64 {
        let layers = [Activation::Tanh, Activation::Identity];
        let through = layers.iter().fold(x[0], |v, layer| layer.apply(v * x[1]));
        let axis = if x[0] > 0.0 { Axis::Y } else { Axis::X };
        let point = Point { x: x[2], y: x[3] };
        let both: f64 = Axis::ALL.iter().filter(|&&other| other != axis).map(|other| other.of(point)).sum();
        through + axis.of(point) * x[axis as usize] + both
    }

    #[derive(adjoin::Differentiable)]
    enum Tree<T> {
        Leaf(T),
        Branch(Vec<Tree<T>>),
    }

    impl<T: Copy> Tree<T> {
        fn visit(&self, visitor: &mut impl FnMut(T)) {
            match self {
                Tree::Leaf(value) => visitor(*value),
                Tree::Branch(children) => children.iter().for_each(|child| child.visit(visitor)),
            }
        }
    }

    #[derive(adjoin::Differentiable)]
    struct Link {
        weight: f64,
        next: Option<Rc<Link>>,
    }

    pub fn recursive_types(x: &[f64]) -> f64 {
        let tree = Tree::Branch(vec![Tree::Leaf(2.0), Tree::Branch(x.iter().map(|&v| Tree::Leaf(v)).collect())]);
        let mut product = 1.0;
        tree.visit(&mut |leaf| product *= leaf);
        let mut head = None;
        for &weight in x {
            head = Some(Rc::new(Link { weight, next: head }));
        }
        let links = std::iter::successors(head.as_deref(), |link| link.next.as_deref());
        links.fold(product, |total, link| 0.5 * total + link.weight)
    }

    #[derive(adjoin::Differentiable)]
    struct Cursor<'a> {
        rest: &'a [f64],
        taken: &'a mut Vec<f64>,
    }

    impl<'a> Cursor<'a> {
        fn take(&mut self, count: usize) -> &'a [f64] {
            let (head, rest) = self.rest.split_at(count);
            self.rest = rest;
            self.taken.extend(head);
            head
        }
    }

    impl Iterator for Cursor<'_> {
        type Item = f64;
        fn next(&mut self) -> Option<f64> {
            (!self.rest.is_empty()).then(|| Cursor::take(self, 1)[0])
        }
    }

    pub fn borrowing_struct(x: &[f64]) -> f64 {
        let mut taken = vec![1.0];
        let mut cursor = Cursor { rest: x, taken: &mut taken };
        let head = Cursor::take(&mut cursor, 2);
        let rest: f64 = cursor.map(f64::sin).sum();
        head[1] * rest + taken[3]
    }

    #[derive(Clone, adjoin::Differentiable)]
    struct Settings {
        gain: f64,
        limit: Option<f64>,
        name: String,
        range: std::ops::Range<f64>,
    }

    impl Default for Settings {
        fn default() -> Self {
            Settings { gain: 2.0, limit: None, name: "plain".into(), range: 0.0..1.0 }
        }
    }

    impl Settings {
        fn gain(mut self, gain: f64) -> Self {
            self.gain = gain;
            self
        }
        fn limit(&mut self, limit: f64) -> &mut Self {
            self.limit = Some(limit);
            self
        }
        fn apply(&self, v: f64) -> f64 {
            (self.gain * v).min(self.limit.unwrap_or(f64::INFINITY)) * self.range.end + self.name.len() as f64
        }
    }

    pub fn builders(x: &[f64]) -> f64 {
        let updated = Settings { gain: x[0], ..Default::default() };
        let mut changed = Settings::default();
        changed.gain += x[1];
        changed.limit(5.0).limit(x[3]);
        let fixed = Settings::default().gain(3.0);
        updated.apply(x[2]) + changed.apply(4.0) + fixed.apply(x[4]) * Settings::default().gain(x[5]).apply(1.0)
    }
}

agree_with_differences! {
    generic_struct accessors newtypes enums_without_floats recursive_types borrowing_struct builders
}
