package signatures

import (
	"cmp"
	"context"
	"iter"

	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/document"
)

// A Source is a file of signatures, with all that a worker needs to read it alone.
type Source struct {
	Name  string
	First uint32 // the number of its first document
	// Copies names the file that lists its copies, if it is from before this job.
	Copies string
}

// EachKey calls use for each key in the file. A document that an earlier job has dropped
// is given the number of the one that was kept for it, so that its own copies are led there.
func (s Source) EachKey(ctx context.Context, folder string, use func(key dedup.Key, document uint32) error) error {
	f, err := openFile(ctx, folder, s.Name, signaturesMagic)
	if err != nil {
		return err
	}
	kept := func(document uint32) (uint32, error) { return document, nil }
	if s.Copies != "" {
		copies, err := OpenCopies(ctx, folder, s.Copies)
		if err != nil {
			return err
		}
		kept = copies.keptInOrder(ctx)
	}
	return f.eachKey(ctx, s.First, kept, use)
}

func (f *file) eachKey(ctx context.Context, first uint32, kept func(uint32) (uint32, error), use func(dedup.Key, uint32) error) error {
	recordBytes, read := f.keys*keyBytes, int64(0)
	for data, err := range f.blocks(ctx, headerBytes, f.second) {
		if err != nil {
			return err
		} else if recordBytes == 0 || len(data)%recordBytes != 0 || read+int64(len(data)/recordBytes) > f.records {
			return f.damaged()
		}
		for ; len(data) > 0; data, read = data[recordBytes:], read+1 {
			document, err := kept(first + uint32(read))
			for at := 0; at < recordBytes && err == nil; at += keyBytes {
				err = use(dedup.Key{le.Uint64(data[at:]), le.Uint64(data[at+8:])}, document)
			}
			if err != nil {
				return err
			}
		}
	}
	if read != f.records {
		return f.damaged()
	}
	return nil
}

// A batchPlace is where a batch starts in the input.
type batchPlace struct{ split, sequence, before uint64 }

func placeOf(at document.Position) batchPlace {
	return batchPlace{uint64(at.Split), uint64(at.Sequence), at.Before}
}

func (p batchPlace) compare(other batchPlace) int {
	return cmp.Or(cmp.Compare(p.split, other.split), cmp.Compare(p.sequence, other.sequence), cmp.Compare(p.before, other.before))
}

func (p batchPlace) appendTo(dst []byte) []byte {
	return appendNumbers(dst, p.split, p.sequence, p.before)
}

func (d *decoder) place() batchPlace { return batchPlace{d.number(), d.number(), d.number()} }

// A name says which document a record is. Its id is valid until the next is read.
type name struct {
	batch         batchPlace
	index, labels uint64
	id            []byte
}

// A nameReader looks up the names of documents by their numbers, which must not decrease. It reads only the files that
// have those documents.
type nameReader struct {
	ctx   context.Context
	files []numberedFile // from the present one on

	nextBlock func() ([]byte, error, bool)
	stop      func()
	block     decoder
	unread    int64 // the number of the next name
	last      name
}

// A numberedFile has the documents from first on.
type numberedFile struct {
	*file
	first int64
}

func (r *nameReader) close() {
	if r.stop != nil {
		r.stop()
	}
	r.nextBlock, r.stop, r.block = nil, nil, decoder{}
}

func (r *nameReader) of(document uint32) (name, error) {
	for r.files[0].first+r.files[0].records <= int64(document) {
		r.close()
		r.files = r.files[1:]
	}
	f := r.files[0]
	if r.nextBlock == nil {
		r.nextBlock, r.stop = iter.Pull2(f.blocks(r.ctx, f.second, f.end()))
		r.unread = f.first
	}
	for ; r.unread <= int64(document); r.unread++ {
		if !r.block.hasMore() {
			data, err, found := r.nextBlock()
			if err != nil || !found {
				return name{}, cmp.Or(err, f.damaged())
			}
			r.block = decoder{data: data}
			r.last.batch = r.block.place()
		}
		r.last.index, r.last.labels, r.last.id = r.block.number(), r.block.number(), r.block.bytes()
		if r.block.malformed {
			return name{}, f.damaged()
		}
	}
	return r.last, nil
}
