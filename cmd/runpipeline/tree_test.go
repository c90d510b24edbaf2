package main

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/rogpeppe/go-internal/testscript"
)

// A tree is every file and folder below a folder, by its path from there.
type tree map[string]treeEntry

type treeEntry struct {
	content string
	info    fs.FileInfo
}

func readTree(root string) (tree, error) {
	files := tree{}
	return files, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := os.Lstat(filepath.Join(root, path))
		var content []byte
		if err == nil && entry.Type().IsRegular() {
			content, err = os.ReadFile(filepath.Join(root, path))
		}
		files[path] = treeEntry{string(content), info}
		return err
	})
}

// changes returns the paths that are new, gone or written anew, even with the same bytes.
func (before tree) changes(after tree) (paths []string) {
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		a, b := before[path], after[path]
		if a.info == nil || b.info == nil || a.content != b.content || !a.info.IsDir() && !a.info.ModTime().Equal(b.info.ModTime()) {
			paths = append(paths, path)
		}
	}
	return paths
}

// snapshotKey is that of a script's *tree.
type snapshotKey struct{}

func workTree(ts *testscript.TestScript) tree {
	files, err := readTree(ts.MkAbs("."))
	ts.Check(err)
	return files
}

// snapshot notes all of the script's files.
func snapshot(ts *testscript.TestScript, _ bool, _ []string) {
	*ts.Value(snapshotKey{}).(*tree) = workTree(ts)
}

// unchanged wants them as the last snapshot found them.
func unchanged(ts *testscript.TestScript, _ bool, _ []string) {
	if changes := ts.Value(snapshotKey{}).(*tree).changes(workTree(ts)); changes != nil {
		ts.Fatalf("these have changed: %q", changes)
	}
}

// substitute FILE PATTERN TEXT replaces what matches.
func substitute(ts *testscript.TestScript, _ bool, args []string) {
	before := ts.ReadFile(args[0])
	after := regexp.MustCompile(args[1]).ReplaceAllString(before, args[2])
	if after == before {
		ts.Fatalf("nothing matches")
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(after), 0o600))
}
