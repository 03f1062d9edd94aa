//! What is known about the floats in a value.

/// Which floats of a value are active scalars. A reference, a container or an iterator has the flow of its items.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Flow {
    /// It has no floats.
    #[default]
    Discrete,
    /// No differentiated value reaches it, and it has the type that the user wrote.
    Plain,
    /// It is made of the standard library's types, and every float is active.
    Twin,
    /// It has its twin's type, but a part of it may have no twin and hold plain floats.
    Named,
    /// It is made of the standard library's types, and its floats are the elements of a table parameter.
    Table,
    /// Only rustc knows.
    Mixed,
    /// A tuple.
    Tuple(Vec<Flow>),
}

impl Flow {
    /// Whether it has the type that the user wrote.
    pub fn is_plain(&self) -> bool {
        matches!(self.whole(), Flow::Discrete | Flow::Plain)
    }

    /// Whether it has the type that the twin wants.
    pub fn is_twin(&self) -> bool {
        matches!(self.whole(), Flow::Discrete | Flow::Twin | Flow::Named)
    }

    /// Whether it has no floats.
    pub fn is_discrete(&self) -> bool {
        self.whole() == Flow::Discrete
    }

    /// The flow with the parts of a tuple merged.
    pub fn whole(&self) -> Flow {
        match self {
            Flow::Tuple(parts) => parts.iter().fold(Flow::Discrete, |merged, part| merged.join(part)),
            other => other.clone(),
        }
    }

    /// The flow of a value that has parts of both.
    pub fn join(&self, other: &Flow) -> Flow {
        match (self.whole(), other.whole()) {
            (Flow::Discrete, only) | (only, Flow::Discrete) => only,
            (left, right) if left == right => left,
            (Flow::Twin | Flow::Named, Flow::Twin | Flow::Named) => Flow::Named,
            _ => Flow::Mixed,
        }
    }

    /// The flow of an item of this container.
    pub fn item(&self) -> Flow {
        if *self == Flow::Named { Flow::Mixed } else { self.clone() }
    }

    /// The flow of some unknown part.
    pub fn part(&self) -> Flow {
        self.whole().item()
    }

    /// The flow of a field, or of what a method of unknown kind gives.
    pub fn opaque(&self) -> Flow {
        if self.is_plain() { Flow::Plain } else { Flow::Mixed }
    }

    /// The flow after its plain floats have been lifted.
    pub fn lifted(&self) -> Flow {
        match self {
            Flow::Table => Flow::Twin,
            Flow::Plain | Flow::Mixed => Flow::Named,
            Flow::Tuple(parts) => Flow::Tuple(parts.iter().map(Flow::lifted).collect()),
            settled => settled.clone(),
        }
    }

    /// The flow of a value of the same type that is plain, or the elements of a table.
    pub(super) fn with_floats(&self, floats: &Flow) -> Flow {
        match self {
            Flow::Discrete => Flow::Discrete,
            Flow::Tuple(parts) => Flow::Tuple(parts.iter().map(|part| part.with_floats(floats)).collect()),
            Flow::Twin => floats.clone(),
            _ => floats.opaque(),
        }
    }
}
