package corpus

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/record"
)

// Extractor is a plugin's function that turns files into text.
type Extractor struct {
	Function record.Ref
	// Extensions lists what it reads, in lower case with the dot.
	Extensions []string
	// Identity is a digest of all that decides its results besides the file:
	// profile, modules, config and limits. It keys the cache.
	Identity record.Digest
	// Call makes one call, and must be safe for concurrent use. The record is
	// the same wherever the call is made; the blobs that it names need not be
	// stored. A fault is a result, not an error.
	Call func(context.Context, Request) (record.Call, abi.Result, error)
}

// Request is what an [Extractor] is asked.
type Request struct {
	Input abi.ExtractInput
	// File is the call's first blob, and Links are the others.
	File  blob.Blob
	Links []blob.Blob
	// Cheap means that making the call again costs less than caching its result.
	Cheap bool
}

// Chooser returns the extractor for an extension, or nil if there is none. It is
// asked only about those that a corpus has, and should load no module.
type Chooser func(ctx context.Context, extension string) (*Extractor, error)

// ErrNotPinned is a [Chooser]'s answer when only a plugin that the lock does not
// pin could read an extension.
var ErrNotPinned = errors.New("the extractor is not in the lock")

// choice is an extractor, or else why there is none.
type choice struct {
	extractor *Extractor
	unread    record.UnreadCode
}

// String is the same for choices that give the same results.
func (c choice) String() string {
	if c.extractor == nil {
		return string(c.unread)
	}
	return fmt.Sprint(c.extractor.Function, " ", c.extractor.Identity)
}

// choices asks a [Chooser], which may be nil, once for each extension.
type choices struct {
	choose Chooser

	mu   sync.Mutex
	made map[string]choice
}

func newChoices(choose Chooser) *choices { return &choices{choose: choose, made: map[string]choice{}} }

func (c *choices) get(ctx context.Context, extension string) (made choice, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if made, ok := c.made[extension]; ok {
		return made, nil
	}
	if c.choose != nil {
		made.extractor, err = c.choose(ctx, extension)
	}
	switch {
	case errors.Is(err, ErrNotPinned):
		made = choice{unread: record.UnreadNotPinned}
	case err != nil:
		return choice{}, err
	case made.extractor == nil:
		made.unread = record.UnreadUnsupported
	}
	c.made[extension] = made
	return made, nil
}

// all words the choices so far, by extension.
func (c *choices) all() map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	worded := map[string]string{}
	for extension, made := range c.made {
		worded[extension] = made.String()
	}
	return worded
}
