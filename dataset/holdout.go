package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// The folders inside that of a job with a held-out set.
const (
	Train = "train"
	Dev   = "dev"
)

var partNames = []string{Train, Dev}

// A Part is an output folder inside another. The outer one has no shards of its own.
type Part struct {
	Name      string `json:"name"`
	Documents int64  `json:"documents"`
	Tokens    int64  `json:"tokens"`
	TextBytes int64  `json:"text_bytes"`
}

func (s Settings) hasParts() bool {
	return s.Options[layout.HoldoutOption] != nil && s.Options[layout.PartOption] == nil
}

// CommitParts writes the manifest above [Train] and [Dev], which must be finished. That marks the folder as finished too.
// The settings must have the option "holdout", and those of each part also "part", with its name.
func CommitParts(ctx context.Context, folder string, settings Settings, inputs []Input) error {
	m := newManifest(settings, inputs, []Shard{})
	var parts []*Manifest
	for _, name := range partNames {
		part, err := ReadManifest(ctx, storage.Join(folder, name))
		if err != nil {
			return err
		}
		m.Parts = append(m.Parts, Part{name, part.Documents, part.Tokens, part.TextBytes})
		m.Documents += part.Documents
		m.Tokens += part.Tokens
		m.TextBytes += part.TextBytes
		m.Format = part.Format
		m.setAttrs((m.Columns() | part.Columns()).Columns())
		m.Dropped = attrNames(slices.Collect((parseNames(m.Dropped) | parseNames(part.Dropped)).All()))
		m.add(part.Losses)
		m.Labels.Add(part.Labels)
		m.Drops = m.Drops.Plus(part.Drops)
		parts = append(parts, part)
	}
	for _, l := range lists {
		if err := l.join(ctx, folder, m, parts); err != nil {
			return err
		}
	}
	return m.commit(ctx, folder)
}

// readParts returns the manifests of the parts, if they are those that m lists.
func (m *Manifest) readParts(ctx context.Context, folder string) (parts []*Manifest, _ error) {
	for _, listed := range m.Parts {
		path := storage.Join(folder, listed.Name)
		part, err := ReadManifest(ctx, path)
		if err == nil && listed != (Part{listed.Name, part.Documents, part.Tokens, part.TextBytes}) {
			err = fmt.Errorf("%s: this is not the folder of %d documents that the manifest above it lists", path, listed.Documents)
		}
		if err != nil {
			return nil, fmt.Errorf("%w; restore the folder, or run the job again with --force", err)
		}
		parts = append(parts, part)
	}
	return parts, nil
}

// checkFiles fails unless all that the manifest lists is there, at its size.
func (m *Manifest) checkFiles(ctx context.Context, folder string) error {
	parts, err := m.readParts(ctx, folder)
	for i, part := range parts {
		err = cmp.Or(err, part.checkFiles(ctx, storage.Join(folder, m.Parts[i].Name)))
	}
	return cmp.Or(err, m.checkSizes(ctx, folder), m.checkCodebook(ctx, folder), m.checkVocabulary(ctx, folder))
}

// shardsOfParts returns nil unless a folder's manifest has parts. The shards' names start with those of their folders.
func shardsOfParts(ctx context.Context, folder string) (shards []Shard, _ error) {
	m, err := ReadManifest(ctx, folder)
	if errors.Is(err, errNotManifest) {
		return nil, nil // it is another program's
	} else if err != nil {
		return nil, err
	}
	parts, err := m.readParts(ctx, folder)
	for i, part := range parts {
		for _, shard := range part.Shards {
			shard.Name = m.Parts[i].Name + "/" + shard.Name
			shards = append(shards, shard)
		}
	}
	return shards, cmp.Or(err, m.checkFiles(ctx, folder))
}

// isThisPart reports whether a finished part can be kept. Only for skipping may the job have become more tolerant, since a part may not know what another has lost.
func (m *Manifest) isThisPart(job Job) bool {
	return m.difference(job, finished) == "" && !m.admitsLess(job.Settings)
}

func (m *Manifest) shuffles() bool { return m.Options[layout.ShuffleOption] != nil }

// makesFolder reports whether the job makes a folder of this name inside its own.
func (m *Manifest) makesFolder(name string) bool {
	if name == layout.Unshuffled {
		return m.shuffles() && !m.hasParts()
	}
	return m.hasParts() && slices.Contains(partNames, name)
}

// isInnerOf reports whether this is the job that an outer one runs in its folder of that name. The two may
// differ in what a resumed job may change, and in the labels, which the outer job finds after it has begun.
func (m *Manifest) isInnerOf(outer *Manifest, name string) bool {
	free := []string{layout.OnErrorOption, layout.InvalidOption, layout.MaxDocSizeOption, layout.LabelsOption}
	if name == layout.Unshuffled {
		free = append(free, "format")
	} else if m.Options[layout.PartOption] == name {
		free = append(free, layout.PartOption)
	} else {
		return false
	}
	sameInputs := slices.EqualFunc(m.Inputs, outer.Inputs, func(a, b Input) bool { return a.Name == b.Name })
	return sameInputs && firstDifference("", m.Options, outer.Options, free) == ""
}

// checkRoomForParts fails if a job with a held-out set would write into a train or dev that is in other use.
// It returns the strangers in those folders.
func (f *inventory) checkRoomForParts(ctx context.Context) (strangers []string, _ error) {
	for _, name := range partNames {
		if !f.has(name) || f.inner[name] != nil {
			continue
		}
		other, err := takeInventory(ctx, f.join(name))
		if err != nil {
			return nil, err
		}
		if len(other.manifests())+len(other.records) > 0 {
			return nil, fmt.Errorf("%s: this is the output of another job, and not part of a job in %s, so not even --force replaces it; move it away, or choose another --output", other.path, f.path)
		}
		strangers = append(strangers, other.strangers()...)
	}
	return append(strangers, f.strangers(layout.Unshuffled, Train, Dev)...), nil
}
