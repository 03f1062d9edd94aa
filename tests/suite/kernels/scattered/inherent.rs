//! Methods that stand apart from their types.

use super::types::{Grid, Spring};

#[adjoin::differentiable]
impl Spring {
    pub fn energy(&self) -> f64 {
        3.0 * self.stiffness * self.stiffness
    }
}

impl Grid {
    pub fn len(&self) -> usize {
        self.0.len() - 1
    }
}

#[cfg(test)]
impl Grid {
    pub fn first(&self) -> Option<&usize> {
        self.0.get(1)
    }
}
