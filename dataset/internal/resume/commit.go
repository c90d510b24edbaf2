package resume

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/shard"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// Commit writes the manifest of a job whose records, in input order, cover its inputs.
func Commit(ctx context.Context, folder string, settings manifest.Settings, inputs []manifest.Input, records []manifest.ShardRecord) error {
	m := manifest.New(settings, inputs, nil)
	earlier, err := manifest.Read(ctx, folder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		earlier = &manifest.Manifest{}
	case err != nil:
		return err
	case earlier.NextSplit() >= m.NextSplit():
		return checkOwnManifest(earlier, folder, settings, inputs) // a runner may repeat a commit that has succeeded
	}
	shards := slices.Clone(earlier.Shards)
	losses := earlier.Losses
	labels, drops := earlier.Labels, earlier.Drops
	attrs, dropped := earlier.Columns(), parseAttrNames(earlier.Dropped)
	for _, record := range records {
		if record.Shard.Documents > 0 {
			shards = append(shards, record.Shard)
		}
		attrs |= record.Attrs
		dropped |= record.Dropped
		losses.Add(record.Losses)
		labels.Add(record.Labels)
		drops = drops.Plus(record.Drops)
	}
	m = manifest.New(settings, slices.Concat(earlier.Inputs, inputs), shards)
	m.SetAttrs(attrs.Columns())
	m.Dropped = attrNames(dropped)
	m.Losses = losses
	m.Options = maps.Clone(m.Options)
	m.Labels, m.Drops = labels, drops
	for _, option := range perAppendOptions {
		if value, given := earlier.Options[option]; given {
			m.Options[option] = value
		} else if earlier.Options != nil {
			delete(m.Options, option)
		}
	}
	if m.Vectors, err = sumCoverage(ctx, folder, earlier.Vectors, records); err != nil {
		return err
	}
	if m.Vocabulary, err = describeVocabulary(ctx, folder, m); err != nil {
		return err
	}
	if m.Signatures, err = listSignatures(ctx, folder, m, earlier); err != nil {
		return err
	}
	for _, l := range lists {
		if err := l.extend(ctx, folder, earlier, records); err != nil {
			return err
		}
	}
	return Finish(ctx, folder, m)
}

// checkOwnManifest fails unless a manifest is the one that this job has committed.
func checkOwnManifest(m *manifest.Manifest, folder string, settings manifest.Settings, inputs []manifest.Input) error {
	isAlike := func(a, b manifest.Input) bool { return a.Name == b.Name && a.Splits == b.Splits && isUnchanged(a, b) }
	hasInputs := slices.EqualFunc(m.Inputs[max(len(m.Inputs)-len(inputs), 0):], inputs, isAlike)
	if hasInputs && compare(m, Job{Settings: settings}, appending) == nil {
		return nil
	}
	return fmt.Errorf("%s: another job has written its manifest here meanwhile; %s", folder, layout.ForceOrMove)
}

// Finish writes a folder's manifest, with the fingerprint of any codebook, and removes what only a running job needs.
func Finish(ctx context.Context, folder string, m *manifest.Manifest) error {
	if err := m.Check(); err != nil {
		return fmt.Errorf("%s: the manifest would not be valid: %w", folder, err)
	}
	if read.HasCodebook(m) {
		codebook, err := format.ReadCodebook(ctx, format.CodebookPath(folder))
		if err != nil {
			return err
		}
		fingerprints := map[string]string{"codebook": codebook.Fingerprint()}
		maps.Insert(fingerprints, maps.All(m.Fingerprints))
		m.Fingerprints = fingerprints
	}
	if err := writeManifest(ctx, storage.Join(folder, layout.ManifestName), m); err != nil {
		return err
	}
	cleanUp(ctx, folder)
	return nil
}

func writeManifest(ctx context.Context, path string, m *manifest.Manifest) error {
	return storage.Commit(ctx, path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(m)
	})
}

// attrNames and parseAttrNames convert the attributes that a manifest lists as dropped.
func attrNames(attrs document.AttrSet) (names []string) {
	for attr := range attrs.All() {
		names = append(names, attr.String())
	}
	return names
}

func parseAttrNames(names []string) document.AttrSet {
	set, _ := document.ParseAttrs(strings.Join(names, ",")) // it fails only if there are none
	return set
}

// readRecords yields the files of some shards' records, in order.
func readRecords(ctx context.Context, folder string, records []manifest.ShardRecord) iter.Seq2[shard.Record, error] {
	names := make([]string, len(records))
	for i, record := range records {
		names[i] = shard.RecordName(record)
	}
	return shard.ReadRecords(ctx, folder, names)
}
