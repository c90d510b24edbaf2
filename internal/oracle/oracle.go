//go:build oracle

// Package oracle lets tests ask real spaCy, gensim and Python for the right answer.
//
// CORPUSPACK_PYTHON names a Python that has requirements.txt installed,
// CORPUSPACK_DATA a folder of corpora, and CORPUSPACK_MODELS one in which spaCy's
// English models are installed. A test that lacks what it needs fails.
package oracle

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Ask runs one of this folder's scripts, and decodes the JSON that it prints into answer.
func Ask(t *testing.T, answer any, script string, args ...string) {
	t.Helper()
	module, err := exec.CommandContext(t.Context(), "go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	script = filepath.Join(filepath.Dir(string(module)), "internal", "oracle", script)
	command := exec.CommandContext(t.Context(), setting(t, "CORPUSPACK_PYTHON"), append([]string{script}, args...)...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err == nil {
		err = json.Unmarshal(stdout, answer)
	}
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", script, args, err, &stderr)
	}
}

// Data returns the path of a folder of corpora.
func Data(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(setting(t, "CORPUSPACK_DATA"), name)
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
	}
	return path
}

// Model returns the folder of one of spaCy's models.
func Model(t *testing.T, name string) string {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(setting(t, "CORPUSPACK_MODELS"), name, name+"-*"))
	if len(found) != 1 {
		t.Fatalf("CORPUSPACK_MODELS has %d versions of %s; see docs/testing.md", len(found), name)
	}
	return found[0]
}

func setting(t *testing.T, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf("%s is not set; see docs/testing.md", name)
	}
	return value
}
