//! A spanseal retriever that ranks paragraphs by the words of the query.

use std::cmp::Reverse;

use spanseal::{Blob, Json, Result, Shard, object};

spanseal::export!(search);

fn search(input: Json) -> Result<Json> {
    let words = keywords(input.get("query", Json::text)?);
    let mut hits = Vec::new();
    for blobs in input.get("shards", Json::items)? {
        for part in Shard::open(blobs.get("text", Blob::of)?)?.parts() {
            let part = part?;
            // A hit is only a span of the document. The host cuts the text.
            let mut start = part.offset;
            for paragraph in part.text.split("\n\n") {
                let (score, span) = (matches(paragraph, &words), [start, start + paragraph.len()]);
                if score > 0 {
                    hits.push((score, object! { "doc_id": part.id, "span": span, "score": score }));
                }
                start += paragraph.len() + "\n\n".len();
            }
        }
    }
    hits.sort_by_key(|(score, _)| Reverse(*score));
    hits.truncate(input.get("top_k", Json::number)?);
    Ok(object! { "hits": Json::from_iter(hits.into_iter().map(|(_, hit)| hit)) })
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
