package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/access"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// issuer is an identity provider on loopback.
type issuer struct {
	url string
	key *ecdsa.PrivateKey
}

type claims = map[string]any

func newKey() *ecdsa.PrivateKey { return must.Get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func newIssuer(t *testing.T) issuer {
	key := newKey()
	provider := &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "first", Algorithm: oidc.ES256}},
		Algorithms: []string{oidc.ES256},
	}
	server := httptest.NewServer(provider)
	t.Cleanup(server.Close)
	provider.SetIssuer(server.URL)
	return issuer{server.URL, key}
}

// token returns a good one for a member of "staff", with some claims changed. Nil
// takes one away.
func (i issuer) token(changed claims) string {
	all := claims{"iss": i.url, "aud": "spanseal", "sub": "u1", "exp": time.Now().Add(time.Hour).Unix(), "groups": []string{"staff"}}
	maps.Copy(all, changed)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	return oidctest.SignIDToken(i.key, "first", oidc.ES256, string(must.Get(json.Marshal(all))))
}

func TestGroupsGiveRolesAndCorpora(t *testing.T) {
	provider := newIssuer(t)
	s := newSite(t, Options{OIDC: access.OIDC{Issuer: provider.url, Audience: "spanseal"}})
	s.addUser("group:staff", access.Asker, "default")
	s.addUser("group:harbour", access.Asker, "ships")
	s.addUser("group:audit", access.Auditor)
	local := s.addUser("u1", access.Asker, "default")
	member := func(changed claims) visitor { return visitor{s, provider.token(changed)} }
	const ferry = `{"query": "ferry", "corpus": "ships"}`

	run := "GET /v1/runs/" + member(nil).send("POST /v1/runs", invoices).result().RunID
	member(nil).send("POST /v1/searches", ferry).refused(http.StatusUnprocessableEntity, "no_such_corpus")
	member(claims{"groups": "harbour"}).send("POST /v1/searches", ferry).result()
	member(nil).send(run, "").result()
	member(claims{"sub": "u2"}).send(run, "").refused(http.StatusNotFound, "no_such_run")
	local.send(run, "").refused(http.StatusNotFound, "no_such_run")

	// An asker who is also an auditor is no admin.
	both := member(claims{"sub": "u3", "groups": []any{"staff", "other", 7, "audit"}})
	who := as[access.Identity](both.send("GET /v1/me", ""))
	if who.Name != "oidc:u3" || !slices.Equal(who.Roles, []access.Role{access.Asker, access.Auditor}) {
		t.Errorf("got %+v", who)
	}
	both.send(run, "").result()
	both.send("POST /v1/searches", ferry).refused(http.StatusUnprocessableEntity, "no_such_corpus")

	for _, groups := range []any{nil, []string{"admin", "u1", "Staff", "group:staff"}, claims{"staff": true}} {
		member(claims{"groups": groups}).send("GET /v1/me", "").refused(http.StatusForbidden, "forbidden")
	}
	s.ok(s.users.Remove(t.Context(), "group:staff"))
	member(nil).send(run, "").refused(http.StatusForbidden, "forbidden")
}

func TestTokensThatAreNotTheProvidersForThisServer(t *testing.T) {
	provider := newIssuer(t)
	s := newSite(t, Options{OIDC: access.OIDC{Issuer: provider.url, Audience: "spanseal", NameClaim: "email", GroupsClaim: "roles"}})
	s.addUser("group:staff", access.Admin)
	token := func(from issuer, changed claims) string {
		all := claims{"email": "ada@example.com", "email_verified": true, "roles": "staff", "groups": nil}
		maps.Copy(all, changed)
		return from.token(all)
	}
	good := token(provider, nil)
	if who := as[access.Identity](visitor{s, good}.send("GET /v1/me", "")); who.Name != "oidc:ada@example.com" {
		t.Errorf("got %+v", who)
	}
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + strings.Split(good, ".")[1] + "."
	for what, bad := range map[string]string{
		"expired":            token(provider, claims{"exp": time.Now().Add(-time.Minute).Unix()}),
		"without an end":     token(provider, claims{"exp": nil}),
		"for later":          token(provider, claims{"nbf": time.Now().Add(time.Hour).Unix()}),
		"for another":        token(provider, claims{"aud": "wiki"}),
		"of another issuer":  token(provider, claims{"iss": provider.url + "/other"}),
		"by another key":     token(issuer{provider.url, newKey()}, nil),
		"without a name":     token(provider, claims{"email": nil}),
		"with a broken name": token(provider, claims{"email": "ada\nadmin"}),
		"not verified":       token(provider, claims{"email_verified": false}),
		"unsigned":           unsigned,
		"cut short":          good[:len(good)-8],
	} {
		t.Log(what)
		visitor{s, bad}.send("GET /v1/me", "").refused(http.StatusUnauthorized, "unauthorized")
	}
	s.until("the log says why", func() bool { return strings.Contains(s.log.String(), "token is expired") })
	if strings.Contains(s.log.String(), strings.Split(good, ".")[1]) {
		t.Error("the log has a token")
	}
}

func TestAServerDoesNotStartWithAWrongProvider(t *testing.T) {
	provider, s := newIssuer(t), newSite(t, Options{})
	for _, wrong := range []access.OIDC{{Issuer: provider.url}, {Audience: "spanseal"}, {Issuer: provider.url + "/", Audience: "spanseal"}} {
		if _, err := New(t.Context(), s.host, Options{Token: testToken, OIDC: wrong}); err == nil {
			t.Errorf("%+v is taken", wrong)
		}
	}
	visitor{s, provider.token(nil)}.send("GET /v1/me", "").refused(http.StatusUnauthorized, "unauthorized")
}
