package signatures

import (
	"context"
	"crypto/rand"
	"io"

	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/spill"
	"github.com/corpuspack/corpuspack/internal/storage"
)

const (
	linksMagic      = "CPLINKS"
	linkBytes       = 8
	linksBlockBytes = 64 << 10
)

// A LinkFile gathers the links that one bundle finds, as pairs of numbers in a file's first section. The zero value is ready.
type LinkFile struct {
	blocks spill.Buffer
	block  []byte
	links  int64
}

// Reset forgets the links.
func (l *LinkFile) Reset() {
	l.blocks.Close()
	*l = LinkFile{}
}

// Join is a [JoinFunc].
func (l *LinkFile) Join(a, b uint32) error {
	if len(l.block) == 0 {
		l.block = startBlock(l.block)
	}
	l.links++
	if l.block = le.AppendUint32(le.AppendUint32(l.block, a), b); len(l.block) < linksBlockBytes {
		return nil
	}
	return l.flush()
}

func (l *LinkFile) flush() (err error) {
	if len(l.block) > 0 {
		_, err = l.blocks.Write(endBlock(l.block))
	}
	l.block = l.block[:0]
	return err
}

// Commit writes the links, if there are any, and forgets them. The name is random, so
// that the file of an attempt that the runner has discarded is never read.
func (l *LinkFile) Commit(ctx context.Context, folder string) (name string, err error) {
	defer l.Reset()
	if err := l.flush(); err != nil || l.links == 0 {
		return "", err
	}
	name = layout.LinksPrefix + rand.Text()
	return name, layout.CommitUnfinished(ctx, folder, name, func(out io.Writer) error {
		file := newFileWriter(out, linksMagic)
		if err := file.copyFrom(&l.blocks); err != nil {
			return err
		}
		return file.finish(l.links, file.size, 0)
	})
}

// ReadLinks gives join the links of some files that [LinkFile.Commit] has written.
func (s *Search) ReadLinks(ctx context.Context, names []string, join JoinFunc) error {
	open := func(name string) (*file, error) { return openFile(ctx, s.Folder, name, linksMagic) }
	for f, err := range storage.Each(names, storage.IsRemote(s.Folder), open) {
		if err != nil {
			return err
		}
		for data, err := range f.blocks(ctx, headerBytes, f.second) {
			for ; err == nil && len(data) >= linkBytes; data = data[linkBytes:] {
				err = join(le.Uint32(data), le.Uint32(data[4:]))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
