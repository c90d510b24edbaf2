package oracle

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A question is one run of a script. The scripts are deterministic, so a question has one answer:
// what the script prints, and the files that it writes under its arguments.
type question struct {
	script   string   // a path
	args     []string // one that has a slash is the path of a file or a folder, which need not exist yet
	versions string   // of the oracles
}

// An entry of the cache is a folder, named by the question's key. It has this file, and
// a copy of each argument that the script has changed, named by the argument's number.
const printedName = "printed"

// answer returns what the script prints. It calls run only if the cache lacks the answer, and never keeps a failure.
func (q question) answer(cache string, run func() ([]byte, error)) ([]byte, error) {
	before, err := q.describeArgs()
	if err != nil {
		return nil, err
	}
	source, err := sourceOf(q.script, nil)
	if err != nil {
		return nil, err
	}
	entry := filepath.Join(cache, fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", q.versions, source, before))))
	if _, err := os.Stat(entry); err == nil {
		return q.recall(entry)
	}
	printed, err := run()
	if err != nil {
		return nil, err
	}
	return printed, q.store(entry, printed, before)
}

// describeArgs puts a path's last component and a hash of its contents in its place, since tests work in new folders.
func (q question) describeArgs() ([]string, error) {
	described := slices.Clone(q.args)
	for i, arg := range q.args {
		if isPath(arg) {
			hash, err := hashTree(arg)
			if err != nil {
				return nil, err
			}
			described[i] = filepath.Base(arg) + "/" + hash
		}
	}
	return described, nil
}

func isPath(arg string) bool { return strings.Contains(filepath.ToSlash(arg), "/") }

// hashTree hashes a file, or the names and contents of the files in a folder. It leaves
// out manifests, which have the times of a test's temporary files. So no script may read one.
func hashTree(root string) (string, error) {
	root, err := filepath.EvalSymlinks(root)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	hash := sha256.New()
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == "manifest.json" {
			return err
		}
		content, err := os.ReadFile(path)
		_, _ = fmt.Fprintf(hash, "%q %x\n", strings.TrimPrefix(path, root), sha256.Sum256(content))
		return err
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

var importLine = regexp.MustCompile(`(?m)^\s*(?:from|import) (\w+)`)

// sourceOf returns a script's text, and that of the scripts beside it that it imports.
func sourceOf(script string, importers []string) ([]byte, error) {
	source, err := os.ReadFile(script)
	if err != nil {
		return nil, err
	}
	for _, line := range importLine.FindAllSubmatch(source, -1) {
		imported := filepath.Join(filepath.Dir(script), string(line[1])+".py")
		if _, err := os.Stat(imported); err != nil || slices.Contains(importers, imported) {
			continue
		}
		more, err := sourceOf(imported, append(importers, script))
		if err != nil {
			return nil, err
		}
		source = append(source, more...)
	}
	return source, nil
}

// placeholder stands for a path among the arguments, where the script has printed it.
func placeholder(number int) []byte { return fmt.Appendf(nil, "\x00%d\x00", number) }

// store makes the entry under another name and renames it, so that tests may share the cache.
func (q question) store(entry string, printed []byte, before []string) error {
	after, err := q.describeArgs()
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(entry), 0o777)); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(entry), "draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	for i, arg := range q.args {
		if isPath(arg) {
			printed = bytes.ReplaceAll(printed, []byte(arg), placeholder(i))
		}
		if after[i] != before[i] {
			err = errors.Join(err, copyTree(filepath.Join(draft, strconv.Itoa(i)), arg))
		}
	}
	if err = errors.Join(err, os.WriteFile(filepath.Join(draft, printedName), printed, 0o666)); err != nil {
		return err
	}
	if err := os.Rename(draft, entry); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil // another test has stored the same answer
}

// recall writes the files of an answer again, and returns what was printed.
func (q question) recall(entry string) ([]byte, error) {
	printed, err := os.ReadFile(filepath.Join(entry, printedName))
	for i, arg := range q.args {
		printed = bytes.ReplaceAll(printed, placeholder(i), []byte(arg))
		stored := filepath.Join(entry, strconv.Itoa(i))
		if _, missing := os.Stat(stored); missing == nil {
			err = errors.Join(err, copyTree(arg, stored))
		}
	}
	// The time of last use lets .ci/run remove old entries.
	return printed, errors.Join(err, os.Chtimes(entry, time.Time{}, time.Now()))
}

// copyTree copies a file or a folder, over what is there.
func copyTree(to, from string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := to + strings.TrimPrefix(path, from)
		if entry.IsDir() {
			return os.MkdirAll(target, 0o777)
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(target, content, 0o666)
	})
}
