package merge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/corpuspack/corpuspack/dataset/internal/read"
	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/replace"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A mergeRecord lies, hidden, beside a file that a merge is writing together with vector files. Those
// get their names before the shard does, so after a stop, only the record proves that they are ours.
type mergeRecord struct {
	Version int      `json:"version"`
	Vectors []string `json:"vectors"` // the endings of their names
}

const mergeRecordVersion = 1

func (m *merge) recordPath() string {
	return storage.Join(storage.Parent(m.Output), layout.FileRecordName(filepath.Base(m.Output)))
}

// checkOutputFile fails unless one shard can be written, and finds the vector files that it will replace.
func (m *merge) checkOutputFile(ctx context.Context) error {
	folder := storage.Parent(m.Output)
	for _, name := range []string{layout.ManifestName, layout.BegunName} {
		if _, err := manifest.ReadFile(ctx, storage.Join(folder, name)); err == nil || errors.Is(err, manifest.ErrDamaged) {
			return fmt.Errorf("%s: this is in an output folder, whose documents spaCy would then read twice; choose another --output", m.Output)
		}
	}
	for _, extension := range format.StandaloneExtensions() {
		if err := m.checkSameStem(ctx, extension); err != nil {
			return err
		}
	}
	if err := replace.CheckFile(ctx, m.Output, m.reads(), m.Force); err != nil {
		return err
	}
	plan := replace.Plan{Inputs: m.reads()}
	record, err := m.readRecord(ctx)
	if errors.Is(err, layout.ErrBadRecord) {
		plan.Foreign = append(plan.Foreign, m.recordPath())
	} else if err != nil {
		return err
	}
	var unrecorded []string
	for i := 0; i < len(layout.VectorEndings) && !m.sharesVectors; i++ {
		path := layout.Beside(m.Output, layout.VectorEndings[i])
		switch _, err := storage.Stat(ctx, path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case slices.Contains(record.Vectors, layout.VectorEndings[i]):
			plan.Ours = append(plan.Ours, path)
		default:
			unrecorded = append(unrecorded, path)
		}
	}
	if len(unrecorded) > 0 && m.vectorsFitOldOutput(ctx) {
		plan.Ours = append(plan.Ours, unrecorded...)
	} else {
		plan.Foreign = append(plan.Foreign, unrecorded...)
	}
	m.oldVectors = plan.Ours
	return plan.Check()
}

// checkSameStem looks for a shard that has the output's name in another format. The two
// have the same vector files, which is right only if one is made of the other alone.
func (m *merge) checkSameStem(ctx context.Context, extension string) error {
	if extension == m.format.Info().Extension {
		return nil
	}
	other := layout.Beside(m.Output, extension)
	if _, err := storage.Stat(ctx, other); err != nil {
		return nil //nolint:nilerr // there is none
	}
	m.sharesVectors = len(m.sources) == 1 && storage.Identity(m.sources[0].Path) == storage.Identity(other)
	if _, err := storage.Stat(ctx, layout.Beside(other, layout.MeansEnding)); !m.sharesVectors && (err == nil || m.sources[0].vectors != nil) {
		return fmt.Errorf("%s: it would share its vector files with %s; choose another --output", m.Output, other)
	}
	return nil
}

// readRecord returns an empty record if there is none.
func (m *merge) readRecord(ctx context.Context) (record mergeRecord, _ error) {
	file, err := storage.ReadFile(ctx, m.recordPath())
	if errors.Is(err, fs.ErrNotExist) {
		return record, nil
	} else if err != nil {
		return record, err
	}
	if err := json.Unmarshal(file, &record); err != nil || record.Version != mergeRecordVersion {
		return mergeRecord{}, layout.ErrBadRecord
	}
	return record, nil
}

// vectorsFitOldOutput reports whether the shard that is to be replaced has a complete set of vector files
// for exactly its documents. They then count as a part of that shard, and --force may replace them too.
func (m *merge) vectorsFitOldOutput(ctx context.Context) bool {
	old := read.ShardFile{Path: m.Output, Name: filepath.Base(m.Output)}
	vectors, err := read.FindVectors(ctx, old)
	return err == nil && vectors.CheckAgainst(ctx, old) == nil
}

// newVectors returns the paths or names of the files that the merge writes beside a shard.
func (m *merge) newVectors(shard string) (paths []string) {
	if v := m.sources[0].vectors; v != nil && !m.sharesVectors {
		for _, ending := range v.Endings() {
			paths = append(paths, layout.Beside(shard, ending))
		}
	}
	return paths
}

// beginFile removes the old vectors, and the old shard if there will be new ones, so that no shard is ever beside another's vectors.
func (m *merge) beginFile(ctx context.Context) error {
	names := []string{filepath.Base(m.Output), filepath.Base(m.recordPath())}
	record, newVectors := mergeRecord{Version: mergeRecordVersion}, m.newVectors(m.Output)
	for _, ending := range layout.VectorEndings {
		path := layout.Beside(m.Output, ending)
		names = append(names, filepath.Base(path))
		if slices.Contains(m.oldVectors, path) || slices.Contains(newVectors, path) {
			record.Vectors = append(record.Vectors, ending)
		}
	}
	err := replace.RemoveTemporaries(ctx, storage.Parent(m.Output), names...)
	if err != nil || len(record.Vectors) == 0 {
		return err
	}
	err = storage.Commit(ctx, m.recordPath(), func(w io.Writer) error { return json.NewEncoder(w).Encode(record) })
	if err == nil && len(newVectors) > 0 {
		err = replace.Remove(ctx, m.Output)
	}
	if err != nil {
		return err
	}
	return replace.Remove(ctx, m.oldVectors...)
}

// finishFile removes the record. It is no fault if that stays, since it lists only files of ours.
func (m *merge) finishFile(ctx context.Context) {
	_ = replace.Remove(context.WithoutCancel(ctx), m.recordPath())
}
