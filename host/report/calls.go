package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

const (
	// mostCalls holds for each of three sorts: those that went wrong, those
	// that reached outside, and the rest.
	mostCalls   = 3000
	mostEffects = 10
	mostLogs    = 30
	// A payload is shown up to mostPayload bytes, or mostStart once the page has
	// shown mostPayloads of them all. It is only named if it is over largestRead.
	mostStart    = 120
	mostPayload  = 2000
	mostPayloads = 1 << 20
	largestRead  = 4 << 20
)

type call struct {
	*record.Call
	Event, Step   int
	Abandoned     bool
	Sandboxed     bool
	Input, Output *payload
	Exchanges     some[exchange]
	Logs          some[abi.Log]
}

// exchange is an effect in words.
type exchange struct {
	Asked, Answered string
	Redirects       []string
	Sent, Received  *payload
}

type payload struct {
	SHA256 record.Digest
	Size   int
	// Text is the start of it. Absent says why there is none.
	Text, Absent string
}

// Start tells one call from the next.
func (p *payload) Start() string {
	return strings.ToValidUTF8(p.Text[:min(len(p.Text), mostStart)], "")
}

// callReader reads payloads within one allowance, and keeps the first error.
type callReader struct {
	review *host.Review
	shown  int
	err    error
}

func listCalls(review *host.Review, steps map[string]int) (calls some[call], err error) {
	reader := callReader{review: review}
	var wrong, outward, plain int
	for _, event := range review.Run.Trace.Events {
		if event.Call == nil {
			continue
		}
		sort := &plain
		if event.Call.Fault != nil || event.Type == record.CallAbandoned {
			sort = &wrong
		} else if len(event.Call.Effects) > 0 {
			sort = &outward
		}
		*sort++
		if *sort > mostCalls {
			calls.Left++
		} else {
			calls.Shown = append(calls.Shown, reader.call(event, steps[event.Step]))
		}
	}
	return calls, reader.err
}

func (r *callReader) call(event record.Event, step int) call {
	made := event.Call
	c := call{
		Call: made, Event: event.Seq, Step: step, Abandoned: event.Type == record.CallAbandoned,
		Sandboxed: r.review.Run.Meta.Descriptor.Sandboxed(made.Function),
		Input:     r.payload(made.Input), Output: r.payload(made.Output), Logs: first(mostLogs, made.Logs),
	}
	for _, effect := range made.Effects {
		c.Exchanges.add(mostEffects, func() exchange { return r.exchange(effect) })
	}
	return c
}

func (r *callReader) exchange(effect record.Effect) exchange {
	e := exchange{Sent: r.payload(effect.Request.Body), Received: r.payload(effect.Reply.Body)}
	switch effect.Kind {
	case abi.EffectHTTP:
		request, reply := head[abi.HTTPRequest](effect.Request), head[abi.HTTPReply](effect.Reply)
		e.Asked, e.Answered, e.Redirects = request.Method+" "+request.URL, fmt.Sprint("status ", reply.Status), reply.Redirects
	case abi.EffectClock:
		e.Asked, e.Answered = "read the clock", time.Unix(0, head[abi.Time](effect.Reply).Nanoseconds).UTC().Format(time.RFC3339)
	case abi.EffectWait:
		e.Asked, e.Answered = "wait", time.Duration(head[abi.Time](effect.Request).Nanoseconds).String()
	}
	if fault := effect.Reply.Fault; fault != nil {
		e.Answered = string(fault.Code) + " " + fault.Detail
	}
	return e
}

// head is zero for a message that has none, such as a reply that never came.
func head[T any](message record.Message) (head T) {
	_ = json.Unmarshal(message.Head, &head)
	return head
}

// payload names the passages that an input quotes instead of repeating them,
// so it reads the same with and without the corpus.
func (r *callReader) payload(recorded record.Payload) *payload {
	if recorded.Size == 0 {
		return nil
	}
	p := &payload{SHA256: recorded.SHA256, Size: recorded.Size}
	if recorded.Size > largestRead {
		p.Absent = "left out for its size; the run holds it"
		return p
	}
	stored := []byte(recorded.Text)
	if recorded.Blob != "" {
		var err error
		stored, err = r.review.Blob(recorded.Blob)
		r.err = cmp.Or(r.err, err)
	}
	if !utf8.Valid(stored) {
		p.Absent = "not text"
		return p
	}
	var text []byte
	from := 0
	for _, hole := range recorded.Holes {
		// Without its corpus, verification could not fill the holes to check them.
		at := min(max(hole.At, from), len(stored))
		text, from = fmt.Appendf(append(text, stored[from:at]...), "⟨bytes %d–%d of %s⟩", hole.Span[0], hole.Span[1], hole.DocID), at
	}
	room := mostPayload
	if r.shown > mostPayloads {
		room = mostStart
	}
	p.Text = clip(string(append(text, stored[from:]...)), room)
	r.shown += len(p.Text)
	return p
}
