package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/time/rate"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/hint"
)

// OIDC says which identity provider to trust, and how to read its tokens.
type OIDC struct {
	// Issuer is the provider's URL, exactly as its tokens give it in "iss".
	Issuer string
	// Audience must be in a token's "aud", so that one which was made for
	// another service of the same provider is no use here.
	Audience string
	// NameClaim names the caller, and is "sub" by default. Runs belong to that
	// name, so people must not be able to choose it.
	NameClaim string
	// GroupsClaim lists the caller's groups, and is "groups" by default.
	GroupsClaim string
}

const (
	// memberPrefix starts the name of each caller from the provider.
	memberPrefix = "oidc:"
	// keyLifetime is how long a key that the provider has withdrawn is still trusted.
	keyLifetime = time.Hour
	// providerTimeout bounds each request to the provider.
	providerTimeout = 10 * time.Second
)

// Provider checks the signed tokens of an identity provider, and gives their
// holders what [Users] gives their groups. It is safe for concurrent use.
type Provider struct {
	options  OIDC
	users    *Users
	provider *oidc.Provider
	client   *http.Client

	mu       sync.Mutex
	verifier *oidc.IDTokenVerifier
	renewAt  time.Time
}

// NewProvider fetches the provider's configuration.
func NewProvider(ctx context.Context, options OIDC, users *Users) (*Provider, error) {
	if options.Issuer == "" || options.Audience == "" {
		return nil, errors.New("an identity provider needs both an issuer and an audience")
	}
	options.NameClaim = cmp.Or(options.NameClaim, "sub")
	options.GroupsClaim = cmp.Or(options.GroupsClaim, "groups")
	client := &http.Client{Timeout: providerTimeout, Transport: providerTransport{rate.NewLimiter(1, 10)}}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, client), options.Issuer)
	if err != nil {
		return nil, hint.Wrap(fmt.Errorf("asking the identity provider for its configuration: %.600w", err),
			`give the issuer exactly as its tokens do in "iss"`)
	}
	return &Provider{options: options, users: users, provider: provider, client: client}, nil
}

// Identify returns who holds a token, or [ErrToken] with the reason. Somebody in
// none of the groups has a name and no role.
func (p *Provider) Identify(ctx context.Context, token string) (Identity, error) {
	name, groups, err := p.read(ctx, token)
	if err != nil {
		return Identity{}, fmt.Errorf("%w: %.300w", ErrToken, err)
	}
	return p.users.member(name, groups)
}

func (p *Provider) read(ctx context.Context, token string) (name string, groups []string, err error) {
	verified, err := p.currentVerifier().Verify(ctx, token)
	if err != nil {
		return "", nil, err
	}
	var claims map[string]any
	if err := verified.Claims(&claims); err != nil {
		return "", nil, err
	}
	name, _ = claims[p.options.NameClaim].(string)
	if name == "" {
		return "", nil, fmt.Errorf("it has no text in the claim %q", p.options.NameClaim)
	}
	// Anybody could type in another's address, and get their runs. Some providers
	// write this claim as text.
	if p.options.NameClaim == "email" && fmt.Sprint(claims["email_verified"]) != "true" {
		return "", nil, errors.New("its address is not verified")
	}
	name = memberPrefix + name
	return name, texts(claims[p.options.GroupsClaim]), host.Caller{Name: name}.Validate()
}

// texts reads a claim that is a list, or that has one value and so is not.
func texts(claim any) (all []string) {
	values, isList := claim.([]any)
	if !isList {
		values = []any{claim}
	}
	for _, value := range values {
		if text, isText := value.(string); isText {
			all = append(all, text)
		}
	}
	return all
}

// currentVerifier starts afresh now and then, because a verifier looks at the
// provider's keys again only when none that it has will do.
func (p *Provider) currentVerifier() *oidc.IDTokenVerifier {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now := time.Now(); now.After(p.renewAt) {
		ctx := oidc.ClientContext(context.Background(), p.client)
		p.verifier = p.provider.VerifierContext(ctx, &oidc.Config{ClientID: p.options.Audience})
		p.renewAt = now.Add(keyLifetime)
	}
	return p.verifier
}

// providerTransport fetches nothing that could be changed on the way. It also
// sets a pace, since each token with a wrong signature has the keys fetched again.
type providerTransport struct{ pace *rate.Limiter }

func (t providerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !onLoopback(request.URL) {
		return nil, errors.New("an identity provider is reached by HTTPS, except on loopback")
	}
	if err := t.pace.Wait(request.Context()); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(request)
}

func onLoopback(address *url.URL) bool {
	return address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
}
