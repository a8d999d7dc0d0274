package audit

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/locate"
	"github.com/spanseal/spanseal/host/internal/sign"
	"github.com/spanseal/spanseal/host/internal/verify"
)

// GenerateKey writes a new Ed25519 pair as PEM files, and returns the name
// under which it signs. It overwrites nothing.
func GenerateKey(privateFile, publicFile string) (signer string, err error) {
	key, err := sign.GenerateKey(privateFile, publicFile)
	return key.ID(), err
}

// Key is a private key, Ed25519 or P-256.
type Key struct{ private sign.PrivateKey }

// LoadKey reads one that keygen, OpenSSL or OpenSSH wrote. The passphrase of an
// encrypted key is $SPANSEAL_KEY_PASSPHRASE, or else what ask gives, unless that is nil.
func LoadKey(privateFile string, ask func() ([]byte, error)) (Key, error) {
	private, err := sign.LoadPrivateKey(privateFile, ask)
	return Key{private}, err
}

// Signer returns the name under which the key signs: its SHA-256 fingerprint.
func (k Key) Signer() string { return k.private.Public.ID() }

// String keeps the secret out of logs and messages.
func (k Key) String() string { return k.private.String() }

// NoteKey returns the public key in the form that other verifiers of a log's
// checkpoints take.
func (k Key) NoteKey(origin string) string { return k.private.Public.NoteKey(origin) }

// Signature is a key's word for runs, kept beside them in File. SignedAt is only
// the signer's own word.
type Signature struct {
	File     string    `json:"file"`
	Signer   string    `json:"signer"`
	SignedAt time.Time `json:"signed_at"`
	Runs     []string  `json:"runs"`
}

// Sign is [Key.Sign] with the key in a file.
func Sign(ctx context.Context, h *host.Host, privateFile string, names []string) ([]Signature, error) {
	key, err := LoadKey(privateFile, nil)
	if err != nil {
		return nil, err
	}
	return key.Sign(ctx, h, names)
}

// Sign vouches for runs, named as for [Runs], with one signature for each
// artifacts folder that keeps any. If one is [host.ErrDamaged], it signs none.
func (k Key) Sign(ctx context.Context, h *host.Host, names []string) (signatures []Signature, err error) {
	locator := locate.New(h.Options().ArtifactsDir)
	defer locator.Close()
	runs, err := locator.All(names)
	if err != nil {
		return nil, err
	}
	subjects := make([]sign.Subject, len(runs))
	err = verifyEach(ctx, h, runs, func(i int, verified verify.Result, err error) error {
		if err != nil {
			return err
		}
		if runs[i].Shelf.Store == nil {
			return hint.Wrap(fmt.Errorf("%s is an export, which cannot take a signature", runs[i].Where), "sign the runs in their artifacts folder, then export them")
		}
		subjects[i] = sign.Subject{RunID: verified.Run.Meta.RunID, Manifest: verified.Manifest}
		return nil
	})
	if err != nil {
		return nil, err
	}
	now := time.Now().UTC().Truncate(time.Second)
	for _, shelf := range locate.ShelvesOf(runs) {
		var kept []sign.Subject
		for i, run := range runs {
			if run.Shelf == shelf {
				kept = append(kept, subjects[i])
			}
		}
		envelope, err := sign.Sign(k.private, kept, now)
		if err != nil {
			return signatures, err
		}
		signature := Signature{Signer: k.Signer(), SignedAt: now}
		if signature.File, err = shelf.Store.AddSignature(envelope); err != nil {
			return signatures, err
		}
		for _, subject := range envelope.Subjects {
			signature.Runs = append(signature.Runs, subject.RunID)
		}
		signatures = append(signatures, signature)
	}
	return signatures, nil
}

// verifyEach verifies runs on all cores and hands each to use, or else why it is
// not intact, until that fails.
func verifyEach(ctx context.Context, h *host.Host, runs []locate.Run, use func(int, verify.Result, error) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	verifier, checked := verify.NewVerifier(), checking(h, len(runs))
	for i, run := range runs {
		group.Go(func() error {
			defer checked()
			if err := ctx.Err(); err != nil {
				return err
			}
			verified, err := run.Intact(ctx, verifier)
			return use(i, verified, err)
		})
	}
	return group.Wait()
}
