//go:build install && linux

package main

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/corpuspack/corpuspack"

// run returns what a command prints in a folder.
func run(t *testing.T, folder, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stderr = folder, &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s%s", program, args, err, stdout, &stderr)
	}
	return string(stdout)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	clone  = must(filepath.Abs("../.."))
	corpus = filepath.Join(clone, "testdata", "corpus")
)

func TestInstallFromAnArchive(t *testing.T) {
	t.Parallel()
	dist := t.TempDir()
	run(t, clone, "go", "run", "./scripts/release", "--targets", "linux/"+runtime.GOARCH, "--output", dist, "--wheels=false")
	run(t, dist, "sha256sum", "--check", "SHA256SUMS")
	archive := must(filepath.Glob(filepath.Join(dist, "*.tar.gz")))[0]
	run(t, dist, "tar", "xf", archive)
	folder := strings.TrimSuffix(archive, ".tar.gz")
	program := filepath.Join(folder, "runpipeline")

	binary := must(elf.Open(program))
	if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) || binary.Close() != nil {
		t.Error("the binary is not static")
	}
	if version := strings.Fields(run(t, dist, program, "--version")); !strings.Contains(archive, strings.Trim(version[len(version)-1], "()")) {
		t.Errorf("%s has the version %v", archive, version)
	}
	if notices := run(t, folder, "cat", "LICENSE", "CREDITS.md", "THIRD-PARTY.txt"); !strings.Contains(notices, "==== github.com/apache/beam/sdks/v2 ") {
		t.Error("Beam's licence is missing")
	}
	run(t, dist, program, "--input", corpus, "--output", "out")
	if run(t, dist, program, "cat", "out", "--as", "tokens") != run(t, clone, "cat", "testdata/golden/tokens.jsonl") {
		t.Error("the job's tokens are not the golden ones")
	}
}

// newModule makes a module of a program in testdata, as docs/library.md says to.
func newModule(t *testing.T, name string) string {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(filepath.Join("testdata", name))); err != nil {
		t.Fatal(err)
	}
	run(t, folder, "go", "mod", "init", "example.com/"+name)
	run(t, folder, "go", "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"="+clone)
	run(t, folder, "go", "mod", "tidy")
	return folder
}

func TestInstallTheTransformsInAnotherModule(t *testing.T) {
	t.Parallel()
	folder := newModule(t, "pipeline")
	run(t, folder, "go", "run", ".", corpus, "out")
	if manifest := run(t, folder, "cat", "out/manifest.json"); !strings.Contains(manifest, "\n  \"documents\": 4,") {
		t.Errorf("the manifest is %s", manifest)
	}
}

func TestInstallTheTokenizerAlone(t *testing.T) {
	t.Parallel()
	folder := newModule(t, "tokenizer")
	if got := run(t, folder, "go", "run", "."); got != "Do|n't|panic|!|" {
		t.Errorf("got %q", got)
	}
	imported := run(t, folder, "go", "list", "-deps", ".") + run(t, folder, "cat", "go.mod")
	for _, heavy := range []string{"apache/beam", "cloud.google.com", "google.golang.org", "aws", "gocloud.dev", "net/http"} {
		if strings.Contains(imported, heavy) {
			t.Errorf("the tokenizer brings in %s", heavy)
		}
	}
}
