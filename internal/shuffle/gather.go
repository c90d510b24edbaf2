package shuffle

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/draw"
	"github.com/corpuspack/corpuspack/internal/storage"
)

var errStopped = errors.New("the caller wants no more batches")

// Gather yields the batches of one split, from 0, once every hand is dealt. They close at about
// batchBytes. The very first has the account of the whole folder. An error ends the sequence.
func (p *Plan) Gather(ctx context.Context, split, batchBytes int) iter.Seq2[*document.Batch, error] {
	return func(yield func(*document.Batch, error) bool) {
		b := &batcher{yield: yield, attrs: p.manifest.Columns(), batchBytes: batchBytes, builder: document.NewBuilder()}
		b.at = document.Position{Split: split, Sequence: 1}
		var err error
		if split == 0 {
			b.account, err = p.account(ctx)
		}
		for pile := split * p.taken; pile < (split+1)*p.taken && err == nil; pile++ {
			err = p.readPile(ctx, pile, b.addInOrder)
		}
		if err == nil {
			b.at.Last = true
			err = b.closeBatch()
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

// A batcher gathers documents into batches, and yields one that holds too much data in parts.
type batcher struct {
	yield      func(*document.Batch, error) bool
	attrs      document.AttrSet
	batchBytes int

	// Of the open batch.
	at               document.Position
	bytes, documents int
	// Of its open part.
	builder             *document.Builder
	account             document.Account
	partStart, dataSize int
}

func (b *batcher) addInOrder(docs []keyedDoc) (err error) {
	slices.SortFunc(docs, func(a, b keyedDoc) int { return cmp.Compare(a.key, b.key) })
	for i := 0; i < len(docs) && err == nil; i++ {
		err = b.add(docs[i].Doc)
	}
	return err
}

func (b *batcher) add(doc document.Doc) (err error) {
	size, dataLimit := len(doc.Text())+len(doc.Meta()), document.MaxBatchData
	if b.partStart > 0 {
		dataLimit = document.PartData
	}
	switch {
	case b.documents == 0:
	case b.bytes+size > b.batchBytes || b.documents == document.BatchDocs:
		err = b.closeBatch()
	case b.dataSize+doc.DataSize() > dataLimit:
		err = b.closePart(b.documents)
	}
	b.builder.AddDoc(doc)
	b.bytes += size
	b.documents++
	b.dataSize += doc.DataSize()
	return err
}

// closePart numbers the documents as if the batch were full, since their count is not yet known.
func (b *batcher) closePart(end int) error {
	batch, _ := b.builder.Batch().WithAttrs(b.attrs)
	batch.Position = b.at.Part(document.Part{Start: b.partStart, End: end, Of: document.BatchDocs})
	batch.Account = b.account
	b.builder, b.account = document.NewBuilder(), document.Account{}
	b.partStart, b.dataSize = end, 0
	if !b.yield(batch, nil) {
		return errStopped
	}
	return nil
}

func (b *batcher) closeBatch() error {
	err := b.closePart(document.BatchDocs)
	b.at.Sequence++
	b.bytes, b.documents, b.partStart = 0, 0, 0
	return err
}

// A section is one hand's share of a pile.
type section struct {
	entry
	path string
	file *io.SectionReader
}

func (p *Plan) findSection(ctx context.Context, hand, pile int) (s section, err error) {
	s.path = p.path(hand)
	if s.file, err = storage.Ranges(ctx, s.path); err != nil {
		return s, err
	}
	if err := binary.Read(io.NewSectionReader(s.file, entrySize*int64(pile), entrySize), binary.LittleEndian, &s.entry); err != nil {
		return s, fmt.Errorf("%s: %w", s.path, err)
	}
	if s.Offset < 0 || s.Size < 0 || s.Size > s.file.Size()-s.Offset || s.DataSize < 0 {
		return s, fmt.Errorf("%s: %w", s.path, errDamaged)
	}
	return s, nil
}

// docs reads in large steps, since in an object store each is a request.
func (s section) docs() iter.Seq2[keyedDoc, error] {
	const readBytes = 4 << 20
	return func(yield func(keyedDoc, error) bool) {
		buffered := bufio.NewReaderSize(io.NewSectionReader(s.file, s.Offset, s.Size), int(min(s.Size, readBytes)))
		for doc, err := range decodeSection(buffered, s.Size) {
			if err != nil {
				err = fmt.Errorf("%s: %w", s.path, err)
			}
			if !yield(doc, err) {
				return
			}
		}
	}
}

func collect(docs iter.Seq2[keyedDoc, error]) (all []keyedDoc, _ error) {
	for doc, err := range docs {
		if err != nil {
			return nil, err
		}
		all = append(all, doc)
	}
	return all, nil
}

// readPile gives use the documents of a pile, unsorted: all at once, or if they are too large for that, for one range of keys after another.
func (p *Plan) readPile(ctx context.Context, pile int, use func([]keyedDoc) error) error {
	hands := make([]int, len(p.hands))
	for i := range hands {
		hands[i] = i
	}
	remote := storage.IsRemote(p.folder)
	var sections []section
	var dataSize int64
	for s, err := range storage.Each(hands, remote, func(hand int) (section, error) { return p.findSection(ctx, hand, pile) }) {
		if err != nil {
			return err
		}
		sections = append(sections, s)
		dataSize += s.DataSize
	}
	if dataSize > p.handBytes {
		return p.readInRanges(ctx, pile, sections, int(2*dataSize/p.handBytes)+1, use)
	}
	var all []keyedDoc
	for docs, err := range storage.Each(sections, remote, func(s section) ([]keyedDoc, error) { return collect(s.docs()) }) {
		if err != nil {
			return err
		}
		all = append(all, docs...)
	}
	return use(all)
}

func (p *Plan) readInRanges(ctx context.Context, pile int, sections []section, count int, use func([]keyedDoc) error) error {
	ranges := p.newBucketWriter(count)
	defer ranges.close()
	for _, s := range sections {
		for doc, err := range s.docs() {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if draw.Part(doc.key, p.piles) != pile {
				return fmt.Errorf("%s: %w", s.path, errDamaged)
			}
			if err := ranges.add(draw.Part(doc.key, p.piles*count)-pile*count, doc); err != nil {
				return err
			}
		}
	}
	if err := ranges.finish(); err != nil {
		return err
	}
	for _, bucket := range ranges.buckets {
		docs, err := collect(decodeSection(bucket.section()))
		if err == nil {
			err = use(docs)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) account(ctx context.Context) (document.Account, error) {
	m := p.manifest
	a := document.Account{Replaced: m.Replaced, PassedOver: m.PassedOver, FirstPassedOver: m.FirstPassedOver}
	a.Labels = m.Labels
	a.Labels.Runs, a.Labels.First, a.Labels.Last = 0, "", "" // their order is gone
	if m.Skipped == 0 {
		return a, nil
	}
	path := storage.Join(p.folder, dataset.SkippedName)
	list, _, err := storage.Open(ctx, path)
	if err != nil {
		return a, err
	}
	defer func() { _ = list.Close() }()
	for lines := json.NewDecoder(list); int64(len(a.Skips)) < m.Skipped; {
		var skip document.Skip
		if err := lines.Decode(&skip); err != nil {
			return a, fmt.Errorf("%s: %w; run the job again with --force", path, err)
		}
		a.Skips = append(a.Skips, skip)
	}
	return a, nil
}
