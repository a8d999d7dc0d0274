package access_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/access"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func openHost(t *testing.T) *host.Host {
	h := must.Get(host.Open(host.Options{ArtifactsDir: t.TempDir(), CacheDir: t.TempDir(), NoProject: true}))
	t.Cleanup(func() { must.Get(0, h.Close()) })
	return h
}

var ada = access.User{Name: "ada", Role: access.Asker, Corpora: []string{"policies", "leases", "policies"}}

func TestATokenIsKeptOnlyAsADigest(t *testing.T) {
	h := openHost(t)
	token := must.Get(access.OpenUsers(h).Add(t.Context(), ada))
	who := must.Get(access.OpenUsers(h).Identify(token))
	if who.Name != "ada" || !who.Is(access.Asker) || who.ReadsAll() || !slices.Equal(who.Corpora, []string{"leases", "policies"}) {
		t.Errorf("got %+v", who)
	}
	must.Get(0, filepath.WalkDir(h.Options().ArtifactsDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(string(must.Get(os.ReadFile(path))), strings.TrimPrefix(token, "spanseal_")) {
			t.Errorf("%s has the token", path)
		}
		return err
	}))
}

func TestAGroupHasNoToken(t *testing.T) {
	users := access.OpenUsers(openHost(t))
	if token := must.Get(users.Add(t.Context(), access.User{Name: "group:/Legal Team", Role: access.Admin})); token != "" {
		t.Errorf("got %q", token)
	}
	for _, token := range []string{"", "group:/Legal Team"} {
		if who, err := users.Identify(token); !errors.Is(err, access.ErrToken) {
			t.Errorf("%q is %+v", token, who)
		}
	}
}

func TestAChangeByAnotherProcessHoldsAtOnceAndIsLogged(t *testing.T) {
	h := openHost(t)
	server, command := access.OpenUsers(h), access.OpenUsers(h)
	old := must.Get(command.Add(t.Context(), ada))
	who := must.Get(server.Identify(old))
	if server.Revoked(who) {
		t.Error("a new user is revoked")
	}
	must.Get(0, command.Remove(t.Context(), "ada"))
	fresh := must.Get(command.Add(t.Context(), access.User{Name: "ada", Role: access.Auditor}))
	if _, err := server.Identify(old); !errors.Is(err, access.ErrToken) || !server.Revoked(who) {
		t.Errorf("the old token gives %v", err)
	}
	if !must.Get(server.Identify(fresh)).Is(access.Auditor) {
		t.Error("the new token has the old role")
	}
	if err := command.Remove(t.Context(), "bo"); !errors.Is(err, access.ErrNoUser) {
		t.Errorf("got %v", err)
	}

	var logged []string
	for entry, err := range h.Log().Entries(host.LogQuery{Event: host.EventUsers}) {
		logged = append(logged, fmt.Sprint(must.Get(entry, err).Subject, entry.Labels))
	}
	want := []string{
		"adamap[change:added role:asker]", "adamap[change:given corpus:leases]", "adamap[change:given corpus:policies]",
		"adamap[change:removed]", "adamap[change:added role:auditor]",
	}
	if !slices.Equal(logged, want) {
		t.Errorf("the log has %q", logged)
	}
}

func TestUsersWhoAreAddedTogetherAreAllKept(t *testing.T) {
	h := openHost(t)
	var adding sync.WaitGroup
	for i := range 8 {
		adding.Go(func() {
			must.Get(access.OpenUsers(h).Add(t.Context(), access.User{Name: fmt.Sprint("user", i), Role: access.Asker}))
		})
	}
	adding.Wait()
	if users := must.Get(access.OpenUsers(h).List()); len(users) != 8 {
		t.Errorf("got %+v", users)
	}
}

func TestUsersThatAreRefused(t *testing.T) {
	users := access.OpenUsers(openHost(t))
	must.Get(users.Add(t.Context(), ada))
	refused := []access.User{
		{Name: "bo"},
		{Name: "bo", Role: "Admin"},
		{Name: "bo", Role: access.Auditor, Corpora: []string{"policies"}},
		{Name: "bo", Role: access.Asker, Corpora: []string{"./policies"}},
		{Name: "bo", Role: access.Asker, Corpora: []string{""}},
		{Name: "bo", Role: access.Asker, Plugins: []string{"a\nb"}},
	}
	for _, name := range []string{"", "Ada", "admin", "local:root", "oidc:123", "group:", "group:a\n", "a b", "a\u202e", strings.Repeat("a", 129)} {
		refused = append(refused, access.User{Name: name, Role: access.Asker})
	}
	for _, user := range refused {
		if _, err := users.Add(t.Context(), user); host.Hint(err) == "" {
			t.Errorf("%+v gives %v, with no hint", user, err)
		}
	}
	if listed := must.Get(users.List()); len(listed) != 1 {
		t.Errorf("got %+v", listed)
	}
}

func TestADamagedFileAdmitsNobodyAndIsNotOverwritten(t *testing.T) {
	h := openHost(t)
	users := access.OpenUsers(h)
	token := must.Get(users.Add(t.Context(), ada))
	who := must.Get(users.Identify(token))
	must.Get(0, os.Truncate(filepath.Join(h.Options().ArtifactsDir, "users", "users.json"), 40))
	if _, err := users.Identify(token); err == nil || !users.Revoked(who) {
		t.Error("the token is still good")
	}
	if _, err := users.Add(t.Context(), access.User{Name: "bo", Role: access.Admin}); err == nil {
		t.Error("the file is overwritten")
	}
}
