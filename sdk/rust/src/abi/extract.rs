use serde::{Deserialize, Serialize};

use super::{Blob, unset};

/// Asks a tool for the text of a file.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct ExtractInput {
    pub file: Blob,
    /// In lower case, with its dot.
    pub extension: String,
    /// Counts from one. A format without pages has a single page.
    pub first_page: usize,
    pub max_pages: usize,
    /// Those of an earlier output's `links` that the corpus has.
    #[serde(skip_serializing_if = "unset")]
    pub links: Vec<Attachment>,
}

/// The text of a range of pages, in blobs that the call created.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct ExtractOutput {
    pub text: Blob,
    #[serde(skip_serializing_if = "unset")]
    pub outline: Option<Blob>,
    /// How many the whole file has.
    pub pages: usize,
    #[serde(skip_serializing_if = "unset")]
    pub title: String,
    #[serde(skip_serializing_if = "unset")]
    pub sections: Vec<Section>,
    /// The pages that gave no text although they have content, as scans do.
    #[serde(skip_serializing_if = "unset")]
    pub unread: Vec<usize>,
    #[serde(skip_serializing_if = "unset")]
    pub parts: Vec<Attachment>,
    /// The paths of style sheets that the file refers to. The host calls again with them.
    #[serde(skip_serializing_if = "unset")]
    pub links: Vec<String>,
}

/// Where in its file the text from `start` up to the next section stands.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Section {
    pub start: usize,
    #[serde(skip_serializing_if = "unset")]
    pub page: usize,
    /// The page's own number, such as "iv".
    #[serde(skip_serializing_if = "unset")]
    pub label: String,
    #[serde(skip_serializing_if = "unset")]
    pub slide: usize,
    #[serde(skip_serializing_if = "unset")]
    pub sheet: String,
    #[serde(skip_serializing_if = "unset")]
    pub heading: String,
}

/// A file within another, or one that another links to.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Attachment {
    pub name: String,
    #[serde(skip_serializing_if = "unset")]
    pub file: Option<Blob>,
    /// Why there is no `file`.
    #[serde(skip_serializing_if = "unset")]
    pub cause: String,
}
