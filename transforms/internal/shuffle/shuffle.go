// Package shuffle puts the documents of an output folder in a seeded order, in bounded memory and linear time.
//
// The order is that of each document's key, which depends only on the seed and its number. Each split of the result
// takes an equal range of keys. The folder's shards are divided into groups. [Plan.Sort] sorts one group, by the
// external sort, into a file that has a run for each split. [Plan.Gather] merges one split's runs.
//
// Each split reads from every group's file. The groups are therefore limited in number, and grow with the
// corpus. If they were limited in size, the number of reads would grow with the square of the corpus.
//
//	file  = run*splits entry*splits
//	entry = split[8] splits[8] offset[8] size[8] largestBlock[8]
//
// Numbers are little-endian, and a run is an [extsort.Run]. A job that resumes sorts anew, so the files have no version.
package shuffle

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/draw"
	"github.com/corpuspack/corpuspack/internal/extsort"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

const (
	// defaultMemory is the bytes of documents that are sorted in memory at once.
	defaultMemory = 32_000_000
	// maxGroups is as many as one merge takes.
	maxGroups = extsort.MaxFanIn
)

// A Plan is a shuffle of one finished folder.
type Plan struct {
	folder         string
	seed           uint64
	manifest       *dataset.Manifest
	groups         []group
	splits, memory int
}

// A group is consecutive shards that are sorted together.
type group struct {
	first  uint64 // the number of its first document
	shards []dataset.Shard
}

// NewPlan readies a shuffle into so many splits.
func NewPlan(ctx context.Context, folder string, seed uint64, splits int) (*Plan, error) {
	m, err := dataset.ReadManifest(ctx, folder)
	if err != nil {
		return nil, err
	}
	return &Plan{folder, seed, m, groupShards(m.Shards, defaultMemory), splits, defaultMemory}, nil
}

// groupShards makes groups that about fit in memory, or larger ones if those would be too many.
func groupShards(shards []dataset.Shard, memory int) (groups []group) {
	var total, before, documents int64
	for _, shard := range shards {
		total += shardSize(shard)
	}
	groupSize := max(int64(memory), total/maxGroups+1)
	for _, shard := range shards {
		if before >= int64(len(groups))*groupSize {
			groups = append(groups, group{first: uint64(documents)})
		}
		last := &groups[len(groups)-1]
		last.shards = append(last.shards, shard)
		documents += shard.Documents
		before += shardSize(shard)
	}
	return groups
}

// shardSize estimates the memory of a shard's records. It takes the size of the file as an estimate of the metadata.
func shardSize(s dataset.Shard) int64 { return s.TextBytes + s.Bytes + bytesPerRecord*s.Documents }

// Groups returns how many there are to sort.
func (p *Plan) Groups() int { return len(p.groups) }

func (p *Plan) path(group int) string {
	return storage.Join(p.folder, fmt.Sprint(layout.DealtPrefix, group))
}

// An entry says where a group's file has the run of one split.
type entry struct {
	Split, Splits int64
	Run           extsort.Run
}

// newSorter returns a sorter whose temporary files go in the folder if that is local, since its disk must have room for
// the corpus anyway.
func (p *Plan) newSorter() *extsort.Sorter[record] {
	if storage.IsRemote(p.folder) {
		return extsort.New(recordFormat, p.memory, "")
	}
	return extsort.New(recordFormat, p.memory, p.folder)
}

// Sort commits the file of one group.
func (p *Plan) Sort(ctx context.Context, group int) error {
	sorter := p.newSorter()
	defer sorter.Close()
	number := p.groups[group].first
	var encoded []byte
	for _, shard := range p.groups[group].shards {
		for doc, err := range dataset.OpenShard(storage.Join(p.folder, shard.Name), shard.Name, &shard).Docs(ctx) {
			if err == nil {
				encoded, err = appendDoc(encoded[:0], doc)
			}
			if err == nil {
				err = sorter.Add(record{draw.Key(p.seed, number), slices.Clone(encoded)})
			}
			if err != nil {
				return err
			}
			number++
		}
	}
	return storage.Commit(ctx, p.path(group), func(file io.Writer) error { return p.writeRuns(ctx, file, sorter) })
}

func (p *Plan) writeRuns(ctx context.Context, file io.Writer, sorter *extsort.Sorter[record]) error {
	w := extsort.NewWriter(recordFormat, file)
	var entries []entry
	endRunsBefore := func(split int) (err error) {
		for len(entries) < split && err == nil {
			e := entry{Split: int64(len(entries)), Splits: int64(p.splits)}
			e.Run, err = w.EndRun()
			entries = append(entries, e)
		}
		return err
	}
	for r, err := range sorter.Sorted(ctx) {
		if err == nil {
			err = endRunsBefore(draw.Part(r.key, p.splits))
		}
		if err == nil {
			err = w.Add(r)
		}
		if err != nil {
			return err
		}
	}
	if err := endRunsBefore(p.splits); err != nil {
		return err
	}
	return binary.Write(file, binary.LittleEndian, entries)
}
