package dataset

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
)

// Describe returns the folder's manifest, or makes one for shards that have none, which reads them through.
// If those are of several formats, its Format lists them, as in "docbin,pack".
func (d *Dataset) Describe(ctx context.Context) (*Manifest, error) {
	if d.manifest != nil {
		return d.manifest, nil
	}
	var shards []Shard
	formats, codebooks := map[string]bool{}, map[string]bool{}
	for _, file := range d.shards {
		err := file.With(ctx, Whole, func(s *OpenedShard) error {
			shard, err := s.Describe(ctx)
			if _, inFolder, found := strings.Cut(s.Name, "/"); found {
				shard.Name = inFolder
			}
			shards = append(shards, shard)
			formats[s.Format.Info().Name] = true
			header, headerErr := s.Header()
			if header.Codebook != nil {
				codebooks[header.Codebook.Fingerprint()] = true
			}
			return cmp.Or(err, headerErr)
		})
		if err != nil {
			return nil, err
		}
	}
	m := newManifest(Settings{Options: map[string]any{}, Fingerprints: map[string]string{}}, []Input{}, shards)
	list := func(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), ",") }
	if len(codebooks) > 0 {
		m.Fingerprints["codebook"] = list(codebooks)
	}
	attrs, unread, err := d.Attrs(ctx)
	m.Format = list(formats)
	m.setAttrs(append(attrs.Columns(), unread...))
	return m, err
}

// Attrs returns the attributes that any shard has columns for, and those among them
// that are not read, since spaCy works them out from the text. It reads only the start of each.
func (d *Dataset) Attrs(ctx context.Context) (attrs document.AttrSet, unread []document.Attr, err error) {
	for _, file := range d.shards {
		h, err := file.Header(ctx)
		if err != nil {
			return 0, nil, err
		}
		attrs |= h.Attrs
		unread = append(unread, h.Unread...)
	}
	slices.Sort(unread)
	return attrs, slices.Compact(unread), nil
}

// ErrNoTokens means that a shard was stored without tokens, and they are needed.
var ErrNoTokens = errors.New("the shard has no tokens; to add them, run its folder as the --input of a job, with --format docbin or with --attrs ORTH")

// CheckTokens fails with [ErrNoTokens] unless every shard has tokens. It reads at most the start of each.
func (d *Dataset) CheckTokens(ctx context.Context) error {
	for _, file := range d.shards {
		if format.InfoOfPath(file.Path).NeedsTokens {
			continue
		}
		if h, err := file.Header(ctx); err != nil || !h.Tokenized {
			return file.WithPath(cmp.Or(err, ErrNoTokens))
		}
	}
	return nil
}
