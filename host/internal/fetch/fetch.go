// Package fetch gets modules for the operator, from URLs and from Extism
// manifests, within fixed bounds. Guests never use it.
package fetch

import (
	"context"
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

const (
	maxBytes     = 256 << 20
	maxTime      = 5 * time.Minute
	maxRedirects = 10
)

// Get downloads a module over HTTPS, or over HTTP from this machine. Unless
// want is empty, the bytes must have that digest.
func Get(ctx context.Context, address string, want record.Digest) ([]byte, error) {
	return download(ctx, address, nil, want, maxBytes)
}

func download(ctx context.Context, address string, headers map[string]string, want record.Digest, limit int64) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, maxTime, fmt.Errorf("it took more than %.0f minutes", maxTime.Minutes()))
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
		err = checkDigest(data, want)
	}
	if err != nil {
		return nil, fmt.Errorf("fetching %s: %w", printable(request.URL), withoutURL(err))
	}
	return data, nil
}

func receive(request *http.Request, limit int64) ([]byte, error) {
	if !secure(request.URL) {
		return nil, hint.Wrap(errors.New("a module must come over https, or over http from this machine"),
			"use an https URL, or download the file and give its path")
	}
	client := http.Client{CheckRedirect: checkRedirect}
	response, err := client.Do(request)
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
	case loopback(next.URL) && !loopback(first):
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
	return target.Scheme == "https" || (target.Scheme == "http" && loopback(target))
}

func loopback(target *url.URL) bool {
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

func checkDigest(data []byte, want record.Digest) error {
	if got := record.Sum(data); want != "" && !strings.EqualFold(string(got), string(want)) {
		return hint.Wrap(fmt.Errorf("its SHA-256 is %s, not %.80q", got, want),
			"the module has changed; update the digest only if you trust the new one")
	}
	return nil
}
