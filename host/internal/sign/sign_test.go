package sign

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

var date = time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)

func newKey(t testing.TB) PrivateKey {
	path := filepath.Join(t.TempDir(), "key")
	must.Get(GenerateKey(path, path+".pub"))
	return must.Get(LoadPrivateKey(path, nil))
}

func subject(n int) Subject {
	return Subject{"run_v1_" + string(record.Sum(fmt.Append(nil, "run", n))), record.Sum(fmt.Append(nil, "manifest", n))}
}

func TestKeyFiles(t *testing.T) {
	private := filepath.Join(t.TempDir(), "key")
	public := private + ".pub"
	made := must.Get(GenerateKey(private, public))
	key := must.Get(LoadPrivateKey(private, nil))
	if made.ID() != must.Get(LoadPublicKey(public)).ID() || made.ID() != key.Public.ID() {
		t.Error("the two files are not one pair")
	}
	if mode := must.Get(os.Stat(private)).Mode(); runtime.GOOS != "windows" && mode != 0o600 {
		t.Errorf("the private key has mode %v", mode)
	}
	if printed := fmt.Sprint(key); printed != "the private key of "+made.ID() {
		t.Errorf("prints as %s", printed)
	}
	for _, paths := range [][2]string{{private, public + "2"}, {private + "2", public}} {
		if _, err := GenerateKey(paths[0], paths[1]); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%v: %v", paths, err)
		}
	}
	if len(must.Get(os.ReadDir(filepath.Dir(private)))) != 2 || must.Get(LoadPrivateKey(private, nil)).Public.ID() != made.ID() {
		t.Error("a refused generation changed the folder")
	}
	if _, err := LoadPublicKey(private); err == nil || !strings.Contains(err.Error(), `holds a "PRIVATE KEY"`) {
		t.Errorf("a private key given as public: %v", err)
	}
}

func TestKeysWorkWithOpenSSL(t *testing.T) {
	openssl, dir := testkit.Tool(t, "openssl"), t.TempDir()
	ours, theirs := filepath.Join(dir, "ours"), filepath.Join(dir, "theirs")
	must.Get(GenerateKey(ours, ours+".pub"))
	if got := must.Get(exec.Command(openssl, "pkey", "-in", ours, "-pubout").Output()); !bytes.Equal(got, must.Get(os.ReadFile(ours+".pub"))) {
		t.Errorf("OpenSSL derives %s", got)
	}
	must.Get(exec.Command(openssl, "genpkey", "-algorithm", "ed25519", "-out", theirs).Output())
	must.Get(LoadPrivateKey(theirs, nil))
}

// The envelope is taken apart here as the DSSE and in-toto specifications say,
// without the code under test.
func TestEnvelopeIsStandard(t *testing.T) {
	key, run := newKey(t), subject(0)
	var envelope struct {
		Type       string `json:"payloadType"`
		Payload    []byte `json:"payload"`
		Signatures []struct {
			Sig []byte `json:"sig"`
		} `json:"signatures"`
	}
	signed := must.Get(Sign(key, []Subject{run, run}, date.Add(time.Millisecond).In(time.FixedZone("", 3600))))
	if err := json.Unmarshal(signed.Bytes(), &envelope); err != nil {
		t.Fatal(err)
	}
	want := `{"_type":"https://in-toto.io/Statement/v1","predicate":{"signed_at":"2026-03-04T05:06:07Z"},` +
		`"predicateType":"https://github.com/spanseal/spanseal/sealed-runs/v1",` +
		`"subject":[{"digest":{"sha256":"` + string(run.Manifest) + `"},"name":"` + run.RunID + `"}]}`
	if envelope.Type != "application/vnd.in-toto+json" || string(envelope.Payload) != want {
		t.Errorf("%s: %s", envelope.Type, envelope.Payload)
	}
	if !ed25519.Verify(key.Public.key.(ed25519.PublicKey), fmt.Appendf(nil, "DSSEv1 28 %s %d %s", envelope.Type, len(want), want), envelope.Signatures[0].Sig) {
		t.Error("the signature is not over the pre-authentication encoding")
	}
}

// edited returns an envelope with another statement under the same signature.
func edited(e *Envelope, old, replacement string) *Envelope {
	payload := bytes.Replace(must.Get(e.sealed.DecodeB64Payload()), []byte(old), []byte(replacement), 1)
	return Parse("edited", bytes.Replace(e.Bytes(), []byte(e.sealed.Payload), base64.StdEncoding.AppendEncode(nil, payload), 1))
}

func TestCheck(t *testing.T) {
	alice, bob, stranger, run := newKey(t), newKey(t), newKey(t), subject(0)
	by := func(key PrivateKey, subjects ...Subject) *Envelope { return must.Get(Sign(key, subjects, date)) }
	changed := Subject{run.RunID, subject(1).Manifest}
	posing := Parse("posing", bytes.Replace(by(stranger, run).Bytes(), []byte(stranger.Public.ID()), []byte(bob.Public.ID()), 1))
	for name, c := range map[string]struct {
		envelopes []*Envelope
		want      error
	}{
		"signed":                 {[]*Envelope{by(bob, subject(1), run)}, nil},
		"signed again later":     {[]*Envelope{must.Get(Sign(alice, []Subject{run}, date.Add(time.Hour))), by(bob, run)}, nil},
		"signed among bad ones":  {[]*Envelope{by(stranger, run), by(bob, run), by(alice, changed), Parse("junk", nil)}, nil},
		"no envelopes":           {nil, ErrNoSignature},
		"only other runs":        {[]*Envelope{by(bob, subject(1)), by(stranger, subject(2))}, ErrNoSignature},
		"a stranger":             {[]*Envelope{by(stranger, run)}, ErrUnknownSigner},
		"a stranger posing":      {[]*Envelope{posing}, ErrBadSignature},
		"changed manifest":       {[]*Envelope{by(bob, changed)}, ErrBadSignature},
		"changed and re-signed":  {[]*Envelope{by(bob, changed), by(stranger, run)}, ErrBadSignature},
		"backdated":              {[]*Envelope{edited(by(bob, run), "2026", "2020")}, ErrBadSignature},
		"dropped from statement": {[]*Envelope{edited(by(bob, run), run.RunID, subject(1).RunID)}, ErrBadSignature},
		"unreadable":             {[]*Envelope{Parse("cut", by(bob, run).Bytes()[:100])}, ErrBadSignature},
	} {
		got, err := NewChecker(c.envelopes, []PublicKey{alice.Public, bob.Public, bob.Public}).Check(run.RunID, run.Manifest)
		if !errors.Is(err, c.want) || (err == nil && (got.Signer != bob.Public.ID() || !got.Date.Equal(date))) {
			t.Errorf("%s: %+v, %v; want %v", name, got, err, c.want)
		}
	}
}

func TestSignedNamesOnlyWhatTrustedKeysSaid(t *testing.T) {
	key, stranger := newKey(t), newKey(t)
	envelopes := []*Envelope{must.Get(Sign(key, []Subject{subject(0)}, date)), must.Get(Sign(stranger, []Subject{subject(1)}, date))}
	if got := NewChecker(envelopes, []PublicKey{key.Public}).Signed(); !slices.Equal(got, []string{subject(0).RunID}) {
		t.Error(got)
	}
	if got := NewChecker(envelopes, nil).Signed(); got != nil {
		t.Error(got)
	}
}

func TestNoChangedByteAltersWhatIsVouchedFor(t *testing.T) {
	key, run := newKey(t), subject(0)
	original := must.Get(Sign(key, []Subject{run}, date))
	for i := range original.Bytes() {
		text := bytes.Clone(original.Bytes())
		text[i] ^= 1
		changed := Parse("changed", text)
		got, err := NewChecker([]*Envelope{changed}, []PublicKey{key.Public}).Check(run.RunID, run.Manifest)
		// The key's id and the spare bits of base64 are outside the signature.
		if errors.Is(err, ErrNoSignature) || (err == nil && (!got.Date.Equal(date) || !slices.Equal(changed.Subjects, original.Subjects))) {
			t.Errorf("byte %d: %+v, %v", i, got, err)
		}
	}
}

func TestLargestSignatureFitsItsLimits(t *testing.T) {
	key, subjects := newKey(t), make([]Subject, maxSubjects+1)
	for i := range subjects {
		subjects[i] = subject(i)
	}
	if _, err := Sign(key, subjects, date); err == nil {
		t.Error("too many subjects were signed")
	}
	// Were the envelope verified for each run, this would take hours.
	checker := NewChecker([]*Envelope{must.Get(Sign(key, subjects[1:], date))}, []PublicKey{key.Public})
	for _, s := range subjects[1:] {
		must.Get(checker.Check(s.RunID, s.Manifest))
	}
}

func FuzzParse(f *testing.F) {
	seed := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	key := PrivateKey{seed, must.Get(newPublicKey(seed.Public().(ed25519.PublicKey)))}
	f.Add(must.Get(Sign(key, []Subject{subject(0)}, date)).Bytes())
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, id := range NewChecker([]*Envelope{Parse("input", text)}, []PublicKey{key.Public}).Signed() {
			if id != subject(0).RunID {
				t.Errorf("%q passes for signed", id)
			}
		}
	})
}
