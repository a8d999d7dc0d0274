package effects_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/project"
)

// Every request here is denied before anything is dialled.
func TestTheSuggestedGrantIsTheOneThatWasMissing(t *testing.T) {
	const host = "http: [{host: api.example.com}]"
	for _, c := range []struct {
		has  string
		kind abi.EffectKind
		head string
	}{
		{"", abi.EffectHTTP, `{"method":"GET","url":"https://API.example.com/a"}`},
		{"", abi.EffectHTTP, `{"method":"DELETE","url":"http://[2001:db8::1]:8080"}`},
		{host, abi.EffectHTTP, `{"method":"GET","url":"https://api.example.com/?k={{secret:rates_key}}"}`},
		{"", abi.EffectClock, ""},
		{"", abi.EffectWait, `{"nanoseconds":1}`},
	} {
		effect := abi.Effect{Kind: c.kind, Request: abi.Message{Head: abi.JSON(c.head)}}
		answered := effect
		answered.Reply.Head = abi.JSON(`{"status":200}`)
		before := grantsFrom(t, c.has)
		if effects.Permitted(before, answered) {
			t.Fatalf("%s %s needs no grant", c.kind, c.head)
		}
		effect.Reply, _ = effects.NewLive(before, abi.Limits{}, effects.Secrets{}).Perform(t.Context(), c.kind, effect.Request)
		advice := effects.Explain("web", effect)
		if parts := strings.Split(advice, "`"); len(parts) != 3 || !effects.Permitted(grantsFrom(t, c.has, parts[1]), answered) {
			t.Errorf("this does not help: %s", advice)
		}
	}
}

func grantsFrom(t *testing.T, lines ...string) abi.Grants {
	t.Helper()
	dir, text := t.TempDir(), "plugins:\n  web:\n    grants:\n      "+strings.Join(lines, "\n      ")
	if err := os.WriteFile(filepath.Join(dir, project.FileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	found, err := project.Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	return found.Plugins["web"].Grants
}
