//! Ready-made uses of the standard library and of the user's own types, around random parts.

use super::expression::Float;
use super::{Feature, Generator};

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.starts_with("//"))
}

/// The items that the idioms in `program` need.
pub fn items_for(program: &str) -> String {
    let items = lines(include_str!("items.txt")).filter_map(|line| line.split_once(' '));
    items.filter(|(name, _)| program.contains(name)).map(|(_, items)| items).collect()
}

impl Generator {
    pub fn idiom(&mut self, depth: u32) -> Option<Float> {
        self.needs(Feature::Idioms)?;
        let mut text: String = self.one_of(&lines(include_str!("idioms.txt")).collect::<Vec<&str>>()).to_owned();
        if text.contains('$') {
            (self.scope.long_loops < 2).then_some(())?;
            text = text.replace('$', &self.pick_sequence(false)?.0);
        }
        self.isolated(|generator| {
            let mut filled: String = String::new();
            for (position, piece) in text.split('@').enumerate() {
                filled += &if position > 0 { generator.float(depth.min(1)).text } else { String::new() };
                for (position, piece) in piece.split("%%").enumerate() {
                    filled +=
                        &if position > 0 { format!("({} + 0usize)", generator.integer(0)) } else { String::new() };
                    filled += piece;
                }
            }
            Some(Float::known(format!("({filled})")))
        })
    }
}
