package fleet_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/fleet"
)

// admits checks that a worker and a submitter get in with these options.
func (y *yard) admits(options fleet.Options) {
	y.Helper()
	defer func(url string) { y.URL = url }(y.URL)
	y.Options = options
	stop := y.work(echo)
	must(0, <-y.submit(y.Context(), y.client()))(y)
	stop()
}

// refuses checks the error, which must never hold the word "hidden".
func (y *yard) refuses(options fleet.Options, cause string) {
	y.Helper()
	_, err := fleet.Connect(y.Context(), options)
	if wantError(y, err, cause); err != nil && strings.Contains(err.Error()+host.Hint(err), "hidden") {
		y.Errorf("the password is in %q", err)
	}
}

func write(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	must(0, os.WriteFile(path, content, 0o600))(t)
	return path
}

func TestPasswords(t *testing.T) {
	y := newYard(t, &server.Options{Username: "ann", Password: "hidden/1"})
	address := y.server.Addr().String()
	y.admits(fleet.Options{URL: "nats://ann:hidden%2F1@" + address})
	y.admits(fleet.Options{URL: address, User: "ann", Password: "hidden/1"})
	y.refuses(fleet.Options{URL: address}, "SPANSEAL_NATS_PASSWORD")
	y.refuses(fleet.Options{URL: "nats://ann:hidden@" + address}, "Authorization Violation")
	y.refuses(fleet.Options{URL: "hidden@" + address}, "Authorization Violation")
	for _, user := range []string{"ann:hidden/1", "ann:1/hidden", "ann:hidden%zz", "ann:hidden,1", "hidden,1", "hidden#1", "hidden?1", "ann:hidden 1"} {
		y.refuses(fleet.Options{URL: "nats://" + user + "@" + address}, "not valid")
	}
}

func TestATokenInTheURLIsNeverSaid(t *testing.T) {
	y, said := newYard(t, &server.Options{Authorization: "hidden"}), make(chan string, 16)
	y.admits(fleet.Options{URL: y.URL, Token: "hidden"})
	y.Options = fleet.Options{URL: "nats://hidden@" + y.server.Addr().String(), Notify: func(message string) { said <- message }}
	y.client()
	messages := <-said
	y.stop()
	if messages += <-said; strings.Contains(messages, "hidden") || !strings.Contains(messages, "lost the NATS server") {
		t.Errorf("it said %q", messages)
	}
}

func TestACredentialsFile(t *testing.T) {
	operator, resolver := must(nkeys.CreateOperator())(t), &server.MemAccResolver{}
	newAccount := func(storage int64) (nkeys.KeyPair, string) {
		key := must(nkeys.CreateAccount())(t)
		claims := jwt.NewAccountClaims(must(key.PublicKey())(t))
		claims.Limits.DiskStorage = storage
		must(0, resolver.Store(claims.Subject, must(claims.Encode(operator))(t)))(t)
		return key, claims.Subject
	}
	_, system := newAccount(0)
	account, _ := newAccount(jwt.NoLimit)
	y := newYard(t, &server.Options{TrustedKeys: []string{must(operator.PublicKey())(t)}, AccountResolver: resolver, SystemAccount: system})

	user := must(nkeys.CreateUser())(t)
	token := must(jwt.NewUserClaims(must(user.PublicKey())(t)).Encode(account))(t)
	y.admits(fleet.Options{URL: y.URL, Credentials: write(t, must(jwt.FormatUserConfig(token, must(user.Seed())(t)))(t))})
	y.refuses(fleet.Options{URL: y.URL}, "Options.Credentials")
	y.refuses(fleet.Options{URL: y.URL, Credentials: "absent.creds"}, "absent.creds")
}

func TestTLS(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	cert := write(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, public, private))(t)}))
	key := write(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))(t)}))
	config := must(server.GenTLSConfig(&server.TLSConfigOpts{CertFile: cert, KeyFile: key, CaFile: cert, Verify: true}))(t)
	config.MaxVersion = tls.VersionTLS12 // in which a missing client certificate fails the handshake itself
	y := newYard(t, &server.Options{TLSConfig: config, TLSTimeout: 30})
	y.admits(fleet.Options{URL: y.URL, CA: cert, Cert: cert, Key: key})
	y.refuses(fleet.Options{URL: y.URL, Cert: cert, Key: key}, "x509")
	y.refuses(fleet.Options{URL: y.URL, CA: cert}, "tls")
}

func TestTLSThatIsAskedForIsNotDoneWithout(t *testing.T) {
	y := newYard(t, &server.Options{})
	y.refuses(fleet.Options{URL: "tls://" + y.server.Addr().String()}, "secure connection not available")
}

func TestAServerWithoutJetStreamIsNamedAsTheCause(t *testing.T) {
	y := newYard(t, &server.Options{})
	y.stop()
	y.config.JetStream = false
	y.startEmpty()
	y.refuses(y.Options, "--jetstream")
}
