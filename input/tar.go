package input

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"strconv"

	"github.com/corpuspack/corpuspack/input/internal/datalake"
	"github.com/corpuspack/corpuspack/internal/decompress"
)

// isTar checks the first header's magic, or else its checksum, since the oldest format and GNU's volume labels have no magic.
func isTar(head []byte) bool {
	const headerSize, magicAt, sumAt, sumEnd = 512, 257, 148, 156
	if len(head) > magicAt && bytes.HasPrefix(head[magicAt:], []byte("ustar")) && head[magicAt-1] == 0 {
		return true
	} else if len(head) < headerSize || head[headerSize-1] != 0 {
		return false
	}
	var sum uint64
	for i, b := range head[:headerSize] {
		if sumAt <= i && i < sumEnd {
			b = ' '
		}
		sum += uint64(b)
	}
	stated, err := strconv.ParseUint(string(bytes.Trim(head[sumAt:sumEnd], " \x00")), 8, 32)
	return err == nil && stated == sum
}

// The kinds of header that GNU tar adds, and that the library takes for regular files.
const (
	gnuFolderListing = 'D'
	gnuContinuation  = 'M'
	gnuVolumeLabel   = 'V'
)

var errTarVolume = errors.New("this is a later volume of a tar archive, which starts in the middle of a file; unpack the volumes first, with tar --multi-volume")

// tarMembers yields the members of an archive, or of several that have been joined end to end. It reads to the end of
// the text, so that any checksum of the compression is checked.
// A member can be opened until the next is yielded. An error ends the sequence.
func tarMembers(text *bufio.Reader) iter.Seq2[member, error] {
	return func(yield func(member, error) bool) {
		raw := &countingReader{Reader: text}
		for archive := tar.NewReader(raw); ; {
			header, err := archive.Next()
			if err == io.EOF && raw.err == nil { //nolint:errorlint // a wrapped EOF is a cut, not an end
				if err = decompress.PassZeros(text); err == nil {
					archive = tar.NewReader(raw)
					continue
				} else if err == io.EOF { //nolint:errorlint // likewise
					return
				}
			} else if err == io.EOF { //nolint:errorlint // likewise
				err = errors.New("it lacks its end")
			}
			if err != nil {
				yield(member{}, errBrokenArchive(tarArchive, err))
				return
			}
			m := member{memberPath(header.Name), header.FileInfo().Mode(), func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }}
			switch header.Typeflag {
			case tar.TypeXGlobalHeader, gnuVolumeLabel:
				continue
			case gnuContinuation:
				yield(member{}, errTarVolume)
				return
			case gnuFolderListing:
				m.mode = fs.ModeDir
			case tar.TypeLink: // which tar describes as an empty regular file
				m.mode = fs.ModeSymlink
			}
			if !yield(m, nil) {
				return
			}
		}
	}
}

// cutTar reads an archive in one pass, unless it holds a table. A table's files depend on members that may come
// later, so at the first of them the archive is read through for its index. Until then, or if it cannot be opened
// again, each member is judged by those before it, and the end shows whether that was right.
func (c *cutter) cutTar(ctx context.Context, s *source) error {
	index, isComplete := &memberIndex{archive: s.path}, false
	var early []earlyVerdict
	for m, err := range tarMembers(s.text) {
		if err != nil {
			return &Error{Path: s.path, Err: err}
		}
		if !isComplete && s.reopen != nil && datalake.IsNamedAsTable(m.path) {
			if index, err = indexTar(ctx, s); err != nil {
				return err
			}
			isComplete = true
		} else if !isComplete {
			if err := index.add(m); err != nil {
				return &Error{Path: s.path, Err: errBrokenArchive(tarArchive, err)}
			}
		}
		v, err := index.judge(m)
		if err != nil {
			return err
		}
		if !isComplete && datalake.DependsOnOthers(m.path) {
			early = append(early, earlyVerdict{member{path: m.path, mode: m.mode}, v})
		}
		if err := c.cutMember(ctx, s, m, v); err != nil {
			return err
		}
	}
	return checkEarlyVerdicts(index, early)
}

// indexTar reads an archive again for its index. It stops quietly at damage, which the main reading then reports.
func indexTar(ctx context.Context, s *source) (*memberIndex, error) {
	again, err := s.reopen()
	if err != nil {
		return nil, err
	}
	defer again.close()
	index := &memberIndex{archive: s.path}
	for m, err := range tarMembers(again.text) {
		if err == nil {
			err = index.add(m)
		}
		if ctx.Err() != nil || isSystemError(err) {
			return nil, errors.Join(ctx.Err(), err)
		} else if err != nil {
			break
		}
	}
	return index, nil
}

// An earlyVerdict is the verdict on a member before the later ones were known.
type earlyVerdict struct {
	member
	verdict
}

func checkEarlyVerdicts(index *memberIndex, early []earlyVerdict) error {
	for _, g := range early {
		if final, err := index.judge(g.member); err != nil {
			return err
		} else if final != g.verdict {
			return fmt.Errorf("%v: later members change how %s is to be read, and it has been read already; unpack the archive, and give its folder", File{Path: index.archive}, g.path[1:])
		}
	}
	return nil
}
