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
        let [name, index, sum]: [String; 3] = ["b", "i", "s"].map(|stem| self.fresh(stem));
        let gap: &str =
            self.one_of(&["picks[0]", "picks[1] / 4", "n / 2", "n / 8", "1", "1", "2", "3", "8", "9", "16"]);
        let text: String = self.isolated(|generator| {
            generator.scope.long_loops += 1;
            let mut places: [String; 2] = [index.clone(), format!("({index} - gap)")];
            places.iter().for_each(|place| generator.declare(place, Shape::index("n"), false));
            generator.random.shuffle(&mut places);
            generator.declare(&format!("{name}[{}].sin()", places[1]), Shape::FLOAT, false);
            let (order, operator): (&str, &str) =
                (generator.one_of(&["", ".rev()"]), generator.one_of(&["=", "+=", "*="]));
            let term: String = format!("{name}[{}].cos() * f64::cos({})", places[1], generator.float(depth).text);
            let mut steps: [String; 2] = [
                format!("{name}[{}] {operator} {};", places[0], generator.one_of(&[term.as_str(), &term, "a.cos()"])),
                format!("{sum} += {name}[{}].exp() * {};", generator.one_of(&places), generator.float(0).text),
            ];
            generator.random.shuffle(&mut steps);
            format!("let gap: usize = {gap}; for {index} in (gap..n){order} {{ {} }}", steps.concat())
        });
        self.declare(&name, Shape::slice("n"), false);
        self.declare(&sum, Shape::FLOAT, false);
        Some(format!("let mut {name}: Vec<f64> = x.to_vec(); let mut {sum}: f64 = 0.0; {{ {text} }}"))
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

    /// Each row of one flat matrix against each row of another, as in a mixture, a layer or a clustering.
    pub fn flat_matrix_loops(&mut self, _: u32) -> Option<String> {
        self.scope.has_picks.then_some(())?;
        let [sum, best, inner, row, other, column]: [String; 6] =
            ["s", "s", "s", "i", "i", "j"].map(|stem| self.fresh(stem));
        let width: &str = self.one_of(&["2", "3", "n % 3 + 1", "n % 6 + 1", "picks[0] % 5 + 1"]);
        let text: String = self.isolated(|generator| {
            generator.scope.long_loops = 2;
            let [points, centers]: [String; 2] =
                [(); 2].map(|()| generator.pick_shape(&Shape::slice("n")).map_or("x".to_owned(), |list| list.text));
            let (count, point): (&str, String) = match generator.random.u32(..4) {
                0 => ("n", format!("rows[{row}][{column} % rows[{row}].len()]")),
                1 => ("n / width", format!("{points}[{column} * (n / width) + {row}]")),
                _ => ("n / width", format!("{points}[{row} * width + {column}]")),
            };
            [&row, &other].into_iter().for_each(|index| generator.declare(index, Shape::index("n"), false));
            let center: String = format!("{centers}[{other} * width + {column}]");
            let term: String = generator.nested(|generator| {
                [&point, &center].into_iter().for_each(|element| generator.declare(element, Shape::FLOAT, false));
                let terms: [String; 3] =
                    [format!("{point} * {center}"), format!("({point} - {center}).powi(2)"), generator.float(2).text];
                generator.one_of(&terms)
            });
            generator.declare(&inner, Shape::FLOAT, false);
            let score: String = format!("{inner} + {}", generator.float(1).text);
            let update: String = generator.one_of(&[
                format!("{best} += f64::sin({score}).exp();"),
                format!("{best} = {best}.min({score});"),
                format!("let score = {score}; if score < {best} {{ {best} = score; }}"),
            ]);
            let (finish, first): (&str, &str) =
                (generator.one_of(&["", ".abs().ln_1p()", " * a"]), generator.one_of(&["0", "0", &other]));
            format!(
                "let width: usize = {width};
                for {row} in 0..{count} {{
                    let mut {best}: f64 = 3.0;
                    for {other} in 0..(n / width).min(3) {{
                        let mut {inner}: f64 = 0.0;
                        for {column} in {first}..width {{ {inner} += {term}; }}
                        {update}
                    }}
                    {sum} += {best}{finish};
                }}"
            )
        });
        self.declare(&sum, Shape::FLOAT, false);
        Some(format!("let mut {sum}: f64 = 0.0; {{ {text} }}"))
    }

    /// A sum over paths that draw from one generator of random numbers.
    pub fn simulation(&mut self, _: u32) -> Option<String> {
        let [sum, level, state]: [String; 3] = ["s", "s", "k"].map(|stem| self.fresh(stem));
        let text: String = self.isolated(|generator| {
            let Source { iterator, pattern, .. } = generator.source();
            generator.scope.long_loops = 2;
            let (start, steps): (String, String) = (generator.float(0).text, generator.integer(1));
            generator.declare(&level, Shape::FLOAT, false);
            let draw: String = format!("{state} = {state}.wrapping_mul(6364136223846793005).wrapping_add(1);");
            let mut step: String =
                format!("{draw} {level} += f64::sin({}) * (({state} >> 54) as f64 / 1024.0);", generator.float(1).text);
            if generator.chance(30) {
                step = format!("if {} {{ {step} }}", generator.condition(0));
            }
            if generator.chance(70) {
                step = format!("for _ in 0..{steps} % 5 {{ {step} }}");
            }
            format!(
                "for {pattern} in {iterator} {{ let mut {level}: f64 = {start}; {step} {sum} += {level}.max(0.13); }}"
            )
        });
        self.declare(&sum, Shape::FLOAT, false);
        Some(format!("let mut {sum}: f64 = 0.0; let mut {state}: u64 = 7; {text} {sum} += ({state} >> 60) as f64;"))
    }

    /// A sum over samples, each of which goes through some layers that replace its `Vec`.
    pub fn layers(&mut self, _: u32) -> Option<String> {
        (self.scope.has_length && self.scope.long_loops == 0).then_some(())?;
        let [sum, signal, unit]: [String; 3] = ["s", "b", "j"].map(|stem| self.fresh(stem));
        let text: String = self.isolated(|generator| {
            let Source { iterator, pattern, .. } = generator.source();
            generator.scope.long_loops = 2;
            let [first, weight]: [String; 2] = [(); 2].map(|()| generator.float(1).text);
            let (count, width): (&str, String) = (
                generator.one_of(&["2", "n % 4", "n % 3 + 5"]),
                generator.one_of(&["n % 4".to_owned(), "2".to_owned()]),
            );
            let mut layer: String = format!(
                "{signal} = (0..{width} + 1).map(|{unit}| -> f64 {{
                    {signal}.iter().map(|v| f64::sin(v * ({weight}) + {unit} as f64)).sum::<f64>() * 0.3
                }}).collect();"
            );
            if generator.chance(25) {
                layer = format!("if {} {{ {layer} }}", generator.condition(0));
            }
            format!(
                "for {pattern} in {iterator} {{
                    let mut {signal}: Vec<f64> = vec![{first}, 0.5];
                    for _ in 0..{count} {{ {layer} }}
                    {sum} += {signal}[0];
                }}"
            )
        });
        self.declare(&sum, Shape::FLOAT, false);
        Some(format!("let mut {sum}: f64 = 0.0; {text}"))
    }

    /// A few floats that each iteration hands to the next, as in a filter or a time step, and a sum over them.
    pub fn recurrence(&mut self, _: u32) -> Option<String> {
        let state: Vec<String> = (0..self.random.usize(1..=3)).map(|_| self.fresh("s")).collect();
        let [sum, clock]: [String; 2] = [self.fresh("s"), self.fresh("s")];
        let starts: String =
            state.iter().map(|name| format!("let mut {name}: f64 = {};", self.float(0).text)).collect();
        let text: String = self.isolated(|generator| {
            let Source { iterator, pattern, .. } = generator.source();
            generator.scope.long_loops = 2;
            state.iter().chain([&clock]).for_each(|name| generator.declare(name, Shape::FLOAT, false));
            let mut steps: Vec<String> =
                vec![format!("{clock} += 0.1;"), format!("{sum} += {};", generator.float(2).text)];
            for name in &state {
                let (other, input, test): (String, String, String) =
                    (generator.one_of(&state), generator.float(1).text, generator.condition(0));
                let mix: String = format!("{name} = 0.6 * {name} + 0.3 * f64::sin({other} + {input});");
                steps.push(generator.one_of(&[
                    format!("{name} = 0.5 * {name} + {other}.cos() * f64::tanh({input});"),
                    format!("if {test} {{ {mix} }} else {{ {name} *= 0.9; }}"),
                    format!("{name} = (0.8 * {other}).max(f64::cos({input}));"),
                    mix,
                ]));
            }
            generator.random.shuffle(&mut steps);
            format!("for {pattern} in {iterator} {{ {} }}", steps.concat())
        });
        state.iter().chain([&sum]).for_each(|name| self.declare(name, Shape::FLOAT, false));
        Some(format!("{starts} let mut {sum}: f64 = 0.0; let mut {clock}: f64 = 0.0; {text}"))
    }

    /// A choice that neighbouring iterations often make differently, between arms that both need records.
    pub fn divergent(&mut self, depth: u32) -> Option<Float> {
        self.needs(Feature::Branches)?;
        let [test, first, second]: [String; 3] = [0, depth, depth].map(|depth| self.float(depth).text);
        Some(Float::known(format!("(if {test} > 0.13 {{ f64::tanh({first}) }} else {{ f64::cos({second}) }})")))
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
