package sign

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"

	"golang.org/x/mod/sumdb/note"

	"github.com/spanseal/spanseal/host/internal/hint"
)

// The types of signature in a C2SP signed note.
const (
	noteEd25519 = 1
	noteECDSA   = 2
)

// noteKey presents a key to package note, under a name.
type noteKey struct {
	PublicKey
	name string
}

type noteSigner struct {
	noteKey
	private PrivateKey
}

// encoded returns the key as a note's verifiers do: its type, then its bytes.
func (k noteKey) encoded() []byte {
	if key, ok := k.key.(ed25519.PublicKey); ok {
		return append([]byte{noteEd25519}, key...)
	}
	return append([]byte{noteECDSA}, k.der...)
}

func (k noteKey) KeyHash() uint32 {
	hashed := k.der
	if encoded := k.encoded(); encoded[0] == noteEd25519 {
		hashed = append([]byte(k.name+"\n"), encoded...)
	}
	sum := sha256.Sum256(hashed)
	return binary.BigEndian.Uint32(sum[:])
}

func (k noteKey) Name() string                        { return k.name }
func (k noteKey) Verify(text, signature []byte) bool  { return k.verify(text, signature) }
func (s noteSigner) Sign(text []byte) ([]byte, error) { return s.private.sign(text) }

// NoteKey returns the key in the form that other verifiers of signed notes take.
func (k PublicKey) NoteKey(name string) string {
	key := noteKey{k, name}
	return fmt.Sprintf("%s+%08x+%s", name, key.KeyHash(), base64.StdEncoding.EncodeToString(key.encoded()))
}

// SignNote returns lines of text as a note that the key signs under a name.
func (k PrivateKey) SignNote(name, text string) ([]byte, error) {
	return note.Sign(&note.Note{Text: text}, noteSigner{noteKey{k.Public, name}, k})
}

// NoteText returns what a signed note says, whoever signed it.
func NoteText(signed []byte) (string, error) {
	_, err := note.Open(signed, note.VerifierList())
	if unverified, ok := errors.AsType[*note.UnverifiedNoteError](err); ok {
		return unverified.Note.Text, nil
	}
	return "", err
}

// NoteSigner returns the id of a trusted key that signed a note under a name. Its
// error is [ErrUnknownSigner] or [ErrBadSignature].
func NoteSigner(signed []byte, name string, trusted []PublicKey) (string, error) {
	for _, key := range trusted {
		_, err := note.Open(signed, note.VerifierList(noteKey{key, name}))
		if err == nil {
			return key.id, nil
		}
		if _, other := errors.AsType[*note.UnverifiedNoteError](err); !other {
			return "", fmt.Errorf("%w: it is not what %s signed", ErrBadSignature, key.id)
		}
	}
	return "", hint.Wrap(fmt.Errorf("%w: none of the given keys signed it", ErrUnknownSigner), "if you trust its signer, give their public key with Options.Keys")
}
