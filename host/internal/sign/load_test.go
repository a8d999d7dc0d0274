package sign

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func TestKeysOfOpenSSLAndOpenSSH(t *testing.T) {
	testkit.Tool(t, "openssl")
	testkit.Tool(t, "ssh-keygen")
	t.Setenv(PassphraseVariable, "")
	const public = " && openssl pkey -in key -passin pass:secret -pubout -out key.pub"
	say := func(passphrase string) Passphrase { return func() ([]byte, error) { return []byte(passphrase), nil } }
	generate := func(script string) string {
		command := exec.Command("sh", "-c", script)
		command.Dir = t.TempDir()
		must.Get(command.Output())
		return filepath.Join(command.Dir, "key")
	}
	for script, encrypted := range map[string]bool{
		"openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out key" + public:                            false,
		"openssl ecparam -name prime256v1 -genkey -out key" + public:                                                  false,
		"openssl genpkey -algorithm ed25519 -aes256 -pass pass:secret -out key" + public:                              true,
		"openssl genpkey -algorithm ed25519 | openssl pkcs8 -topk8 -scrypt -passout pass:secret -out key" + public:    true,
		"openssl ecparam -name prime256v1 -genkey -noout | openssl ec -aes256 -passout pass:secret -out key" + public: true,
		"ssh-keygen -t ed25519 -N '' -f key":                                                                          false,
		"ssh-keygen -t ed25519 -a 1 -N secret -f key":                                                                 true,
		"ssh-keygen -t ecdsa -a 1 -N secret -f key":                                                                   true,
	} {
		path := generate(script)
		// As Notepad would save it.
		must.Do(os.WriteFile(path+".pub", []byte("\ufeff"+strings.ReplaceAll(string(must.Get(os.ReadFile(path+".pub"))), "\n", "\r\n")), 0o600))
		key, trusted := must.Get(LoadPrivateKey(path, say("secret"))), []PublicKey{must.Get(LoadPublicKey(path + ".pub"))}
		envelopes := []*Envelope{must.Get(Sign(key, []Subject{subject(0)}, date))}
		must.Get(NewChecker(envelopes, trusted).Check(subject(0).RunID, subject(0).Manifest))
		note := must.Get(key.SignNote("name", "text\n"))
		must.Get(NoteSigner(note, "name", trusted))
		note[0]++
		if _, err := NoteSigner(note, "name", trusted); !errors.Is(err, ErrBadSignature) {
			t.Errorf("%s: an altered note: %v", script, err)
		}
		for want, ask := range map[string]Passphrase{"is encrypted": nil, "does not open": say("wrong")} {
			if _, err := LoadPrivateKey(path, ask); (err != nil && strings.Contains(err.Error(), want)) != encrypted {
				t.Errorf("%s: %v", script, err)
			}
		}
	}

	t.Setenv(PassphraseVariable, "secret")
	must.Get(LoadPrivateKey(generate("ssh-keygen -t ed25519 -a 1 -N secret -f key"), nil))
	other := generate("ssh-keygen -t ecdsa -b 384 -N '' -f key")
	_, privateErr := LoadPrivateKey(other, nil)
	if _, publicErr := LoadPublicKey(other + ".pub"); !errors.Is(privateErr, errKind) || !errors.Is(publicErr, errKind) {
		t.Errorf("a P-384 key: %v and %v", privateErr, publicErr)
	}
}
