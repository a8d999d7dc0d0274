//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
)

const testVersion = "v0.0.1-test"

func TestMain(m *testing.M) { testkit.RunWithCache(m) }

func TestArchive(t *testing.T) {
	tar, sha256sum, dir := testkit.Tool(t, "tar"), testkit.Tool(t, "sha256sum"), t.TempDir()
	build := func(name string) (out, sums string) {
		r := release{root: testkit.ModuleDir(t, module), version: testVersion, out: filepath.Join(dir, name)}
		if err := r.make([]string{runtime.GOOS + "/" + runtime.GOARCH}); err != nil {
			t.Fatal(err)
		}
		return r.out, output(t, r.out, "cat", "SHA256SUMS")
	}
	out, sums := build("first")
	if _, again := build("second"); again != sums {
		t.Errorf("two builds differ:\n%s%s", sums, again)
	}
	name := strings.Join([]string{"spanseal", testVersion, runtime.GOOS, runtime.GOARCH}, "_")
	output(t, out, sha256sum, "-c", "SHA256SUMS")
	output(t, out, tar, "-xzf", name+".tar.gz")
	output(t, filepath.Join(out, name), "ls", "schemas/project.schema.json", "sdk/go/README.md", "examples/answer.json") // the pages name these
	doMainJob(t, filepath.Join(out, name, "spanseal"), filepath.Join(out, name))
}

func TestWheelHasTheReleasesVersion(t *testing.T) {
	if exec.Command(testkit.Tool(t, "python3"), "-c", "import build, setuptools").Run() != nil && os.Getenv("CI") != "true" {
		t.Skip("needs a python3 with build and setuptools")
	}
	r := release{root: testkit.ModuleDir(t, module), version: "v1.2.3-rc.1-4-g80d83d1", out: filepath.Join(t.TempDir(), "dist")}
	if err := r.make([]string{"wheel"}); err != nil {
		t.Fatal(err)
	}
	wheel := filepath.Join(r.out, "spanseal-1.2.3rc1+4.g80d83d1-py3-none-any.whl")
	t.Setenv("PYTHONPATH", wheel)
	if got := output(t, r.out, "python3", "-c", "import spanseal; print(spanseal.__file__)"); !strings.HasPrefix(got, wheel) {
		t.Errorf("imported %s", got)
	}
}

// TestGoInstall fetches this tree as a module from a git URL, and the modules
// that it requires from this machine's cache. With -trimpath, the build cache
// serves them wherever they are unpacked.
func TestGoInstall(t *testing.T) {
	git, root, dir := testkit.Tool(t, "git"), testkit.ModuleDir(t, module), t.TempDir()
	repository, downloads := filepath.Join(dir, "spanseal.git"), strings.TrimSpace(output(t, root, "go", "env", "GOMODCACHE"))+"/cache/download"
	output(t, root, "go", "list", "-deps", "./cmd/spanseal") // which downloads what the cache lacks
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": filepath.Join(dir, "gitconfig"), "GIT_ALLOW_PROTOCOL": "file",
		"GOPROXY": "file://" + downloads, "GONOPROXY": module, "GOSUMDB": "off", "GOMODCACHE": filepath.Join(dir, "modules"),
		"GOBIN": dir, "GOFLAGS": "-trimpath -modcacherw", "CGO_ENABLED": "0",
	} {
		t.Setenv(name, value)
	}
	for key, value := range map[string]string{"user.name": "test", "user.email": "test@example.test", "url.file://" + repository + ".insteadOf": "https://" + module} {
		output(t, dir, git, "config", "--global", key, value)
	}
	output(t, dir, git, "init", "--bare", repository)
	for _, args := range [][]string{{"add", "--all"}, {"commit", "--message", "test"}, {"tag", testVersion}} {
		output(t, root, git, append([]string{"--git-dir", repository, "--work-tree", root}, args...)...)
	}
	output(t, dir, "go", "install", module+"/cmd/spanseal@"+testVersion)
	source := strings.TrimSpace(output(t, dir, "go", "list", "-m", "-f", "{{.Dir}}", module+"@"+testVersion))
	doMainJob(t, filepath.Join(dir, "spanseal"), source)
}

// doMainJob runs the first question of the README in a release's folder, and replays it.
// It works in an empty folder, and takes the examples from that release.
func doMainJob(t *testing.T, binary, release string) {
	t.Helper()
	dir := t.TempDir()
	readme := output(t, release, "cat", "README.md")
	asked := regexp.MustCompile(`spanseal ask "(.+)" --corpus (\S+)`).FindStringSubmatch(readme)
	if asked == nil {
		t.Fatal("the README asks no question")
	}
	if got := output(t, dir, binary, "version"); !strings.HasPrefix(got, "spanseal "+testVersion+" ") {
		t.Errorf("version printed %q", got)
	}
	if got := output(t, dir, binary, "ask", asked[1], "--corpus", filepath.Join(release, asked[2])); !strings.Contains(got, "seven years") {
		t.Errorf("ask printed:\n%s", got)
	}
	output(t, dir, binary, "replay", "artifacts")
	metas, _ := filepath.Glob(filepath.Join(dir, "artifacts", "runs", "*", "run_meta.json"))
	if meta, err := os.ReadFile(metas[0]); !bytes.Contains(meta, []byte(`"spanseal `+testVersion+`"`)) {
		t.Errorf("the run does not name its producer: %s %v", meta, err)
	}
}

func output(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	text, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, text)
	}
	return string(text)
}
