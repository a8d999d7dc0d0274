package abi

// Result is all that one call gave. It is a function of module, config,
// input, seed, limits and the replies to its effects.
type Result struct {
	Output []byte
	// Fuel is what the call spent: its budget if it ran out, zero after any
	// other trap.
	Fuel uint64
	// Fault is nil if the call succeeded.
	Fault   *Fault
	Logs    []Log
	Effects []Effect
	// Blobs are those that the call created, in order; none after a fault.
	Blobs [][]byte
	// NeedsClock says that the call was not granted the time of day, and would have
	// ended otherwise on another day. It is found out only on request.
	NeedsClock bool
}

// Fault is why a call failed.
type Fault struct {
	Code Code `json:"code"`
	// Detail is the guest's own text or a stable token, never prose from the
	// host or a library, because it becomes part of the run's id.
	Detail string `json:"detail,omitzero"`
}

// Code names a way in which a call can fail.
type Code string

// Every way in which a call can fail.
const (
	OutOfFuel      Code = "out_of_fuel"      // it spent its budget
	OutOfMemory    Code = "out_of_memory"    // it needed more memory than its limit
	StackOverflow  Code = "stack_overflow"   // it nested deeper than its limit
	Trap           Code = "trap"             // it trapped; the detail is the kind of trap
	Denied         Code = "denied"           // it lacked a grant; the detail is what it asked for
	EffectFailed   Code = "effect_failed"    // a granted effect got no reply; the detail is the cause
	TooManyEffects Code = "too_many_effects" // it had more effects than its limit
	InvalidInput   Code = "invalid_input"    // the input broke a schema, so nothing ran
	InvalidOutput  Code = "invalid_output"   // the output broke a schema
	OutputTooLarge Code = "output_too_large" // the output was over its limit
	PluginError    Code = "plugin_error"     // it reported failure; the detail is its text
)

// Log is a line that a guest logged, or wrote to a standard stream.
type Log struct {
	// Level is trace, debug, info, warn, error, stdout or stderr.
	Level string `json:"level"`
	// Text is valid UTF-8.
	Text string `json:"text"`
}

// TokensLog starts a line whose number says how many tokens a model has
// just charged. Unlike an output, it is kept when the call goes on to fail.
const TokensLog = "tokens: "

// DoubtLog starts a logged line whose rest is shown with a run's result, as a
// reason not to take that at face value.
const DoubtLog = "doubt: "

// EffectKind names a way in which a guest can reach outside.
type EffectKind string

// Kinds of effect, with the heads of their request and reply.
const (
	EffectHTTP  EffectKind = "http"  // HTTPRequest, HTTPReply
	EffectClock EffectKind = "clock" // none, Time since 1970
	EffectWait  EffectKind = "wait"  // Time to wait, none
)

// Effect is one exchange with the outside.
type Effect struct {
	Kind    EffectKind
	Request Message
	Reply   Message
}

// Message is one side of an effect.
type Message struct {
	// Head is canonical JSON.
	Head JSON
	Body []byte
	// Fault, on a reply, says that the request was denied or got no answer.
	Fault *Fault
}

// HTTPRequest is the head of a request as the guest wrote it, placeholders
// unfilled.
type HTTPRequest struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
}

// HTTPReply is the head of a reply as the guest sees it, secrets scrubbed.
type HTTPReply struct {
	Status int `json:"status"`
	// Headers have lower-case names.
	Headers map[string]string `json:"headers,omitempty"`
	// Redirects are the URLs that the host followed, in order.
	Redirects []string `json:"redirects,omitempty"`
}

// Time is a moment or a duration.
type Time struct {
	Nanoseconds int64 `json:"nanoseconds"`
}
