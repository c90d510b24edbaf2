// Package nearest searches the document vectors that lie beside a dataset's shards.
package nearest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/corpuspack/corpuspack/dataset/internal/lookup"
	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/view"
)

const bytesPerValue = 4

// Files are the vectors and ids of every shard.
type Files struct {
	Settings manifest.Settings
	path     string
	width    int
	shards   []shardFiles
}

type shardFiles struct {
	path         string
	start, end   int64 // the numbers of its documents
	vectors, ids *io.SectionReader
}

// Open implements dataset.Dataset.OpenVectors.
func Open(ctx context.Context, d *read.Dataset) (*Files, error) {
	const remedy = "run the folder as the --input of a job with --vectors"
	f := &Files{path: d.Path}
	manifests := map[string]*manifest.Manifest{}
	var start int64
	for i, shard := range d.Shards {
		if shard.Manifest == nil {
			info, err := storage.Stat(ctx, shard.Path)
			if err != nil {
				return nil, err
			}
			shard.FindListing(ctx, info.Size, manifests)
		}
		found, err := read.FindVectors(ctx, shard)
		if err != nil {
			return nil, err
		} else if found == nil || found.HasOnlyRows() {
			return nil, fmt.Errorf("%s: there are no document vectors beside this shard; %s", shard.Path, remedy)
		}
		// Without a manifest, only the counts can show that the shard was replaced and its vectors were not.
		if shard.Listed == nil {
			if err := found.CheckAgainst(ctx, shard); err != nil {
				return nil, err
			}
		}
		var settings manifest.Settings
		if shard.Manifest != nil {
			settings = shard.Manifest.Settings
		}
		if i == 0 {
			f.Settings, f.width = settings, found.Layout.Width
		} else if found.Layout.Width != f.width || !read.SameTable(settings, f.Settings) {
			return nil, fmt.Errorf("the vectors beside %s and %s are from different tables, or have different fallbacks; %s", d.Shards[0].Path, shard.Path, remedy)
		}
		vectors := found.Files[layout.MeansEnding]
		end := start + vectors.Size()/f.rowBytes()
		f.shards = append(f.shards, shardFiles{shard.Path, start, end, vectors, found.Files[layout.IDsEnding]})
		start = end
	}
	if start == 0 {
		return nil, fmt.Errorf("%s: there are no documents to search", d.Path)
	}
	return f, nil
}

func (f *Files) rowBytes() int64 { return bytesPerValue * int64(f.width) }

// At implements dataset.Vectors.At.
func (f *Files) At(n int64) ([]float32, error) {
	i := slices.IndexFunc(f.shards, func(s shardFiles) bool { return s.start <= n && n < s.end })
	if i < 0 {
		return nil, fmt.Errorf("%s: number %d: %w; there are %d, counted from 0", f.path, n, lookup.ErrNotFound, f.shards[len(f.shards)-1].end)
	}
	vector := make([]float32, f.width)
	return vector, f.readRows(vector, f.shards[i], n)
}

// readRows fills values with the vectors of a shard, from that of a document on.
func (f *Files) readRows(values []float32, s shardFiles, first int64) error {
	data := view.Bytes(values)
	if n, err := s.vectors.ReadAt(data, (first-s.start)*f.rowBytes()); n < len(data) {
		return fmt.Errorf("%s: %w", layout.Beside(s.path, layout.MeansEnding), err)
	}
	return nil
}

// Indexes implements dataset.Vectors.Indexes.
func (f *Files) Indexes(ctx context.Context, id string) (indexes []int64, _ error) {
	for _, s := range f.shards {
		err := s.eachID(ctx, func(index int64, other string) {
			if other == id {
				indexes = append(indexes, index)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	if indexes == nil {
		return nil, fmt.Errorf("%s: id %q: %w; cat --as jsonl shows the ids", f.path, id, lookup.ErrNotFound)
	}
	return indexes, nil
}

func (s shardFiles) eachID(ctx context.Context, visit func(index int64, id string)) error {
	lines := json.NewDecoder(layout.Buffered(s.ids, 0, s.ids.Size()))
	for index := s.start; index < s.end; index++ {
		var id string
		if err := lines.Decode(&id); err != nil {
			return fmt.Errorf("%s: line %d is not an id: %w; %s", layout.Beside(s.path, layout.IDsEnding), index-s.start+1, err, layout.RestoreFile)
		}
		visit(index, id)
	}
	return ctx.Err()
}
