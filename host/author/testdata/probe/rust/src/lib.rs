//! Calls all that the kit offers. The probe in C does the same.

use serde_json::{Value, json};
use spanseal::{Bytes, Level, Request, Result, Text, config, log, secret, set_var, var};

spanseal::export!(numbers, relay);

fn numbers(input: (i64, f64, bool)) -> Result<(i64, f64, bool)> {
    Ok(input)
}

fn relay(Text(input): Text) -> Result<Value> {
    set_var("kept", input.as_bytes());
    log(Level::Warn, "asking");
    let request = Request::new("POST", &config("url").ok_or("no url")?).header("X-Key", &secret("probe"));
    let response = request.body(var("kept").unwrap_or_default()).send()?;
    Ok(json!({
        "body": std::str::from_utf8(&response.body)?,
        "header": response.header("X-Reply"),
        "status": response.status,
        "unset": config("unset").is_none() && var("unset").is_none(),
    }))
}

// The test cuts the file here for a portable build.
spanseal::export!(blobs, retype);

/// Reads a message as the kit's type of that name, and writes it again.
fn retype((name, message): (String, String)) -> Result<Bytes> {
    fn through<T: serde::de::DeserializeOwned + serde::Serialize>(message: &str) -> Result<Bytes> {
        Ok(Bytes(serde_json::to_vec(&serde_json::from_str::<T>(message)?)?))
    }
    macro_rules! any_of {
        ($($type:ident)*) => {
            match name.as_str() {
                $(stringify!($type) => through::<spanseal::abi::$type>(&message),)*
                _ => Err("no such type".into()),
            }
        };
    }
    any_of!(SearchInput SearchOutput IndexInput IndexOutput ReasonInput ReasonOutput
        CheckInput CheckOutput ExtractInput ExtractOutput)
}

fn blobs(_: Bytes) -> Result<Bytes> {
    let made = spanseal::Blob::create();
    for part in spanseal::Shard::open(spanseal::Blob(0))?.parts() {
        let part = part?;
        made.append(format!("{}{}{}{}", part.id, part.title, part.text, part.offset).as_bytes());
    }
    made.write(0, b"#");
    Ok(Bytes(Vec::new()))
}
