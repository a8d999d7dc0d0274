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

// Signature is a key's dated word for runs, kept beside them in File.
type Signature struct {
	File     string    `json:"file"`
	Signer   string    `json:"signer"`
	SignedAt time.Time `json:"signed_at"`
	Runs     []string  `json:"runs"`
}

// Sign vouches for runs, named as for [Runs], with one signature for each
// artifacts folder that keeps any. If one is [host.ErrDamaged], it signs none.
func Sign(ctx context.Context, h *host.Host, privateFile string, names []string) (signatures []Signature, err error) {
	key, err := sign.LoadPrivateKey(privateFile)
	if err != nil {
		return nil, err
	}
	locator := locate.New(h.Options().ArtifactsDir)
	defer locator.Close()
	runs, err := locator.All(names)
	if err != nil {
		return nil, err
	}
	subjects := make([]sign.Subject, len(runs))
	err = verifyEach(ctx, h, runs, func(i int, verified verify.Result) error {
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
		envelope, err := sign.Sign(key, kept, now)
		if err != nil {
			return signatures, err
		}
		signature := Signature{Signer: key.Public.ID(), SignedAt: now}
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

// verifyEach verifies runs on all cores and hands each to use, until one is
// damaged.
func verifyEach(ctx context.Context, h *host.Host, runs []locate.Run, use func(int, verify.Result) error) error {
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
			if err != nil {
				return err
			}
			return use(i, verified)
		})
	}
	return group.Wait()
}
