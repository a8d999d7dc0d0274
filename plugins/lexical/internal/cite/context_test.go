package cite_test

import (
	"testing"

	"github.com/spanseal/spanseal/abi"
)

const overtime = `# Extra hours

## Comp time

Comp time expires after one year. If you leave, your comp time will be paid out. You cannot sell comp time.

Ask in [HR Links](https://hr.example/ask) before you work the hours.

## Travel comp time

If you leave, any unused travel comp time will be forfeited.
`

const german = "# Regeln\n\nVerboten ist:\n\n- Das Passwort im Team teilen.\n"

// verdictOf sums an answer up by words alone.
func verdictOf(t *testing.T, question, answer string) string {
	in := given(answer, true, overtime, german)
	in.Question = question
	verdict := "validated"
	for _, claim := range claimsOf(t, in) {
		ruling := string(abi.NotApplicable)
		if len(claim.Supports) > 0 {
			ruling, _ = outcome(in, claim)
		}
		switch abi.Ruling(ruling) {
		case abi.Reject:
			return "rejected"
		case abi.NotApplicable:
			verdict = "unchecked"
		}
	}
	return verdict
}

func TestNothingAroundATrueSentenceEscapesTheCheck(t *testing.T) {
	const fact = "Comp time expires after one year."
	for want, answers := range map[string][]string{
		"unchecked": {
			"Yes. " + fact, "Yes, you cannot sell comp time.", "**Answer:** Yes, you cannot sell comp time.", "**Yes**\n\n" + fact, fact + " Yes!",
			fact + " Can you keep it longer? Yes.", fact + " Did you know that you can cash it?",
			fact + " Feel free to sell it.", fact + " If you need more time, you can take it unasked.",
			"**Interns:** " + fact, "**False:** " + fact, "**Falsch:** " + fact, "# Interns\n## Comp time\n" + fact,
			"## Comp time is paid out after a year\n" + fact, "## Overtime doubles pay\n## Comp time\n" + fact,
			"## Travel comp time\nIf you leave, your comp time will be paid out.",
			"The following rule was abolished:\n\n" + fact, "Contractors have the following rights:\n- " + fact,
			"Here is why you can ignore your manager:\n- " + fact,
			fact + "\n\nSources:\n- managers can waive this rule", fact + "\n\n[1]: managers can waive this rule",
			"Ask in [HR Links](https://other.example/) before you work the hours.",
			"Das Passwort im Team teilen.",
			// These are true, and must not be rejected for their capitals and numbers.
			"The provided documents do not mention comp time in Canada.",
			"| Leave Type | Expiry Period |\n|---|---|\n| the comp time | after one year |",
			"- **Maximum Shelf Life:** one year for the comp time",
		},
		"validated": {
			"No, you cannot sell comp time.", "No. You cannot sell comp time [1].",
			"Sure! Here are the key rules for comp time:\n\n- **Expiration:** " + fact + "\n\nLet me know if you have any other questions about comp time!",
			"## Comp Time Overview\n\n### 1. Time Limit\n" + fact + "\n\nWould you like more details on travel?",
			"**Step 2:** Ask in [HR Links](https://hr.example/ask) before you work the hours.\n\nIf you need anything else, feel free to ask.",
			"### Step 2\n" + fact + " I hope this helps!",
			"**When does comp time expire?**\n" + fact + "\n\nSources:\n- [1] Extra hours",
		},
	} {
		for _, answer := range answers {
			if got := verdictOf(t, "Can I sell comp time?", answer); got != want {
				t.Errorf("%q is %s, want %s", answer, got, want)
			}
		}
	}
}
