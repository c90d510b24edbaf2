//go:build manual

package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// TestInstall installs the package in each way that the manual gives, and uses it where there is no Go.
func TestInstall(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	readme, guide := readPage(t, "README.md"), readPage(t, "docs/python.md")

	t.Run("a wheel", func(t *testing.T) {
		t.Parallel()
		dist := t.TempDir()
		u.run(t, "go", "-C", root, "run", "./scripts/release", "--targets", "linux/"+runtime.GOARCH, "--output", dist, "--python", os.Getenv("CORPUSPACK_PYTHON"))
		v := u.newEnvironment(t)
		v.run(t, v.program("pip"), "install", "--no-index", "--find-links", dist, "corpuspack")
		dir := v.runJob(t)
		v.take(t, readme, pythonSteps(t, readme), dir)
		v.take(t, guide, pythonSteps(t, guide), dir)

		// The package has to find its binary without the PATH, and a pure wheel has to find one on it.
		v.withPath().checkTokenizer(t, v.program("python"))
		pure := u.newEnvironment(t)
		pure.run(t, pure.program("pip"), "install", "git+"+u.repository+"#subdirectory=python")
		if _, err := os.Stat(pure.program("runpipeline")); err == nil {
			t.Error("a binary was installed without Go")
		}
		pure.withPath(v.bin).checkTokenizer(t, pure.program("python"))
	})

	t.Run("a git URL", func(t *testing.T) {
		t.Parallel()
		v := u.newEnvironment(t)
		u.run(t, v.program("pip"), "install", "git+"+u.repository) // with Go
		dir := v.runJob(t)
		v.take(t, readme, pythonSteps(t, readme), dir)
		v.take(t, guide, pythonSteps(t, guide)[:1], dir)
	})
}

// An environment is a user in a new virtual environment, whose PATH has little else.
type environment struct {
	*user
	bin string
}

func (u *user) newEnvironment(t *testing.T) environment {
	folder, tools := t.TempDir(), t.TempDir()
	u.run(t, u.python, "-m", "venv", folder)
	for _, name := range []string{"git", "touch"} {
		path, err := exec.LookPath(name)
		check(t, err)
		check(t, os.Symlink(path, filepath.Join(tools, name)))
	}
	bin := filepath.Join(folder, "bin")
	return environment{u.withPath(bin, tools), bin}
}

func (e environment) program(name string) string { return filepath.Join(e.bin, name) }

func (u *user) withPath(folders ...string) *user {
	other := *u
	other.env = append(slices.Clone(u.env), "PATH="+strings.Join(folders, string(os.PathListSeparator)))
	return &other
}

// runJob runs the main job in a new folder that has the sample data, and returns that.
func (e environment) runJob(t *testing.T) string {
	dir := t.TempDir()
	check(t, os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(filepath.Join(root, "testdata"))))
	tokens, err := os.ReadFile(filepath.Join(root, "testdata/golden/tokens.jsonl"))
	check(t, err)
	e.take(t, page{name: "the main job"}, []step{
		{line: 1, code: "! command -v go"},
		{line: 2, code: "runpipeline --input testdata/corpus --output out"},
		{line: 3, code: "runpipeline cat out --as tokens", shown: true, output: string(tokens)},
	}, dir)
	return dir
}

func (u *user) checkTokenizer(t *testing.T, python string) {
	if got := u.run(t, python, "-c", `import corpuspack; print(*corpuspack.Tokenizer()("Don't!"))`); got != "Do n't !\n" {
		t.Errorf("got %q", got)
	}
}

// pythonSteps returns a page's Python blocks, with what it shows that they print.
// It leaves out those that need PyTorch or a trained pipeline, which are large.
func pythonSteps(t *testing.T, p page) []step {
	p.prose = nil
	p.blocks = slices.DeleteFunc(slices.Clone(p.blocks), func(b block) bool { return b.kind != "python" && b.kind != "text" })
	steps, err := p.steps()
	check(t, err)
	return slices.DeleteFunc(steps, func(s step) bool {
		return strings.Contains(s.code, "import torch") || strings.Contains(s.code, "en_core_web")
	})
}
