package host_test

import (
	"errors"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/testkit/desk"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/plugins/llm/chatmock"
)

const (
	leavePolicy  = "# Leave\n\nEmployees get 25 days of holiday. Requests go to the line manager.\n"
	travelPolicy = "# Travel\n\nHotels may cost up to 190 euros a night.\n"
	// mixedAnswer has a copy, a wrong number, a paraphrase, and the copy again.
	mixedAnswer = "Here is what I found:\n\n- Employees get **25 days** of holiday [1].\n- Hotels may cost up to 250 euros a night [3].\n" +
		"- Line managers receive the requests.\n\nEmployees get 25 days of holiday."
)

func statusesOf(result *host.Result) string {
	var statuses []string
	for _, claim := range result.Claims {
		if claim.AnswerSpan != nil {
			statuses = append(statuses, string(claim.Status))
		}
	}
	return strings.Join(statuses, " ")
}

func wantMixed(t *testing.T, result *host.Result) {
	t.Helper()
	if got := statusesOf(result); got != "validated rejected proposed validated" || result.Verdict != host.Rejected || result.GivenAnswer != mixedAnswer {
		t.Fatalf("got %s, %s, with %+v", got, result.Verdict, result.Findings)
	}
	wrong := result.Claims[1]
	if wrong.Sentence != "Hotels may cost up to 250 euros a night [3]." || !strings.Contains(wrong.Reason, "190 euros") || wrong.Supports[0].Heading != "Travel" {
		t.Errorf("the wrong sentence is %+v", wrong)
	}
}

func TestAnAnswerIsCheckedAgainstItsSourcesOrACorpus(t *testing.T) {
	d := desk.New(t, map[string]string{"spanseal.yaml": "corpora: {default: {path: docs}}\n", "docs/leave.md": leavePolicy, "docs/travel.md": travelPolicy})
	_, err := d.Lock(t.Context())
	d.OK(err)
	d.Reopen()
	pinned := audit.Options{Pins: []string{d.Path("spanseal.lock")}}
	repeatedAndEmpty := host.Sources{{ID: "handbook.md", Text: leavePolicy}, {}, {ID: "handbook.md", Text: travelPolicy}}
	for _, sources := range []host.Sources{nil, repeatedAndEmpty} {
		result := d.Replayed(d.Check(t.Context(), host.Answer{Text: mixedAnswer, Sources: sources}, host.RunOptions{}))
		wantMixed(t, result)
		_, err := audit.ExportFile(t.Context(), d.Host, d.Path(result.RunID+".zip"), []string{result.RunDir}, audit.ExportOptions{})
		d.OK(err)
		if verdicts := d.Verdicts(pinned, d.Path(result.RunID+".zip")); verdicts[0] != audit.Passed {
			t.Errorf("with %d sources, the export is %s", len(sources), verdicts[0])
		}
	}
}

func TestOnlyAnAnswerThatIsValidatedThroughoutPasses(t *testing.T) {
	d := desk.New(t, nil)
	for answer, want := range map[string]host.Verdict{
		"Employees get 25 days of holiday.":                   host.Validated,
		"Employees get 25 days of holiday. Parking is cheap.": host.Unchecked,
		"Sure! Would you like to know more?":                  host.Unchecked,
		"Employees get 25 days of holiday [2].":               host.Rejected,
	} {
		if result := d.Replayed(d.Check(t.Context(), host.Answer{Text: answer, Sources: host.Sources{{Text: leavePolicy}}}, host.RunOptions{})); result.Verdict != want {
			t.Errorf("%q is %s", answer, result.Verdict)
		}
	}
	if _, err := d.Check(t.Context(), host.Answer{Text: "Parking is cheap."}, host.RunOptions{}); !errors.Is(err, host.ErrNothingToSearch) {
		t.Errorf("with nothing to check against: %v", err)
	}
	absent := record.Spec{Description: "?", Answer: "Parking is cheap.", Sources: []string{"absent"}}
	result := d.Replayed(d.NewRunner(host.RunOptions{Documents: desk.Texts(leavePolicy)}).Run(t.Context(), absent))
	desk.WantRun(t, result, record.Failed, "invalid_hit")
}

func TestALanguageModelJudgesTheSentencesThatAreLeft(t *testing.T) {
	mock := chatmock.New("", chatmock.Judge("entailed"))
	server := httptest.NewServer(mock)
	d := desk.New(t, nil)
	answer := host.Answer{Text: mixedAnswer, Sources: host.Sources{{Text: leavePolicy}, {}, {Text: travelPolicy}}}
	result, err := d.Check(t.Context(), answer, host.RunOptions{Model: host.Model{Name: "m", URL: server.URL}})
	server.Close()
	if got := statusesOf(d.Replayed(result, err)); got != "validated rejected validated validated" || result.Claims[2].Basis != "model" || len(mock.Requests()) != 1 {
		t.Errorf("got %s with %+v", got, result.Findings)
	}
}

func TestAnAgentsLastAnswerIsCheckedInItsOwnRun(t *testing.T) {
	d := desk.New(t, map[string]string{"docs/leave.md": leavePolicy, "docs/travel.md": travelPolicy})
	spec, err := record.NewSpec("What are the rules?", nil)
	d.OK(err)
	conversation, err := d.NewRunner(host.RunOptions{Preset: host.AgentPreset, Corpus: d.Path("docs")}).Converse(t.Context(), spec, host.Agent{})
	d.OK(err)
	_, err = conversation.Search(t.Context(), "holiday", 1)
	d.OK(err)
	if _, err := conversation.Conclude(t.Context(), " "); err == nil || conversation.Ended() {
		t.Fatalf("an empty answer gave %v", err)
	}
	wantMixed(t, d.Replayed(conversation.Conclude(t.Context(), mixedAnswer)))
}

func TestALockFromBeforeCitersMustBeRenewedToCheck(t *testing.T) {
	_, err := releasedProject(t).Check(t.Context(), host.Answer{Text: "Invoices are kept."}, host.RunOptions{Corpus: "default"})
	if !errors.Is(err, host.ErrNoCiter) || !strings.Contains(host.Hint(err), "spanseal lock") {
		t.Errorf("got %v; %s", err, host.Hint(err))
	}
}
