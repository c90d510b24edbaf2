package dedup

import (
	"cmp"
	"context"
	"iter"

	"github.com/corpuspack/corpuspack/internal/spill"
	"github.com/corpuspack/corpuspack/internal/view"
)

// linksPerChunk take 64 KB.
const linksPerChunk = 8192

// A linkFile keeps many lists of links in one temporary file. It remembers its first error, and does nothing after that.
type linkFile struct {
	buffer spill.Buffer
	err    error
}

// A linkList has its last links in memory, and the others in full chunks in a [linkFile].
type linkList struct {
	offsets []int64
	last    []Link
}

func (l *linkList) isEmpty() bool { return len(l.offsets)+len(l.last) == 0 }

func newLinkFile(folder string) *linkFile { return &linkFile{buffer: spill.Buffer{Folder: folder}} }

func (f *linkFile) close() { f.buffer.Close() }

func (f *linkFile) add(list *linkList, link Link) {
	if list.last = append(list.last, link); len(list.last) < linksPerChunk {
		return
	}
	list.offsets = append(list.offsets, f.buffer.Size())
	if f.err == nil {
		_, f.err = f.buffer.Write(view.Bytes(list.last))
	}
	list.last = list.last[:0]
}

// take yields the links of a list, and empties it. Other lists may be added to meanwhile. It gives each group of links
// to prefetch before it yields them.
func (f *linkFile) take(ctx context.Context, list *linkList, prefetch func([]Link)) iter.Seq[Link] {
	const linksAtOnce = 64
	return func(yield func(Link) bool) {
		taken := *list
		*list = linkList{}
		for links := taken.last; f.err == nil; taken.offsets = taken.offsets[1:] {
			for i, link := range links {
				if i%linksAtOnce == 0 {
					prefetch(links[i:min(i+linksAtOnce, len(links))])
				}
				if !yield(link) {
					return
				}
			}
			if len(taken.offsets) == 0 {
				return
			}
			links = append(links[:0], make([]Link, linksPerChunk)...)
			f.err = cmp.Or(f.err, ctx.Err(), f.read(links, taken.offsets[0]))
		}
	}
}

func (f *linkFile) read(links []Link, offset int64) error {
	data := view.Bytes(links)
	chunk, err := f.buffer.Section(offset, offset+int64(len(data)))
	if err == nil {
		_, err = chunk.ReadAt(data, 0)
	}
	return err
}
