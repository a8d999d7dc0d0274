// Command makedist builds the release: an archive for each target, the Python
// wheel, and their checksums. The same source, version and Go give the same
// bytes. It runs at the repository's root.
package main

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const module = "github.com/spanseal/spanseal"

func main() {
	log.SetFlags(0)
	r := release{root: "."}
	flag.StringVar(&r.version, "version", "", "what the command calls itself")
	flag.StringVar(&r.out, "o", "dist", "the folder to make")
	flag.Parse()
	if r.version == "" || flag.NArg() == 0 {
		log.Fatal("usage: makedist -version VERSION [-o FOLDER] (OS/ARCH | wheel)...")
	}
	if err := r.make(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

// release is one version of the source at root, on its way to the folder out.
type release struct{ root, version, out string }

func (r release) make(targets []string) error {
	// A folder with older files in it would have them vouched for too.
	if err := os.Mkdir(r.out, 0o755); err != nil {
		return err
	}
	for _, target := range targets {
		if err := r.add(target); err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
	}
	return r.writeChecksums()
}

func (r release) add(target string) error {
	log.Println("building", target)
	work, err := os.MkdirTemp("", "makedist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if target == "wheel" {
		return r.addWheel(work)
	}
	system, arch, _ := strings.Cut(target, "/")
	return r.addArchive(work, system, arch)
}

func (r release) addArchive(work, system, arch string) error {
	name := strings.Join([]string{"spanseal", r.version, system, arch}, "_")
	binary, extension, pack := "spanseal", ".tar.gz", tree.tar
	if system == "windows" {
		binary, extension, pack = "spanseal.exe", ".zip", tree.zip
	}
	// The manual, what it links to, and what the README's commands read.
	source := os.DirFS(r.root)
	kits, _ := fs.Glob(source, "sdk/*/README.md") // the patterns are well formed
	plugins, _ := fs.Glob(source, "plugins/*/README.md")
	files, err := gather(source, name, slices.Concat(kits, plugins, []string{
		"README.md", "CHANGELOG.md", "LICENSE", "docs", "schemas", "sdk/c/spanseal.h", "examples/handbook", "examples/answer.json",
	})...)
	if err != nil {
		return err
	}
	delete(files.MapFS, name+"/schemas/schemas.go")
	// These override whatever the builder's own environment would change.
	environment := []string{"GOOS=" + system, "GOARCH=" + arch, "CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false", "GOAMD64=v1", "GOARM64=v8.0"}
	link := "-ldflags=-s -w -X " + module + "/host/internal/version.release=" + r.version
	if err := run(r.root, environment, "go", "build", link, "-o", filepath.Join(work, binary), "./cmd/spanseal"); err != nil {
		return err
	}
	program, err := os.ReadFile(filepath.Join(work, binary))
	if err != nil {
		return err
	}
	files.put(name+"/"+binary, 0o755, program)
	archive, err := pack(files)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.out, name+extension), archive, 0o644)
}

// addWheel builds from a copy, which has the version written in.
func (r release) addWheel(work string) error {
	out, err := filepath.Abs(r.out)
	if err != nil {
		return err
	}
	files, err := gather(os.DirFS(filepath.Join(r.root, "sdk", "python")), ".", "pyproject.toml", "README.md", "src/spanseal")
	if err != nil {
		return err
	}
	project := files.MapFS["pyproject.toml"]
	project.Data = regexp.MustCompile(`(?m)^version = .*`).ReplaceAllLiteral(project.Data, fmt.Appendf(nil, "version = %q", pythonVersion(r.version)))
	if err := os.CopyFS(work, files); err != nil {
		return err
	}
	return run(work, []string{"SOURCE_DATE_EPOCH=" + strconv.FormatInt(epoch.Unix(), 10)},
		"python3", "-m", "build", "--wheel", "--no-isolation", "--outdir", out)
}

// pythonVersion spells a version as PEP 440 allows. What git describe adds to a
// tag, or says where there is none, becomes the local part.
func pythonVersion(version string) string {
	parts := regexp.MustCompile(`^(?:v([0-9.]+(?:-(?:alpha|beta|rc)\.?[0-9]+)?)-?)?(.*)`).FindStringSubmatch(version)
	return strings.TrimSuffix(cmp.Or(parts[1], "0")+"+"+parts[2], "+")
}

// writeChecksums writes what `sha256sum -c` reads.
func (r release) writeChecksums() error {
	files, err := os.ReadDir(r.out)
	if err != nil {
		return err
	}
	var sums []byte
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(r.out, file.Name()))
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), file.Name())
	}
	return os.WriteFile(filepath.Join(r.out, "SHA256SUMS"), sums, 0o644)
}

func run(dir string, environment []string, program string, args ...string) error {
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, append(os.Environ(), environment...)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}
