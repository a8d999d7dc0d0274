//! A spanseal check that rejects claims which hold a forbidden phrase.

use spanseal::abi::{CheckInput, CheckOutput, Verdict};
use spanseal::{Result, config};

spanseal::export!(check);

fn check(input: CheckInput) -> Result<CheckOutput> {
    let phrases = config("phrases").unwrap_or("confidential".into()).to_lowercase();
    let phrases: Vec<_> = phrases.split(',').map(str::trim).filter(|phrase| !phrase.is_empty()).collect();
    let mut verdicts = Vec::new();
    for claim in &input.claims {
        let statement = claim.statement.to_lowercase();
        verdicts.push(match phrases.iter().find(|phrase| statement.contains(*phrase)) {
            None => Verdict::pass(claim),
            Some(phrase) => Verdict::reject(claim, "forbidden_phrase", format!("it says: {phrase}")),
        });
    }
    Ok(CheckOutput { verdicts })
}
