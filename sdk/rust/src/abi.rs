//! The messages of retrievers, reasoners, checks and extractors.
//!
//! What an input leaves out is empty, zero or `None`. Fill in what an output
//! needs, and end it with `..Default::default()`.

mod check;
mod extract;
mod reason;
mod retrieve;

use serde::{Deserialize, Serialize};

pub use check::*;
pub use extract::*;
pub use reason::*;
pub use retrieve::*;

/// A half-open range of UTF-8 bytes.
pub type Span = [usize; 2];

/// A span that may start before the text from which it counts.
pub type SignedSpan = [isize; 2];

/// Bytes that the host holds, by the number that a message gives them. An
/// unknown number or a range out of bounds traps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Blob(pub u32);

/// A text that claims may cite.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Evidence {
    pub id: String,
    pub doc_id: String,
    pub title: String,
    pub score: f64,
    pub text: String,
    /// For a function that asks: the blocks that overlap the text, and those that govern them.
    pub outline: Vec<Block>,
    /// For checks: the document's text on either side.
    pub before: String,
    pub after: String,
    /// For checks: the start of the input for which a tool gave the text. It is no evidence.
    pub asked: String,
}

/// One part of a document's structure.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Block {
    /// Such as `heading`, `paragraph`, `item` or `row`. A later host may know more.
    pub kind: String,
    pub span: SignedSpan,
    /// The number of the earlier block that governs this one, or -1.
    pub parent: isize,
    pub level: usize,
    /// What of a governing block lies before the evidence.
    pub text: String,
    /// The block is too long for `text` to have it whole.
    pub clipped: bool,
}

/// How a claim relates to its supports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ClaimKind {
    /// Exactly its cited bytes.
    #[default]
    Observed,
    /// Inferred from them.
    Derived,
    /// Taken without support.
    Assumed,
}

/// Tells which members an output leaves out.
fn unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
