//! `let` statements, and the bodies that they add up to.

use super::expression::Float;
use super::scope::{Shape, Variable};
use super::sequence::Source;
use super::{Feature, Generator};

impl Generator {
    /// Statements and then a float that depends on every variable which they declare.
    pub fn body(&mut self, size: usize, depth: u32) -> String {
        let (statements, total) = self.nested(|generator| generator.statements_and_total(size, depth));
        format!("{statements} {}", total.text)
    }

    pub fn statements_and_total(&mut self, size: usize, depth: u32) -> (String, Float) {
        let first_local: usize = self.scope.variables.len();
        let has_state =
            |generator: &Self| generator.scope.variables[first_local..].iter().any(|local| local.is_mutable);
        let mut statements: String = String::new();
        for _ in 0..size {
            statements += &if has_state(self) && self.chance(70) { self.effect(depth) } else { self.binding(depth) };
        }
        if has_state(self) {
            statements += &self.compound(depth);
        }
        (statements, self.total_since(first_local))
    }

    /// A float that depends on every variable from the given one on.
    pub fn total_since(&mut self, first_local: usize) -> Float {
        let locals: Vec<Variable> = self.scope.variables[first_local..].to_vec();
        let mut parts: Vec<Float> = locals.iter().map(|local| self.summary(local)).collect();
        if parts.is_empty() || self.chance(40) {
            parts.push(self.float(if parts.is_empty() { 3 } else { 1 }));
        }
        let first: Float = parts.remove(0);
        parts.iter().fold(first, |total, part| total.combined(self.one_of(&["+", "+", "-", "*"]), part))
    }

    /// A float that depends on all of `variable`.
    pub fn summary(&mut self, variable: &Variable) -> Float {
        let name: &str = &variable.text;
        Float::known(match &variable.shape {
            Shape::Float { is_known } => return Float { text: name.to_owned(), is_known: *is_known },
            Shape::Index { .. } | Shape::Counter => format!("({name} as f64)"),
            Shape::Flag => return Float { text: format!("(if {name} {{ 0.7 }} else {{ 1.3 }})"), is_known: false },
            Shape::Sequence { length } => match self.random.u32(..4) {
                0 => format!("{name}[{}]", self.index(length)),
                1 => format!("{name}.iter().map(|v| v.sin()).sum::<f64>()"),
                _ => format!("{name}.iter().enumerate().map(|(i, v)| v * (1.0 + i as f64 * 0.1)).sum::<f64>()"),
            },
            Shape::Rows => format!("{name}[0][0]"),
            Shape::Point => format!("({name}.u * {name}.v)"),
            Shape::Option => format!("{name}.unwrap_or(0.3)"),
            Shape::Function => format!("{name}(0.6)"),
        })
    }

    pub fn binding(&mut self, depth: u32) -> String {
        self.weighted(
            depth.saturating_sub(1),
            &[
                (5, Self::constant),
                (9, Self::accumulator),
                (4, Self::reduced),
                (if depth > 2 { 22 } else { 4 }, Self::independent_loop),
                (if depth > 2 { 6 } else { 1 }, Self::running_extremum),
                (if depth > 2 { 10 } else { 0 }, Self::shifted_update),
                (if depth > 2 { 6 } else { 1 }, Self::scratch_loop),
                (if depth > 2 { 10 } else { 0 }, Self::flat_matrix_loops),
                (if depth > 2 { 5 } else { 0 }, Self::simulation),
                (if depth > 2 { 14 } else { 1 }, Self::recurrence),
                (if depth > 2 { 5 } else { 0 }, Self::layers),
                (3, Self::matrix),
                (9, Self::buffer),
                (2, Self::view),
                (8, Self::closure),
                (8, Self::record),
                (8, Self::optional),
                (1, Self::tuple),
                (2, |generator, depth| Some(generator.discrete()? + &generator.accumulator(depth)?)),
            ],
        )
    }

    fn define(&mut self, stem: &str, annotation: &str, value: &str, shape: Shape, is_mutable: bool) -> Option<String> {
        let name: String = self.fresh(stem);
        self.declare(&name, shape, is_mutable);
        Some(format!("let {} {name}{annotation} = {value};", if is_mutable { "mut" } else { "" }))
    }

    fn define_float(&mut self, value: Float, is_mutable: bool) -> Option<String> {
        let annotation: &str = self.one_of(&["", "", ": f64"]);
        let shape: Shape = Shape::Float { is_known: value.is_known || !annotation.is_empty() };
        self.define(if is_mutable { "s" } else { "t" }, annotation, &value.text, shape, is_mutable)
    }

    fn constant(&mut self, depth: u32) -> Option<String> {
        let value: Float = self.float(depth);
        self.define_float(value, false)
    }

    fn accumulator(&mut self, _: u32) -> Option<String> {
        let value: Float = if self.chance(60) { self.literal() } else { self.float(1) };
        self.define_float(value, true)
    }

    fn reduced(&mut self, depth: u32) -> Option<String> {
        let value: Float = self.reduction(depth.checked_sub(1)?)?;
        self.define_float(value, false)
    }

    /// A sum, a map or a scatter whose iterations read nothing that another writes, so that they can run in lanes.
    fn independent_loop(&mut self, depth: u32) -> Option<String> {
        let name: String = self.fresh("s");
        let fills_buffer: bool = self.scope.has_length && self.has(Feature::Buffers) && self.chance(50);
        let inner: u32 = depth.checked_sub(1)? + 1;
        let text: String = self.isolated(|generator| {
            let source: Source = generator.source();
            let place: String = if fills_buffer { format!("{name}[{}]", generator.index("n")) } else { name.clone() };
            let operator: &str = generator.one_of(&["+=", "+=", if fills_buffer { "=" } else { "-=" }]);
            let size: usize = generator.random.usize(0..=2);
            let (statements, term) = generator.nested(|generator| generator.statements_and_total(size, inner));
            let mut update: String = format!("{place} {operator} {};", term.text);
            if generator.has(Feature::Branches) && generator.chance(25) {
                let condition: String = generator.condition(1);
                update = generator.one_of(&[
                    format!("if {condition} {{ {update} }}"),
                    format!("if {condition} {{ continue; }} {update}"),
                ]);
            }
            format!("for {} in {} {{ {statements} {update} }}", source.pattern, source.iterator)
        });
        let (shape, start): (Shape, &str) =
            if fills_buffer { (Shape::slice("n"), "Vec<f64> = vec![0.0; n]") } else { (Shape::FLOAT, "f64 = 0.0") };
        self.declare(&name, shape, false);
        Some(format!("let mut {name}: {start}; {text}"))
    }

    fn buffer(&mut self, depth: u32) -> Option<String> {
        self.needs(Feature::Buffers)?;
        let (annotation, value, length): (&str, String, String) = match self.random.u32(..8) {
            0 => (": [f64; 3]", format!("[{}; 3]", self.float(0).text), "3".to_owned()),
            1 => (": [f64; 2]", format!("[{}, {}]", self.float(depth).text, self.float(0).text), "2".to_owned()),
            2 | 3 => {
                let (_, length) = self.pick_sequence(false)?;
                let filler: Float = if self.chance(60) { self.literal() } else { self.float(0) };
                (": Vec<f64>", format!("vec![{}; {length}]", filler.text), length)
            }
            4 => self.pick_sequence(false).map(|(sequence, length)| ("", format!("{sequence}.to_vec()"), length))?,
            5 => return self.pushed(depth),
            _ => {
                let (chain, length) = self.mapped(depth.checked_sub(1)?);
                (": Vec<f64>", format!("{chain}.collect()"), length?)
            }
        };
        let is_mutable: bool = !value.ends_with("collect()") || self.chance(40);
        self.define("b", annotation, &value, Shape::slice(&length), is_mutable)
    }

    /// A `Vec` that a loop fills.
    fn pushed(&mut self, depth: u32) -> Option<String> {
        let (name, first): (String, String) = (self.fresh("b"), self.float(0).text);
        let filling: String = self.nested(|generator| {
            let source: Source = generator.source();
            generator.declare(&format!("{name}[{name}.len() - 1].cos()"), Shape::FLOAT, false);
            let mut push: String = format!("{name}.push({});", generator.float(depth).text);
            if generator.has(Feature::Branches) && generator.chance(40) {
                push = format!("if {} {{ {push} }}", generator.condition(0));
            }
            format!("for {} in {} {{ {push} }}", source.pattern, source.iterator)
        });
        self.declare(&name, Shape::slice(&format!("{name}.len()")), false);
        Some(format!("let mut {name}: Vec<f64> = vec![{first}]; {filling}"))
    }

    /// A borrowed part of a sequence that never changes.
    fn view(&mut self, _: u32) -> Option<String> {
        let name: String = self.fresh("w");
        let (value, length): (String, String) = if self.pick_shape(&Shape::Rows).is_some() {
            (format!("&rows[{}]", self.index("n")), format!("{name}.len()"))
        } else {
            self.scope.has_picks.then_some(())?;
            let (sequence, index): (&str, String) = (self.one_of(&["x", "data"]), self.index("n"));
            match self.random.u32(..4) {
                0 => (format!("&{sequence}[{index}..]"), format!("{name}.len()")),
                1 => (format!("&{sequence}[..={index}]"), format!("{name}.len()")),
                2 => (format!("&{sequence}[1..3]"), "2".to_owned()),
                _ => (format!("if {} {{ x }} else {{ data }}", self.condition(0)), "n".to_owned()),
            }
        };
        self.declare(&name, Shape::slice(&length), false);
        Some(format!("let {name} = {value};"))
    }

    /// A closure that borrows what never changes, or copies its floats and may then change them.
    fn closure(&mut self, depth: u32) -> Option<String> {
        self.needs(Feature::Closures)?;
        let is_moving: bool = self.chance(40);
        let parameter: String = self.fresh("p");
        let body: String = self.nested(|generator| {
            let is_copy = |variable: &Variable| variable.is_float() && variable.text.chars().all(char::is_alphanumeric);
            generator.scope.variables.retain(|variable| match variable.shape {
                Shape::Function => false,
                _ if is_moving => is_copy(variable),
                _ => !variable.is_mutable && !variable.text.starts_with(['b', 's', 'k', 'q', 'o', 'c']),
            });
            generator.scope.loops.clear();
            generator.scope.may_return = true;
            generator.declare(&parameter, Shape::FLOAT, false);
            let effect: String = if is_moving { generator.assignment(1).unwrap_or_default() } else { String::new() };
            effect + &generator.float(depth + 1).text
        });
        let value: String = format!("{} |{parameter}: f64| -> f64 {{ {body} }}", if is_moving { "move" } else { "" });
        self.define("f", "", &value, Shape::Function, is_moving)
    }

    fn record(&mut self, depth: u32) -> Option<String> {
        self.needs(Feature::Structs)?;
        let value: String = self.point(depth);
        self.define("q", "", &value, Shape::Point, true)
    }

    fn optional(&mut self, depth: u32) -> Option<String> {
        self.needs(Feature::Options)?;
        let value: String = self.option(depth);
        self.define("o", "", &value, Shape::Option, true)
    }

    fn tuple(&mut self, depth: u32) -> Option<String> {
        let (name, first, second): (String, Float, Float) = (self.fresh("s"), self.float(depth), self.float(0));
        self.declare(&format!("{name}.0"), Shape::Float { is_known: first.is_known }, true);
        self.declare(&format!("{name}.1"), Shape::Float { is_known: second.is_known }, true);
        Some(format!("let mut {name} = ({}, {});", first.text, second.text))
    }

    fn discrete(&mut self) -> Option<String> {
        if self.has(Feature::Branches) && self.chance(50) {
            let value: String = self.condition(1);
            return self.define("c", "", &value, Shape::Flag, true);
        }
        let value: String = self.integer(1);
        self.define("k", ": usize", &value, Shape::Counter, true)
    }
}
