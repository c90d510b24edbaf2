//go:build manual

package manual

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	// cloneCommand starts the README's command to clone, with the placeholder that a reader replaces.
	cloneCommand = "git clone URL "
	// testCommand is the one command that is left to .ci/run.
	testCommand = "go test ./..."
)

// TestManual follows the README, and then each recipe in a clone of its own, with the binary that the README has installed.
func TestManual(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.follow(t, readPage(t, "README.md"), t.TempDir())
	u.env = append(u.env, "CORPUSPACK_WHEEL_BINARY=none") // TestInstall builds it; here it would take most of each recipe's time
	for _, recipe := range readPages(t, "docs/recipes") {
		t.Run(path.Base(recipe.name), func(t *testing.T) {
			t.Parallel()
			clone := t.TempDir()
			u.run(t, "git", "clone", u.repository, clone)
			u.follow(t, recipe, clone)
		})
	}
}

// A user has an environment in which to follow the manual, and a repository to clone.
type user struct {
	env        []string
	repository string // a URL
	python     string // one without packages of its own
}

func newUser(t *testing.T) *user {
	python, err := exec.LookPath(os.Getenv("CORPUSPACK_PYTHON"))
	if err != nil {
		t.Fatalf("CORPUSPACK_PYTHON names no Python; see docs/testing.md: %v", err)
	}
	// Under a git hook, variables such as GIT_DIR would lead to the real repository.
	u := &user{env: slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "GIT_") || strings.HasPrefix(setting, "CORPUSPACK_")
	})}
	u.env = append(u.env, "GIT_CONFIG_GLOBAL="+os.DevNull)
	u.repository = u.commitWorkingTree(t)

	// A venv has to be made by the Python that the shared packages were built for.
	bin := t.TempDir()
	interpreter, err := filepath.EvalSymlinks(python)
	check(t, err)
	check(t, os.Symlink(interpreter, filepath.Join(bin, "python3")))
	u.python = interpreter
	u.env = append(u.env,
		"GOBIN="+bin,
		"PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"),
		"PYTHONPATH="+u.sharePackages(t, python),
		"PIP_REQUIRE_VIRTUALENV=1",
		"LC_ALL=C.UTF-8",
	)
	return u
}

// commitWorkingTree puts all the files that git does not ignore in a new repository, and returns its URL.
func (u *user) commitWorkingTree(t *testing.T) string {
	repository := t.TempDir()
	u.run(t, "git", "init", "--bare", repository)
	git := []string{"-C", root, "--git-dir", repository, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email="}
	u.run(t, "git", append(git, "add", "--all")...)
	u.run(t, "git", append(git, "commit", "--message", "The working tree")...)
	return "file://" + repository
}

// sharePackages returns a folder of links to a Python's packages, so that pip finds them installed.
// It leaves out pip and corpuspack, which have to be those of the recipe's own venv.
func (u *user) sharePackages(t *testing.T, python string) string {
	installed := u.run(t, python, "-c", "import sysconfig; print(sysconfig.get_path('platlib'), end='')")
	entries, err := os.ReadDir(installed)
	check(t, err)
	shared := t.TempDir()
	for _, entry := range entries {
		if name, _, _ := strings.Cut(entry.Name(), "-"); name != "pip" && name != "corpuspack" {
			check(t, os.Symlink(filepath.Join(installed, entry.Name()), filepath.Join(shared, entry.Name())))
		}
	}
	return shared
}

func (u *user) command(t *testing.T, name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), name, args...)
	command.Env = u.env
	return command
}

func (u *user) run(t *testing.T, name string, args ...string) string {
	t.Helper()
	printed, err := u.command(t, name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, printed)
	}
	return string(printed)
}

// follow runs the steps of a page in one shell, which starts in dir, and compares what they print with what the page shows.
func (u *user) follow(t *testing.T, p page, dir string) {
	steps, err := p.steps()
	check(t, err)
	u.take(t, p, steps, dir)
}

// take is [user.follow] for some of a page's steps.
func (u *user) take(t *testing.T, p page, steps []step, dir string) {
	scratch := t.TempDir()
	file := func(s step, ending string) string { return filepath.Join(scratch, fmt.Sprint(s.line, ending)) }

	script := "set -e -o pipefail\n"
	for _, s := range steps {
		code := s.code
		switch {
		case s.python:
			check(t, os.WriteFile(file(s, ".py"), []byte(code), 0o600))
			code = "python - <" + quote(file(s, ".py"))
		case strings.HasPrefix(code, cloneCommand):
			code = strings.Replace(code, "URL", quote(u.repository), 1)
		case code == testCommand:
			requireInCI(t, code)
			code = "true"
		}
		// The status is tested too, since set -e lets "false && true" pass.
		script += fmt.Sprintf("{ %s\n} >%s 2>&1\ntest $? = 0\ntouch %s\n", code, quote(file(s, ".out")), quote(file(s, ".done")))
	}
	shell := u.command(t, "bash", "-c", script)
	shell.Dir = dir
	complaints, failure := shell.CombinedOutput()

	for _, s := range steps {
		printed, _ := os.ReadFile(file(s, ".out")) // there is none if the shell could not parse the step
		if _, err := os.Stat(file(s, ".done")); err != nil {
			t.Fatalf("%s:%d: %s\nfailed: %v\n%s%s", p.name, s.line, s.code, failure, printed, complaints)
		}
		if s.shown && !matches(s.output, string(printed)) {
			t.Errorf("%s:%d: %s\nprinted:\n%s\nbut the page shows:\n%s", p.name, s.line, s.code, printed, s.output)
		}
		t.Logf("%s:%d: %s\n%s", p.name, s.line, s.code, printed)
	}
}

func requireInCI(t *testing.T, command string) {
	script, err := os.ReadFile(filepath.Join(root, ".ci/run"))
	check(t, err)
	if !slices.Contains(strings.Split(string(script), "\n"), command) {
		t.Errorf("the manual prints %q, which is not run here, and is not a line of .ci/run", command)
	}
}

// quote makes one word of a string, for the shell.
func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
