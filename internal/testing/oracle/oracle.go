// Package oracle lets tests ask real spaCy, gensim and Python for the right answer.
//
// CORPUSPACK_PYTHON names a Python that has requirements.txt installed,
// CORPUSPACK_DATA a folder of corpora, and CORPUSPACK_MODELS one in which spaCy's
// English models are installed. CORPUSPACK_FASTTEXT is fastText's command. A test that lacks what it needs fails.
package oracle

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Ask runs one of this folder's scripts, and decodes the JSON that it prints into answer. An argument
// with a slash is a path. The script must read and write no files but those under such paths.
//
// Answers are kept in the user's cache folder, by the script, the contents of its arguments and the oracles' versions.
func Ask(t *testing.T, answer any, script string, args ...string) {
	t.Helper()
	setting(t, pythonVariable)
	folder, folderErr := scriptFolder()
	versions, versionsErr := oracleVersions()
	cache, cacheErr := os.UserCacheDir()
	if err := errors.Join(folderErr, versionsErr, cacheErr); err != nil {
		t.Fatal(err)
	}
	q := question{filepath.Join(folder, script), args, string(versions)}
	printed, err := q.answer(filepath.Join(cache, "corpuspack-ci", "answers"), func() ([]byte, error) {
		return runPython(t.Context(), q.script, args...)
	})
	if err == nil {
		err = json.Unmarshal(printed, answer)
	}
	if err != nil {
		t.Fatalf("%s %v: %v", script, args, err)
	}
}

const pythonVariable = "CORPUSPACK_PYTHON"

var scriptFolder = sync.OnceValues(func() (string, error) {
	module, err := exec.CommandContext(context.Background(), "go", "env", "GOMOD").Output()
	return filepath.Join(filepath.Dir(string(module)), "internal", "testing", "oracle"), err
})

var oracleVersions = sync.OnceValues(func() ([]byte, error) {
	folder, err := scriptFolder()
	if err != nil {
		return nil, err
	}
	return runPython(context.Background(), filepath.Join(folder, "versions.py"))
})

// runPython returns what a script prints.
func runPython(ctx context.Context, script string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, os.Getenv(pythonVariable), append([]string{script}, args...)...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	printed, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, &stderr)
	}
	return printed, nil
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

// FastText runs fastText's own command on some input, and returns what it prints. It is quick, so its answers are not kept.
func FastText(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), setting(t, "CORPUSPACK_FASTTEXT"), args...)
	var stderr bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(stdin), &stderr
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("fasttext %v: %v\n%s", args, err, &stderr)
	}
	return string(printed)
}
