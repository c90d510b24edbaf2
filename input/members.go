package input

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/input/internal/datalake"
)

// A member is an entry of an archive.
type member struct {
	path string // from the archive's top, starting with a slash
	mode fs.FileMode
	open func() (io.ReadCloser, error)
}

func memberPath(name string) string { return path.Clean("/" + asText(name)) }

// isContent reports whether a member's own name and kind allow it to be read.
func (m member) isContent() bool {
	isHidden := func(part string) bool { return strings.HasPrefix(part, ".") || part == "__MACOSX" }
	return m.mode.IsRegular() && !slices.ContainsFunc(strings.Split(m.path, "/"), isHidden) && datalake.Leftover(m.path, false) == ""
}

// maxLogBytes is the most that is read of a member that logs a table's commits. More makes it seem cut short.
const maxLogBytes = 1 << 30

// A memberIndex has what the members of an archive say of each other, as the files of a folder would.
type memberIndex struct {
	archive    string // its path
	catalog    datalake.Catalog
	partitions datalake.Partitions
}

func (x *memberIndex) add(m member) error {
	if m.isContent() {
		x.partitions.Add(m.path)
	}
	return x.catalog.Add("", m.path, func() ([]byte, error) {
		contents, err := m.open()
		if err != nil {
			return nil, err
		}
		defer func() { _ = contents.Close() }()
		return io.ReadAll(io.LimitReader(contents, maxLogBytes))
	})
}

// A verdict says whether a member is read, and with which partition columns.
type verdict struct {
	isRead    bool
	partition string
}

// judge decides whether a member is read. Its error is never skipped, since the wrong rows of a table would then be read.
func (x *memberIndex) judge(m member) (verdict, error) {
	if !m.isContent() {
		return verdict{}, nil
	}
	committed, fault := x.catalog.IsCommitted(m.path)
	if fault != nil {
		return verdict{}, fmt.Errorf("%s%s: %s", x.archive, strings.TrimSuffix(fault.Folder, "/"), fault.Cause)
	} else if !committed {
		return verdict{}, nil
	}
	return verdict{true, x.partitions.Of(m.path)}, nil
}
