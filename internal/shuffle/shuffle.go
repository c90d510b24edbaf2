// Package shuffle puts the documents of an output folder in a seeded order, in bounded memory.
//
// The order is that of each document's key, which depends only on the seed and its number. A pile
// is the documents of one range of keys, and fits in memory. [Plan.Deal] divides a few shards among
// the piles, into one file, and [Plan.Gather] reads a pile's section of each such file, and sorts it.
//
//	file    = offset[8]*(piles + 1) section*piles      little-endian offsets, from the start of the file
//	section = nothing | count[8] key[8]*count batch
//
// A batch is as document.Batch.MarshalBinary gives it. Each run deals anew, so the files have no version.
package shuffle

import (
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
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// HandBytes is about the most that is dealt at once, if no shard is larger, and that is in a pile.
const HandBytes = 32_000_000

// A Plan is a shuffle of one finished folder.
type Plan struct {
	folder       string
	seed         uint64
	manifest     *dataset.Manifest
	hands        []hand
	piles, taken int // in all, and by each split
}

// A hand is the shards that are dealt together.
type hand struct {
	first  uint64 // the number of its first document
	shards []dataset.Shard
}

// NewPlan readies a shuffle into so many splits.
func NewPlan(ctx context.Context, folder string, seed uint64, splits int) (*Plan, error) {
	return newPlan(ctx, folder, seed, splits, HandBytes)
}

func newPlan(ctx context.Context, folder string, seed uint64, splits int, handBytes int64) (*Plan, error) {
	m, err := dataset.ReadManifest(ctx, folder)
	if err != nil {
		return nil, err
	}
	p := &Plan{folder: folder, seed: seed, manifest: m}
	var documents, total, room int64
	for _, shard := range m.Shards {
		const bytesPerDocument = 100
		size := shard.TextBytes + shard.Bytes + bytesPerDocument*shard.Documents // its bytes stand for its metadata
		if size > room {
			p.hands = append(p.hands, hand{first: uint64(documents)})
			room = handBytes
		}
		last := &p.hands[len(p.hands)-1]
		last.shards = append(last.shards, shard)
		documents += shard.Documents
		total += size
		room -= size
	}
	p.taken = int(total/handBytes)/splits + 1
	p.piles = p.taken * splits
	return p, nil
}

// Hands returns how many there are to deal.
func (p *Plan) Hands() int { return len(p.hands) }

func (p *Plan) path(hand int) string {
	return storage.Join(p.folder, fmt.Sprint(layout.DealtPrefix, hand))
}

// Deal commits the file of one hand.
func (p *Plan) Deal(ctx context.Context, hand int) error {
	builders := make([]*document.Builder, p.piles)
	keys := make([][]uint64, p.piles)
	number := p.hands[hand].first
	for _, shard := range p.hands[hand].shards {
		for doc, err := range dataset.OpenShard(storage.Join(p.folder, shard.Name), shard.Name, &shard).Docs(ctx) {
			if err != nil {
				return err
			}
			key := draw.Key(p.seed, number)
			pile := draw.Part(key, p.piles)
			if builders[pile] == nil {
				builders[pile] = document.NewBuilder()
			}
			builders[pile].AddDoc(doc)
			keys[pile] = append(keys[pile], key)
			number++
		}
	}
	offsets := []uint64{8 * uint64(p.piles+1)}
	sections := make([][]byte, p.piles)
	for pile, builder := range builders {
		if builder != nil {
			encoded, err := builder.Batch().MarshalBinary()
			if err != nil {
				return err
			}
			header, _ := binary.Append(nil, binary.LittleEndian, append([]uint64{uint64(len(keys[pile]))}, keys[pile]...)) // numbers have a size
			sections[pile] = append(header, encoded...)
			builders[pile] = nil
		}
		offsets = append(offsets, offsets[pile]+uint64(len(sections[pile])))
	}
	return storage.Commit(ctx, p.path(hand), func(w io.Writer) error {
		err := binary.Write(w, binary.LittleEndian, offsets)
		for i := 0; i < len(sections) && err == nil; i++ {
			_, err = w.Write(sections[i])
		}
		return err
	})
}

type keyedDoc struct {
	key uint64
	document.Doc
}

var errDamaged = errors.New("this file of the shuffle is damaged; run the job again")

func (p *Plan) readSection(ctx context.Context, hand, pile int) (docs []keyedDoc, _ error) {
	file, err := storage.Ranges(ctx, p.path(hand))
	if err != nil {
		return nil, err
	}
	damaged := fmt.Errorf("%s: %w", p.path(hand), errDamaged)
	var bounds [2]int64
	if err := binary.Read(io.NewSectionReader(file, 8*int64(pile), 16), binary.LittleEndian, &bounds); err != nil {
		return nil, fmt.Errorf("%s: %w", p.path(hand), err)
	} else if bounds[0] == bounds[1] {
		return nil, nil
	} else if bounds[0] < 0 || bounds[1]-8 < bounds[0] || bounds[1] > file.Size() {
		return nil, damaged
	}
	section := make([]byte, bounds[1]-bounds[0])
	if _, err := io.ReadFull(io.NewSectionReader(file, bounds[0], int64(len(section))), section); err != nil {
		return nil, fmt.Errorf("%s: %w", p.path(hand), err)
	}
	count, keys := binary.LittleEndian.Uint64(section), section[8:]
	batch := &document.Batch{}
	if count > uint64(len(keys)/8) || batch.UnmarshalBinary(keys[8*count:]) != nil || uint64(batch.Len()) != count {
		return nil, damaged
	}
	for i := range batch.Len() {
		docs = append(docs, keyedDoc{binary.LittleEndian.Uint64(keys[8*i:]), batch.Doc(i)})
	}
	return docs, nil
}

func (p *Plan) readPile(ctx context.Context, pile int) (docs []keyedDoc, _ error) {
	hands := make([]int, len(p.hands))
	for i := range hands {
		hands[i] = i
	}
	for section, err := range storage.Each(hands, storage.IsRemote(p.folder), func(hand int) ([]keyedDoc, error) { return p.readSection(ctx, hand, pile) }) {
		if err != nil {
			return nil, err
		}
		docs = append(docs, section...)
	}
	slices.SortFunc(docs, func(a, b keyedDoc) int { return cmp.Compare(a.key, b.key) })
	return docs, nil
}

// Gather yields the batches of one split, from 0, once every hand is dealt. They close at about
// batchBytes. The very first has the account of the whole folder. An error ends the sequence.
func (p *Plan) Gather(ctx context.Context, split, batchBytes int) iter.Seq2[*document.Batch, error] {
	return func(yield func(*document.Batch, error) bool) {
		var account document.Account
		var err error
		if split == 0 {
			account, err = p.account(ctx)
		}
		at := document.Position{Split: split, Sequence: 1}
		builder := document.NewBuilder()
		bytes := 0
		count := 0
		emit := func() bool {
			batch, _ := builder.Batch().WithAttrs(p.manifest.Columns())
			batch.Position, batch.Account = at, account
			at.Sequence++
			builder = document.NewBuilder()
			bytes = 0
			count = 0
			account = document.Account{}
			return yield(batch, nil)
		}
		for pile := split * p.taken; pile < (split+1)*p.taken && err == nil; pile++ {
			var docs []keyedDoc
			docs, err = p.readPile(ctx, pile)
			for _, doc := range docs {
				size := len(doc.Text()) + len(doc.Meta())
				if count > 0 && (bytes+size > batchBytes || count == document.BatchDocs) && !emit() {
					return
				}
				builder.AddDoc(doc.Doc)
				bytes, count = bytes+size, count+1
			}
		}
		at.Last = true
		if err != nil {
			yield(nil, err)
		} else {
			emit()
		}
	}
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
