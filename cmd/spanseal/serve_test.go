//go:build unix

package main

import (
	"bufio"
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"
)

// served is a `spanseal serve` that has said where it listens.
type served struct {
	URL       string `json:"url"`
	TokenFile string `json:"token_file"`

	t       *testing.T
	process *exec.Cmd
	client  *http.Client
	log     bytes.Buffer
}

func startServe(t *testing.T, home, token string, args ...string) *served {
	t.Helper()
	return startServeAfter(t, ":", home, token, args...)
}

// startServeAfter runs a line of shell first, in the server's process.
func startServeAfter(t *testing.T, shell, home, token string, args ...string) *served {
	t.Helper()
	handbook, _ := filepath.Abs("../../examples/handbook")
	s := &served{t: t, client: http.DefaultClient}
	s.process = exec.CommandContext(t.Context(), "sh", "-c", shell+` && exec "$@"`, "sh", "spanseal", "serve", "--json", "--addr", "127.0.0.1:0", "--corpus", handbook)
	s.process.Args = append(s.process.Args, args...)
	s.process.Dir, s.process.Stderr = home, &s.log
	s.process.Env = append(os.Environ(), "HOME="+home, "XDG_CONFIG_HOME=", "SPANSEAL_CACHE=cache", "SPANSEAL_TOKEN="+token)
	out, err := s.process.StdoutPipe()
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(out).ReadBytes('\n'); json.Unmarshal(line, s) != nil {
		t.Fatalf("it printed %q and ended with %v: %s", line, s.process.Wait(), &s.log)
	}
	return s
}

func (s *served) expect(token, method, body string, status int, text string) {
	s.t.Helper()
	request, _ := http.NewRequest(method, s.URL+"/v1/runs", strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := s.client.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	if got, _ := io.ReadAll(response.Body); response.StatusCode != status || !strings.Contains(string(got), text) {
		s.t.Errorf("%s: got %s %s; want %d with %q", method, response.Status, got, status, text)
	}
}

// stop also checks that the log is JSON, and has no token.
func (s *served) stop(token string) {
	s.t.Helper()
	if err := s.process.Process.Signal(syscall.SIGTERM); err != nil {
		s.t.Fatal(err)
	}
	if err := s.process.Wait(); err != nil {
		s.t.Errorf("%v: %s", err, &s.log)
	}
	for line := range strings.Lines(s.log.String()) {
		if json.Unmarshal([]byte(line), new(map[string]any)) != nil || strings.Contains(line, token) {
			s.t.Errorf("the log has %q", line)
		}
	}
}

func TestServeKeepsItsTokenAndItsRuns(t *testing.T) {
	const question = `{"spec": {"description": "How long are invoices kept?"}}`
	home := t.TempDir()
	first := startServe(t, home, "", "--max-body", "1kB")
	stored, err := os.ReadFile(first.TokenFile)
	if err != nil || !strings.HasPrefix(first.TokenFile, home) {
		t.Fatalf("the token is in %q: %v", first.TokenFile, err)
	}
	token := strings.TrimSpace(string(stored))
	first.expect("", "POST", question, 401, "unauthorized")
	first.expect(token, "POST", question, 200, "seven years")
	first.expect(token, "POST", question+strings.Repeat(" ", 1000), 413, "1000 bytes")
	first.stop(token)

	second := startServe(t, home, "")
	second.expect(token, "GET", "", 200, "How long are invoices kept?")
	second.stop(token)

	third := startServe(t, home, "from-the-environment")
	third.expect(token, "GET", "", 401, "unauthorized")
	third.expect("from-the-environment", "GET", "", 200, "answered")
	third.stop("from-the-environment")
}

func TestDocumentsThatAreSentUseUpNoFilesAndNoCache(t *testing.T) {
	const openFiles = 96
	home := t.TempDir()
	s := startServeAfter(t, fmt.Sprint("ulimit -n ", openFiles), home, "the-operators")
	for i := range openFiles {
		s.expect("the-operators", "POST", fmt.Sprintf(`{"spec": {"description": "How long are invoices kept?"},
			"documents": [{"doc_id": "d", "text": "Invoices are kept for %d years."}]}`, i), 200, fmt.Sprintf("for %d years", i))
	}
	s.stop("the-operators")
	files := 0
	err := filepath.WalkDir(filepath.Join(home, "cache"), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files++
		}
		return err
	})
	if err != nil || files > openFiles/2 {
		t.Errorf("the cache has %d files: %v", files, err)
	}
}

func TestServeWithTLS(t *testing.T) {
	// httptest has a certificate for the loopback address, and a client that trusts it.
	lender, home := httptest.NewTLSServer(nil), t.TempDir()
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err == nil {
		both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
		err = os.WriteFile(filepath.Join(home, "both.pem"), both, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	s := startServe(t, home, "over-tls", "--tls-cert", "both.pem", "--tls-key", "both.pem")
	if s.client = lender.Client(); !strings.HasPrefix(s.URL, "https://") {
		t.Errorf("it serves %s", s.URL)
	}
	s.expect("over-tls", "GET", "", 200, `"runs"`)
	s.stop("over-tls")
}
