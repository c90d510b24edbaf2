package dataset

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
)

// Describe returns the folder's manifest, or makes one for shards that have none, which reads every DocBin through.
// If those are of both formats, its Format is "docbin,pack".
func (d *Dataset) Describe(ctx context.Context) (*Manifest, error) {
	if d.manifest != nil {
		return d.manifest, nil
	}
	var shards []Shard
	formats, codebooks := map[string]bool{}, map[string]bool{}
	err := d.eachShard(ctx, func(s *openShard) error {
		shard, err := s.describe(ctx)
		if _, inFolder, found := strings.Cut(s.name, "/"); found {
			shard.Name = inFolder
		}
		shards = append(shards, shard)
		if s.pack != nil {
			formats[Pack] = true
			codebooks[s.pack.Fingerprint().String()] = true
		} else {
			formats[DocBin] = true
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	m := newManifest(Settings{Options: map[string]any{}, Fingerprints: map[string]string{}}, []Input{}, shards)
	list := func(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), ",") }
	if len(codebooks) > 0 {
		m.Fingerprints["codebook"] = list(codebooks)
	}
	attrs, unread, err := d.Attrs(ctx)
	m.Format = list(formats)
	m.Attrs = attrNames(append(attrs.Columns(), unread...))
	return m, err
}

// Attrs returns the attributes that any shard has columns for, and those among them
// that are not read, since spaCy works them out from the text. It reads only the start of each.
func (d *Dataset) Attrs(ctx context.Context) (attrs document.AttrSet, unread []document.Attr, err error) {
	err = d.eachShard(ctx, func(s *openShard) error {
		h, err := s.header()
		if err == nil {
			attrs |= h.Attrs()
			unread = append(unread, h.Unread()...)
		}
		return err
	})
	slices.Sort(unread)
	return attrs, slices.Compact(unread), err
}
