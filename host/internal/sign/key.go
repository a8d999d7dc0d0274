package sign

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
)

const (
	privateBlock = "PRIVATE KEY"
	publicBlock  = "PUBLIC KEY"
	maxKeyFile   = 64 << 10
)

// PublicKey names a signer.
type PublicKey struct {
	key ed25519.PublicKey
	id  string
}

// ID returns the key's fingerprint, in the form that OpenSSH prints.
func (k PublicKey) ID() string { return k.id }

// PrivateKey signs.
type PrivateKey struct {
	key    ed25519.PrivateKey
	Public PublicKey
}

// String keeps the secret out of logs and messages.
func (k PrivateKey) String() string { return "the private key of " + k.Public.id }

func newPublicKey(key ed25519.PublicKey) (PublicKey, error) {
	id, err := dsse.SHA256KeyID(key)
	return PublicKey{key, id}, err
}

// GenerateKey writes a new pair as PKCS #8 and PKIX PEM files, the private one
// readable by its owner alone. If either file exists, it writes neither.
func GenerateKey(privatePath, publicPath string) (PublicKey, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return PublicKey{}, err
	}
	privateDER, privateErr := x509.MarshalPKCS8PrivateKey(private)
	publicDER, publicErr := x509.MarshalPKIXPublicKey(public)
	if err := errors.Join(privateErr, publicErr); err != nil {
		return PublicKey{}, err
	}
	if err := writePEM(privatePath, privateBlock, privateDER, disk.PrivateFile); err != nil {
		return PublicKey{}, err
	}
	if err := writePEM(publicPath, publicBlock, publicDER, 0o644); err != nil {
		return PublicKey{}, errors.Join(err, os.Remove(privatePath))
	}
	return newPublicKey(public)
}

func writePEM(path, kind string, der []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return hint.Wrap(err, "choose another name: a key is never overwritten")
	}
	if err != nil {
		return err
	}
	if err := errors.Join(pem.Encode(file, &pem.Block{Type: kind, Bytes: der}), disk.Finish(file)); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return new(disk.Syncer).Sync(path, filepath.Dir(path))
}

// LoadPrivateKey reads an Ed25519 key from a PKCS #8 PEM file.
func LoadPrivateKey(path string) (PrivateKey, error) {
	key, err := readPEM[ed25519.PrivateKey](path, privateBlock, x509.ParsePKCS8PrivateKey)
	if err != nil {
		return PrivateKey{}, hint.Wrap(err, "give the private file of a pair from `spanseal keygen`")
	}
	public, err := newPublicKey(key.Public().(ed25519.PublicKey))
	return PrivateKey{key, public}, err
}

// LoadPublicKey reads an Ed25519 key from a PKIX PEM file.
func LoadPublicKey(path string) (PublicKey, error) {
	key, err := readPEM[ed25519.PublicKey](path, publicBlock, x509.ParsePKIXPublicKey)
	if err != nil {
		return PublicKey{}, hint.Wrap(err, "give the public file of a pair from `spanseal keygen`")
	}
	return newPublicKey(key)
}

func readPEM[Key any](path, kind string, parse func([]byte) (any, error)) (key Key, err error) {
	text, err := disk.ReadHead(path, maxKeyFile)
	if err != nil {
		return key, err
	}
	block, _ := pem.Decode(text)
	if block == nil {
		return key, fmt.Errorf("%s is not a PEM file", path)
	}
	if block.Type != kind {
		return key, fmt.Errorf("%s holds a %.40q, not a %q", path, block.Type, kind)
	}
	parsed, err := parse(block.Bytes)
	if err != nil {
		return key, fmt.Errorf("%s: %w", path, err)
	}
	key, ok := parsed.(Key)
	if !ok {
		return key, fmt.Errorf("%s is not an Ed25519 key", path)
	}
	return key, nil
}

// verifier and signer present keys to the DSSE library.
type (
	verifier struct{ PublicKey }
	signer   struct{ PrivateKey }
)

func (v verifier) KeyID() (string, error)   { return v.id, nil }
func (v verifier) Public() crypto.PublicKey { return v.key }

func (v verifier) Verify(_ context.Context, data, signature []byte) error {
	return ed25519.VerifyWithOptions(v.key, data, signature, &ed25519.Options{})
}

func (s signer) KeyID() (string, error) { return s.Public.id, nil }

func (s signer) Sign(_ context.Context, data []byte) ([]byte, error) {
	return ed25519.Sign(s.key, data), nil
}
