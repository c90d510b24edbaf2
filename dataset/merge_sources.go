package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A source is a shard that is to be merged.
type source struct {
	shardFile
	input    Input
	format   string
	header   *binder.Header
	codebook huffman.Fingerprint
	vectors  *storedVectors // nil if it has none
}

// survey reads the start of every input, and refuses what cannot be merged.
func (m *merge) survey(ctx context.Context) (warnings []string, err error) {
	manifests := map[string]*Manifest{} // by folder
	for _, path := range m.Inputs {
		d, err := Open(ctx, path)
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, d.warnings...)
		if d.manifest != nil && d.manifest.Skipped > 0 {
			warnings = append(warnings, fmt.Sprintf("%s lists %d of that job's records as skipped; keep it, since the merge does not", storage.Join(path, SkippedName), d.manifest.Skipped))
		}
		if d.manifest != nil && d.manifest.Drops != nil {
			warnings = append(warnings, fmt.Sprintf("%s lists %d of that job's documents as dropped; keep it, since the merge does not", storage.Join(path, layout.DroppedName), d.manifest.Drops.Total()))
		}
		for _, file := range d.shards {
			s, err := m.newSource(ctx, file, manifests)
			if err != nil {
				return nil, err
			}
			m.sources = append(m.sources, s)
		}
	}
	// A file without tokens goes with any other.
	at := slices.IndexFunc(m.sources, func(s *source) bool { return s.header.Tokens > 0 })
	if at < 0 {
		return nil, fmt.Errorf("%s: no documents were found, or only empty ones; check the input", m.Inputs[0])
	}
	first := m.sources[at]
	known := m.sources[max(slices.IndexFunc(m.sources, (*source).knowsTable), 0)]
	m.format = cmp.Or(formatOf(m.Output), first.format)
	m.attrs = first.header.Attrs()
	for _, s := range m.sources {
		if s.header.Tokens > 0 && s.header.Attrs() != m.attrs {
			return nil, fmt.Errorf("%s has the attributes %s, and %s has %s; to give them the same, run them as the --input of one job, with --attrs if you want fewer", first.path, m.attrs, s.path, s.header.Attrs())
		}
		if err := checkSameVectors(known, s); err != nil {
			return nil, err
		}
	}
	if i := slices.IndexFunc(m.sources, func(s *source) bool { return len(s.header.Unread()) > 0 }); i >= 0 {
		warnings = append(warnings, layout.UnreadWarning(m.sources[i].path, m.sources[i].header.Unread()))
	}
	return slices.Concat(warnings, m.uncheckedVectors(), m.differentLabels()), m.checkFits()
}

// differentLabels warns of the first two sources whose manifests list different categories.
func (m *merge) differentLabels() (warnings []string) {
	var first *source
	for _, s := range m.sources {
		switch {
		case s.labels() == notGiven:
		case first == nil:
			first = s
		case s.labels() != first.labels():
			return []string{fmt.Sprintf("%s has the labels %.200s, and %s has %.200s, so their documents have scores for different ones; to give them the same, run them as the --input of one job, with --cats-key",
				first.path, first.labels(), s.path, s.labels())}
		}
	}
	return nil
}

// labels returns those of the job that wrote the source, which a manifest lists in order, as JSON.
func (s *source) labels() string {
	if s.manifest == nil {
		return notGiven
	}
	return valueOf(s.manifest.Options, layout.LabelsOption)
}

func (m *merge) newSource(ctx context.Context, file shardFile, manifests map[string]*Manifest) (*source, error) {
	info, err := storage.Stat(ctx, file.path)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, layout.RestoreFile)
	}
	if file.listed == nil {
		file.findListing(ctx, info.Size, manifests)
	}
	s := &source{shardFile: file, format: DocBin, input: Input{Name: strings.ToValidUTF8(file.name, "\ufffd"), Bytes: info.Size, Modified: info.Modified}}
	err = m.reader.withShard(ctx, file, func(opened *openShard) (err error) {
		if opened.pack != nil {
			s.format, s.codebook = Pack, opened.pack.Fingerprint()
		}
		s.header, err = opened.header()
		return err
	})
	if err == nil {
		s.vectors, err = findVectors(ctx, file)
	}
	if s.vectors.hasOnlyRows() {
		err = fmt.Errorf("%s: %w", file.path, errOwnRows)
	}
	return s, err
}

// findListing gives a shard that was named alone its entry in its folder's manifest, if it still fits that.
func (f *shardFile) findListing(ctx context.Context, size int64, manifests map[string]*Manifest) {
	folder := storage.Parent(f.path)
	manifest, read := manifests[folder]
	if !read {
		manifest, _ = ReadManifest(ctx, folder) // the shard does not need one
		manifests[folder] = manifest
	}
	for i := 0; manifest != nil && i < len(manifest.Shards); i++ {
		if shard := &manifest.Shards[i]; shard.Name == filepath.Base(f.path) && shard.Bytes == size {
			f.listed, f.manifest = shard, manifest
		}
	}
}

// chooseCodebook keeps one that nearly all the input has, so that only the rest is recoded, and otherwise makes one.
func (m *merge) chooseCodebook(ctx context.Context) (err error) {
	const nearlyAll = 0.9
	shares, total := map[huffman.Fingerprint]int64{}, int64(0)
	for _, s := range m.sources {
		shares[s.codebook] += s.header.Tokens
		total += s.header.Tokens
	}
	if i := slices.IndexFunc(m.sources, func(s *source) bool {
		return s.format == Pack && float64(shares[s.codebook]) >= nearlyAll*float64(total)
	}); i >= 0 {
		err = m.reader.withShard(ctx, m.sources[i].shardFile, func(s *openShard) (err error) {
			_, m.codebook, err = s.readCodebook(ctx)
			return err
		})
	} else {
		m.codebook, err = m.countCodebook(ctx)
	}
	if err == nil {
		m.packer, err = sharedPacker(m.codebook)
	}
	if err != nil || m.toFile() {
		return err
	}
	return WriteCodebook(ctx, m.Output, m.codebook)
}

// countCodebook counts the starts of sources that are spread over the input.
func (m *merge) countCodebook(ctx context.Context) ([]byte, error) {
	const sampleBytes, places = 24_000_000, 24
	counts, left := huffman.NewCounts(), sampleBytes
	stride := (len(m.sources) + places - 1) / places
	for offset := range stride {
		for i := offset; i < len(m.sources) && left > 0; i += stride {
			share := sampleBytes / min(len(m.sources), places)
			err := m.eachBatch(ctx, m.sources[i], func(batch *document.Batch) error {
				counted, err := huffman.CountBatch(batch)
				if err != nil {
					return err
				}
				counts.Merge(counted)
				share -= batch.TextBytes()
				left -= batch.TextBytes()
				if share <= 0 {
					return errStopped
				}
				return nil
			})
			if err != nil && !errors.Is(err, errStopped) {
				return nil, err
			}
		}
	}
	return counts.Codebook(), nil
}

func (m *merge) eachBatch(ctx context.Context, s *source, use func(*document.Batch) error) error {
	return m.reader.withShard(ctx, s.shardFile, func(opened *openShard) error { return opened.eachBatch(ctx, use) })
}
