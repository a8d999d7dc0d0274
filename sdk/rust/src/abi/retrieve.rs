use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Blob, Span, unset};

/// What a retriever is asked.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct SearchInput {
    pub query: String,
    pub top_k: usize,
    pub constraints: Value,
    /// The pinned corpus, in order.
    pub shards: Vec<ShardBlobs>,
}

/// A shard of the corpus, and what goes with it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct ShardBlobs {
    pub text: Blob,
    /// What the retriever's index function made of the text.
    pub index: Option<Blob>,
    /// For a function that asks: a shard of the documents' outlines.
    pub outline: Option<Blob>,
}

/// A retriever's hits, best first.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct SearchOutput {
    pub hits: Vec<Hit>,
    /// Goes to the reasoner untouched.
    #[serde(skip_serializing_if = "unset")]
    pub notes: Value,
}

/// A passage. From the pinned corpus it has a `span`, and the host cuts the
/// bytes; from anywhere else it has `text` instead.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Hit {
    pub doc_id: String,
    #[serde(skip_serializing_if = "unset")]
    pub span: Option<Span>,
    pub score: f64,
    #[serde(skip_serializing_if = "unset")]
    pub text: String,
    #[serde(skip_serializing_if = "unset")]
    pub title: String,
    #[serde(skip_serializing_if = "unset")]
    pub source: String,
    #[serde(skip_serializing_if = "unset")]
    pub metadata: Value,
}

/// Asks a retriever's index function to index one shard.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct IndexInput {
    pub shard: Blob,
    pub outline: Option<Blob>,
    pub chunking: Chunking,
    /// For a retriever with a piece function: the corpus's size, rounded up to a power of two.
    pub corpus_bytes: u64,
}

/// A spec's wishes for passages. What is absent is the retriever's choice.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Chunking {
    pub chunk_chars: Option<usize>,
    pub overlap_chars: Option<usize>,
}

/// The blobs that an index function created.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct IndexOutput {
    pub index: Blob,
    /// A shard, on each of whose texts the host calls the piece function.
    #[serde(skip_serializing_if = "unset")]
    pub pieces: Option<Blob>,
}
