// Package report describes a dataset as one HTML page, which has no script and loads nothing.
package report

import (
	"context"
	"embed"
	"html/template"
	"io"
	"path/filepath"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/funnel"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A Report holds all that the page shows. Its fields are exported for the template.
type Report struct {
	Name     string
	Manifest *dataset.Manifest
	Shards   int
	Lengths  lengths
	Words    words
	Labels   []labelTable
	Coverage []coverage
	Sizes    []bar
	Skips    []cause
	Samples  []sample

	Duplicates duplicates
}

// New reads the dataset that was opened at path, on every core, and keeps so many sample documents.
func New(ctx context.Context, path string, d *dataset.Dataset, samples int) (*Report, error) {
	// A folder without tokens still has a page if there is a funnel to show.
	noTokens := d.CheckTokens(ctx)
	if noTokens != nil && (d.Manifest() == nil || d.Manifest().HasTokens() || len(d.Manifest().Drops) == 0) {
		return nil, noTokens
	}
	m, err := d.Describe(ctx)
	if err != nil {
		return nil, err
	}
	folders, err := readFolders(ctx, path, m)
	if err != nil {
		return nil, err
	}
	r := &Report{Name: filepath.Base(storage.Absolute(path)), Manifest: m, Coverage: describeCoverage(folders)}
	r.Sizes = compareSizes(ctx, m, folders)
	for _, f := range folders {
		r.Shards += len(f.Shards)
	}
	if r.Skips, err = readCauses(ctx, d.Skips(ctx)); err != nil || noTokens != nil {
		return r, err
	}
	s := newSurvey(samples, m.Labels)
	defer s.counter.Close()
	defer s.sortedKeys.Close()
	if err := s.read(ctx, d); err != nil {
		return nil, err
	}
	r.Lengths = describeLengths(s.lengths)
	r.Labels = describeLabels(s.labels, m.Documents, folders)
	r.Samples = s.numberedSamples()
	if r.Duplicates, err = countDuplicates(ctx, s); err == nil && samples > 0 {
		err = r.Duplicates.showTexts(d.BatchesByShard(ctx))
	}
	if err != nil {
		return nil, err
	}
	r.Words, err = describeWords(ctx, s)
	return r, err
}

// KnowsSkips is false for what a merge wrote, and for shards without a manifest.
func (r *Report) KnowsSkips() bool {
	return len(r.Manifest.Inputs) > 0 && r.Manifest.Options[layout.CommandOption] == nil
}

// Funnel is what the job's steps have dropped.
func (r *Report) Funnel() funnel.Funnel { return funnel.Of(r.Manifest) }

//go:embed page.html page.css
var files embed.FS

// Write writes the page. The same dataset always gives the same bytes.
func (r *Report) Write(w io.Writer) error {
	page, err := template.New("page.html").Funcs(template.FuncMap{
		"number": figure.Number[int64], "count": figure.Count[int64], "size": figure.Size, "share": figure.Share,
		"word": showWord, "phrase": showPhrase, "setting": showSetting,
	}).ParseFS(files, "*")
	if err != nil {
		return err
	}
	return page.Execute(w, r)
}
