// Package shuffle puts the documents of an output folder in a seeded order, in bounded memory.
//
// The order is that of each document's key, which depends only on the seed and its number. A pile
// is the documents of one range of keys, and fits in memory. [Plan.Deal] divides a few shards among
// the piles, into one file, and [Plan.Gather] reads a pile's section of each such file, and sorts it.
//
// Piles are planned from the sizes of the shards. One whose metadata or cats turn out too large is divided again, in a temporary file.
//
//	file    = entry*piles section*piles
//	entry   = offset[8] size[8] data[8]                of a section: where it is in the file, and its documents' DataSize
//	section = chunk*
//	chunk   = count[8] size[8] key[8]*count batch[size]
//
// Numbers are little-endian.
// A batch is as document.Batch.MarshalBinary gives it. Each run deals anew, so the files have no version.
package shuffle

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/corpuspack/corpuspack/dataset"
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
	handBytes    int64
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
	p := &Plan{folder: folder, seed: seed, manifest: m, handBytes: handBytes}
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

// An entry says where a hand's file has the section of one pile.
type entry struct{ Offset, Size, DataSize int64 }

const entrySize = 24

func (p *Plan) newBucketWriter(buckets int) *bucketWriter {
	w := &bucketWriter{buckets: make([]bucket, buckets), heldLimit: p.handBytes / 4}
	if !storage.IsRemote(p.folder) {
		w.spilled.Folder = p.folder
	}
	return w
}

// Deal commits the file of one hand.
func (p *Plan) Deal(ctx context.Context, hand int) error {
	piles := p.newBucketWriter(p.piles)
	defer piles.close()
	number := p.hands[hand].first
	for _, shard := range p.hands[hand].shards {
		for doc, err := range dataset.OpenShard(storage.Join(p.folder, shard.Name), shard.Name, &shard).Docs(ctx) {
			if err != nil {
				return err
			}
			key := draw.Key(p.seed, number)
			if err := piles.add(draw.Part(key, p.piles), keyedDoc{key, doc}); err != nil {
				return err
			}
			number++
		}
	}
	if err := piles.finish(); err != nil {
		return err
	}
	return storage.Commit(ctx, p.path(hand), func(w io.Writer) error {
		entries, sections := make([]entry, p.piles), make([]io.Reader, p.piles)
		offset := int64(entrySize * p.piles)
		for i, pile := range piles.buckets {
			entries[i] = entry{Offset: offset, DataSize: pile.dataSize}
			sections[i], entries[i].Size = pile.section()
			offset += entries[i].Size
		}
		if err := binary.Write(w, binary.LittleEndian, entries); err != nil {
			return err
		}
		_, err := io.Copy(w, io.MultiReader(sections...))
		return err
	})
}
