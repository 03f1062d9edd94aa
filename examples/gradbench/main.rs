//! A tool for [GradBench](https://github.com/gradbench/gradbench): it answers each line of JSON on its input with one
//! on its output. A message that it cannot use gets an error, and the tool goes on.

mod objectives;
mod request;
mod tasks;

use request::{Answer, Request};
use serde::Deserialize;
use serde_json::{Value, json};
use std::io::{self, BufRead, Write};
use std::panic;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Message {
    Start,
    Define {
        module: String,
    },
    Evaluate {
        module: String,
        function: String,
        input: Value,
    },
    #[serde(other)]
    Other,
}

fn respond(message: Value) -> Answer {
    match Message::deserialize(message)? {
        Message::Start => Ok(json!({ "tool": "adjoin" })),
        Message::Define { module } => tasks::find(&module).map(|_| json!({ "success": true })),
        Message::Evaluate { module, function, input } => {
            let task: tasks::Task = tasks::find(&module)?;
            panic::catch_unwind(|| task(&Request { function, input })).unwrap_or_else(|payload| {
                let text: Option<&str> = payload.downcast_ref::<String>().map(String::as_str);
                Err(text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("the function panicked").into())
            })
        }
        Message::Other => Ok(json!({})),
    }
}

fn answer(line: &[u8]) -> Value {
    let message: serde_json::Result<Value> = serde_json::from_slice(line);
    let id: Value = message.as_ref().map_or(Value::Null, |message| message["id"].clone());
    let outcome: Answer = message.map_err(Into::into).and_then(respond);
    let mut answer: Value = outcome.unwrap_or_else(|error| json!({ "success": false, "error": error.to_string() }));
    answer["id"] = id;
    answer
}

fn main() -> io::Result<()> {
    let mut output: io::StdoutLock<'_> = io::stdout().lock();
    for line in io::stdin().lock().split(b'\n') {
        let line: Vec<u8> = line?;
        if !line.trim_ascii().is_empty() {
            output.write_all(format!("{}\n", answer(&line)).as_bytes())?;
            output.flush()?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests;
