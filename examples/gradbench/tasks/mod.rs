//! Connects each task's messages to its objective.

mod gradients;
mod jacobians;
mod nested;

use crate::request::{Answer, Fallible, Request};

pub type Task = fn(&Request) -> Answer;

pub fn find(module: &str) -> Fallible<Task> {
    Ok(match module {
        "hello" => gradients::hello,
        "lse" => gradients::lse,
        "llsq" => gradients::llsq,
        "ode" => gradients::ode,
        "det" => gradients::det,
        "gmm" => gradients::gmm,
        "lstm" => gradients::lstm,
        "ba" => jacobians::ba,
        "ht" => jacobians::ht,
        "kmeans" => nested::kmeans,
        "particle" => nested::particle,
        "saddle" => nested::saddle,
        _ => return Err(format!("there is no module {module:?}").into()),
    })
}
