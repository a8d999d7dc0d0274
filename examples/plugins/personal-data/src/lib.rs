//! A check that rejects claims which hold personal data: an e-mail address, a
//! card number or a telephone number. It knows nothing of names or addresses.

use spanseal::Result;
use spanseal::abi::{CheckInput, CheckOutput, CheckedClaim, Verdict};

spanseal::export!(check);

fn check(input: CheckInput) -> Result<CheckOutput> {
    Ok(CheckOutput { verdicts: input.claims.iter().map(judge).collect() })
}

fn judge(claim: &CheckedClaim) -> Verdict {
    // An answer shows the quotes beside the statement, so they count too.
    let quotes = claim.supports.iter().map(|support| &support.quote);
    match std::iter::once(&claim.statement).chain(quotes).find_map(|text| personal_data(text)) {
        None => Verdict::pass(claim),
        // The message names the kind of data, so as not to repeat the data itself.
        Some(kind) => Verdict::reject(claim, "personal_data", format!("it holds {kind}")),
    }
}

fn personal_data(text: &str) -> Option<&'static str> {
    if text.split_whitespace().any(is_email) {
        return Some("an e-mail address");
    }
    text.split(|c: char| !c.is_ascii_digit() && !"+ -()".contains(c)).find_map(|run| {
        let digits: Vec<u32> = run.chars().filter_map(|c| c.to_digit(10)).collect();
        match (digits.len(), run.trim_start_matches([' ', '(']).bytes().next()) {
            (8..=15, Some(b'+')) | (10..=11, Some(b'0')) => Some("a telephone number"),
            (13..=19, _) if passes_luhn(&digits) => Some("a card number"),
            _ => None,
        }
    })
}

fn is_email(word: &str) -> bool {
    let word = word.trim_matches(|c: char| !c.is_alphanumeric());
    word.split_once('@').is_some_and(|(_, domain)| domain.contains('.') && domain.ends_with(char::is_alphabetic))
}

/// Every card number ends in a digit that makes this sum a multiple of ten.
fn passes_luhn(digits: &[u32]) -> bool {
    let weighted = digits.iter().rev().zip([1, 2].into_iter().cycle()).map(|(digit, weight)| digit * weight);
    weighted.map(|product| product / 10 + product % 10).sum::<u32>() % 10 == 0
}
