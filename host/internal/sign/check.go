package sign

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// Why no trusted key vouches for a run.
var (
	ErrNoSignature   = errors.New("no signature")
	ErrUnknownSigner = errors.New("unknown signer")
	ErrBadSignature  = errors.New("bad signature")
)

// Signature is a trusted key's word for a run.
type Signature struct {
	Signer   string    // the key's [PublicKey.ID]
	Date     time.Time // by the signer's own clock
	Envelope string    // its name
}

// Checker checks runs against envelopes, each of which it verifies at most
// once. It is safe for concurrent use.
type Checker struct {
	envelopes []*checked
	byRun     map[string][]mention
	damage    func() error
}

type checked struct {
	*Envelope
	signer func() (string, error)
}

type mention struct {
	in       *checked
	manifest record.Digest
}

// NewChecker returns a checker for which any one trusted key is enough.
func NewChecker(envelopes []*Envelope, trusted []PublicKey) *Checker {
	keys := map[string]dsse.Verifier{}
	for _, key := range trusted {
		keys[key.id] = verifier{key}
	}
	c := &Checker{byRun: map[string][]mention{}}
	for _, envelope := range envelopes {
		e := &checked{envelope, sync.OnceValues(func() (string, error) { return envelope.verify(keys) })}
		c.envelopes = append(c.envelopes, e)
		for _, subject := range envelope.Subjects {
			c.byRun[subject.RunID] = append(c.byRun[subject.RunID], mention{e, subject.Manifest})
		}
	}
	c.damage = sync.OnceValue(func() error {
		for _, e := range c.envelopes {
			if _, err := e.signer(); errors.Is(err, ErrBadSignature) {
				return err
			}
		}
		return nil
	})
	return c
}

// verify returns a trusted key that signed the envelope.
func (e *Envelope) verify(keys map[string]dsse.Verifier) (string, error) {
	if e.Err != nil {
		return "", fmt.Errorf("%w: %s is unreadable: %w", ErrBadSignature, e.Name, e.Err)
	}
	if library, err := dsse.NewEnvelopeVerifier(slices.Collect(maps.Values(keys))...); err == nil {
		if accepted, err := library.Verify(context.Background(), &e.sealed); err == nil {
			return accepted[0].KeyID, nil
		}
	}
	for _, signature := range e.sealed.Signatures {
		if keys[signature.KeyID] != nil {
			return "", fmt.Errorf("%w: %s is not what %s signed", ErrBadSignature, e.Name, signature.KeyID)
		}
	}
	err := fmt.Errorf("%w: %s names the key %.60q", ErrUnknownSigner, e.Name, e.sealed.Signatures[0].KeyID)
	return "", hint.Wrap(err, "if you trust that signer, give their public key with Options.Keys")
}

// Check returns the earliest trusted signature of a run whose manifest file has
// the given digest. Its error is one of the three of this package.
func (c *Checker) Check(runID string, manifest record.Digest) (Signature, error) {
	var (
		earliest Signature
		failure  error
	)
	for _, mention := range c.byRun[runID] {
		e := mention.in
		signer, err := e.signer()
		if err == nil && mention.manifest != manifest {
			err = fmt.Errorf("%w: %s signed a %s with SHA-256 %s in %s, but this one has %s",
				ErrBadSignature, signer, record.ManifestFile, mention.manifest, e.Name, manifest)
		}
		if err != nil && !errors.Is(failure, ErrBadSignature) {
			failure = err
		}
		if err == nil && (earliest.Signer == "" || e.date.Before(earliest.Date)) {
			earliest = Signature{signer, e.date, e.Name}
		}
	}
	switch {
	case earliest.Signer != "":
		return earliest, nil
	case failure != nil:
		return Signature{}, failure
	case c.damage() != nil:
		return Signature{}, fmt.Errorf("%w; it may have covered this run, and nothing else does", c.damage())
	}
	return Signature{}, hint.Wrap(fmt.Errorf("%w covers %s", ErrNoSignature, runID), "its maker can sign it with `spanseal sign`")
}

// Signed returns, in order, the runs that trusted keys have vouched for, so
// that one which has gone missing can be named.
func (c *Checker) Signed() []string {
	var ids []string
	for id, mentions := range c.byRun {
		if slices.ContainsFunc(mentions, func(m mention) bool { _, err := m.in.signer(); return err == nil }) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}
