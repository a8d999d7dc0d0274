package server

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
)

// token is the digest of the server's own token, so that comparing it takes the same
// time whatever was presented.
type token [sha256.Size]byte

func newToken(text string) (token, error) {
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return token{}, hint.Wrap(errors.New("the token is empty, or has a space or a character that is not printable ASCII"),
			"set SPANSEAL_TOKEN to a long random string, or unset it to have one made")
	}
	return sha256.Sum256([]byte(text)), nil
}

func (t token) matches(text string) bool {
	given := sha256.Sum256([]byte(text))
	return subtle.ConstantTimeCompare(given[:], t[:]) == 1
}

// StoredToken returns the token in a file that only its owner can read, and
// makes both if need be.
func StoredToken(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = storeToken(path)
	case err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0:
		return "", hint.Wrap(fmt.Errorf("other users have access to the token in %s", path), "delete it to have a new one made, or `chmod 600` it")
	}
	if err != nil {
		return "", hint.Wrap(fmt.Errorf("storing a token: %w", err), "set SPANSEAL_TOKEN, or name another file for the token")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text := strings.TrimSpace(string(data))
	if _, err := newToken(text); err != nil {
		return "", hint.Wrap(fmt.Errorf("%s: %w", path, err), "delete it to have a new one made")
	}
	return text, nil
}

// storeToken links a whole file into place, so that servers which start
// together agree on one token.
func storeToken(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), disk.PrivateDir); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".token-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = fmt.Fprintln(draft, rand.Text())
	if err = cmp.Or(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
