package input

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A File is one input file, as it was when the plan was made.
type File struct {
	Path string
	// Name is what document ids derive from. It starts at the last component of
	// the input that led to the file, so it does not depend on where a corpus is kept.
	Name     string
	Size     int64
	Modified time.Time
	Found    bool // in a folder or by a glob, and not named itself
	Stream   bool // standard input or a pipe, which has no size or time
	// Listed is its entry in the manifest, if it is a shard of an output folder. Vector files beside it are not read.
	Listed *dataset.Shard
	// Partition is a JSON object of the fields that folders named key=value give each of its records, or is empty.
	Partition string

	spooled string // the path of a copy of a stream, if [Plan.Spool] has made one
}

// String names the file for a message.
func (f File) String() string {
	if f.Path == storage.Stdin {
		return "standard input"
	}
	return f.Path
}

// folder returns the name of the file's folder. A stream has none.
func (f File) folder() string {
	if f.Stream {
		return ""
	}
	parent := storage.Parent(f.Path)
	if name := filepath.Base(parent); name == "." || name == ".." {
		parent = storage.Absolute(parent)
	}
	return asText(strings.Trim(filepath.Base(parent), `/\`))
}

var errChanged = errors.New("the file has changed since the job began; run the job again once nothing is writing to it")

// checkUnchanged fails if a file has changed since the plan was made. The plan's ranges would then lose or repeat records.
func checkUnchanged(ctx context.Context, file File) error {
	if file.Stream {
		return nil
	}
	now, err := storage.Stat(ctx, file.Path)
	if err != nil {
		return err
	}
	return file.checkSame(now)
}

func (f File) checkSame(now storage.Info) error {
	if !f.Stream && (now.Size != f.Size || !now.Modified.Equal(f.Modified)) {
		return &Error{Path: f.Path, Err: errChanged}
	}
	return nil
}

func openUnchanged(ctx context.Context, file File) (storage.File, error) {
	opened, now, err := storage.Open(ctx, cmp.Or(file.spooled, file.Path))
	if err != nil {
		return nil, err
	}
	if err := file.checkSame(now); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return opened, nil
}

// asText escapes a name that is not UTF-8, which an id has to be.
func asText(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}

// A version is a file's size and time, which identify it after a renaming.
type version struct{ bytes, modified int64 }

func versionOf(input dataset.Input) version { return version{input.Bytes, input.Modified.UnixNano()} }

func (f File) version() version { return version{f.Size, f.Modified.UnixNano()} }

// A stamp identifies a file, whichever of the folders above it was named as the input.
type stamp struct {
	baseName string
	version
}

func stampOf(input dataset.Input) stamp { return stamp{path.Base(input.Name), versionOf(input)} }

func (f File) stamp() stamp { return stamp{path.Base(f.Name), f.version()} }
