package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/answer"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// Conversation is a run whose reasoner is an outside agent. Each method is one
// move, which is journalled before it is carried out. It is safe for concurrent
// use, and takes one move at a time.
//
// The run may end before the agent does: by a budget, a cancelled context or a
// failure. It is then sealed, and every method returns an [*EndedError].
type Conversation struct {
	runtime  *execute.Runtime
	deadline time.Time
	corpus   string

	mu     sync.Mutex
	run    execute.Underway
	reader answer.Reader
	// seen is how many events earlier moves made, and move the one being made.
	seen  int
	move  []byte
	ended error
	// questions are those on the record.
	questions map[string]bool
}

// EndedError says that a conversation is over, and holds its sealed run.
type EndedError struct{ Result *Result }

func (e *EndedError) Error() string {
	text := fmt.Sprintf("the run has ended as %s and is sealed as %s", e.Result.Outcome, e.Result.RunID)
	for _, finding := range e.Result.Findings {
		if (finding.Severity == record.Blocking && finding.Check != "claim_disposition") || finding.Code == string(record.RoundsExhausted) {
			text += "; " + finding.Message
		}
	}
	return text
}

// Converse opens a conversation about spec. The runner's reasoner must be
// [AgentReasoner]. The caller ends it with Finish or Abandon.
func (r *Runner) Converse(ctx context.Context, spec record.Spec, agent Agent) (*Conversation, error) {
	if r.preset.workflow.Reasoner != AgentReasoner {
		return nil, fmt.Errorf("a conversation needs the reasoner %q, not %q", AgentReasoner, r.preset.workflow.Reasoner)
	}
	c := &Conversation{runtime: r.host.runtime, questions: map[string]bool{spec.Description: true}}
	resolved, err := agentPlugin(agent, func(context.Context, []byte) ([]byte, error) { return c.move, nil })
	if err != nil {
		return nil, err
	}
	runner := *r
	runner.preset = r.preset.with(resolved)
	ready, err := runner.prepare(ctx, spec, record.ModeAsk, r.preset.workflow)
	if err == nil {
		c.run, err = c.runtime.Start(ctx, ready.Ready)
	}
	if err != nil {
		return nil, err
	}
	if ready.Time > 0 {
		c.deadline = time.Now().Add(ready.Time)
	}
	c.corpus, c.reader = ready.corpus.name, answer.Reader{Ledger: c.run.Ledger(), Materials: ready.Materials}
	if _, err := c.advance(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

// Restate records a question that the conversation was not opened with.
// [Result.Question] then has it too. One that it has already takes no move.
func (c *Conversation) Restate(ctx context.Context, question string) error {
	spec, err := record.NewSpec(question, nil)
	if err != nil {
		return err
	}
	state, err := json.Marshal(answer.Restated{Question: spec.Description})
	if err != nil {
		return err
	}
	move, err := json.Marshal(abi.ReasonOutput{State: state, Again: true})
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.questions[spec.Description] {
		return nil
	}
	c.questions[spec.Description] = true
	_, err = c.play(ctx, move)
	return err
}

// Search finds passages that claims may cite. A topK of zero is the preset's.
func (c *Conversation) Search(ctx context.Context, query string, topK int) ([]Hit, error) {
	if len(c.run.Descriptor.Workflow.Retrievers) == 0 {
		return nil, hint.Wrap(ErrNothingToSearch, "the operator has named no corpus")
	}
	if strings.TrimSpace(query) == "" || topK < 0 || topK > record.MaxTopK {
		return nil, fmt.Errorf("a search needs a query, and at most %d as top_k", record.MaxTopK)
	}
	input, err := json.Marshal(abi.SearchRequest{Query: query, TopK: topK})
	if err != nil {
		return nil, err
	}
	reply, err := c.request(ctx, abi.SearchTool, input)
	if err == nil && reply.Error != nil {
		err = errors.New(reply.Error.Message)
	}
	return reply.Evidence, err
}

// Doubts are those that hold for every search, such as files that could not be read.
func (c *Conversation) Doubts() []Doubt { return c.reader.CorpusDoubts() }

// Reply is what a tool gave an agent.
type Reply struct {
	Output []byte
	// Evidence is how the output can be cited; empty if it is not text.
	Evidence []Hit
	Error    *CallError
	// Doubts belong wherever the output is shown.
	Doubts []Doubt
}

// Call calls one of the runner's tools. input is JSON; for a tool that takes
// text, a JSON string.
func (c *Conversation) Call(ctx context.Context, tool record.Ref, input []byte) (Reply, error) {
	if !slices.Contains(c.run.Descriptor.Workflow.Tools, tool) {
		return Reply{}, fmt.Errorf("there is no tool %q", tool)
	}
	return c.request(ctx, string(tool), input)
}

func (c *Conversation) request(ctx context.Context, tool string, input jsontext.Value) (reply Reply, err error) {
	// An encoder would respell the input, which the tool is to get exactly.
	move, err := jsontext.AppendQuote([]byte(`{"requests":[{"tool":`), tool)
	if err != nil {
		return reply, err
	}
	move = slices.Concat(move, []byte(`,"input":`), input, []byte("}]}"))
	if !input.IsValid() {
		return reply, errors.New("the input must be one JSON value, in UTF-8 and with no name twice in an object")
	}
	if err := c.admits(move); err != nil {
		return reply, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	events, err := c.play(ctx, move)
	if err != nil {
		return reply, err
	}
	for _, id := range c.run.History().Results[0].Evidence {
		reply.Evidence = append(reply.Evidence, c.reader.Hit(c.run.Ledger().Item(id)))
	}
	var call *record.Call
	for _, event := range events {
		call = cmp.Or(event.Call, call)
	}
	reply.Doubts = answer.ClockDoubts(call)
	result, err := call.Result(c.run.Made())
	if err != nil || result.Fault == nil {
		reply.Output = result.Output
		return reply, err
	}
	input, err = call.Input.Bytes(c.run.Made(), nil)
	plugin, _ := c.run.Descriptor.Plugin(call.Function.Plugin())
	reply.Error = &CallError{Code: result.Fault.Code, Message: verify.Explain(plugin, c.run.Materials.Contracts.Function(call.Function), call, input, result)}
	return reply, err
}

// Claim proposes a claim, and returns what the checks made of it, and why. A
// support may name a document, in which its quote is then found.
func (c *Conversation) Claim(ctx context.Context, claim abi.Claim) (Claim, []record.Finding, error) {
	claim, err := c.citeDocuments(ctx, claim)
	if err != nil {
		return Claim{}, nil, err
	}
	move, err := json.Marshal(abi.ReasonOutput{Claims: []abi.Claim{claim}, Again: true})
	if err == nil {
		err = c.admits(move)
	}
	if err != nil {
		return Claim{}, nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, err := c.play(ctx, move); err != nil {
		return Claim{}, nil, err
	}
	id := c.run.History().Claims[0].ID
	return c.reader.Claim(c.run.Ledger().Claim(id)), verify.ClaimFindings(c.run.Ledger(), id), nil
}

// Finish makes the answer of the validated claims, and seals the run. If the
// run has ended already, it returns that.
func (c *Conversation) Finish(ctx context.Context) (*Result, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := c.play(ctx, []byte("{}"))
	if ended, ok := errors.AsType[*EndedError](err); ok {
		return ended.Result, nil
	}
	return nil, err
}

// Ended reports whether the conversation takes no more moves.
func (c *Conversation) Ended() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ended != nil
}

// Abandon seals the run as interrupted, for an agent that has gone.
func (c *Conversation) Abandon(ctx context.Context) (*Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	return c.Finish(ctx)
}

// admits refuses a malformed move, which on the record would end the run.
func (c *Conversation) admits(move []byte) error {
	return c.run.Materials.Contracts.Function(AgentReasoner).CheckOutput(move)
}

// play makes a move, an [abi.ReasonOutput], and returns the events that came of it.
func (c *Conversation) play(ctx context.Context, move []byte) ([]record.Event, error) {
	if c.ended != nil {
		return nil, c.ended
	}
	c.move = move
	return c.advance(ctx)
}

// advance takes one step, and goes on until the agent is to be asked again.
func (c *Conversation) advance(ctx context.Context) ([]record.Event, error) {
	if !c.deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, c.deadline)
		defer cancel()
	}
	for first := true; !c.run.Done() && (first || !slices.Contains(c.run.Next().Functions, AgentReasoner)); first = false {
		if err := c.run.Step(ctx); err != nil {
			return nil, c.fail(errors.Join(err, c.run.Journal.Close()))
		}
	}
	if c.run.Done() {
		result, err := present(c.runtime.Finish(ctx, c.run))
		if err != nil {
			return nil, c.fail(err)
		}
		result.Corpus = c.corpus
		c.ended = &EndedError{result}
		return nil, c.ended
	}
	events := c.run.Events()[c.seen:]
	c.seen += len(events)
	return events, nil
}

// fail ends the conversation with no sealed run.
func (c *Conversation) fail(err error) error {
	c.ended = logFailure(c.runtime, c.run.Ready, err)
	return c.ended
}
