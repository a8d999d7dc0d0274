package record

// Severity is how much a finding weighs.
type Severity string

// Severities.
const (
	Blocking Severity = "blocking" // something must not be relied on
	Limiting Severity = "limiting" // it holds, but only so far
	Warning  Severity = "warning"  // worth a look
)

// Finding is one thing that a check noticed. Check, Code and Subject identify
// it; Message may be reworded.
type Finding struct {
	Check    string   `json:"check"`
	Code     string   `json:"code"`
	Subject  string   `json:"subject"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Damage means that the record itself is not whole, so a sealed run's own
	// report never has it.
	Damage bool `json:"damage,omitzero"`
}

// CheckResult says how one registered check went.
type CheckResult struct {
	ID     string      `json:"id"`
	Status CheckStatus `json:"status"`
}

// CheckStatus is how a check went.
type CheckStatus string

// Statuses of a check.
const (
	CheckPassed  CheckStatus = "passed"  // it has no blocking finding
	CheckFailed  CheckStatus = "failed"  // it has one
	CheckSkipped CheckStatus = "skipped" // the record is too damaged for it to finish
)

// Verification is the report of the registered checks.
type Verification struct {
	Checks   []CheckResult `json:"checks"`
	Findings []Finding     `json:"findings"`
	Summary  Summary       `json:"summary"`
}

// Summary counts what a run holds.
type Summary struct {
	Calls   int `json:"calls"`
	Effects int `json:"effects"`
	// Fuel includes that of indexing and extraction.
	Fuel      uint64 `json:"fuel"`
	Documents int    `json:"documents"`
	Evidence  int    `json:"evidence"`
	Validated int    `json:"validated"`
	Rejected  int    `json:"rejected"`
	Proposed  int    `json:"proposed"`
	// Tokens is what plugins said that their models charged.
	Tokens int `json:"tokens"`
}

// Count returns how many findings have that severity.
func (v Verification) Count(severity Severity) (n int) {
	for _, finding := range v.Findings {
		if finding.Severity == severity {
			n++
		}
	}
	return n
}

// FirstDamage returns the first finding which says that the record is not whole.
func (v Verification) FirstDamage() (Finding, bool) {
	for _, finding := range v.Findings {
		if finding.Damage {
			return finding, true
		}
	}
	return Finding{}, false
}

// Damaged reports whether there is such a finding.
func (v Verification) Damaged() bool {
	_, damaged := v.FirstDamage()
	return damaged
}
