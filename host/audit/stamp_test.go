package audit_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

const authorityConfig = `
[tsa]
default_tsa = ours
[ours]
serial = serial
signer_cert = tsa.pem
signer_key = tsa.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
`

// newAuthority serves time stamps that `openssl ts` makes. It returns its URL and
// the file of the certificate that issued its own.
func newAuthority(t *testing.T) (url, root string) {
	openssl, dir := testkit.Tool(t, "openssl"), t.TempDir()
	run := func(line string) []byte {
		command := exec.Command(openssl, strings.Fields(line)...)
		command.Dir = dir
		return must.Get(command.Output())
	}
	const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
	run(request + "-subj /CN=Root -keyout root.key -out root.pem")
	run(request + "-subj /CN=Clock -keyout tsa.key -out tsa.pem -CA root.pem -CAkey root.key " +
		"-addext basicConstraints=CA:FALSE -addext extendedKeyUsage=critical,timeStamping")
	must.Do(os.WriteFile(filepath.Join(dir, "config"), []byte(authorityConfig), 0o600))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		must.Do(os.WriteFile(filepath.Join(dir, "query"), must.Get(io.ReadAll(r.Body)), 0o600))
		must.Get(w.Write(run("ts -reply -config config -queryfile query")))
	}))
	t.Cleanup(server.Close)
	return server.URL, filepath.Join(dir, "root.pem")
}

func TestOnlyATimeStampDatesARun(t *testing.T) {
	o := newOffice(t)
	url, root := newAuthority(t)
	_, stranger := newAuthority(t)
	o.call("first")
	plain := o.export(audit.Period{})
	o.notary.TSA = url
	kept := o.checkpoint()
	must.Get(exec.Command("openssl", "ts", "-verify", "-data", kept, "-in", kept+".tsr", "-CAfile", root).Output())
	o.call("second")
	o.notary.TSA = ""
	export := o.export(audit.Period{})

	dated := audit.Options{TSACerts: []string{root}}
	report := o.expect(export, dated, "passed passed, log passed")
	for _, run := range report.Runs {
		if early := run.Entries[0] == 0; early != (time.Since(run.StampedAt) < time.Minute) {
			t.Errorf("the run of entry %d is stamped at %v", run.Entries[0], run.StampedAt)
		}
	}
	if stamps := report.Logs[0].Stamps; len(stamps) != 1 || stamps[0].Authority != "CN=Clock" {
		t.Errorf("%+v", stamps)
	}
	if run := o.expect(export, audit.Options{}, "passed passed, log passed").Runs[0]; !run.StampedAt.IsZero() {
		t.Error("a stamp counts though no authority is trusted")
	}
	o.expect(plain, dated, "passed, log bad_time")
	o.expect(export, audit.Options{TSACerts: []string{stranger}}, "passed passed, log bad_time")

	// A stamp dates one checkpoint alone.
	later := o.checkpoint()
	must.Do(os.Rename(kept+".tsr", later+".tsr"))
	o.expect(export, audit.Options{TSACerts: []string{root}, Checkpoints: []string{later}}, "passed passed, log bad_time")
}

func TestAnEntryDatedBeforeAnEarlierTimeStampIsCaught(t *testing.T) {
	o := newOffice(t)
	var root string
	o.notary.TSA, root = newAuthority(t)
	dated := audit.Options{TSACerts: []string{root}}
	for _, want := range []string{", log passed", ", log bad_time"} {
		must.Get(store.Open(o.Path("artifacts")).Append(log.Entry{Event: log.Failed, Imported: true, Time: time.Date(2019, 1, 1, 0, 0, 0, 0, time.UTC)}))
		o.expect(o.export(audit.Period{}), dated, want)
	}
}

func TestAnAuthorityThatFailsLeavesNoCheckpoint(t *testing.T) {
	o := newOffice(t)
	o.call("first")
	for want, handler := range map[string]http.HandlerFunc{
		"status 404":         http.NotFound,
		"is not an RFC 3161": func(w http.ResponseWriter, _ *http.Request) { must.Get(io.WriteString(w, "<html>")) },
	} {
		server := httptest.NewServer(handler)
		o.notary.TSA = server.URL
		_, err := o.notary.Checkpoint(t.Context(), o.Host)
		server.Close()
		if err == nil || !strings.Contains(err.Error(), want) || must.Get(audit.StateOf(o.Host)).Checkpoint != nil {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
