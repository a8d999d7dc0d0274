package answer

import (
	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// Result is what a sealed run found.
type Result struct {
	RunID  string `json:"run_id"`
	RunDir string `json:"run_dir,omitzero"`
	// Entry is the index of this asking in the log. A review has none.
	Entry   *int64         `json:"entry,omitzero"`
	SpecID  string         `json:"spec_id"`
	Mode    record.Mode    `json:"mode"`
	Outcome record.Outcome `json:"outcome"`
	// Question is the spec's description, with a line for each that an agent added.
	Question string `json:"question"`
	// Corpus is its name in the project, or that of its folder or file. A run does
	// not keep that, so a review has none.
	Corpus string `json:"corpus,omitzero"`
	Preset string `json:"preset"`
	// Answer has the line of each validated claim, and is nil without any.
	Answer *string `json:"answer"`
	// GivenAnswer is the one that was checked, if any: that of a check, or an
	// agent's last. Verdict sums up its sentences.
	GivenAnswer string  `json:"given_answer,omitzero"`
	Verdict     Verdict `json:"verdict,omitzero"`
	// Notice says why there is no answer, or what is and is not known of this one.
	Notice string `json:"notice"`
	// Doubts belong wherever the answer is shown.
	Doubts []Doubt `json:"doubts"`
	// Closest are up to three further places, best first, with or without an answer.
	Closest []Place `json:"closest"`
	// Claims are best first: the validated, then the proposed, then the rejected.
	// Those of a given answer come before them, in its order.
	Claims   []Claim              `json:"claims"`
	Checks   []record.CheckResult `json:"checks"`
	Findings []record.Finding     `json:"findings"`
	// VerifyFailures counts the blocking findings.
	VerifyFailures int            `json:"verify_failures"`
	Summary        record.Summary `json:"summary"`

	// Hits is set for a search, and Call for a call.
	Hits []Hit       `json:"hits,omitzero"`
	Call *CallResult `json:",embed"` //nolint:staticcheck // it does not know this option of the JSON package

	// Resumed means that the run was made earlier; see RunOptions.Resume.
	Resumed bool `json:"-"`
}

// Claim is a statement, what became of it, and the bytes that it cites.
type Claim struct {
	ID               string        `json:"id"`
	Kind             abi.ClaimKind `json:"kind"`
	Status           record.Status `json:"status"`
	Statement        string        `json:"statement"`
	Confidence       float64       `json:"confidence"`
	ConfidenceMethod string        `json:"confidence_method"`
	// Line is how the answer gives a validated claim, with its frame, and Basis is
	// what validated it.
	Line     string    `json:"line,omitzero"`
	Basis    abi.Basis `json:"basis,omitzero"`
	Supports []Support `json:"supports"`
	// Sentence is the one of the given answer that makes the claim, as it stands at
	// AnswerSpan, and Reason says why it is not validated. Its supports are then
	// the quotes that refute it, or else the closest.
	Sentence   string    `json:"sentence,omitzero"`
	AnswerSpan *abi.Span `json:"answer_span,omitzero"`
	Reason     string    `json:"reason,omitzero"`
}

// HasConfidence reports whether the reasoner gave one. Otherwise none is shown.
func (c Claim) HasConfidence() bool { return c.ConfidenceMethod != record.ConfidenceNotStated }

// Support is a quotation from evidence or from another claim.
type Support struct {
	Origin
	ClaimID string `json:"claim_id,omitzero"`
	// Span counts from the start of the evidence or the claim's statement.
	Span  abi.Span `json:"span"`
	Quote string   `json:"quote"`
	// SnippetSHA256 is absent if the quote is not where the claim says.
	SnippetSHA256 record.Digest `json:"snippet_sha256,omitzero"`
	// Sentence is the whole sentence, where the quote is only a part of it.
	Sentence string `json:"sentence,omitzero"`
	// Asked is the input, if it is short text, for which a tool gave the result
	// that is quoted. A sum says nothing without it.
	Asked string `json:"asked,omitzero"`
}

// Hit is a passage that a search found.
type Hit struct {
	Origin
	Score float64 `json:"score"`
	Text  string  `json:"text"`
	// Standing is Text less what is struck out or commented out, if any of it is.
	Standing *string `json:"standing,omitzero"`
}

// Shown returns the text that a reader of the document sees.
func (h Hit) Shown() string {
	if h.Standing != nil {
		return *h.Standing
	}
	return h.Text
}

// CallResult is what one call gave.
type CallResult struct {
	OK bool `json:"ok"`
	// Output is the exact bytes if they are UTF-8; OutputBytes if they are not.
	Output      string     `json:"output"`
	OutputBytes []byte     `json:"output_base64,omitzero"`
	Fuel        uint64     `json:"fuel"`
	Logs        []abi.Log  `json:"logs,omitempty"`
	Error       *CallError `json:"error"`
}

// CallError is why a call failed.
type CallError struct {
	Code    abi.Code `json:"code"`
	Message string   `json:"message"`
}

// Done reports whether the run did its job, which finding no answer also is.
func (r *Result) Done() bool { return r.Outcome.Done() }
