//! Calls all that the kit offers. The probe in C does the same.

use spanseal::{Json, Level, Request, Result, config, log, object, secret, set_var, var};

spanseal::export!(rewrite, numbers, relay);

fn rewrite(input: Json) -> Result<Json> {
    Ok(input)
}

fn numbers(input: Json) -> Result<Json> {
    Ok([Json::from(input[0].number::<i64>()?), input[1].number::<f64>()?.into(), input[2].boolean()?.into()].into())
}

fn relay(input: String) -> Result<Json> {
    set_var("kept", input.as_bytes());
    log(Level::Warn, "asking");
    let request = Request::new("POST", &config("url").ok_or("no url")?).header("X-Key", &secret("probe"));
    let response = request.body(var("kept").unwrap_or_default()).send()?;
    Ok(object! {
        "body": std::str::from_utf8(&response.body)?,
        "header": response.header("X-Reply"),
        "status": response.status,
        "unset": config("unset").is_none() && var("unset").is_none(),
    })
}

// The test cuts the file here for a portable build.
spanseal::export!(blobs, member);

fn member(input: Json) -> Result<String> {
    input.get("order", |order| order.get("currency", Json::text)).map(String::from)
}

fn blobs(_: Vec<u8>) -> Result<Vec<u8>> {
    let made = spanseal::Blob::create();
    for part in spanseal::Shard::open(spanseal::Blob(0))?.parts() {
        let part = part?;
        made.append(format!("{}{}{}{}", part.id, part.title, part.text, part.offset).as_bytes());
    }
    made.write(0, b"#");
    Ok(Vec::new())
}
