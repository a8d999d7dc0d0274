package record

import "github.com/spanseal/spanseal/abi"

// Evidence is a text that claims may cite. Its origin is a span of a pinned
// document, or a place in the result of a call.
type Evidence struct {
	ID string `json:"id"`
	// SHA256 is the digest of the text, which the run keeps as a file.
	SHA256 Digest `json:"sha256"`

	DocID string    `json:"doc_id,omitzero"`
	Span  *abi.Span `json:"span,omitzero"`
	// Call, and a JSON Pointer to a string in its output or none for all of it.
	Call    string `json:"call,omitzero"`
	Pointer string `json:"pointer,omitzero"`

	// Score is that of the search which first found it.
	Score    float64  `json:"score,omitzero"`
	Title    string   `json:"title,omitzero"`
	Source   string   `json:"source,omitzero"`
	Metadata abi.JSON `json:"metadata,omitzero"`
	// Sections are those of the document that the span touches.
	Sections []abi.Section `json:"sections,omitempty"`
	// Outline is the structure in and above the span, as in [abi.Evidence].
	Outline []abi.Block `json:"outline,omitempty"`
	// DocSHA256 is the digest of the document's whole text. It is recorded
	// where a claim must cite several documents with distinct text.
	DocSHA256 Digest `json:"doc_sha256,omitzero"`
}

// WithID returns the evidence with an id made of its text and origin.
func (e Evidence) WithID() Evidence {
	e.ID = contentID("evidence", &evidenceKey{e.Call, e.DocID, e.Pointer, e.SHA256, e.Span})
	return e
}

type evidenceKey struct {
	Call    string    `json:"call,omitzero"`
	DocID   string    `json:"doc_id,omitzero"`
	Pointer string    `json:"pointer,omitzero"`
	SHA256  Digest    `json:"sha256"`
	Span    *abi.Span `json:"span,omitzero"`
}

// Status is where a claim stands.
type Status string

// Statuses.
const (
	Proposed  Status = "proposed"
	Validated Status = "validated"
	Rejected  Status = "rejected"
)

// ConfidenceNotStated is the method of a claim that has no confidence, and so has zero.
const ConfidenceNotStated = "not stated"

// Claim is a statement with the bytes that it rests on. The trace introduces
// it as proposed, and a later [Disposition] says what became of it.
type Claim struct {
	ID               string        `json:"id,omitzero"`
	Status           Status        `json:"status,omitzero"`
	Kind             abi.ClaimKind `json:"kind"`
	Statement        string        `json:"statement"`
	Confidence       float64       `json:"confidence"`
	ConfidenceMethod string        `json:"confidence_method"`
	Supports         []Support     `json:"supports"`
}

// WithID returns the claim as proposed, with an id that leaves out its status.
func (c Claim) WithID() Claim {
	c.ID, c.Status = "", ""
	c.ID, c.Status = contentID("claim", c), Proposed
	return c
}

// Support is a span of the text of evidence, or of a claim's statement.
type Support struct {
	Ref  string   `json:"ref"`
	Span abi.Span `json:"span"`
	// SHA256 is the digest of the cited bytes. It is absent if they do not
	// exist, and Quote then keeps what the reasoner said was there.
	SHA256 Digest `json:"snippet_sha256,omitzero"`
	Quote  string `json:"quote,omitzero"`
}

// Found reports whether the cited bytes exist.
func (s Support) Found() bool { return s.SHA256 != "" }

// Disposition is the judgement of one claim.
type Disposition struct {
	Claim  string `json:"claim"`
	Status Status `json:"status"`
	Marks  []Mark `json:"findings,omitempty"`
	// Basis is what validated the claim.
	Basis abi.Basis `json:"basis,omitzero"`
	// Sentences gives, for each support, the whole sentences around it.
	Sentences []abi.Span `json:"sentences,omitempty"`
}

// Mark is a finding about a claim as the trace holds it: a code, and no words
// but a guest's.
type Mark struct {
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	// By is the check that it concerns, if any.
	By   Ref    `json:"by,omitzero"`
	Text string `json:"text,omitzero"`
}
