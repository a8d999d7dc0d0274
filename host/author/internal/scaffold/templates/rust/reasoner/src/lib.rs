//! A spanseal reasoner that answers with the sentence most like the question.

use spanseal::Result;
use spanseal::abi::{Claim, ClaimKind, ReasonInput, ReasonOutput, Support};

spanseal::export!(reason);

fn reason(input: ReasonInput) -> Result<ReasonOutput> {
    let words = keywords(&input.question);
    // A sentence must hold more than half of the words. To make no claim is to abstain.
    let (mut best, mut output) = (words.len() / 2, ReasonOutput::default());
    for evidence in &input.evidence {
        let mut rest = evidence.text.as_str();
        while !rest.is_empty() {
            let end = sentence_end(rest);
            let sentence = rest[..end].trim();
            let found = matches(sentence, &words);
            if found > best {
                best = found;
                output.claims = vec![Claim {
                    kind: ClaimKind::Observed,
                    statement: sentence.into(),
                    confidence: found as f64 / words.len() as f64,
                    confidence_method: "share of the question's words".into(),
                    supports: vec![Support { r#ref: evidence.id.clone(), quote: sentence.into(), span: None }],
                    ..Default::default()
                }];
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
