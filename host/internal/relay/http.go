package relay

import (
	"errors"
	"fmt"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/host/record"
)

const maxRedirects = 3

func (l *link) overHTTP(settings record.Server) (sdk.Transport, error) {
	header := http.Header{}
	for name, template := range settings.Headers {
		value, err := l.secrets.Fill(template)
		if err != nil {
			return nil, err
		}
		header.Set(name, value)
	}
	return &sdk.StreamableClientTransport{
		Endpoint:   settings.URL,
		HTTPClient: &http.Client{Transport: sender{l, header}, CheckRedirect: withinOrigin},
		// The link has its own limit, and needs nothing that it did not ask for.
		MaxEventSize: -1, DisableStandaloneSSE: true,
	}, nil
}

// withinOrigin keeps calls and secrets to the server that the lock pins.
func withinOrigin(next *http.Request, earlier []*http.Request) error {
	if pinned := earlier[0].URL; next.URL.Scheme != pinned.Scheme || next.URL.Host != pinned.Host {
		return fmt.Errorf("the server redirects to %s://%s, which is not in the lock", next.URL.Scheme, next.URL.Host)
	}
	if len(earlier) > maxRedirects {
		return errors.New("the server redirects too often")
	}
	return nil
}

// sender adds the server's headers to each request, and meters the reply.
type sender struct {
	link   *link
	header http.Header
}

func (s sender) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, values := range s.header {
		request.Header[name] = values
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = metered{response.Body, s.link}
	}
	return response, err
}
