package input

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/corpuspack/corpuspack/input/internal/datalake"
	"github.com/corpuspack/corpuspack/input/internal/record"
	"github.com/corpuspack/corpuspack/internal/decompress"
)

// maxArchiveDepth stops an archive that holds itself.
const maxArchiveDepth = 3

const memberBufferSize = 32 << 10

func (c *cutter) cutArchive(ctx context.Context, s *source) error {
	if s.depth == maxArchiveDepth {
		return &Error{Path: s.path, Err: fmt.Errorf("archives are nested more than %d deep; unpack some", maxArchiveDepth)}
	}
	s.members = bufio.NewReaderSize(nil, memberBufferSize)
	if s.format == tarArchive {
		return c.cutTar(ctx, s)
	}
	return s.atAnyOffset(func(file *io.SectionReader) error { return c.cutZip(ctx, s, file) })
}

func errBrokenArchive(format Format, err error) error {
	return fmt.Errorf("the %s archive is %w or damaged (%w); download or copy it again", format, record.ErrCutShort, err)
}

var errSplitZip = errors.New("this is a part of a split zip archive; join the parts first, with zip -s 0 ARCHIVE.zip --out WHOLE.zip")

// isLastPartOfZip reports whether a file ends a split zip archive, by the disk number in its end record.
// It does not find that record in an archive with a comment.
func isLastPartOfZip(file *io.SectionReader) bool {
	const unknownDisk = "\xFF\xFF" // in Zip64
	var end [22]byte
	n, _ := file.ReadAt(end[:], max(file.Size()-int64(len(end)), 0))
	disk := string(end[4:6])
	return n == len(end) && string(end[:4]) == "PK\x05\x06" && disk != "\x00\x00" && disk != unknownDisk
}

func (c *cutter) cutZip(ctx context.Context, s *source, file *io.SectionReader) error {
	if isLastPartOfZip(file) {
		return &Error{Path: s.path, Err: errSplitZip}
	}
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return &Error{Path: s.path, Err: errBrokenArchive(zipArchive, err)}
	}
	members, index := make([]member, len(archive.File)), &memberIndex{archive: s.path}
	for i, stored := range archive.File {
		members[i] = member{memberPath(stored.Name), stored.Mode(), func() (io.ReadCloser, error) { return decompress.OpenZipMember(archive, stored) }}
		if err := index.add(members[i]); err != nil {
			return &Error{Path: s.path + members[i].path, Err: explainZipMember(err)}
		}
	}
	for _, m := range members {
		v, err := index.judge(m)
		if err == nil {
			err = c.cutMember(ctx, s, m, v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func explainZipMember(err error) error {
	if _, isSound := errors.AsType[decompress.ZipFeatureError](err); isSound {
		return err
	}
	return errBrokenArchive(zipArchive, err)
}

func (c *cutter) cutMember(ctx context.Context, archive *source, m member, v verdict) error {
	e := &entry{
		path: archive.path + m.path, name: archive.name + m.path, depth: archive.depth + 1, isStream: archive.isStream,
		partition: datalake.Join(archive.partition, v.partition), folder: strings.Trim(path.Base(path.Dir(m.path)), "/"),
	}
	if m.mode.IsDir() {
		return nil
	} else if !v.isRead {
		return c.passOver(ctx, e.name)
	}
	contents, err := m.open()
	if err != nil { // only opening a member of a zip archive can fail
		return c.skipOrFail(ctx, e, &Error{Path: e.path, Err: explainZipMember(err)}, true)
	}
	s := newSource(e, memberReader{contents, archive.format}, archive.members, func() { _ = contents.Close() })
	defer func() { s.close() }()
	if err = s.identify(c.Options); err == nil {
		err = c.cutSource(ctx, s)
	}
	return c.skipOrFail(ctx, e, err, true)
}

// A memberReader reads a member, and reports its errors as damage to the archive.
type memberReader struct {
	io.Reader
	archive Format
}

func (r memberReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it ends early")
	}
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a cut, not an end
		err = errBrokenArchive(r.archive, err)
	}
	return n, err
}
