package signatures

import (
	"cmp"
	"context"
	"io"
	"unsafe"

	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/internal/extsort"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/view"
)

const sortMemory = 8 << 20

var byEarlier = extsort.Format[dedup.Link]{
	Compare: func(a, b dedup.Link) int { return cmp.Compare(a.Earlier, b.Earlier) },
	Append: func(dst []byte, l dedup.Link) []byte {
		return le.AppendUint32(le.AppendUint32(dst, l.Copy), l.Earlier)
	},
	Decode: func(d *extsort.Decoder) dedup.Link {
		return dedup.Link{Copy: le.Uint32(d.Next(4)), Earlier: le.Uint32(d.Next(4))}
	},
	Size: func(l dedup.Link) int { return int(unsafe.Sizeof(l)) },
}

// A namedLink has the id and the labels of its earlier document.
type namedLink struct {
	dedup.Link
	labels uint64
	id     string
}

var byCopy = extsort.Format[namedLink]{
	Compare: func(a, b namedLink) int { return cmp.Compare(a.Copy, b.Copy) },
	Append: func(dst []byte, l namedLink) []byte {
		return extsort.AppendString(appendNumbers(byEarlier.Append(dst, l.Link), l.labels), l.id)
	},
	Decode: func(d *extsort.Decoder) namedLink {
		return namedLink{byEarlier.Decode(d), d.Uvarint(), view.String(d.Bytes())}
	},
	Size: func(l namedLink) int { return int(unsafe.Sizeof(l)) + len(l.id) },
}

// Finish clusters the links that findLinks gives, and commits the job's copies, and then its [layout.Comparison].
func (s *Search) Finish(ctx context.Context, findLinks func(context.Context, JoinFunc) error) error {
	// Ids can be read only in input order. So the links are sorted by the document that is kept, to read its id, and then by the copy.
	links := extsort.New(byEarlier, sortMemory, scratchFolder(s.Folder))
	defer links.Close()
	if err := s.cluster(ctx, findLinks, links); err != nil {
		return err
	}
	named := extsort.New(byCopy, sortMemory, scratchFolder(s.Folder))
	defer named.Close()
	if err := s.nameKept(ctx, links, named); err != nil {
		return err
	}
	found := &layout.Comparison{Copies: layout.File{Name: layout.CopiesName(s.FirstSplit)}}
	for _, f := range s.files[s.FirstSplit:] {
		found.Signatures = append(found.Signatures, f.File)
	}
	var readErr error // it names its own file
	err := layout.CommitUnfinished(ctx, s.Folder, found.Copies.Name, func(out io.Writer) error {
		w := newCopiesWriter(out)
		if readErr = s.writeCopies(ctx, named, w, found); readErr != nil {
			return readErr
		}
		err := w.finish()
		found.Copies.Bytes, found.Copies.Checksum = w.file.size, layout.FormatChecksum(w.file.crc)
		return err
	})
	if err = cmp.Or(readErr, err); err != nil {
		return err
	}
	return found.Commit(ctx, s.Folder)
}

func (s *Search) cluster(ctx context.Context, findLinks func(context.Context, JoinFunc) error, links *extsort.Sorter[dedup.Link]) error {
	clusters := dedup.NewClusters(int64(s.Documents), scratchFolder(s.Folder))
	defer clusters.Close()
	if err := findLinks(ctx, clusters.Join); err != nil {
		return err
	}
	for link, err := range clusters.Copies(ctx) {
		// A new document may join two that the folder has. Both stay.
		if err == nil && link.Copy >= s.FirstNew {
			err = links.Add(link)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Search) nameKept(ctx context.Context, links *extsort.Sorter[dedup.Link], named *extsort.Sorter[namedLink]) error {
	names := &nameReader{ctx: ctx, files: s.files}
	defer names.close()
	var id string
	for link, err := range links.Sorted(ctx) {
		var kept name
		if err == nil {
			kept, err = names.of(link.Earlier)
		}
		if id != string(kept.id) { // the copies of one document share its id's memory
			id = string(kept.id)
		}
		if err = cmp.Or(err, named.Add(namedLink{link, kept.labels, id})); err != nil {
			return err
		}
	}
	return nil
}

// writeCopies gives w the copies in input order. It returns only errors of reading. If writing fails it stops, and w
// keeps that error.
func (s *Search) writeCopies(ctx context.Context, named *extsort.Sorter[namedLink], w *copiesWriter, found *layout.Comparison) error {
	names := &nameReader{ctx: ctx, files: s.files}
	defer names.close()
	for link, err := range named.Sorted(ctx) {
		var own name
		if err == nil {
			own, err = names.of(link.Copy)
		}
		if err != nil {
			return err
		}
		c := Copy{Index: int(own.index), KeptID: link.id, OtherLabels: own.labels != link.labels, batch: own.batch, document: link.Copy, kept: link.Earlier}
		if c.OtherLabels {
			if found.OtherLabels++; found.OtherLabels == 1 {
				found.CopyID, found.KeptID = string(own.id), link.id
			}
		}
		if w.add(c); w.file.err != nil {
			break
		}
	}
	return nil
}
