package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/figure"
)

// A textFinder reads a job's input again, beside the list of what was dropped. Both are in input order.
type textFinder struct {
	folder string
	next   func() (document.Doc, error, bool)
	close  func()
}

const giveInputs = "give --input each path that the job was given"

func newTextFinder(ctx context.Context, folder string, m *dataset.Manifest, inputs []string) (*textFinder, error) {
	if i := slices.IndexFunc(m.Inputs, dataset.Input.IsStream); i >= 0 {
		return nil, fmt.Errorf("%s: the input %s was a stream, so the texts are gone; leave out --texts", folder, m.Inputs[i].Name)
	}
	if len(inputs) == 0 {
		inputs = likelyInputs(m)
	}
	options, err := readingOptionsOf(m)
	if err != nil {
		return nil, fmt.Errorf("%s: its manifest has an option that this build does not take: %w", folder, err)
	}
	options.Exclude = folder
	found, err := input.NewPlan(ctx, inputs, options)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the texts are only in the job's input, which has gone or is elsewhere (%w); %s", err, giveInputs)
	} else if err != nil {
		return nil, err
	}
	files, err := matchInputs(m, found.Files())
	if err != nil {
		return nil, err
	}
	plan := input.Plan{Options: found.Options, Splits: []input.Split{{Files: files}}}
	f := &textFinder{folder: folder}
	f.next, f.close = iter.Pull2(document.Each(plan.Batches(ctx)))
	return f, nil
}

// matchInputs returns the files that a manifest lists, in its order. A file's time may differ, as that of a copy does.
func matchInputs(m *dataset.Manifest, found []input.File) (files []input.File, _ error) {
	byName := map[string][]input.File{}
	for _, file := range found {
		byName[file.Name] = append(byName[file.Name], file)
	}
	for _, listed := range m.Inputs {
		named := byName[listed.Name]
		if len(named) == 0 {
			return nil, fmt.Errorf("the texts are only in the job's input, and its file %s has gone or is elsewhere; %s", listed.Name, giveInputs)
		}
		i := slices.IndexFunc(named, func(f input.File) bool { return f.Size == listed.Bytes })
		if i < 0 {
			return nil, fmt.Errorf("%s: the file has changed since the job read it, from %s to %s; restore it, or leave out --texts", named[0], figure.Count(listed.Bytes, "byte"), figure.Number(named[0].Size))
		}
		files = append(files, named[i])
		byName[listed.Name] = slices.Delete(named, i, i+1)
	}
	return files, nil
}

// find returns the text as it was read, which is valid until the next call.
func (f *textFinder) find(drop document.Drop) (string, error) {
	if drop.TextHash == "" {
		return "", fmt.Errorf("%s: its list does not identify the text of the document %.200q; leave out --texts", f.folder, drop.ID)
	}
	for {
		switch doc, err, more := f.next(); {
		case !more:
			return "", fmt.Errorf("the input no longer has the document %.200q with the text that was dropped, so it has changed since the job read it; restore it, or leave out --texts", drop.ID)
		case err != nil:
			return "", err
		case doc.ID() == drop.ID && doc.TextHash() == drop.TextHash:
			return doc.Text(), nil
		}
	}
}
