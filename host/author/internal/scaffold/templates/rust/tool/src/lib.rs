//! A spanseal tool that measures a text.

use spanseal::{Json, Result, config, object};

spanseal::export!(count);

// The host has held the input and the config to the schemas in plugin.json.
fn count(input: Json) -> Result<Json> {
    let pace = config("words_per_minute").map_or(Ok(240), |setting| setting.parse())?;
    let words = input.get("text", Json::text)?.split_whitespace().count() as u64;
    if words == 0 {
        return Err("the text has no words".into());
    }
    Ok(object! { "words": words, "seconds": (words * 60).div_ceil(pace) })
}
