package author

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/jsondiff"
	"github.com/spanseal/spanseal/host/record"
)

// judge returns each way in which a result is not what its case expects.
func (t *trial) judge(result abi.Result) (problems []string) {
	complain := func(format string, args ...any) { problems = append(problems, fmt.Sprintf(format, args...)) }
	output := string(result.Output)
	switch fault := result.Fault; {
	case fault == nil && t.Fault != "":
		complain("expected the fault %s, and the call gave %s", t.Fault, quote(output))
	case fault != nil && t.Fault == "":
		complain("the call failed with %s", t.explain(result))
	case fault != nil && fault.Code != t.Fault:
		complain("expected the fault %s, and the call failed with %s", t.Fault, t.explain(result))
	case fault != nil:
		if !strings.Contains(t.explain(result), t.Contains) {
			complain("expected %s in the fault, found %s", quote(t.Contains), t.explain(result))
		}
	default:
		for _, difference := range t.outputDifferences(result.Output) {
			complain("output: %s", difference)
		}
		if !strings.Contains(output, t.Contains) {
			complain("expected %s in the output, found %s", quote(t.Contains), quote(output))
		}
		if t.function.Kind == abi.KindRetriever {
			problems = append(problems, t.judgeHits(result.Output)...)
		}
	}
	if t.MaxFuel > 0 && result.Fuel > uint64(t.MaxFuel) {
		complain("the call spent %s fuel, and max_fuel is %s", humanize.Comma(int64(result.Fuel)), humanize.Comma(int64(t.MaxFuel)))
	}
	return problems
}

// explain words a fault. A result has only a token for a broken schema, so that
// is checked again to get the reason.
func (t *trial) explain(result abi.Result) string {
	var reason error
	switch result.Fault.Code {
	case abi.InvalidInput:
		reason = t.function.CheckInput(t.call.Input)
	case abi.InvalidOutput:
		reason = t.function.CheckOutput(result.Output)
	}
	if reason != nil {
		return fmt.Sprintf("%s: %v", result.Fault.Code, reason)
	}
	return spell(result.Fault)
}

func spell(fault *abi.Fault) string {
	return strings.TrimSuffix(string(fault.Code)+": "+fault.Detail, ": ")
}

// outputDifferences compares text exactly, and JSON by its value.
func (t *trial) outputDifferences(output []byte) []string {
	switch {
	case t.Output == nil:
		return nil
	case t.function.OutputFormat == abi.FormatText && t.Output.Kind() == '"':
		return differences(textOf(t.Output), string(output))
	case !jsontext.Value(output).IsValid():
		return []string{fmt.Sprintf("expected %s, found %s", t.Output, quote(string(output)))}
	}
	return listed(jsondiff.Models(canonical(t.Output), canonical(output)))
}

// canonical returns JSON as it is if it has a number with no canonical form.
func canonical(value []byte) jsontext.Value {
	if text, err := record.Canonicalize(value); err == nil {
		return text
	}
	return value
}

// judgeHits holds each span to its document, as a run would.
func (t *trial) judgeHits(output []byte) (problems []string) {
	var found abi.SearchOutput
	if err := json.Unmarshal(output, &found); err != nil {
		return []string{err.Error()}
	}
	var passages []string
	for i, hit := range found.Hits {
		text, known := t.Documents[hit.DocID]
		switch span := hit.Span; {
		case span == nil:
			passages = append(passages, hit.Text)
		case !known:
			problems = append(problems, fmt.Sprintf("hit %d: there is no document %q", i, hit.DocID))
		case !span.Within(len(text)):
			problems = append(problems, fmt.Sprintf("hit %d: the span %v is empty or outside the %d bytes of %q", i, *span, len(text), hit.DocID))
		case !utf8.ValidString(text[span[0]:span[1]]):
			problems = append(problems, fmt.Sprintf("hit %d: the span %v cuts a character of %q", i, *span, hit.DocID))
		default:
			passages = append(passages, text[span[0]:span[1]])
		}
	}
	if problems == nil && t.Passages != nil && !slices.Equal(t.Passages, passages) {
		for _, difference := range listed(jsondiff.Models(t.Passages, passages)) {
			problems = append(problems, "passages: "+difference)
		}
	}
	return problems
}

// differences shows two unequal texts around where they part.
func differences(want, got string) []string {
	if utf8.ValidString(want) && utf8.ValidString(got) {
		return listed(jsondiff.Models(want, got))
	}
	if want == got {
		return nil
	}
	return []string{fmt.Sprintf("expected %s, found %s", quote(want), quote(got))}
}

func listed(found []record.Difference) (lines []string) {
	for _, difference := range found {
		lines = append(lines, difference.String())
	}
	return lines
}

// quote shows the start of a text, without escapes where it can.
func quote(text string) string {
	const shown = 300
	if len(text) > shown {
		text = strings.ToValidUTF8(text[:shown], "") + "…"
	}
	if strings.Contains(text, `"`) && strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
