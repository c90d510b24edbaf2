package input

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input/internal/datalake"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A tableFinder looks for the marks and logs of tables in the folders that one input leads through.
type tableFinder struct {
	root    string // the input's folder
	prefix  string // that as the catalog has it: absolute, and with a slash at its end
	catalog datalake.Catalog
	listed  map[string]bool // by path from the root
}

// newTableFinder returns a finder for an input's folder. It also looks at the folders above, if the root may be
// a partition or the data of an Iceberg table. It ignores errors there, since the user may have no right to read them.
func newTableFinder(ctx context.Context, root string) *tableFinder {
	t := &tableFinder{root: root, prefix: asPrefix(storage.Absolute(root)), listed: map[string]bool{}}
	folder := storage.Absolute(root)
	for strings.Contains(filepath.Base(folder), "=") && storage.Parent(folder) != folder {
		folder = storage.Parent(folder)
		if entries, err := storage.List(ctx, folder); err == nil {
			_ = t.addEntries(ctx, folder, entries)
		}
	}
	if filepath.Base(folder) == "data" {
		_ = t.addLogs(ctx, storage.Parent(folder), "metadata")
	}
	return t
}

func asPrefix(folder string) string { return strings.TrimSuffix(filepath.ToSlash(folder), "/") + "/" }

// addFolder takes the entries of a folder at a path from the root.
func (t *tableFinder) addFolder(ctx context.Context, below string, entries []string) error {
	t.listed[below] = true
	return t.addEntries(ctx, storage.Join(t.root, below), entries)
}

func (t *tableFinder) addEntries(ctx context.Context, folder string, entries []string) error {
	prefix := asPrefix(storage.Absolute(folder))
	for _, entry := range entries {
		err := t.catalog.Add(prefix, entry, func() ([]byte, error) { return storage.ReadFile(ctx, storage.Join(folder, entry)) })
		if err == nil && datalake.HoldsLog(entry) {
			err = t.addLogs(ctx, folder, entry)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a writer may have cleared it away since
			return err
		}
	}
	return nil
}

func (t *tableFinder) addLogs(ctx context.Context, folder, name string) error {
	logs := storage.Join(folder, name)
	if info, err := storage.Stat(ctx, logs); err != nil || info.Kind != storage.Folder {
		return err
	}
	entries, err := storage.List(ctx, logs)
	if err != nil {
		return err
	}
	prefix := asPrefix(storage.Absolute(folder))
	for _, entry := range entries {
		err := t.catalog.Add(prefix, name+"/"+entry, func() ([]byte, error) { return storage.ReadFile(ctx, storage.Join(logs, entry)) })
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // likewise
			return err
		}
	}
	return nil
}

// listUpTo lists the folders on the way to a match of a glob. They may hold marks that the glob does not match.
func (t *tableFinder) listUpTo(ctx context.Context, below string) error {
	folder := path.Dir(below)
	if below == "." || t.listed[folder] {
		return nil
	}
	entries, err := storage.List(ctx, storage.Join(t.root, folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := t.addFolder(ctx, folder, entries); err != nil {
		return err
	}
	return t.listUpTo(ctx, folder)
}

// isCommitted judges a file at a path from the root.
func (t *tableFinder) isCommitted(below string) (bool, *datalake.Fault) {
	return t.catalog.IsCommitted(t.prefix + below)
}

// explain names the fault's folder as the user would.
func (t *tableFinder) explain(fault *datalake.Fault) error {
	folder := strings.TrimSuffix(fault.Folder, "/")
	if below, found := strings.CutPrefix(fault.Folder, t.prefix); found {
		folder = storage.Join(t.root, below)
	}
	return fmt.Errorf("%s: %s", folder, fault.Cause)
}

// checkNotReplaced refuses to add to a folder that holds the rows of a file that its table has dropped since.
func checkNotReplaced(m *dataset.Manifest, uncommitted []File) error {
	if len(uncommitted) == 0 {
		return nil
	}
	stored := map[stamp]bool{}
	for _, input := range m.Inputs {
		stored[stampOf(input)] = true
	}
	for _, file := range uncommitted {
		if stored[file.stamp()] {
			return fmt.Errorf("%s: the output holds this file's rows, which are no longer part of its table; write the table to a new folder, or start again with --force in place of --append or --watch", file)
		}
	}
	return nil
}
