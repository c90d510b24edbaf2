package resume

import (
	"context"
	"fmt"
	"slices"

	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// CommitParts writes the manifest above the two folders of a held-out set, which must be finished.
func CommitParts(ctx context.Context, folder string, settings manifest.Settings, inputs []manifest.Input) error {
	m := manifest.New(settings, inputs, []manifest.Shard{})
	var parts []*manifest.Manifest
	for _, name := range manifest.PartNames() {
		part, err := manifest.Read(ctx, storage.Join(folder, name))
		if err != nil {
			return err
		}
		m.Parts = append(m.Parts, read.PartOf(name, part))
		m.Documents += part.Documents
		m.Tokens += part.Tokens
		m.TextBytes += part.TextBytes
		m.Format = part.Format
		m.SetAttrs((m.Columns() | part.Columns()).Columns())
		m.Dropped = attrNames(parseAttrNames(m.Dropped) | parseAttrNames(part.Dropped))
		m.Add(part.Losses)
		m.Labels.Add(part.Labels)
		m.Drops = m.Drops.Plus(part.Drops)
		parts = append(parts, part)
	}
	for _, l := range lists {
		if err := l.join(ctx, folder, m, parts); err != nil {
			return err
		}
	}
	return Finish(ctx, folder, m)
}

// isThisPart reports whether a finished train or dev can be kept. It cannot if the job now takes
// records that it skipped before, since those may be listed only in the other part.
func isThisPart(m *manifest.Manifest, job Job) bool {
	return compare(m, job, finished) == nil && !admitsMore(m.Settings, job.Settings)
}

func shuffles(m *manifest.Manifest) bool { return m.Options[layout.ShuffleOption] != nil }

// makesFolder reports whether the job makes a folder of this name inside its own.
func makesFolder(m *manifest.Manifest, name string) bool {
	if name == layout.Unshuffled {
		return shuffles(m) && !m.HasParts()
	}
	return m.HasParts() && slices.Contains(manifest.PartNames(), name)
}

// isInnerOf reports whether this is the job that an outer one runs in its folder of that name. The two may
// differ in what a resumed job may change, and in the labels, which the outer job finds after it has begun.
func isInnerOf(m, outer *manifest.Manifest, name string) bool {
	free := append([]string{layout.LabelsOption}, toleranceOptions...)
	if name == layout.Unshuffled {
		free = append(free, formatOption)
	} else if m.Options[layout.PartOption] == name {
		free = append(free, layout.PartOption)
	} else {
		return false
	}
	return read.SameInputNames(m, outer) && firstDifference("", m.Options, outer.Options, free) == nil
}

// checkRoomForParts fails if a job with a held-out set would write into a train or dev that is in other use.
// It returns the foreign files in those folders.
func (f *inventory) checkRoomForParts(ctx context.Context) (foreign []string, _ error) {
	for _, name := range manifest.PartNames() {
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
		foreign = append(foreign, other.foreign()...)
	}
	return append(foreign, f.foreign(layout.Unshuffled, manifest.Train, manifest.Dev)...), nil
}
