//go:build unix

package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestUsersComeAndGoWhileTheServerRuns(t *testing.T) {
	const question = `{"spec": {"description": "How long are invoices kept?"}}`
	home := t.TempDir()
	users := func(args ...string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), "spanseal", append([]string{"users"}, args...)...)
		command.Dir = home
		out, err := command.Output()
		if err != nil {
			t.Fatalf("users %q: %v", args, err)
		}
		return strings.TrimSpace(string(out))
	}
	s := startServe(t, home, "the-operators")
	// The server has its corpus by a path, whose last name is "handbook".
	asker, auditor := users("add", "ada", "--role", "asker", "--corpus", "handbook"), users("add", "cy", "--role", "auditor")
	s.expect(asker, "POST", question, 200, "seven years")
	s.expect(users("add", "bo", "--role", "asker"), "POST", question, 422, "no_corpus")
	s.expect(auditor, "POST", question, 403, "forbidden")
	s.expect(auditor, "GET", "", 200, `"caller":"ada"`)
	if listed := users("list", "--json"); !strings.Contains(listed, "handbook") || strings.Contains(listed, "token") {
		t.Errorf("the list is %s", listed)
	}
	users("remove", "ada")
	s.expect(asker, "GET", "", 401, "unauthorized")
	s.stop(asker)
}
