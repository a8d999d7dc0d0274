package effects

import (
	"context"
	"slices"

	"github.com/spanseal/spanseal/abi"
)

// capabilities is the one table of what a plugin can be granted. All that
// checks, compares, names or acts on grants goes through it.
//
// A new capability needs a field in [abi.Grants], a row here, the import by
// which a plugin uses it, and its key in the schemas. TestEveryGrantIsTabled says
// which of those is missing.
var capabilities = []capability{
	{grant: httpGrants, effect: abi.EffectHTTP, perform: performHTTP, permits: permitsHTTP},
	{grant: secretGrants},
	{grant: folderGrants},
	switched(abi.EffectClock, "read the real time", func(g *abi.Grants) *bool { return &g.Clock }, performClock),
	switched(abi.EffectWait, "wait in real time", func(g *abi.Grants) *bool { return &g.Wait }, performWait),
}

// capability is a sort of grant, and the effect that it allows if it has one.
type capability struct {
	grant

	effect  abi.EffectKind
	perform performer
	// permits reports whether a recorded effect stayed within the grants.
	permits func(abi.Grants, abi.Effect) bool
}

// performer carries out one request, or denies it. head, unless it is nil,
// becomes the head of the reply.
type performer func(ctx context.Context, l *Live, request abi.Message) (head any, body []byte, fault *abi.Fault)

// grant stands for one field of [abi.Grants]: a [toggle] or a [list]. Each method
// does for that field what the function of the same name does for all.
type grant interface {
	key() string
	check(grants abi.Grants) error
	names(grants abi.Grants) []string
	union(into *abi.Grants, more abi.Grants)
	lacking(into *abi.Grants, wants, grants abi.Grants)
	excess(asked, allowed abi.Grants) string
}

// capabilityFor returns the capability that allows a kind of effect, or nil.
func capabilityFor(kind abi.EffectKind) *capability {
	i := slices.IndexFunc(capabilities, func(c capability) bool { return c.perform != nil && c.effect == kind })
	if i < 0 {
		return nil
	}
	return &capabilities[i]
}

// GrantError says which grant is malformed or could never apply.
type GrantError struct {
	// Key and Index locate it, as in "http" and 0.
	Key   string
	Index int
	error
}

func (e *GrantError) Unwrap() error { return e.error }

// CheckGrants returns a [*GrantError] for the first grant that is at fault.
func CheckGrants(grants abi.Grants) error {
	for _, c := range capabilities {
		if err := c.check(grants); err != nil {
			return err
		}
	}
	return nil
}

// Names describes each grant, or each request for one, in a few words.
func Names(grants abi.Grants) (names []string) {
	for _, c := range capabilities {
		names = append(names, c.names(grants)...)
	}
	return names
}

// Union returns grants that allow whatever one of several does.
func Union(several ...abi.Grants) (union abi.Grants) {
	for _, grants := range several {
		for _, c := range capabilities {
			c.union(&union, grants)
		}
	}
	return union
}

// AnyHost is how a request for grants leaves the choice of hosts to the operator.
const AnyHost = "*"

// Lacking returns the part of a plugin's request that its grants do not meet.
// A request may be vague, so this is advice; [Excess] is the test for safety.
func Lacking(wants, grants abi.Grants) (lacking abi.Grants) {
	for _, c := range capabilities {
		c.lacking(&lacking, wants, grants)
	}
	return lacking
}

// Excess names something that asked lets a plugin do and allowed does not, or
// returns "". Both must have passed [CheckGrants].
func Excess(asked, allowed abi.Grants) string {
	for _, c := range capabilities {
		if excess := c.excess(asked, allowed); excess != "" {
			return excess
		}
	}
	return ""
}

// Permitted reports whether a recorded effect stayed within grants: either it
// was denied before anything happened, or they cover it.
func Permitted(grants abi.Grants, effect abi.Effect) bool {
	reply := effect.Reply
	if reply.Fault != nil && reply.Fault.Code == abi.Denied && len(reply.Head) == 0 && len(reply.Body) == 0 {
		return true
	}
	c := capabilityFor(effect.Kind)
	return c != nil && c.permits(grants, effect)
}
