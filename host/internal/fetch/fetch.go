// Package fetch gets modules for the operator, from URLs and from Extism
// manifests, within fixed bounds. Guests never use it.
package fetch

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// MaxBytes bounds a module, or all the modules of a manifest together.
const MaxBytes = 256 << 20

const (
	maxTime      = 5 * time.Minute
	maxRedirects = 10
)

// ErrChanged means that a module's bytes are not those that were asked for.
var ErrChanged = errors.New("the module has changed")

// Client returns a client that speaks HTTPS, or plain HTTP to this machine, and
// that no redirect can lead from elsewhere to this machine.
func Client() *http.Client {
	return &http.Client{Transport: secureOnly{}, CheckRedirect: checkRedirect}
}

type secureOnly struct{}

// direct knows no proxy. The default transport would send a request for
// "Localhost" to one, with its credentials in the clear.
var direct = &http.Transport{IdleConnTimeout: time.Minute}

func (secureOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if secure(request.URL) {
		transport := http.DefaultTransport
		if request.URL.Scheme == "http" {
			transport = direct
		}
		response, err := transport.RoundTrip(request)
		if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unknown {
			err = hint.Wrap(err, "add your private authority to the system's trusted certificates or, on Linux, name its PEM file in SSL_CERT_FILE")
		}
		return response, err
	}
	if request.Body != nil {
		request.Body.Close()
	}
	return nil, hint.Wrap(errors.New("a module must come over https, or over http from this machine"),
		"use an https URL, or download the file and give its path")
}

// WithDeadline bounds the time of one transfer.
func WithDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, maxTime, fmt.Errorf("it took more than %.0f minutes", maxTime.Minutes()))
}

// Read returns the module in r. Unless want is empty, it must have that digest.
func Read(r io.Reader, want record.Digest) ([]byte, error) {
	module, err := readAtMost(r, MaxBytes)
	if err != nil {
		return nil, err
	}
	return module, CheckDigest(module, want)
}

// File reads a module from disk.
func File(path string) ([]byte, error) { return readFile(path, MaxBytes) }

// Get downloads a module over HTTPS, or over HTTP from this machine. Unless
// want is empty, the bytes must have that digest.
func Get(ctx context.Context, address string, want record.Digest) ([]byte, error) {
	return download(ctx, address, nil, want, MaxBytes)
}

func download(ctx context.Context, address string, headers map[string]string, want record.Digest, limit int64) ([]byte, error) {
	ctx, cancel := WithDeadline(ctx)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, fmt.Errorf("the module's URL is malformed: %w", withoutURL(err))
	}
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	data, err := receive(request, limit)
	if err == nil {
		err = CheckDigest(data, want)
	}
	if err != nil {
		return nil, fmt.Errorf("fetching %s: %w", printable(request.URL), withoutURL(err))
	}
	return data, nil
}

func receive(request *http.Request, limit int64) ([]byte, error) {
	response, err := Client().Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	if response.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	return readAtMost(response.Body, limit)
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	first, last := earlier[0].URL, earlier[len(earlier)-1].URL
	switch {
	case len(earlier) > maxRedirects:
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	case !secure(next.URL) || (last.Scheme == "https" && next.URL.Scheme != "https"):
		return fmt.Errorf("it redirects to %s, which is not https", printable(next.URL))
	case Loopback(next.URL) && !Loopback(first):
		return fmt.Errorf("it redirects to %s, which is on this machine", printable(next.URL))
	}
	// The client would pass on all but a few well-known headers, and the first
	// URL, with any token in it, as the referrer.
	if next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		clear(next.Header)
	}
	return nil
}

func secure(target *url.URL) bool {
	return target.Scheme == "https" || (target.Scheme == "http" && Loopback(target))
}

// Loopback reports whether a URL names this machine.
func Loopback(target *url.URL) bool {
	address, _ := netip.ParseAddr(target.Hostname())
	return address.IsLoopback() || strings.EqualFold(target.Hostname(), "localhost")
}

// printable leaves out the parts of a URL in which people put credentials.
func printable(target *url.URL) string {
	return (&url.URL{Scheme: target.Scheme, Host: target.Host, Path: target.Path}).String()
}

// withoutURL drops the wrapping in which net/http repeats the whole URL.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

func readAtMost(source io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(source, limit+1))
	if err == nil && int64(len(data)) > limit {
		return nil, tooLarge(limit)
	}
	return data, err
}

func tooLarge(limit int64) error { return fmt.Errorf("it is over the limit of %d bytes", limit) }

// CheckDigest refuses data whose digest is not want, unless that is empty.
func CheckDigest(data []byte, want record.Digest) error {
	if got := record.Sum(data); want != "" && !strings.EqualFold(string(got), string(want)) {
		return hint.Wrap(fmt.Errorf("%w: its SHA-256 is %s, not %.80q", ErrChanged, got, want),
			"accept the new module only if you trust it")
	}
	return nil
}
