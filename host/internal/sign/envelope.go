// Package sign vouches for runs with in-toto statements in DSSE envelopes, and for
// logs with signed notes and time stamps, and checks them against trusted keys.
package sign

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

const (
	payloadType   = "application/vnd.in-toto+json"
	statementType = "https://in-toto.io/Statement/v1"
	predicateType = "https://github.com/spanseal/spanseal/sealed-runs/v1"

	// Suffix ends the name of an envelope's file.
	Suffix = ".dsse.json"
	// MaxSize is the most bytes that an envelope may have.
	MaxSize = 32 << 20

	maxSubjects   = 100_000
	maxSignatures = 16
)

// Subject is a run as it was signed.
type Subject struct {
	RunID string
	// Manifest is the digest of the run's manifest file, which pins every other.
	Manifest record.Digest
}

type statement struct {
	Type          string     `json:"_type"`
	Subject       []resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     struct {
		SignedAt time.Time `json:"signed_at"`
	} `json:"predicate"`
}

type resource struct {
	Name   string `json:"name"`
	Digest struct {
		SHA256 record.Digest `json:"sha256"`
	} `json:"digest"`
}

// Envelope is a signed statement. Nothing it says is to be believed until a
// [Checker] has checked it.
type Envelope struct {
	// Name says where it came from, for messages.
	Name string
	// Err is set if it is unreadable, and it then has no subjects.
	Err error
	// Subjects are the runs that it covers.
	Subjects []Subject

	text   []byte
	date   time.Time
	sealed dsse.Envelope
}

// Bytes returns the envelope's file, which must not be changed.
func (e *Envelope) Bytes() []byte { return e.text }

// FileName returns the name that its content gives it.
func (e *Envelope) FileName() string { return string(record.Sum(e.text)) + Suffix }

// Sign vouches for runs at a date, which is kept to the second.
func Sign(key PrivateKey, subjects []Subject, date time.Time) (*Envelope, error) {
	subjects = slices.Compact(slices.SortedFunc(slices.Values(subjects), func(a, b Subject) int {
		return cmp.Or(cmp.Compare(a.RunID, b.RunID), cmp.Compare(a.Manifest, b.Manifest))
	}))
	if len(subjects) > maxSubjects {
		return nil, hint.Wrap(fmt.Errorf("one signature covers at most %d runs, not %d", maxSubjects, len(subjects)), "sign them in several parts")
	}
	said := statement{Type: statementType, PredicateType: predicateType, Subject: make([]resource, len(subjects))}
	said.Predicate.SignedAt = date.UTC().Truncate(time.Second)
	for i, subject := range subjects {
		said.Subject[i].Name, said.Subject[i].Digest.SHA256 = subject.RunID, subject.Manifest
	}
	payload, err := record.Marshal(said)
	if err != nil {
		return nil, err
	}
	sealer, err := dsse.NewEnvelopeSigner(signer{key})
	if err != nil {
		return nil, err
	}
	sealed, err := sealer.SignPayload(context.Background(), payloadType, payload)
	if err != nil {
		return nil, err
	}
	text, err := record.Marshal(sealed)
	if err != nil {
		return nil, err
	}
	envelope := Parse("the new signature", append(text, '\n'))
	if envelope.Err != nil {
		return nil, envelope.Err
	}
	envelope.Name = envelope.FileName()
	return envelope, nil
}

// Parse reads an untrusted envelope. An unreadable one is still returned, with
// Err set, so that a check can tell a damaged signature from none.
func Parse(name string, text []byte) *Envelope {
	e := &Envelope{Name: name, text: text}
	e.Subjects, e.Err = e.parse()
	return e
}

func (e *Envelope) parse() ([]Subject, error) {
	if err := decode(e.text, &e.sealed, maxSignatures); err != nil {
		return nil, err
	}
	if e.sealed.PayloadType != payloadType || len(e.sealed.Signatures) == 0 {
		return nil, errors.New("not a signed in-toto statement")
	}
	payload, err := e.sealed.DecodeB64Payload()
	if err != nil {
		return nil, err
	}
	var said statement
	if err := decode(payload, &said, maxSubjects); err != nil {
		return nil, err
	}
	e.date = said.Predicate.SignedAt
	if said.Type != statementType || said.PredicateType != predicateType || e.date.IsZero() || len(said.Subject) == 0 {
		return nil, errors.New("not a dated statement about sealed runs")
	}
	subjects := make([]Subject, len(said.Subject))
	for i, subject := range said.Subject {
		if subject.Name == "" || !subject.Digest.SHA256.Valid() {
			return nil, fmt.Errorf("the subject %.80q is not a run with a digest", subject.Name)
		}
		subjects[i] = Subject{subject.Name, subject.Digest.SHA256}
	}
	return subjects, nil
}

// decode reads JSON that has one list, of items with two members each. It
// counts commas first, as a long list of empty items would take much memory.
func decode(text []byte, into any, maxItems int) error {
	const otherMembers = 8
	if len(text) > MaxSize || bytes.Count(text, []byte(",")) > 2*maxItems+otherMembers {
		return errors.New("too large for a signature")
	}
	return json.Unmarshal(text, into)
}
