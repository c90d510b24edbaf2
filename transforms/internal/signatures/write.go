package signatures

import (
	"cmp"
	"context"
	"io"

	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/extsort"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/spill"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/view"
)

const keyBytes = 16

// A Batch is what a file of signatures holds of one batch of documents.
type Batch struct {
	Position  document.Position
	Documents int
	// Keys and Names are each a block, with room for its header.
	Keys, Names []byte
}

// NewBatch returns an empty Batch with the position of a batch of documents, and room for their keys.
func NewBatch(of *document.Batch, keysPerDocument int) Batch {
	return Batch{
		Position: of.Position,
		Keys:     startBlock(make([]byte, 0, blockHeaderBytes+of.Len()*keysPerDocument*keyBytes)),
		Names:    placeOf(of.Position).appendTo(startBlock(nil)),
	}
}

// Add enters a document with its keys and the hash of its labels. Documents must be added in order.
func (b *Batch) Add(doc document.Doc, keys []dedup.Key, labels uint32) {
	b.Documents++
	b.Keys = append(b.Keys, view.Bytes(keys)...)
	b.Names = extsort.AppendString(appendNumbers(b.Names, uint64(doc.IndexAsRead()), uint64(labels)), doc.ID())
}

// End makes the batch ready for a [Writer].
func (b *Batch) End() {
	if b.Documents == 0 {
		b.Keys, b.Names = nil, nil
		return
	}
	b.Keys, b.Names = endBlock(b.Keys), endBlock(b.Names)
}

// A Writer gathers the batches of one split, and commits their file after the last. Close it when done.
type Writer struct {
	folder          string
	keysPerDocument int
	due             document.Position
	documents       int64
	keys, names     spill.Buffer
}

// NewWriter returns the writer for a split's file in a folder.
func NewWriter(folder string, split, keysPerDocument int) *Writer {
	w := &Writer{folder: folder, keysPerDocument: keysPerDocument, due: document.Position{Split: split, Sequence: 1}}
	w.keys.Folder, w.names.Folder = scratchFolder(folder), scratchFolder(folder)
	return w
}

// scratchFolder returns where a job's temporary files go: on the disk of its output, unless that is an object store.
func scratchFolder(output string) string {
	if storage.IsRemote(output) {
		return ""
	}
	return output
}

// Close removes the temporary files.
func (w *Writer) Close() {
	w.keys.Close()
	w.names.Close()
}

// Add takes the split's next batch, and commits the file after the last. It ignores a batch that follows a gap, which a
// fault in the input leaves. The split then gets no file.
func (w *Writer) Add(ctx context.Context, b Batch) error {
	if b.Position.Start() != w.due {
		return nil
	}
	w.due, w.documents = b.Position.Next(), w.documents+int64(b.Documents)
	_, keysErr := w.keys.Write(b.Keys)
	_, namesErr := w.names.Write(b.Names)
	if err := cmp.Or(keysErr, namesErr); err != nil || !b.Position.Last {
		return err
	}
	return layout.CommitUnfinished(ctx, w.folder, layout.SignaturesName(b.Position.Split), w.writeTo)
}

func (w *Writer) writeTo(out io.Writer) error {
	file := newFileWriter(out, signaturesMagic)
	if err := cmp.Or(file.copyFrom(&w.keys), file.copyFrom(&w.names)); err != nil {
		return err
	}
	return file.finish(w.documents, headerBytes+w.keys.Size(), w.keysPerDocument)
}
