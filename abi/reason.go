package abi

// SearchTool is the tool that a reasoner names to search again. Its input is
// a [SearchRequest].
const SearchTool = "search"

// SearchRequest is the input of [SearchTool].
type SearchRequest struct {
	Query string `json:"query"`
	TopK  int    `json:"top_k,omitzero"`
}

// ReasonInput is the history of a run so far.
type ReasonInput struct {
	Question   string `json:"question"`
	OutputType string `json:"output_type"`
	// Constraints are the spec's, less corpus_path.
	Constraints JSON `json:"constraints"`
	// MinSupports is how many documents with distinct text a claim must cite,
	// and MaxCitations how many supports the answer may have in all.
	MinSupports  int `json:"min_supports"`
	MaxCitations int `json:"max_citations"`
	// Evidence is in the order found, each search's best first.
	Evidence []Evidence `json:"evidence"`
	// Notes holds what each retriever left for the reasoner.
	Notes   []JSON       `json:"notes,omitempty"`
	Tools   []Tool       `json:"tools,omitempty"`
	Results []ToolResult `json:"results,omitempty"`
	Claims  []PriorClaim `json:"claims,omitempty"`
	// Round counts from zero. Requests need a round left.
	Round      int `json:"round"`
	RoundsLeft int `json:"rounds_left"`
	// State is what the reasoner returned in the round before.
	State JSON `json:"state,omitzero"`
	// Answer is set for a citer: a reasoner whose part is to make a claim of each
	// of its sentences, and find their supports. A citer has two rounds.
	Answer *Answer `json:"answer,omitzero"`
}

// Answer is one that was written elsewhere, and is to be checked.
type Answer struct {
	Text string `json:"text"`
	// Sources are the documents that marks such as [2] count from one. Each is
	// among the evidence as a whole, unless its id here is empty.
	Sources []string `json:"sources,omitempty"`
}

// Evidence is a text that claims may cite.
type Evidence struct {
	ID    string  `json:"id"`
	DocID string  `json:"doc_id,omitzero"`
	Title string  `json:"title,omitzero"`
	Score float64 `json:"score,omitzero"`
	Text  string  `json:"text"`
	// Outline, for a function that asks, has the blocks that overlap the passage
	// and those that govern them. Spans count from the start of Text, and
	// parents within this list. A block before the passage has a negative start
	// and, unless it lies within its parent, its own Text.
	Outline []Block `json:"outline,omitempty"`
	// Before and After are the document's text on either side, for checks
	// alone, so that they see a sentence which the passage cuts short.
	Before string `json:"before,omitzero"`
	After  string `json:"after,omitzero"`
	// Asked, for checks alone, is the start of the input for which a tool gave
	// Text. It is the reasoner's own, and so no evidence.
	Asked string `json:"asked,omitzero"`
}

// Tool is one that the reasoner may request.
type Tool struct {
	Name    string `json:"name"`
	Summary string `json:"summary,omitzero"`
	// Input is a JSON Schema; a tool that takes text takes a JSON string.
	Input JSON `json:"input"`
}

// ToolRequest asks the host to call a tool.
type ToolRequest struct {
	// Name is the reasoner's own, and comes back on the result.
	Name  string `json:"name,omitzero"`
	Tool  string `json:"tool"`
	Input JSON   `json:"input"`
}

// ToolResult is what became of a request, or of a tool call in the plan.
type ToolResult struct {
	ToolRequest
	// Evidence lists the ids under which the result can be cited.
	Evidence []string `json:"evidence,omitempty"`
	Fault    *Fault   `json:"fault,omitzero"`
}

// PriorClaim is what became of a claim from an earlier round.
type PriorClaim struct {
	ID        string `json:"id"`
	Statement string `json:"statement"`
	Status    string `json:"status"`
	// Codes are those of the findings against it.
	Codes []string `json:"codes,omitempty"`
}

// ReasonOutput is a reasoner's move. Without requests it is the last, unless
// Again is set. A reasoner abstains by making no claim.
type ReasonOutput struct {
	// Claims are best first.
	Claims   []Claim       `json:"claims,omitempty"`
	Requests []ToolRequest `json:"requests,omitempty"`
	// Closest are the places most worth reading beside the claims, best first.
	// Without any, a result shows the best passages.
	Closest []Place `json:"closest,omitempty"`
	// Again asks for another round, to learn what became of the claims.
	Again bool `json:"again,omitzero"`
	State JSON `json:"state,omitzero"`
	// Answer is an agent's last word. The run's citer then takes over.
	Answer string `json:"answer,omitzero"`
	// Tokens is what a model charged for this round, beyond any [TokensLog].
	Tokens int `json:"tokens,omitzero"`
}

// Place is a span of the evidence that Ref names.
type Place struct {
	Ref  string `json:"ref"`
	Span Span   `json:"span"`
	// Differs means that it disagrees with the best claim, or else the first place.
	Differs bool `json:"differs,omitzero"`
}

// ClaimKind says how a claim relates to its supports.
type ClaimKind string

// Kinds of claim.
const (
	Observed ClaimKind = "observed" // exactly its cited bytes
	Derived  ClaimKind = "derived"  // inferred from them
	Assumed  ClaimKind = "assumed"  // taken without support
)

// Claim is a statement that a reasoner proposes.
type Claim struct {
	Kind             ClaimKind `json:"kind"`
	Statement        string    `json:"statement"`
	Confidence       float64   `json:"confidence"`
	ConfidenceMethod string    `json:"confidence_method"`
	Supports         []Support `json:"supports,omitempty"`
	// Span, from a citer, is the sentence of the [Answer] that makes the claim.
	Span *Span `json:"span,omitzero"`
}

// Support cites a text by Span or by Quote, whose bytes the host then finds,
// or with neither as a whole.
type Support struct {
	// Ref is the id of evidence, of a tool call or of an earlier claim. "#0"
	// is the first claim of the same output.
	Ref   string `json:"ref"`
	Span  *Span  `json:"span,omitzero"`
	Quote string `json:"quote,omitzero"`
}
