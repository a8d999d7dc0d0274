//! A spanseal reasoner that answers with the sentence most like the question.

use spanseal::{Json, Result, object};

spanseal::export!(reason);

fn reason(input: Json) -> Result<Json> {
    let words = keywords(input.get("question", Json::text)?);
    // A sentence must hold more than half of the words. To make no claim is to abstain.
    let (mut best, mut output) = (words.len() / 2, object! {});
    for evidence in input.get("evidence", Json::items)? {
        let mut rest = evidence.get("text", Json::text)?;
        while !rest.is_empty() {
            let end = sentence_end(rest);
            let sentence = rest[..end].trim();
            let found = matches(sentence, &words);
            if found > best {
                let claim = object! {
                    "kind": "observed",
                    "statement": sentence,
                    "confidence": found as f64 / words.len() as f64,
                    "confidence_method": "share of the question's words",
                    "supports": [object! { "ref": &evidence["id"], "quote": sentence }],
                };
                (best, output) = (found, object! { "claims": [claim] });
            }
            rest = &rest[end..];
        }
    }
    Ok(output)
}

/// Returns the length of the first sentence, which a stop or a blank line ends.
fn sentence_end(text: &str) -> usize {
    let ends = |pair: &[u8]| matches!(pair, [b'.' | b'!' | b'?', ..=b' '] | b"\n\n");
    text.as_bytes().windows(2).position(ends).map_or(text.len(), |i| i + 1)
}

/// Returns the words of a text that are long enough to tell, in lower case.
fn keywords(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| word.len() >= 4).map(str::to_lowercase).collect()
}

/// Counts the words that a text holds.
fn matches(text: &str, words: &[String]) -> usize {
    let text = text.to_lowercase();
    words.iter().filter(|word| text.contains(*word)).count()
}
