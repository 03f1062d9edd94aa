//! An eval/apply evaluator for adjoin's terms.
