package server

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/runs"
)

func TestPastAskingsAreSearchedMarkedAndRechecked(t *testing.T) {
	s := newSiteOf(t, map[string]string{
		"spanseal.yaml":   "corpora:\n  default: {path: docs}\n",
		"docs/records.md": "Invoices are kept for seven years.\n",
		"docs/leave.md":   "Each parent may take 20 weeks of parental leave.\n",
	}, Options{Run: host.RunOptions{Refresh: time.Nanosecond}})
	stale := s.send("POST /v1/runs", `{"spec": {"description": "How long are invoices kept?"}}`).result()
	same := s.send("POST /v1/runs", `{"spec": {"description": "How much parental leave may each parent take?"}}`).result()
	type page struct {
		Runs     []runs.Entry     `json:"runs"`
		Rechecks []runs.Rechecked `json:"rechecks"`
		Next     string           `json:"next"`
	}
	get := func(path string) page { return as[page](s.send("GET "+path, "")) }
	if found := get("/v1/runs?q=seven+YEARS&caller=admin&corpus=default&cites=records.md").Runs; len(found) != 1 || found[0].RunID != stale.RunID {
		t.Errorf("the search gave %+v", found)
	}

	s.write("docs/records.md", "Invoices are kept for ten years.\n")
	s.until("the answer is stale", func() bool { return get("/v1/rechecks?cites=records.md").Rechecks[0].Verdict == runs.Stale })
	first := get("/v1/rechecks?limit=1")
	second := get("/v1/rechecks?limit=1&after=" + first.Next)
	if first.Rechecks[0].Verdict != runs.Same || !strings.Contains(second.Rechecks[0].NewAnswer, "ten years") || second.Next != "" || len(s.sealedRuns()) != 2 {
		t.Errorf("the pages are %+v and %+v", first, second)
	}
	s.send("GET /v1/rechecks?limit=101", "").refused(http.StatusUnprocessableEntity, "invalid_request")

	// A listing does not read the plan, so it learns of this only once the run is opened.
	s.ok(os.Remove(filepath.Join(s.host.Options().ArtifactsDir, "runs", same.RunID, "plan.json")))
	s.send("GET /v1/runs/"+same.RunID, "")
	if listed := get("/v1/runs").Runs; !listed[0].Damaged || listed[1].Damaged {
		t.Errorf("the listing is %+v", listed)
	}
}
