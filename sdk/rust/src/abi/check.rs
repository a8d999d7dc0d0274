use serde::{Deserialize, Serialize};

use super::{ClaimKind, Evidence, SignedSpan, Span, unset};

/// Claims to be judged, with the texts that they rest on.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct CheckInput {
    pub question: String,
    pub claims: Vec<CheckedClaim>,
    pub evidence: Vec<Evidence>,
    /// How many documents a claim must rest on; zero when one is enough.
    pub min_supports: usize,
}

/// A claim whose supports the host has found.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct CheckedClaim {
    pub id: String,
    pub kind: ClaimKind,
    pub statement: String,
    pub supports: Vec<Citation>,
    /// An earlier check has rejected the claim, or proved it by its words.
    pub settled: bool,
}

/// A span of the evidence that `ref` names, and the text there.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Citation {
    pub r#ref: String,
    pub span: Span,
    pub quote: String,
}

/// At most one verdict for each claim.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct CheckOutput {
    pub verdicts: Vec<Verdict>,
}

/// A check's judgement of one claim.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Verdict {
    pub claim: String,
    pub ruling: Ruling,
    /// Why the claim is rejected, in snake_case and in words.
    #[serde(skip_serializing_if = "unset")]
    pub code: String,
    #[serde(skip_serializing_if = "unset")]
    pub message: String,
    /// How far the check examined the step from supports to statement. Only a
    /// pass that has it validates a derived claim.
    #[serde(skip_serializing_if = "unset")]
    pub inference: String,
    #[serde(skip_serializing_if = "unset")]
    pub basis: Option<Basis>,
    /// For each support, the whole sentences around it.
    #[serde(skip_serializing_if = "unset")]
    pub sentences: Vec<SignedSpan>,
}

impl Verdict {
    pub fn pass(claim: &CheckedClaim) -> Self {
        Self { claim: claim.id.clone(), ruling: Ruling::Pass, ..Self::default() }
    }

    pub fn reject(claim: &CheckedClaim, code: &str, message: String) -> Self {
        Self { claim: claim.id.clone(), ruling: Ruling::Reject, code: code.into(), message, ..Self::default() }
    }
}

/// What a check says of a claim.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    Pass,
    Reject,
    #[default]
    NotApplicable,
}

/// What an inference rests on.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// A proof: the claim is its source's words in another spelling.
    Words,
    /// A model's judgement, which may be wrong.
    Model,
}
