package report

import (
	"context"

	"github.com/corpuspack/corpuspack/cmd/runpipeline/internal/footprint"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A folder is one that has shards: the dataset, or a part of a held-out set.
type folder struct {
	*dataset.Manifest
	path, part string
}

func readFolders(ctx context.Context, path string, m *dataset.Manifest) (folders []folder, _ error) {
	if m.Parts == nil {
		return []folder{{m, path, ""}}, nil
	}
	for _, part := range m.Parts {
		inner := storage.Join(path, part.Name)
		manifest, err := dataset.ReadManifest(ctx, inner)
		if err != nil {
			return nil, err
		}
		folders = append(folders, folder{manifest, inner, part.Name})
	}
	return folders, nil
}

// compareSizes sets what is stored beside the text.
func compareSizes(ctx context.Context, m *dataset.Manifest, folders []folder) []bar {
	var inputs, shards, beside int64
	for _, input := range m.Inputs {
		inputs += input.Bytes
	}
	shardsName := "Shards"
	for _, f := range folders {
		bytes, withCodebook := footprint.Shards(ctx, f.path, f.Manifest)
		if withCodebook {
			shardsName = "Shards and codebook"
		}
		shards += bytes
		beside += footprint.Beside(f.Manifest)
	}
	var bars []bar
	add := func(label string, bytes int64) {
		b := bar{Label: label, Value: figure.Size(bytes), amount: bytes}
		if m.TextBytes > 0 {
			b.Share = figure.Ratio(bytes, m.TextBytes)
		}
		bars = append(bars, b)
	}
	add("Raw text", m.TextBytes)
	// Such folders hold only some of the files that they list.
	if inputs > 0 && m.Options[layout.PartOption] == nil && m.Options[layout.LimitOption] == nil {
		add("Input files", inputs)
	}
	add(shardsName, shards)
	if beside > 0 {
		add("Vectors, rows and ids", beside)
	}
	scaleBars(bars)
	return bars
}

// coverage is that of one folder's vectors or vocabulary.
type coverage struct {
	*dataset.VectorInfo
	Part, Source   string
	Known, Unknown []bar
}

func describeCoverage(folders []folder) (all []coverage) {
	for _, f := range folders {
		if f.Vectors == nil {
			continue
		}
		described := coverage{VectorInfo: f.Vectors, Part: f.part, Source: describeSource(f.Vectors)}
		if c := f.Vectors.Coverage; c != nil {
			known := func(label string, part, whole int64) bar {
				b := countBar(label, part, whole)
				b.Percent = percentOf(part, whole)
				return b
			}
			described.Known = []bar{known("Tokens", c.KnownTokens, c.Tokens), known("Word types", c.KnownTypes, c.Types)}
			for _, word := range c.Unknown {
				described.Unknown = append(described.Unknown, countBar(word.Word, word.Count, c.Tokens))
			}
			scaleBars(described.Unknown)
		}
		all = append(all, described)
	}
	return all
}

func describeSource(v *dataset.VectorInfo) string {
	if v.Width == 0 {
		return "The vocabulary has " + figure.Count(v.Rows, "word") + "."
	}
	return "The table has " + figure.Count(v.Rows, "row") + " of " + figure.Count(v.Width, "dimension") + "."
}
