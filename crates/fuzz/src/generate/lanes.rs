//! The loops that the analysis of lanes treats specially, and the data that is hard to hold in lanes.

use super::expression::Float;
use super::scope::Shape;
use super::sequence::Source;
use super::{Feature, Generator};

impl Generator {
    /// A greatest or least term, perhaps beside a sum.
    pub fn running_extremum(&mut self, depth: u32) -> Option<String> {
        let [best, sum]: [String; 2] = [self.fresh("s"), self.fresh("s")];
        let text: String = self.isolated(|generator| {
            let Source { iterator, pattern, .. } = generator.source();
            let size: usize = generator.random.usize(0..=1);
            let (statements, term) = generator.statements_and_total(size, depth);
            let (method, also): (&str, String) = (generator.one_of(&["max", "min"]), generator.float(1).text);
            format!(
                "for {pattern} in {iterator} {{ {statements} {best} = {best}.{method}({}); {sum} += {also}; }}",
                term.text
            )
        });
        let start: Float = self.float(0);
        [&best, &sum].into_iter().for_each(|name| self.declare(name, Shape::FLOAT, false));
        Some(format!("let mut {best}: f64 = {}; let mut {sum}: f64 = 0.0; {text}", start.text))
    }

    /// A loop that reads and writes one buffer at places some way apart, which only the running program may know.
    pub fn shifted_update(&mut self, depth: u32) -> Option<String> {
        self.scope.has_picks.then_some(())?;
        let (name, index): (String, String) = (self.fresh("b"), self.fresh("i"));
        let gap: &str = self.one_of(&["picks[0]", "picks[1] / 4", "n / 2", "n / 8", "1", "8", "9", "16"]);
        let text: String = self.isolated(|generator| {
            generator.scope.long_loops += 1;
            let mut places: [String; 2] = [index.clone(), format!("({index} - gap)")];
            places.iter().for_each(|place| generator.declare(place, Shape::index("n"), false));
            generator.random.shuffle(&mut places);
            generator.declare(&format!("{name}[{}].sin()", places[1]), Shape::FLOAT, false);
            let (order, operator): (&str, &str) =
                (generator.one_of(&["", ".rev()"]), generator.one_of(&["=", "+=", "*="]));
            let term: String = format!("{name}[{}].cos() * f64::cos({})", places[1], generator.float(depth).text);
            format!(
                "let gap: usize = {gap}; for {index} in (gap..n){order} {{ {name}[{}] {operator} {term}; }}",
                places[0]
            )
        });
        self.declare(&name, Shape::slice("n"), false);
        Some(format!("let mut {name}: Vec<f64> = x.to_vec(); {{ {text} }}"))
    }

    /// A sum whose iterations share a buffer, which each one first overwrites, or nearly.
    pub fn scratch_loop(&mut self, depth: u32) -> Option<String> {
        (self.scope.has_length && self.scope.long_loops == 0).then_some(())?;
        let [sum, scratch, index]: [String; 3] = [self.fresh("s"), self.fresh("b"), self.fresh("j")];
        let length: &str = self.one_of(&["3", "(n % 5 + 1)", "(n % 5 + 1)", "n"]);
        let text: String = self.isolated(|generator| {
            let Source { iterator, pattern, .. } = generator.source();
            let filling: String = generator.nested(|generator| {
                generator.scope.long_loops = 2;
                generator.declare(&index, Shape::index(length), false);
                let first: &str = generator.one_of(&["0", "0", "0", "1"]);
                format!("for {index} in {first}..{length} {{ {scratch}[{index}] = {}; }}", generator.float(2).text)
            });
            let first_local: usize = generator.scope.variables.len();
            generator.declare(&scratch, Shape::slice(length), true);
            let change: String = if generator.chance(50) { generator.effect(depth.min(1)) } else { String::new() };
            let term: Float = generator.total_since(first_local);
            format!("for {pattern} in {iterator} {{ {filling} {change} {sum} += {}; }}", term.text)
        });
        self.declare(&sum, Shape::FLOAT, false);
        Some(format!("let mut {sum}: f64 = 0.0; let mut {scratch}: Vec<f64> = vec![0.5; {length}]; {text}"))
    }

    /// Rows of the program's own, and one of them to use.
    pub fn matrix(&mut self, depth: u32) -> Option<String> {
        self.needs(Feature::Rows)?;
        (self.scope.has_length && self.scope.long_loops < 2).then_some(())?;
        let [name, flat]: [String; 2] = [self.fresh("m"), self.fresh("b")];
        let (index, row): (String, String) = self.isolated(|generator| {
            generator.scope.long_loops = 2;
            let index: String = generator.index_pattern("n");
            let [first, second]: [String; 2] = [generator.float(depth).text, generator.float(0).text];
            let rows: [String; 2] = [format!("[{first}, {second}]"), format!("vec![{first}; {index} % 3 + 2]")];
            (index, generator.one_of(&rows))
        });
        let ty: &str = if row.starts_with('[') { "[f64; 2]" } else { "Vec<f64>" };
        self.declare(&flat, Shape::slice("n"), false);
        Some(format!(
            "let mut {name}: Vec<{ty}> = (0..n).map(|{index}| -> {ty} {{ {row} }}).collect();
            for i in 1..n {{ let above = {name}[i / 2][0]; {name}[i][1] *= above.cos(); }}
            let {flat}: Vec<f64> = {name}.iter().map(|row| row.iter().sum::<f64>() * row[1].cos()).collect();"
        ))
    }

    /// A number in [0, 1) from an integer, by arithmetic that each lane does for itself.
    pub fn pseudorandom(&mut self, _: u32) -> Option<Float> {
        let bits: String = format!("({} as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(9)", self.integer(0));
        Some(Float::known(format!("(({bits} >> 54) as f64 / 1024.0)")))
    }
}
