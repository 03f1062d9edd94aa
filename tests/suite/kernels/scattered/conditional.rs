//! A method in a module that a condition could leave out.

impl super::types::Grid {
    pub fn last(&self) -> Option<&usize> {
        self.0.first()
    }
}
