//! A tool that names the public holiday on a date. It is written with Extism's
//! own kit, and knows nothing of spanseal.

use extism_pdk::{Error, FnResult, HttpRequest, Json, config, http, info, plugin_fn};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
struct Day {
    country: String,
    date: String,
}

#[derive(Deserialize)]
struct Holiday {
    date: String,
    name: String,
}

#[derive(Serialize)]
struct Reply {
    holiday: Option<String>,
}

// The host has held the input to the schema in plugin.json, so it is fit for a URL.
#[plugin_fn]
pub fn on(Json(day): Json<Day>) -> FnResult<Json<Reply>> {
    let service = config::get("url")?.unwrap_or("https://holidays.example.com".into());
    let url = format!("{service}/{}/{}", day.country, &day.date[..4]);
    let response = http::request::<()>(&HttpRequest::new(url), None)?;
    if response.status_code() != 200 {
        return Err(Error::msg(format!("the service answered with status {}", response.status_code())).into());
    }
    let holidays: Vec<Holiday> = response.json()?;
    info!("the year has {} holidays", holidays.len());
    let found = holidays.into_iter().find(|holiday| holiday.date == day.date);
    Ok(Json(Reply { holiday: found.map(|holiday| holiday.name) }))
}
