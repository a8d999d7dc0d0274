package vm

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/canonical"
)

// maxRequestHead is the most bytes of JSON in which a plugin may describe a request.
const maxRequestHead = 1 << 20

// perform has one effect, and records it. A reply with a fault ends the call.
func (c *call) perform(kind abi.EffectKind, request abi.Message) abi.Message {
	c.spend(effectCost)
	if c.initialising {
		c.fail(abi.Denied, string(kind)+" during initialisation")
	}
	if uint64(len(c.effects)) >= c.limits.Effects {
		c.fail(abi.TooManyEffects, "")
	}
	c.take(uint64(len(request.Head) + len(request.Body)))
	request.Body = append([]byte(nil), request.Body...) // it was a view of the kernel

	reply := abi.Message{Fault: &abi.Fault{Code: abi.Denied, Detail: string(kind)}}
	if c.Effects != nil {
		var err error
		if reply, err = c.Effects.Perform(c.ctx, kind, request); err != nil {
			c.Abort(err)
		}
		c.deadline = time.Time{}
	}
	c.effects = append(c.effects, abi.Effect{Kind: kind, Request: request, Reply: reply})
	if reply.Fault != nil {
		c.fail(reply.Fault.Code, reply.Fault.Detail)
	}
	c.take(uint64(len(reply.Head) + len(reply.Body)))
	return reply
}

// Now returns the real time of day if the plugin may know it.
func (c *call) Now(virtual uint64) uint64 {
	if c.Grants == nil || !c.Grants.Clock {
		c.readClock = true
		return virtual + c.clockShift
	}
	var now abi.Time
	c.decodeHead(c.perform(abi.EffectClock, abi.Message{}).Head, &now)
	return uint64(now.Nanoseconds)
}

// Wait really waits if the plugin may.
func (c *call) Wait(nanoseconds uint64) {
	if c.Grants != nil && c.Grants.Wait {
		c.perform(abi.EffectWait, abi.Message{Head: c.encodeHead(abi.Time{Nanoseconds: int64(nanoseconds)})})
	}
}

// requestHead turns a request as Extism's kits write it into its recorded form.
func (c *call) requestHead(written []byte) abi.JSON {
	var request abi.HTTPRequest
	if len(written) > maxRequestHead || json.Unmarshal(written, &request, json.MatchCaseInsensitiveNames(true)) != nil {
		c.fail(abi.Trap, invalidHTTPRequest)
	}
	request.Method = strings.Map(upperASCII, cmp.Or(request.Method, "GET"))
	return c.encodeHead(request)
}

// upperASCII does not depend on the Unicode tables, which change with Go.
func upperASCII(r rune) rune {
	if 'a' <= r && r <= 'z' {
		return r - 'a' + 'A'
	}
	return r
}

// encodeHead returns canonical JSON.
func (c *call) encodeHead(head any) abi.JSON {
	encoded, err := canonical.Marshal(head)
	if err != nil {
		c.Abort(fmt.Errorf("encode an effect: %w", err))
	}
	return encoded
}

func (c *call) decodeHead(head abi.JSON, into any) {
	if err := json.Unmarshal(head, into); err != nil {
		c.Abort(fmt.Errorf("malformed reply to an effect: %w", err))
	}
}
