// Elsewhere, SSL_CERT_FILE does not add to the authorities that a process trusts.
//go:build linux

package workspace_test

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/crypto/bcrypt"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/workspace"
)

const user, password, identityToken = "ada", "open sesame", "sesame for a month"

// trusted has a certificate for this machine, from a private authority.
var trusted identity

// TestMain names the authority first, because a process reads them only once.
func TestMain(m *testing.M) {
	dir := must.Get(os.MkdirTemp("", "spanseal-authority-"))
	defer os.RemoveAll(dir)
	authority := newIdentity(dir, "authority", nil)
	trusted = newIdentity(dir, "registry", &authority)
	must.Get(0, os.Setenv("SSL_CERT_FILE", authority.certificateFile))
	testkit.WithoutModels()
	m.Run()
}

type identity struct {
	key                      *rsa.PrivateKey
	certificate              *x509.Certificate
	keyFile, certificateFile string
}

// newIdentity returns an authority if it has no issuer.
func newIdentity(dir, name string, issuer *identity) identity {
	id := identity{
		key: must.Get(rsa.GenerateKey(rand.Reader, 2048)), keyFile: filepath.Join(dir, name+".key"), certificateFile: filepath.Join(dir, name+".crt"),
		certificate: &x509.Certificate{
			Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
			IsCA: issuer == nil, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		},
	}
	if issuer == nil {
		issuer = &id
	}
	id.certificate = must.Get(x509.ParseCertificate(must.Get(x509.CreateCertificate(rand.Reader, id.certificate, issuer.certificate, id.key.Public(), issuer.key))))
	must.Get(0, os.WriteFile(id.keyFile, pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(id.key)}), 0o600))
	must.Get(0, os.WriteFile(id.certificateFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: id.certificate.Raw}), 0o600))
	return id
}

func (id identity) serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{id.certificate.Raw}, PrivateKey: id.key}}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

// These configure the next registry that a test starts.

func (id identity) useForHTTPS(t *testing.T) {
	t.Setenv("REGISTRY_HTTP_TLS_CERTIFICATE", id.certificateFile)
	t.Setenv("REGISTRY_HTTP_TLS_KEY", id.keyFile)
}

func demandPassword(t *testing.T) {
	t.Setenv("REGISTRY_AUTH_HTPASSWD_REALM", "test")
	t.Setenv("REGISTRY_AUTH_HTPASSWD_PATH", newDesk(t).write("users", user+":"+string(must.Get(bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)))))
}

// demandToken has tokens come from another server. Anyone may pull public/*.
func demandToken(t *testing.T) {
	t.Setenv("REGISTRY_AUTH_TOKEN_SERVICE", "registry")
	t.Setenv("REGISTRY_AUTH_TOKEN_ISSUER", "test")
	t.Setenv("REGISTRY_AUTH_TOKEN_ROOTCERTBUNDLE", trusted.certificateFile)
	t.Setenv("REGISTRY_AUTH_TOKEN_REALM", trusted.serve(t, func(w http.ResponseWriter, r *http.Request) {
		name, word, given := r.BasicAuth()
		known := r.FormValue("refresh_token") == identityToken || name == user && word == password
		if given && !known {
			http.Error(w, "wrong password", http.StatusUnauthorized)
			return
		}
		var access []any
		for scope := range strings.FieldsSeq(strings.Join(r.Form["scope"], " ")) {
			if parts := strings.Split(scope, ":"); known || strings.HasPrefix(parts[1], "public/") && parts[2] == "pull" {
				access = append(access, map[string]any{"type": parts[0], "name": parts[1], "actions": strings.Split(parts[2], ",")})
			}
		}
		encode := base64.RawURLEncoding.EncodeToString
		text := encode(must.Get(json.Marshal(map[string]any{"alg": "RS256", "x5c": [][]byte{trusted.certificate.Raw}}))) + "." +
			encode(must.Get(json.Marshal(map[string]any{"iss": "test", "aud": "registry", "exp": trusted.certificate.NotAfter.Unix(), "access": access})))
		digest := sha256.Sum256([]byte(text))
		fmt.Fprintf(w, `{"access_token": "%s.%s"}`, text, encode(must.Get(rsa.SignPKCS1v15(nil, trusted.key, crypto.SHA256, digest[:]))))
	}))
}

// docker is a user's Docker config, for one registry.
type docker struct {
	*desk
	registry string
}

func newDocker(t *testing.T, registry string) docker {
	d := docker{newDesk(t), registry}
	t.Setenv("DOCKER_CONFIG", d.options.ProjectDir)
	t.Setenv("PATH", d.options.ProjectDir+":"+os.Getenv("PATH"))
	return d
}

func (d docker) login(password string) {
	d.write("config.json", fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, d.registry, base64.StdEncoding.EncodeToString([]byte(user+":"+password))))
}

// helper installs a credential helper, which runs script if it is asked about the registry.
func (d docker) helper(script string) {
	d.write("config.json", fmt.Sprintf(`{"credHelpers": {%q: "test"}}`, d.registry))
	must.OK(d.t, os.Chmod(d.write("docker-credential-test", fmt.Sprintf("#!/bin/sh\n[ \"$1 $(cat)\" = 'get %s' ] || exit 9\n%s\n", d.registry, script)), 0o700))
}

func (d docker) helperGives(name, secret string) {
	d.helper(fmt.Sprintf(`echo '{"Username": %q, "Secret": %q}'`, name, secret))
}

func TestRegistryWithALogin(t *testing.T) {
	for name, demands := range map[string][]func(*testing.T){
		"password":            {demandPassword},
		"password over HTTPS": {demandPassword, trusted.useForHTTPS},
		"token over HTTPS":    {demandToken, trusted.useForHTTPS},
	} {
		t.Run(name, func(t *testing.T) {
			for _, demand := range demands {
				demand(t)
			}
			address, _ := startRegistry(t)
			d, docker, module := newDesk(t), newDocker(t, address), described(t, "echo", "rates", "1.0.0", runTool)
			rates := workspace.Addition{Source: address + "/rates:1.0.0"}
			_, err := workspace.Push(t.Context(), d.write("rates.wasm", module), rates.Source)
			fails(t, err, "docker login "+address)
			docker.login(password)
			d.push(module, rates.Source)
			docker.login("wrong")
			d.refuses(rates, "docker login "+address)
			docker.helperGives(user, password)
			d.add(rates)
			d.colleague().runs("rates", module)
			equal(t, strings.Contains(d.files(), "sesame"), false)
		})
	}
}

func TestTokensWithoutAPassword(t *testing.T) {
	demandToken(t)
	trusted.useForHTTPS(t)
	address, _ := startRegistry(t)
	d, docker, module := newDesk(t), newDocker(t, address), described(t, "echo", "rates", "1.0.0", runTool)
	docker.helperGives("<token>", identityToken)
	d.push(module, address+"/public/rates:1")
	d.push(module, address+"/team/rates:1")

	docker.helper("echo credentials not found in native keychain; exit 1")
	d.refuses(workspace.Addition{Source: address + "/team/rates:1"}, "docker login "+address)
	d.add(workspace.Addition{Source: address + "/public/rates:1"})
}

func TestAFaultyDockerConfigIsNamed(t *testing.T) {
	demandPassword(t)
	address, _ := startRegistry(t)
	d, docker, rates := newDesk(t), newDocker(t, address), workspace.Addition{Source: address + "/rates:1"}
	for cause, spoil := range map[string]func(){
		"the keychain is locked":   func() { docker.helper("echo the keychain is locked; exit 1") },
		"docker-credential-absent": func() { docker.write("config.json", `{"credsStore": "absent"}`) },
		"invalid config format":    func() { docker.write("config.json", `{"auths"`) },
	} {
		spoil()
		d.refuses(rates, cause)
		d.refuses(rates, "mend Docker's config.json")
	}
}

func TestAnUnknownAuthorityIsRefused(t *testing.T) {
	d, module, stranger := newDesk(t), described(t, "echo", "rates", "1.0.0", runTool), newIdentity(t.TempDir(), "stranger", nil)
	stranger.useForHTTPS(t)
	address, _ := startRegistry(t)
	give := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, module) }
	for _, source := range []string{address + "/rates:1", stranger.serve(t, give)} {
		d.refuses(workspace.Addition{Source: source}, "unknown authority")
		d.refuses(workspace.Addition{Source: source}, "SSL_CERT_FILE")
	}
	equal(t, d.add(workspace.Addition{Source: trusted.serve(t, give)}).Module, sum(module))
}
