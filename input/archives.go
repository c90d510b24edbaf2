package input

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"

	"github.com/corpuspack/corpuspack/input/internal/record"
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

func (c *cutter) cutZip(ctx context.Context, s *source, file *io.SectionReader) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return &Error{Path: s.path, Err: errBrokenArchive(zipArchive, err)}
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	for _, member := range archive.File {
		err := c.cutMember(ctx, s, member.Name, member.FileInfo(), func() (io.ReadCloser, error) {
			const encrypted = 1
			if member.Flags&encrypted != 0 {
				return nil, errors.New("it has a password")
			}
			return member.Open()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// cutTar also reads archives that have been joined end to end, and so reaches any checksum of their compression.
func (c *cutter) cutTar(ctx context.Context, s *source) error {
	raw := &countingReader{Reader: s.text}
	for archive := tar.NewReader(raw); ; {
		header, err := archive.Next()
		if err == io.EOF && raw.err == nil { //nolint:errorlint // a wrapped EOF is a cut, not an end
			if err = passZeros(s.text); err == nil {
				archive = tar.NewReader(raw)
				continue
			} else if err == io.EOF { //nolint:errorlint // likewise
				return nil
			}
		} else if err == io.EOF { //nolint:errorlint // likewise
			err = errors.New("it lacks its end")
		}
		if err != nil {
			return &Error{Path: s.path, Err: errBrokenArchive(tarArchive, err)}
		}
		if header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		info := header.FileInfo()
		if header.Typeflag == tar.TypeLink {
			info = linkInfo{info}
		}
		if err := c.cutMember(ctx, s, header.Name, info, func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }); err != nil {
			return err
		}
	}
}

// A linkInfo is a hard link, which tar describes as an empty regular file.
type linkInfo struct{ fs.FileInfo }

func (linkInfo) Mode() fs.FileMode { return fs.ModeSymlink }

func passZeros(text *bufio.Reader) error {
	for {
		if b, err := text.ReadByte(); err != nil {
			return err
		} else if b != 0 {
			return text.UnreadByte()
		}
	}
}

func (c *cutter) cutMember(ctx context.Context, archive *source, name string, info fs.FileInfo, open func() (io.ReadCloser, error)) error {
	name = path.Clean("/" + asText(name))
	e := &entry{path: archive.path + name, name: archive.name + name, depth: archive.depth + 1}
	isHidden := func(part string) bool { return strings.HasPrefix(part, ".") || part == "__MACOSX" }
	if info.IsDir() {
		return nil
	} else if !info.Mode().IsRegular() || slices.ContainsFunc(strings.Split(name, "/"), isHidden) {
		return c.passOver(ctx, e.name)
	}
	contents, err := open()
	if err != nil {
		return c.tolerate(ctx, e, &Error{Path: e.path, Err: fmt.Errorf("it cannot be unpacked here (%w); unpack the archive first", err)}, true)
	}
	s := newSource(e, memberReader{contents, archive.format}, archive.members, func() { _ = contents.Close() })
	defer func() { s.close() }()
	if err = s.decode(c.Options); err == nil {
		err = c.cutSource(ctx, s)
	}
	return c.tolerate(ctx, e, err, true)
}

// A memberReader words the errors of its archive.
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
