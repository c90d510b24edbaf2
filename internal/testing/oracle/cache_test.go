package oracle

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func TestTheScriptRunsOnceForEachQuestion(t *testing.T) {
	cache := t.TempDir()
	// ask sets the question up in a new folder, changes it, and reports whether the script had to run.
	ask := func(change func(folder string, q *question)) (ran bool) {
		folder := t.TempDir()
		in, out := filepath.Join(folder, "in"), filepath.Join(folder, "out")
		for name, content := range map[string]string{"main.py": "import json\nfrom used import x", "used.py": "import main", "unused.py": "", "in/a": "text"} {
			write(t, filepath.Join(folder, name), content)
		}
		q := question{filepath.Join(folder, "main.py"), []string{"word", in, out}, "1.0"}
		change(folder, &q)
		printed, err := q.answer(cache, func() ([]byte, error) {
			ran = true
			write(t, filepath.Join(out, "deep", "made"), "result")
			return []byte("see " + out), nil
		})
		made, _ := os.ReadFile(filepath.Join(out, "deep", "made"))
		if err != nil || string(printed) != "see "+out || string(made) != "result" {
			t.Fatalf("got %q, the file %q, and %v", printed, made, err)
		}
		return ran
	}
	writing := func(name string) func(string, *question) {
		return func(folder string, _ *question) { write(t, filepath.Join(folder, name), "changed") }
	}
	for _, step := range []struct {
		name   string
		change func(string, *question)
		runs   bool
	}{
		{"the first time", func(string, *question) {}, true},
		{"the second time", func(string, *question) {}, false},
		{"a script that is not imported", writing("unused.py"), false},
		{"a manifest", writing("in/manifest.json"), false},
		{"the script", writing("main.py"), true},
		{"a script that is imported", writing("used.py"), true},
		{"an input's content", writing("in/a"), true},
		{"a new input", writing("in/b"), true},
		{"an argument", func(_ string, q *question) { q.args[0] = "other" }, true},
		{"a version", func(_ string, q *question) { q.versions = "1.1" }, true},
	} {
		if ran := ask(step.change); ran != step.runs {
			t.Errorf("%s: the script ran: %v", step.name, ran)
		}
	}
}

func TestAFailureIsNotKept(t *testing.T) {
	cache, q := t.TempDir(), question{script: filepath.Join(t.TempDir(), "main.py")}
	write(t, q.script, "")
	failure := errors.New("it failed")
	for range 2 {
		if _, err := q.answer(cache, func() ([]byte, error) { return []byte("half"), failure }); !errors.Is(err, failure) {
			t.Errorf("got %v", err)
		}
	}
}
