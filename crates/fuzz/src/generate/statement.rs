//! Statements that are run for their effect: assignments, branches, loops and exits.

use super::expression::Float;
use super::scope::{Shape, Variable};
use super::sequence::Source;
use super::{Feature, Generator, Helper};

impl Generator {
    /// The inside of a branch or a loop. What it declares reaches something outside.
    pub fn effects(&mut self, depth: u32) -> String {
        self.nested(|generator| {
            let outer: Vec<Variable> = generator.scope.variables.clone();
            let mut text: String = String::new();
            if depth > 0 && generator.chance(40) {
                text += &generator.binding(depth);
                if generator.scope.variables.last().is_some_and(|local| local.is_mutable) {
                    text += &generator.compound(depth);
                }
                let total: Float = generator.total_since(outer.len());
                let target: Option<String> = generator.nested(|generator| {
                    generator.scope.variables = outer;
                    generator.place()
                });
                text += &target.map(|target| format!("{target} += {};", total.text)).unwrap_or_default();
            } else {
                text += &generator.effect(depth);
            }
            if generator.chance(35) {
                text += &generator.effect(depth.min(1));
            }
            text
        })
    }

    pub fn effect(&mut self, depth: u32) -> String {
        if !self.scope.variables.iter().any(|variable| variable.is_mutable) {
            return String::new();
        }
        self.weighted(
            depth,
            &[
                (20, Self::assignment),
                (8, |generator, depth| (depth > 0).then(|| generator.compound(depth))),
                (8, Self::exit),
                (2, Self::bulk_change),
                (8, Self::aliased),
                (8, Self::other_assignment),
                (1, |_, _| Some(String::new())),
            ],
        )
    }

    /// A loop or a branch, unless there is no depth left.
    pub fn compound(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.effect(0) };
        self.weighted(
            depth,
            &[(12, Self::for_loop), (4, Self::in_place_loop), (8, Self::while_loop), (3, Self::branch)],
        )
    }

    /// A float that can be assigned.
    fn place(&mut self) -> Option<String> {
        let variable: Option<String> =
            self.pick(|variable| variable.is_float() && variable.is_mutable).map(|variable| variable.text);
        let field: Option<String> = self
            .pick(|variable| variable.shape == Shape::Point && variable.is_mutable)
            .map(|point| format!("{}.{}", point.text, self.one_of(&["u", "v"])));
        let places: Vec<String> = [variable, field, self.element(true)].into_iter().flatten().collect();
        self.random.choice(places)
    }

    pub fn assignment(&mut self, depth: u32) -> Option<String> {
        let place: String = self.place()?;
        let value: String = self.float(depth.clamp(1, 2) + u32::from(!self.scope.loops.is_empty() && depth > 1)).text;
        Some(match self.random.u32(..20) {
            0..=8 => format!("{place} += {value};"),
            9 | 10 => format!("{place} -= {value};"),
            11 => format!("{place} = {place} + {value};"),
            12 => format!("{place} *= 1.0 + 0.3 * f64::sin({value});"),
            13 => format!("{place} /= 1.2 + 0.3 * f64::cos({value});"),
            14 => format!("{place} = 0.5 * {place} + {value};"),
            15 => format!("{place} = f64::max({place}, {value});"),
            16 => format!("({place}, {}) = ({value}, {place});", self.place()?),
            _ => format!("{place} = {value};"),
        })
    }

    fn other_assignment(&mut self, depth: u32) -> Option<String> {
        let Variable { text: name, shape, .. } = self.pick(|variable| variable.is_mutable && !variable.is_float())?;
        Some(match shape {
            Shape::Counter if self.chance(50) => format!("{name} += 1;"),
            Shape::Counter => format!("{name} = ({name} + {}) % 7;", self.integer(1)),
            Shape::Flag => format!("{name} = {};", self.condition(1)),
            Shape::Option => format!("{name} = {};", self.option(depth.min(1))),
            Shape::Point if self.chance(50) => format!("{name} = {};", self.point(depth.min(1))),
            Shape::Point => format!("{name}.shear({});", self.isolated(|generator| generator.float(1)).text),
            Shape::Sequence { length } if length == "n" && self.scope.long_loops < 2 => {
                let helper: String = self.helper_of(Helper::Writer)?;
                format!("{{ let by = {}; {helper}(&mut {name}[..], by); }}", self.float(1).text)
            }
            _ => return None,
        })
    }

    fn bulk_change(&mut self, _: u32) -> Option<String> {
        let (name, length) = self.pick_sequence(true)?;
        let other: Option<Variable> = self.pick(|other| other.length() == Some(&length) && other.text != name);
        Some(match (other, self.random.u32(..if self.has(Feature::RareAdaptors) { 9 } else { 6 })) {
            (Some(other), 0 | 1) => format!("{name}.copy_from_slice(&{}[..]);", other.text),
            (Some(other), 2 | 3) if other.is_mutable && length == "n" && self.scope.has_picks => {
                format!("std::mem::swap(&mut {name}, &mut {});", other.text)
            }
            (_, 4) => format!("{{ let value = {}; {name}.fill(value); }}", self.float(1).text),
            (_, 6) => format!("{name}.reverse();"),
            (_, 7) => format!("{name}.rotate_left(1);"),
            (_, 8) => format!("{name}.sort_by(|left, right| left.total_cmp(right));"),
            _ => format!("{{ let (i, j) = ({}, {}); {name}.swap(i, j); }}", self.index(&length), self.index(&length)),
        })
    }

    /// Changes a float through a reference or a closure.
    fn aliased(&mut self, depth: u32) -> Option<String> {
        self.needs(Feature::Aliasing)?;
        let [first, second]: [String; 2] = [self.place()?, self.place()?];
        let value: String = format!("let by: f64 = {};", self.float(depth.min(2)).text);
        let change: String = match (self.pick_sequence(true), self.random.u32(..5)) {
            (_, 0) => {
                let chosen: String = format!("if {} {{ &mut {first} }} else {{ &mut {second} }}", self.condition(0));
                format!("let place = {chosen}; *place = *place * by.cos() + by;")
            }
            (_, 1) => format!("let old = std::mem::replace(&mut {first}, by); {second} += f64::sin(old);"),
            (_, 2) => format!("let mut step = |v: f64| {first} = f64::sin({first}) * v; step(by); step(0.7);"),
            (Some((name, length)), 3) if !length.contains("len") => {
                format!("let (low, high) = {name}.split_at_mut(1); high[0] += low[0].sin() * by; low[0] = high[0];")
            }
            _ => format!("let place = &mut {first}; *place += by * f64::cos(*place);"),
        };
        Some(format!("{{ {value} {change} }}"))
    }

    fn branch(&mut self, depth: u32) -> Option<String> {
        self.needs(Feature::Branches)?;
        let text: String = format!("if {} {{ {} }}", self.condition(1), self.effects(depth));
        Some(if self.chance(50) { format!("{text} else {{ {} }}", self.effects(depth)) } else { text })
    }

    fn exit(&mut self, depth: u32) -> Option<String> {
        self.needs(Feature::Exits)?;
        let exit: String = if self.scope.may_return && self.chance(25) {
            format!("return {}", self.float(1).text)
        } else {
            let innermost: usize = self.scope.loops.len().checked_sub(1)?;
            let label: String = self.scope.loops[self.random.usize(..=innermost)].clone();
            format!("{} {label}", self.one_of(&["break", "continue"]))
        };
        let last: String = if self.chance(30) { self.assignment(0).unwrap_or_default() } else { String::new() };
        Some(format!("if {} {{ {last} {exit}; }} {}", self.condition(1), self.assignment(depth).unwrap_or_default()))
    }

    /// Call this in a nested scope.
    fn loop_with(&mut self, head: &str, preamble: &str, depth: u32) -> String {
        let label: String = if self.has(Feature::Exits) && self.chance(40) { self.fresh("'l") } else { String::new() };
        self.scope.loops.push(label.clone());
        format!("{label}{} {head} {{ {preamble} {} }}", if label.is_empty() { "" } else { ":" }, self.effects(depth))
    }

    fn for_loop(&mut self, depth: u32) -> Option<String> {
        self.nested(|generator| {
            let source: Source = generator.source();
            generator.scope.variables.iter().any(|variable| variable.is_mutable).then_some(())?;
            Some(generator.loop_with(&format!("for {} in {}", source.pattern, source.iterator), "", depth))
        })
    }

    fn in_place_loop(&mut self, depth: u32) -> Option<String> {
        let (name, length) = self.pick_sequence(true)?;
        (self.scope.long_loops < 2).then_some(())?;
        self.nested(|generator| {
            generator.hide(&name);
            generator.scope.long_loops += 1;
            let element: String = generator.fresh("e");
            generator.declare(&format!("(*{element})"), Shape::FLOAT, true);
            let head: String = match (generator.pick_shape(&Shape::slice(&length)), generator.random.u32(..3)) {
                (Some(other), 0) => {
                    let partner: String = generator.fresh("v");
                    generator.freeze(&other.text);
                    generator.declare(&partner, Shape::FLOAT, false);
                    format!("for ({element}, &{partner}) in {name}.iter_mut().zip({}.iter())", other.text)
                }
                (_, 1) => {
                    format!("for ({}, {element}) in {name}.iter_mut().enumerate()", generator.index_pattern(&length))
                }
                _ => format!("for {element} in {name}.iter_mut()"),
            };
            Some(generator.loop_with(&head, "", depth))
        })
    }

    fn while_loop(&mut self, depth: u32) -> Option<String> {
        self.needs(Feature::WhileLoops)?;
        let counter: String = self.fresh("k");
        let limit: usize = self.random.usize(1..6);
        let text: String = self.nested(|generator| {
            generator.declare(&counter, Shape::Counter, false);
            let mut goes_on: String = format!("{counter} < {limit}");
            if generator.chance(60) {
                goes_on += &format!(" && {}", generator.isolated(|generator| generator.condition(1)));
            }
            let count: String = format!("{counter} += 1;");
            if generator.chance(70) {
                generator.loop_with(&format!("while {goes_on}"), &count, depth)
            } else {
                generator.loop_with("loop", &format!("if !({goes_on}) {{ break; }} {count}"), depth)
            }
        });
        Some(format!("let mut {counter}: usize = 0; {text}"))
    }
}
