package abi

// CheckInput holds claims to be judged, with the texts that they rest on. A
// cited claim gives way to its own supports, or else stands among the evidence.
type CheckInput struct {
	Question string         `json:"question"`
	Claims   []CheckedClaim `json:"claims"`
	Evidence []Evidence     `json:"evidence"`
	// MinSupports is how many documents a claim must rest on. It is left out
	// when one is enough.
	MinSupports int `json:"min_supports,omitzero"`
}

// CheckedClaim is a claim whose supports the host has found.
type CheckedClaim struct {
	ID        string     `json:"id"`
	Kind      ClaimKind  `json:"kind"`
	Statement string     `json:"statement"`
	Supports  []Citation `json:"supports"`
	// Settled means that an earlier check has rejected the claim or proved it
	// [ByWords], so an opinion on whether it follows is not wanted.
	Settled bool `json:"settled,omitzero"`
}

// Citation is a span of the evidence, or of the claim's statement, that Ref
// names. Quote is the text there.
type Citation struct {
	Ref   string `json:"ref"`
	Span  Span   `json:"span"`
	Quote string `json:"quote"`
}

// CheckOutput has at most one verdict for each claim. A claim without one is
// not applicable.
type CheckOutput struct {
	Verdicts []Verdict `json:"verdicts"`
}

// Ruling is what a check says of a claim.
type Ruling string

// Rulings.
const (
	Pass          Ruling = "pass"
	Reject        Ruling = "reject"
	NotApplicable Ruling = "not_applicable"
)

// Basis is what validated a claim.
type Basis string

// Bases. A check gives only the last two.
const (
	ByQuote Basis = "quote" // it is a document's own bytes
	ByTool  Basis = "tool"  // it is what a tool gave
	ByWords Basis = "words" // it is its source's frame and sentence in another spelling
	ByModel Basis = "model" // a model judged that its source entails it
)

// Verdict is one check's judgement of one claim.
type Verdict struct {
	Claim  string `json:"claim"`
	Ruling Ruling `json:"ruling"`
	// Code (in snake_case) and Message say why a claim is rejected.
	Code    string `json:"code,omitzero"`
	Message string `json:"message,omitzero"`
	// Inference says how far the check examined the step from supports to
	// statement. Only a pass that has it validates a derived claim.
	Inference string `json:"inference,omitzero"`
	// Basis, beside Inference, is [ByWords] if the pass is a proof. Any other
	// pass is shown as a judgement, which may be wrong.
	Basis Basis `json:"basis,omitzero"`
	// Sentences gives, for each support, the whole sentences around it. Spans
	// count from the start of the cited text, so one that begins in
	// [Evidence].Before is negative.
	Sentences []Span `json:"sentences,omitempty"`
}
