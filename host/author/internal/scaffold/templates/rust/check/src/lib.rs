//! A spanseal check that rejects claims which hold a forbidden phrase.

use spanseal::{Json, Result, config, object};

spanseal::export!(check);

fn check(input: Json) -> Result<Json> {
    let phrases = config("phrases").unwrap_or("confidential".into()).to_lowercase();
    let phrases: Vec<_> = phrases.split(',').map(str::trim).filter(|phrase| !phrase.is_empty()).collect();
    let mut verdicts = Vec::new();
    for claim in input.get("claims", Json::items)? {
        let statement = claim.get("statement", Json::text)?.to_lowercase();
        verdicts.push(match phrases.iter().find(|phrase| statement.contains(*phrase)) {
            None => object! { "claim": &claim["id"], "ruling": "pass" },
            Some(phrase) => object! {
                "claim": &claim["id"],
                "ruling": "reject",
                "code": "forbidden_phrase",
                "message": format!("it says: {phrase}"),
            },
        });
    }
    Ok(object! { "verdicts": verdicts })
}
