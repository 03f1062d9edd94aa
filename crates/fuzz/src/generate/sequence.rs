//! Things to iterate over, which `for` loops and iterator chains share, and the chains themselves.

use super::expression::Float;
use super::scope::Shape;
use super::{Feature, Generator};

/// An iterator whose items have just been brought into scope.
pub struct Source {
    pub iterator: String,
    pub pattern: String,
    /// How many items there are, if that is known and is at least one.
    pub length: Option<String>,
}

impl Generator {
    /// Call this in a nested scope.
    pub fn source(&mut self) -> Source {
        let mut source: Source = self.weighted(
            0,
            &[(10, Self::long_range), (4, Self::short_range), (9, Self::elements), (3, Self::pieces), (6, Self::rows)],
        );
        self.freeze(&source.iterator);
        if self.chance(10) {
            source.iterator += ".rev()";
        }
        if self.chance(if self.has(Feature::RareAdaptors) { 35 } else { 4 }) {
            let [adaptor, count]: [&str; 2] =
                [self.one_of(&["skip", "take", "step_by"]), self.one_of(&["1", "2", "5"])];
            source = Source { iterator: format!("{}.{adaptor}({count})", source.iterator), length: None, ..source };
        }
        source
    }

    fn enter_long_loop(&mut self) -> Option<()> {
        (self.scope.long_loops < 2).then(|| self.scope.long_loops += 1)
    }

    fn long_range(&mut self, _: u32) -> Option<Source> {
        let (_, length) = self.pick_sequence(false)?;
        self.enter_long_loop()?;
        let outer: Option<String> = self.pick_shape(&Shape::index(&length)).map(|variable| variable.text);
        let index: String = self.fresh("i");
        let (range, neighbour): (String, Option<&str>) = match (outer, self.random.u32(..12)) {
            (Some(outer), 0..=2) => (format!("0..{outer}"), None),
            (Some(outer), 3) => (format!("0..={outer}"), None),
            (Some(outer), 4..=5) => (format!("{outer} + 1..{length}"), Some("- 1")),
            (_, 6) => (format!("1..{length}"), Some("- 1")),
            (_, 7) => (format!("0..{length} - 1"), Some("+ 1")),
            _ => (format!("0..{length}"), None),
        };
        if let Some(offset) = neighbour {
            self.declare(&format!("({index} {offset})"), Shape::index(&length), false);
        }
        self.declare(&index, Shape::index(&length), false);
        let is_whole: bool = range == format!("0..{length}");
        Some(Source { iterator: format!("({range})"), pattern: index, length: is_whole.then_some(length) })
    }

    fn short_range(&mut self, _: u32) -> Option<Source> {
        let index: String = self.fresh("j");
        let length: Option<String> = self.chance(65).then(|| self.random.usize(2..=4).to_string());
        let end: String = length.clone().unwrap_or_else(|| format!("{} % 4", self.integer(1)));
        self.declare(&index, Shape::index(length.as_deref().unwrap_or("3")), false);
        Some(Source { iterator: format!("(0usize..{end})"), pattern: index, length })
    }

    fn elements(&mut self, _: u32) -> Option<Source> {
        let (sequence, length) = self.pick_sequence(false)?;
        let other: String = self.pick_shape(&Shape::slice(&length))?.text;
        self.enter_long_loop()?;
        let (mut iterator, mut pattern): (String, String) = (format!("{sequence}.iter()"), self.element_pattern());
        if self.chance(35) {
            iterator += &format!(".zip({other}.iter())");
            pattern = format!("({pattern}, {})", self.element_pattern());
        } else if length == "n" && self.scope.has_picks && self.chance(15) {
            iterator += ".zip(picks)";
            pattern = format!("({pattern}, &{})", self.index_pattern("n"));
        }
        if self.chance(30) {
            iterator += ".enumerate()";
            pattern = format!("({}, {pattern})", self.index_pattern(&length));
        }
        Some(Source { iterator, pattern, length: Some(length) })
    }

    fn element_pattern(&mut self) -> String {
        let name: String = self.fresh("v");
        let is_copied: bool = self.chance(50);
        self.declare(&if is_copied { name.clone() } else { format!("(*{name})") }, Shape::FLOAT, false);
        if is_copied { format!("&{name}") } else { name }
    }

    pub fn index_pattern(&mut self, below: &str) -> String {
        let name: String = self.fresh("i");
        self.declare(&name, Shape::index(below), false);
        name
    }

    fn pieces(&mut self, _: u32) -> Option<Source> {
        let (sequence, _) = self.pick_sequence(false)?;
        self.enter_long_loop()?;
        let (method, size): (&str, &str) =
            (self.one_of(&["windows", "chunks_exact", "chunks"]), self.one_of(&["2", "3"]));
        let piece: String = self.fresh("w");
        let length: String = if method == "chunks" { format!("{piece}.len()") } else { size.to_owned() };
        self.declare(&piece, Shape::slice(&length), false);
        Some(Source { iterator: format!("{sequence}.{method}({size})"), pattern: piece, length: None })
    }

    fn rows(&mut self, _: u32) -> Option<Source> {
        self.pick_shape(&Shape::Rows)?;
        (self.scope.long_loops < 2).then_some(())?;
        let row: String = self.fresh("row");
        self.declare(&row, Shape::slice(&format!("{row}.len()")), false);
        let (iterator, pattern): (&str, String) = match self.random.u32(..3) {
            0 => ("rows.iter()", row),
            1 => ("rows.iter().zip(x)", format!("({row}, {})", self.element_pattern())),
            _ => ("rows.iter().enumerate()", format!("({}, {row})", self.index_pattern("n"))),
        };
        self.scope.long_loops = 1;
        Some(Source { iterator: iterator.to_owned(), pattern, length: Some("n".to_owned()) })
    }

    /// An iterator over floats, and its length as in [`Source`].
    pub fn mapped(&mut self, depth: u32) -> (String, Option<String>) {
        self.isolated(|generator| {
            let Source { iterator, pattern, length } = generator.source();
            let body: Float = if generator.chance(25) {
                generator.scope.may_return = true;
                Float { text: generator.body(1, depth), is_known: false }
            } else {
                generator.float(depth + 1)
            };
            let closure: String = if body.is_known {
                format!("|{pattern}| {}", body.text)
            } else {
                format!("|{pattern}| -> f64 {{ {} }}", body.text)
            };
            (format!("{iterator}.map({closure})"), length)
        })
    }

    pub fn reduction(&mut self, depth: u32) -> Option<Float> {
        self.needs(Feature::Chains)?;
        let (mut chain, _) = self.mapped(depth);
        if self.has(Feature::RareAdaptors) && self.chance(50) {
            chain += self.one_of(&[
                ".filter(|v| *v > 0.13)",
                ".take_while(|v| *v < 1.13)",
                ".skip_while(|v| *v < 0.13)",
                ".chain([0.5, -0.25])",
                ".scan(0.5, |state: &mut f64, v| { *state = (*state * v).cos(); Some(*state) })",
                ".flat_map(|v| [v.sin(), v])",
                ".filter_map(|v| (v > 0.13).then(|| v.ln()))",
            ]);
        } else if self.has(Feature::Branches) && self.chance(10) {
            chain += ".filter(|&v| v < 0.63)";
        }
        Some(Float::known(match self.random.u32(..10) {
            0 => format!("{chain}.map(|v| 1.0 + 0.2 * v.sin()).product::<f64>()"),
            1 => format!("{chain}.fold(f64::NEG_INFINITY, f64::max).max(-2.13)"),
            2 => {
                let step: &str =
                    self.one_of(&["total + v", "total * 0.5 + v", "total.sin() * v + 0.5", "total.min(v)"]);
                format!("{chain}.fold({}, |total: f64, v| {step})", self.isolated(|generator| generator.float(0)).text)
            }
            _ => format!("{chain}.sum::<f64>()"),
        }))
    }
}
