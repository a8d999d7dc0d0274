package log

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Caller is who caused an entry. Entries are never erased, so none of this
// should hold a question's or a document's text.
type Caller struct {
	// Name is the user. The default is "local:" and the name of the process's user.
	Name string
	// Labels tie an entry to the caller's own records, such as a ticket.
	Labels map[string]string
	// Traceparent is a W3C trace context. As that standard asks, one that is
	// malformed is ignored.
	Traceparent string
}

// Limits of a caller, which every entry of theirs repeats.
const (
	maxLabels    = 32
	maxTextBytes = 512
)

// ErrCaller means that a caller's name or labels cannot be logged.
var ErrCaller = errors.New("invalid caller")

var (
	labelName   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN_][\pL\pN_./-]*$`) })
	traceparent = regexp.MustCompile(`^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$`)
)

// Validate says why the log would refuse the caller, if it would.
func (c Caller) Validate() error {
	if !isOneLine(c.Name) {
		return fmt.Errorf("%w: a name is one line of UTF-8, of at most %d bytes", ErrCaller, maxTextBytes)
	}
	if len(c.Labels) > maxLabels {
		return fmt.Errorf("%w: %d labels are over the limit of %d", ErrCaller, len(c.Labels), maxLabels)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Labels)) {
		if utf8.RuneCountInString(name) > 64 || !labelName().MatchString(name) {
			return fmt.Errorf("%w: the name of label %.80q is not 1 to 64 letters, digits and _./-", ErrCaller, name)
		}
		if !isOneLine(c.Labels[name]) {
			return fmt.Errorf("%w: label %s is not one line of UTF-8, of at most %d bytes", ErrCaller, name, maxTextBytes)
		}
	}
	return nil
}

func isOneLine(text string) bool {
	return len(text) <= maxTextBytes && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

type callerKey struct{}

// WithCaller returns a context whose entries are those of caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	caller.Labels = maps.Clone(caller.Labels)
	if !traceparent.MatchString(caller.Traceparent) {
		caller.Traceparent = ""
	}
	return context.WithValue(ctx, callerKey{}, caller)
}

// WithLabels returns a context whose caller has these labels too.
func WithLabels(ctx context.Context, labels map[string]string) context.Context {
	caller := CallerOf(ctx)
	caller.Labels = maps.Collect(maps.All(caller.Labels))
	maps.Copy(caller.Labels, labels)
	return WithCaller(ctx, caller)
}

// WithdrawalLabel gives, on a removal, the index of the withdrawal that caused it.
const WithdrawalLabel = "withdrawal"

// CallerOf returns the caller that [WithCaller] set, if any.
func CallerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// localName has a prefix, so that a server's user of the same name is not
// taken for whoever ran a command on the machine.
var localName = sync.OnceValue(func() string {
	current, err := user.Current()
	if err != nil {
		return "local:" + strconv.Itoa(os.Getuid())
	}
	return "local:" + current.Username
})
