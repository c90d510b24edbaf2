package dataset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// Commit writes the manifest of a job whose records, in input order, cover its inputs. That marks
// the folder as finished. If it was finished already, the job's shards follow those that it had.
// In a pipeline, the transform CollectShards checks the records and calls it.
func Commit(ctx context.Context, folder string, settings Settings, inputs []Input, records []ShardRecord) error {
	m := newManifest(settings, inputs, nil)
	earlier, err := ReadManifest(ctx, folder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		earlier = &Manifest{}
	case err != nil:
		return err
	case earlier.NextSplit() >= m.NextSplit():
		return earlier.checkHolds(folder, settings, inputs) // a runner may repeat a commit that has succeeded
	}
	shards := slices.Clone(earlier.Shards)
	losses := earlier.Losses
	labels, drops := earlier.Labels, earlier.Drops
	attrs, dropped := parseNames(earlier.Attrs), parseNames(earlier.Dropped)
	for _, record := range records {
		if record.Shard.Documents > 0 {
			shards = append(shards, record.Shard)
		}
		attrs |= record.Attrs
		dropped |= record.Dropped
		losses.add(record.Losses)
		labels.Add(record.Labels)
		drops = drops.Plus(record.Drops)
	}
	m = newManifest(settings, slices.Concat(earlier.Inputs, inputs), shards)
	m.setAttrs(attrs.Columns())
	m.Dropped = attrNames(slices.Collect(dropped.All()))
	m.Losses = losses
	m.Options = maps.Clone(m.Options)
	m.Labels, m.Drops = labels, drops
	for _, option := range []string{"codebook", "encoding"} { // an append's own must not become the next one's
		if value, given := earlier.Options[option]; given {
			m.Options[option] = value
		} else if earlier.Options != nil {
			delete(m.Options, option)
		}
	}
	if m.Vectors, err = sumTallies(ctx, folder, earlier.Vectors, records); err != nil {
		return err
	}
	if m.Vocabulary, err = m.describeVocabulary(ctx, folder); err != nil {
		return err
	}
	for _, l := range lists {
		if err := l.extend(ctx, folder, earlier, records); err != nil {
			return err
		}
	}
	return m.commit(ctx, folder)
}

// checkHolds fails unless a manifest is the one that a job has committed.
func (m *Manifest) checkHolds(folder string, settings Settings, inputs []Input) error {
	isAlike := func(a, b Input) bool { return a.Name == b.Name && a.Splits == b.Splits && a.isSame(b) }
	hasInputs := slices.EqualFunc(m.Inputs[max(len(m.Inputs)-len(inputs), 0):], inputs, isAlike)
	if hasInputs && m.difference(Job{Settings: settings}, appending) == "" {
		return nil
	}
	return fmt.Errorf("%s: another job has written its manifest here meanwhile; %s", folder, layout.ForceOrMove)
}

// commit finishes the folder, and adds the fingerprint of any codebook to its manifest.
func (m *Manifest) commit(ctx context.Context, folder string) error {
	if err := m.check(); err != nil {
		return fmt.Errorf("%s: the manifest would not be valid: %w", folder, err)
	}
	if m.hasCodebook() {
		codebook, err := format.ReadCodebook(ctx, CodebookPath(folder))
		if err != nil {
			return err
		}
		fingerprints := map[string]string{"codebook": codebook.Fingerprint()}
		maps.Insert(fingerprints, maps.All(m.Fingerprints))
		m.Fingerprints = fingerprints
	}
	if err := m.write(ctx, storage.Join(folder, layout.ManifestName)); err != nil {
		return err
	}
	clearUp(ctx, folder)
	return nil
}

func (m *Manifest) write(ctx context.Context, path string) error {
	return storage.Commit(ctx, path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(storedManifest{m, m.provisional})
	})
}
