//! A spanseal retriever that ranks paragraphs by the words of the query.

use spanseal::abi::{Hit, SearchInput, SearchOutput};
use spanseal::{Result, Shard};

spanseal::export!(search);

fn search(input: SearchInput) -> Result<SearchOutput> {
    let words = keywords(&input.query);
    let mut hits = Vec::new();
    for blobs in &input.shards {
        for part in Shard::open(blobs.text)?.parts() {
            let part = part?;
            // A hit is only a span of the document. The host cuts the text.
            let mut start = part.offset;
            for paragraph in part.text.split("\n\n") {
                let (score, span) = (matches(paragraph, &words) as f64, [start, start + paragraph.len()]);
                if score > 0.0 {
                    hits.push(Hit { doc_id: part.id.into(), span: Some(span), score, ..Default::default() });
                }
                start += paragraph.len() + "\n\n".len();
            }
        }
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits.truncate(input.top_k);
    Ok(SearchOutput { hits, ..Default::default() })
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
