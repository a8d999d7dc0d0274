package author

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// mock is an effect as a person writes it: a request with its reply, a reading
// of the clock, or a wait.
type mock struct {
	Request *mockRequest `json:"request,omitzero"`
	Reply   *mockReply   `json:"reply,omitzero"`
	Clock   string       `json:"clock,omitzero"`
	Wait    string       `json:"wait,omitzero"`
}

// mockRequest is held to only the headers and the body that it has.
type mockRequest struct {
	Method string `json:"method,omitzero"`
	URL    string `json:"url"`
	content
}

type mockReply struct {
	Status int `json:"status,omitzero"`
	content
}

type content struct {
	Headers map[string]string `json:"headers,omitempty"`
	Text    string            `json:"body,omitzero"`
	Bytes   []byte            `json:"body_base64,omitzero"`
}

func newContent(headers map[string]string, body []byte) content {
	if utf8.Valid(body) {
		return content{Headers: headers, Text: string(body)}
	}
	return content{Headers: headers, Bytes: body}
}

func (c content) body() string { return c.Text + string(c.Bytes) }

func (c content) lowerHeaders() map[string]string {
	lower := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(c.Headers)) {
		lower[strings.ToLower(name)] = c.Headers[name]
	}
	return lower
}

// mockOf writes an effect as a mock. It may have no reply yet.
func mockOf(effect abi.Effect) (m mock) {
	// The host wrote these heads, so only one that is absent fails to be read.
	var (
		asked    abi.HTTPRequest
		answered abi.HTTPReply
		moment   abi.Time
	)
	switch effect.Kind {
	case abi.EffectHTTP:
		_, _ = record.Unmarshal(effect.Request.Head, &asked), record.Unmarshal(effect.Reply.Head, &answered)
		m.Request = &mockRequest{asked.Method, asked.URL, newContent(asked.Headers, effect.Request.Body)}
		m.Reply = &mockReply{answered.Status, newContent(answered.Headers, effect.Reply.Body)}
	case abi.EffectClock:
		_ = record.Unmarshal(effect.Reply.Head, &moment)
		m.Clock = time.Unix(0, moment.Nanoseconds).UTC().Format(time.RFC3339Nano)
	case abi.EffectWait:
		_ = record.Unmarshal(effect.Request.Head, &moment)
		m.Wait = time.Duration(moment.Nanoseconds).String()
	}
	return m
}

// String names the effect. Two that are named alike can differ only in content.
func (m mock) String() string {
	switch {
	case m.Request != nil:
		return strings.ToUpper(cmp.Or(m.Request.Method, http.MethodGet)) + " " + m.Request.URL
	case m.Clock != "":
		return "the clock"
	}
	span, _ := time.ParseDuration(m.Wait) // reply has checked it
	return "a wait of " + span.String()
}

// reply returns what the guest is told, or what is wrong with the mock.
func (m mock) reply() (message abi.Message, err error) {
	switch {
	case m.Request != nil && m.Clock+m.Wait == "":
		reply := cmp.Or(m.Reply, &mockReply{})
		message.Body = []byte(reply.body())
		message.Head, err = record.Marshal(abi.HTTPReply{Status: cmp.Or(reply.Status, http.StatusOK), Headers: reply.lowerHeaders()})
	case m.Clock != "" && m == mock{Clock: m.Clock}:
		moment, wrong := time.Parse(time.RFC3339Nano, m.Clock)
		if wrong != nil {
			return message, fmt.Errorf("the clock %q is not a time such as 2030-01-31T12:00:00Z", m.Clock)
		}
		message.Head, err = record.Marshal(abi.Time{Nanoseconds: moment.UnixNano()})
	case m.Wait != "" && m == mock{Wait: m.Wait}:
		if _, wrong := time.ParseDuration(m.Wait); wrong != nil {
			return message, fmt.Errorf("the wait %q is not a duration such as 1.5s", m.Wait)
		}
	default:
		err = errors.New(`an effect has one of "request" with its "reply", "clock" and "wait"`)
	}
	return message, err
}

// mismatch says how what a guest asked for departs from the mock, if it does.
func (m mock) mismatch(asked mock) string {
	if m.String() != asked.String() {
		return fmt.Sprintf("expected %s, and the plugin asked for %s", m, asked)
	}
	if m.Request == nil {
		return ""
	}
	want, got := m.Request.lowerHeaders(), asked.Request.lowerHeaders()
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if want[name] != got[name] {
			return fmt.Sprintf("expected the header %s to be %s, found %s", name, quote(want[name]), quote(got[name]))
		}
	}
	if body := m.Request.body(); body != "" && body != asked.Request.body() {
		return "in the body, " + strings.Join(differences(body, asked.Request.body()), "; ")
	}
	return ""
}

// mocked answers the effects of one call from a list, in order. It reaches nothing outside.
type mocked struct {
	mocks []mock
	next  int
	// problem is where the call departed from the list.
	problem string
}

// Perform implements sandbox.Effects.
func (m *mocked) Perform(_ context.Context, kind abi.EffectKind, request abi.Message) (abi.Message, error) {
	asked := mockOf(abi.Effect{Kind: kind, Request: request})
	if m.next == len(m.mocks) {
		m.problem = fmt.Sprintf(`the plugin asked for %s, which has no mock; add one under "effects", or use TestOptions.Record`, asked)
	} else if mismatch := m.mocks[m.next].mismatch(asked); mismatch != "" {
		m.problem = fmt.Sprintf("effect %d: %s", m.next+1, mismatch)
	} else {
		m.next++
		return m.mocks[m.next-1].reply()
	}
	return abi.Message{Fault: &abi.Fault{Code: abi.Denied, Detail: string(kind)}}, nil
}
