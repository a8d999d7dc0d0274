//! A spanseal tool that measures a text.

use serde::{Deserialize, Serialize};
use spanseal::{Result, config};

#[derive(Deserialize)]
struct Request {
    text: String,
}

#[derive(Serialize)]
struct Reply {
    words: u64,
    seconds: u64,
}

spanseal::export!(count);

// The host has held the input and the config to the schemas in plugin.json.
fn count(input: Request) -> Result<Reply> {
    let pace = config("words_per_minute").map_or(Ok(240), |setting| setting.parse())?;
    let words = input.text.split_whitespace().count() as u64;
    if words == 0 {
        return Err("the text has no words".into());
    }
    Ok(Reply { words, seconds: (words * 60).div_ceil(pace) })
}
