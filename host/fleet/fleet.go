// Package fleet carries jobs to workers over a NATS JetStream work queue. A
// worker calls [Work], and a submitter gives a runner the client from [Connect].
//
// The server is only a way between them. A submitter keeps each job until it
// has the reply, and sends again whatever the server has lost. On a cluster the
// streams are replicated, so work goes on when a node is lost.
package fleet

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/remote"
)

// Why a job was not done.
var (
	// ErrNoWorker means that none could be reached, and that the job has had no effects.
	ErrNoWorker = remote.ErrNoWorker
	// ErrRefused means that a worker will not do the job, however often it is sent.
	ErrRefused = remote.ErrRefused
)

// Options say how to reach a fleet's server, and how to work with it.
type Options struct {
	// URL is the server's, or several with commas between. It may hold a user
	// and password or a token, which no message repeats. tls:// demands TLS.
	URL string
	// User and Password, Token, or the Credentials file identify this process.
	User, Password, Token, Credentials string
	// CA is a file of the authorities that may vouch for the server, instead of
	// the system's. Cert and Key are files of a client certificate.
	CA, Cert, Key string

	// Patience is how long a submitter waits with no server or no worker before
	// its jobs fail, and how long a worker holds on to a job without a server. The
	// default is a minute.
	Patience time.Duration
	// Concurrency is the most jobs that a worker has under way. The default is
	// several for each core.
	Concurrency int
	// Notify, if set, is told what an operator should know, from any goroutine.
	Notify func(message string)
}

func (o Options) notify(format string, args ...any) {
	if o.Notify != nil {
		o.Notify(fmt.Sprintf(format, args...))
	}
}

// servers returns the URL's hosts, which are safe to print. It refuses a URL in
// which a part of a password could be taken for a host, or be quoted by a parser.
func (o Options) servers() (string, error) {
	var hosts []string
	bare := false
	for text := range strings.SplitSeq(o.URL, ",") {
		text = strings.TrimSpace(text)
		if !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		parsed, err := url.Parse(strings.TrimSuffix(text, "/"))
		if err != nil || parsed.Hostname() == "" || parsed.Path != "" || strings.ContainsAny(text, "?#") || (bare && parsed.User != nil) {
			return "", hint.Wrap(errors.New("the NATS URL is not valid"),
				"write it as in nats://host:4222 or tls://user:password@host:4222, and percent-encode any punctuation in the password")
		}
		hosts, bare = append(hosts, parsed.Host), bare || parsed.User == nil
	}
	return strings.Join(hosts, ","), nil
}

func (o Options) identity() (options []nats.Option) {
	if o.User != "" {
		options = append(options, nats.UserInfo(o.User, o.Password))
	}
	if o.Token != "" {
		options = append(options, nats.Token(o.Token))
	}
	if o.Credentials != "" {
		options = append(options, nats.UserCredentials(o.Credentials))
	}
	if o.CA != "" {
		options = append(options, nats.RootCAs(o.CA))
	}
	if o.Cert != "" || o.Key != "" {
		options = append(options, nats.ClientCert(o.Cert, o.Key))
	}
	return options
}
