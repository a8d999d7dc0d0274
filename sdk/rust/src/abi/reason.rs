use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ClaimKind, Evidence, Span, unset};

/// The history of a run so far.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct ReasonInput {
    pub question: String,
    pub output_type: String,
    pub constraints: Value,
    /// How many documents with distinct text a claim must cite.
    pub min_supports: usize,
    /// How many supports the answer may have in all.
    pub max_citations: usize,
    pub evidence: Vec<Evidence>,
    /// What each retriever left for the reasoner.
    pub notes: Vec<Value>,
    pub tools: Vec<Tool>,
    pub results: Vec<ToolResult>,
    pub claims: Vec<PriorClaim>,
    /// Counts from zero. Requests need a round left.
    pub round: usize,
    pub rounds_left: usize,
    /// What the reasoner returned in the round before.
    pub state: Value,
    /// For a citer: the answer whose sentences it is to make claims of.
    pub answer: Option<Answer>,
}

/// An answer that was written elsewhere.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Answer {
    pub text: String,
    /// The documents that marks such as `[2]` count from one.
    pub sources: Vec<String>,
}

/// A tool that the reasoner may request.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Tool {
    pub name: String,
    pub summary: String,
    /// A JSON Schema.
    pub input: Value,
}

/// What became of a request, or of a tool call in the plan.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct ToolResult {
    pub name: String,
    pub tool: String,
    pub input: Value,
    /// The ids under which the result can be cited.
    pub evidence: Vec<String>,
    pub fault: Option<Fault>,
}

/// Why a call failed.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Fault {
    pub code: String,
    pub detail: String,
}

/// What became of a claim from an earlier round.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct PriorClaim {
    pub id: String,
    pub statement: String,
    pub status: String,
    /// Those of the findings against it.
    pub codes: Vec<String>,
}

/// A reasoner's move. Without `requests` or `again` it is the last. To make no claim is to abstain.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct ReasonOutput {
    /// Best first.
    #[serde(skip_serializing_if = "unset")]
    pub claims: Vec<Claim>,
    #[serde(skip_serializing_if = "unset")]
    pub requests: Vec<ToolRequest>,
    /// The places most worth reading beside the claims, best first.
    #[serde(skip_serializing_if = "unset")]
    pub closest: Vec<Place>,
    /// Asks for another round, to learn what became of the claims.
    #[serde(skip_serializing_if = "unset")]
    pub again: bool,
    #[serde(skip_serializing_if = "unset")]
    pub state: Value,
    /// An agent's last word. The run's citer then takes over.
    #[serde(skip_serializing_if = "unset")]
    pub answer: String,
    /// What a model charged for this round.
    #[serde(skip_serializing_if = "unset")]
    pub tokens: usize,
}

/// A statement that a reasoner proposes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Claim {
    pub kind: ClaimKind,
    pub statement: String,
    pub confidence: f64,
    pub confidence_method: String,
    #[serde(skip_serializing_if = "unset")]
    pub supports: Vec<Support>,
    /// From a citer: the sentence of the answer that makes the claim.
    #[serde(skip_serializing_if = "unset")]
    pub span: Option<Span>,
}

/// Cites a text by `span` or by `quote`, or with neither as a whole.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Support {
    /// The id of evidence, of a tool call or of an earlier claim. `#0` is this output's first claim.
    pub r#ref: String,
    #[serde(skip_serializing_if = "unset")]
    pub span: Option<Span>,
    #[serde(skip_serializing_if = "unset")]
    pub quote: String,
}

/// Asks the host to call a tool.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct ToolRequest {
    /// The reasoner's own, which comes back on the result.
    #[serde(skip_serializing_if = "unset")]
    pub name: String,
    pub tool: String,
    pub input: Value,
}

/// A span of the evidence that `ref` names.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Place {
    pub r#ref: String,
    pub span: Span,
    /// It disagrees with the best claim, or else with the first place.
    #[serde(skip_serializing_if = "unset")]
    pub differs: bool,
}
