package sign

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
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
)

// PublicKey names a signer.
type PublicKey struct {
	// key is an Ed25519 or a P-256 key, and der its PKIX form.
	key crypto.PublicKey
	der []byte
	id  string
}

// ID returns the key's fingerprint, in the form that OpenSSH prints.
func (k PublicKey) ID() string { return k.id }

// PrivateKey signs.
type PrivateKey struct {
	key    crypto.Signer
	Public PublicKey
}

// String keeps the secret out of logs and messages.
func (k PrivateKey) String() string { return "the private key of " + k.Public.id }

var errKind = errors.New("it is neither an Ed25519 nor a P-256 key")

func newPublicKey(key crypto.PublicKey) (PublicKey, error) {
	_, edwards := key.(ed25519.PublicKey)
	if curve, ok := key.(*ecdsa.PublicKey); !edwards && (!ok || curve.Curve != elliptic.P256()) {
		return PublicKey{}, errKind
	}
	der, derErr := x509.MarshalPKIXPublicKey(key)
	id, idErr := dsse.SHA256KeyID(key)
	return PublicKey{key, der, id}, errors.Join(derErr, idErr)
}

func (k PrivateKey) sign(data []byte) ([]byte, error) {
	if _, edwards := k.Public.key.(ed25519.PublicKey); edwards {
		return k.key.Sign(nil, data, crypto.Hash(0))
	}
	// Without randomness, ECDSA signs as RFC 6979 says: the same way each time.
	sum := sha256.Sum256(data)
	return k.key.Sign(nil, sum[:], crypto.SHA256)
}

func (k PublicKey) verify(data, signature []byte) bool {
	if key, edwards := k.key.(ed25519.PublicKey); edwards {
		return ed25519.Verify(key, data, signature)
	}
	sum := sha256.Sum256(data)
	return ecdsa.VerifyASN1(k.key.(*ecdsa.PublicKey), sum[:], signature)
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

// verifier and signer present keys to the DSSE library.
type (
	verifier struct{ PublicKey }
	signer   struct{ PrivateKey }
)

func (v verifier) KeyID() (string, error)   { return v.id, nil }
func (v verifier) Public() crypto.PublicKey { return v.key }

func (v verifier) Verify(_ context.Context, data, signature []byte) error {
	if !v.verify(data, signature) {
		return ErrBadSignature
	}
	return nil
}

func (s signer) KeyID() (string, error) { return s.Public.id, nil }

func (s signer) Sign(_ context.Context, data []byte) ([]byte, error) {
	return s.sign(data)
}
