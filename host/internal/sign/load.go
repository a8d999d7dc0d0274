package sign

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/youmark/pkcs8"
	"golang.org/x/crypto/ssh"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
)

const (
	encryptedBlock = "ENCRYPTED PRIVATE KEY"
	maxKeyFile     = 64 << 10
	// PassphraseVariable holds the passphrase of an encrypted key.
	PassphraseVariable = "SPANSEAL_KEY_PASSPHRASE"
)

// Passphrase is asked for that of an encrypted key.
type Passphrase func() ([]byte, error)

// LoadPrivateKey reads a key that OpenSSL or OpenSSH wrote. If it is encrypted,
// its passphrase is in [PassphraseVariable], or else ask gives it, unless that is nil.
func LoadPrivateKey(path string, ask Passphrase) (PrivateKey, error) {
	text, err := ReadText(path, maxKeyFile)
	if err != nil {
		return PrivateKey{}, hint.Wrap(err, "give the private file of a pair from `spanseal keygen`")
	}
	parsed, err := parsePrivate(text, func() ([]byte, error) {
		if passphrase := os.Getenv(PassphraseVariable); passphrase != "" {
			return []byte(passphrase), nil
		}
		if ask == nil {
			return nil, hint.Wrap(errors.New("the key is encrypted"), "set %s to its passphrase", PassphraseVariable)
		}
		return ask()
	})
	if err != nil {
		return PrivateKey{}, fmt.Errorf("%s: %w", path, err)
	}
	key, ok := parsed.(crypto.Signer)
	if !ok {
		return PrivateKey{}, fmt.Errorf("%s: %w", path, errKind)
	}
	public, err := newPublicKey(key.Public())
	if err != nil {
		return PrivateKey{}, fmt.Errorf("%s: %w", path, err)
	}
	return PrivateKey{key, public}, nil
}

func parsePrivate(text []byte, ask Passphrase) (key any, err error) {
	block, rest := pem.Decode(text)
	if block != nil && block.Type == "EC PARAMETERS" { // which `openssl ecparam` writes first
		block, _ = pem.Decode(rest)
	}
	if block == nil || !strings.HasSuffix(block.Type, privateBlock) {
		return nil, hint.Wrap(wrongBlock(block, privateBlock), "give the private file of a pair from `spanseal keygen`")
	}
	text = pem.EncodeToMemory(block)
	if block.Type != encryptedBlock {
		key, err = ssh.ParseRawPrivateKey(text)
		if _, encrypted := errors.AsType[*ssh.PassphraseMissingError](err); !encrypted {
			return key, err
		}
	}
	passphrase, err := ask()
	if err != nil {
		return nil, err
	}
	if block.Type == encryptedBlock {
		key, _, err = pkcs8.ParsePrivateKey(block.Bytes, passphrase)
	} else {
		key, err = ssh.ParseRawPrivateKeyWithPassphrase(text, passphrase)
	}
	if err != nil {
		return nil, fmt.Errorf("the passphrase does not open the key: %w", err)
	}
	return key, nil
}

// LoadPublicKey reads a key from a PKIX PEM file, or a line in OpenSSH's form.
func LoadPublicKey(path string) (PublicKey, error) {
	const advice = "give the public file of a pair from `spanseal keygen`"
	text, err := ReadText(path, maxKeyFile)
	if err != nil {
		return PublicKey{}, hint.Wrap(err, advice)
	}
	parsed, err := parsePublic(text)
	if err != nil {
		return PublicKey{}, hint.Wrap(fmt.Errorf("%s: %w", path, err), advice)
	}
	key, err := newPublicKey(parsed)
	if err != nil {
		return PublicKey{}, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

func parsePublic(text []byte) (crypto.PublicKey, error) {
	block, _ := pem.Decode(text)
	if block != nil && block.Type == publicBlock {
		return x509.ParsePKIXPublicKey(block.Bytes)
	}
	line, _, _, _, err := ssh.ParseAuthorizedKey(text)
	if err != nil {
		return nil, wrongBlock(block, publicBlock)
	}
	key, ok := line.(ssh.CryptoPublicKey)
	if !ok {
		return nil, errKind
	}
	return key.CryptoPublicKey(), nil
}

func wrongBlock(block *pem.Block, want string) error {
	if block == nil {
		return fmt.Errorf("it is not a %q in PEM or OpenSSH form", want)
	}
	return fmt.Errorf("it holds a %.40q, not a %q", block.Type, want)
}

// ReadText reads the start of a key, certificate or checkpoint, and undoes what mail
// and editors do to such a file: a byte order mark, CRLF, and blank lines at its end.
func ReadText(path string, limit int64) ([]byte, error) {
	text, err := disk.ReadHead(path, limit)
	if err != nil {
		return nil, err
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return append(bytes.TrimSpace(text), '\n'), err
}
