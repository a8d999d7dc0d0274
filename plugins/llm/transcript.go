package main

import (
	"slices"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/codec"
)

// brief opens the conversation. The question comes last, where a server that
// cuts a long prompt from the front leaves it.
type brief struct {
	Evidence []shownPassage `json:"evidence"`
	// Planned are the calls that the plan made, whose results are in Evidence.
	Planned  []plannedCall `json:"tool_calls,omitempty"`
	Question string        `json:"question"`
}

// shownPassage is evidence under its label. Its text is given only the first time.
type shownPassage struct {
	Source   string   `json:"source"`
	Document string   `json:"document,omitempty"`
	Title    string   `json:"title,omitempty"`
	Frame    []string `json:"frame,omitempty"`
	Text     string   `json:"text,omitempty"`
}

type plannedCall struct {
	Tool    string   `json:"tool"`
	Input   abi.JSON `json:"input"`
	Sources []string `json:"sources"`
}

type toolReport struct {
	// Tool and Arguments are given if the conversation does not show the call.
	Tool      string         `json:"tool,omitempty"`
	Arguments scalar         `json:"arguments,omitempty"`
	Evidence  []shownPassage `json:"evidence"`
	Error     string         `json:"error,omitempty"`
}

type feedback struct {
	Checked []checkedClaim `json:"checked"`
}

type checkedClaim struct {
	Source    string   `json:"source"`
	Statement string   `json:"statement"`
	Status    string   `json:"status"`
	Findings  []string `json:"findings,omitempty"`
}

const secondChance = `Some of your claims were not validated; the findings follow. An unchecked one must quote whole sentences as its statement. Validated claims stand: do not repeat them, but you may give one as a source. ` +
	`Reply in the same form with corrected claims, quoting exactly, or with an empty list if the evidence cannot support them.
`

// narrator tells the host's side of the conversation.
type narrator struct {
	in      abi.ReasonInput
	indexOf map[string]int
	shown   []bool
}

// transcript rebuilds the conversation. Earlier messages come out the same in
// every round, so that a server can reuse its cache of the prompt.
//
// Without tools on offer, the results of earlier calls are told as the user's
// text: Bedrock refuses tool messages then, and other models go on calling.
func transcript(in abi.ReasonInput, past history, withTools bool) []message {
	n := narrator{in: in, indexOf: make(map[string]int, len(in.Evidence)), shown: make([]bool, len(in.Evidence))}
	for i, evidence := range in.Evidence {
		n.indexOf[evidence.ID] = i
	}
	var marks []progress
	for _, t := range past.Turns {
		marks = append(marks, t.Seen)
	}
	marks = append(marks, progressOf(in))

	messages := []message{n.opening(marks[0])}
	for i, t := range past.Turns {
		if withTools || t.answered() {
			messages = append(messages, t.Said)
		}
		from, to := marks[i], marks[i+1]
		if t.answered() {
			messages = append(messages, n.verdicts(from.Claims, to.Claims))
		}
		for j, call := range t.Said.ToolCalls {
			report := n.report(t, in.Results[from.Results:to.Results], requestName(i, j))
			if withTools {
				messages = append(messages, message{Role: "tool", ToolCallID: call.ID, Content: asData(&report)})
			} else {
				report.Tool, report.Arguments = call.Function.Name, call.Function.Arguments
				messages[len(messages)-1].Content += "\n" + asData(&report)
			}
		}
	}
	return messages
}

func (n narrator) opening(upTo progress) message {
	b := brief{Question: n.in.Question}
	for i := range upTo.Evidence {
		b.Evidence = append(b.Evidence, n.passage(i))
	}
	for _, result := range n.in.Results[:upTo.Results] {
		call := plannedCall{Tool: result.Tool, Input: result.Input}
		for _, id := range result.Evidence {
			call.Sources = append(call.Sources, label(evidenceLabel, n.indexOf[id]))
		}
		b.Planned = append(b.Planned, call)
	}
	return message{Role: "user", Content: asData(&b)}
}

func (n narrator) passage(i int) shownPassage {
	p := shownPassage{Source: label(evidenceLabel, i)}
	if evidence := &n.in.Evidence[i]; !n.shown[i] {
		whole := abi.Span{0, len(evidence.Text)}
		p.Document, p.Title = evidence.DocID, evidence.Title
		p.Frame, p.Text = frameOf(evidence, whole), shownText(evidence, whole)
		n.shown[i] = true
	}
	return p
}

func (n narrator) report(t turn, results []abi.ToolResult, name string) (report toolReport) {
	if at := slices.IndexFunc(t.Broken, func(call brokenCall) bool { return call.Request == name }); at >= 0 {
		return toolReport{Error: "not run, because the arguments must be one JSON object, and were: " + t.Broken[at].Arguments}
	}
	at := slices.IndexFunc(results, func(result abi.ToolResult) bool { return result.Name == name })
	if at < 0 {
		return toolReport{Error: "not run"}
	}
	for _, id := range results[at].Evidence {
		report.Evidence = append(report.Evidence, n.passage(n.indexOf[id]))
	}
	if fault := results[at].Fault; fault != nil {
		report.Error = excerpt(string(fault.Code) + " " + fault.Detail)
	}
	return report
}

func (n narrator) verdicts(from, to int) message {
	var f feedback
	for i := from; i < to; i++ {
		prior := n.in.Claims[i]
		f.Checked = append(f.Checked, checkedClaim{label(priorLabel, i), prior.Statement, prior.Status, prior.Codes})
	}
	return message{Role: "user", Content: secondChance + asData(&f)}
}

// asData writes a value as JSON, so that no text in it can close its own
// string. It also escapes what begins like a control token (<|im_end|>, </s>,
// [INST]), because local servers read those in any message as the end of a turn.
func asData(value codec.Writable) content {
	text, _ := codec.Marshal(value) // every part was read as JSON
	var escaped strings.Builder
	escaped.Grow(len(text))
	for i, c := range text {
		// Outside a string, JSON has neither "<" nor a "[" before a capital or a slash.
		switch {
		case c == '<' && text[i+1] != ' ':
			escaped.WriteString(`\u003c`)
		case c == '[' && (text[i+1] == '/' || 'A' <= text[i+1] && text[i+1] <= 'Z'):
			escaped.WriteString(`\u005b`)
		default:
			escaped.WriteByte(c)
		}
	}
	return content(escaped.String())
}
