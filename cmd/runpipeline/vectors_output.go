package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/corpuspack/corpuspack/internal/assets"
	"github.com/corpuspack/corpuspack/internal/commit"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/replace"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/vectors"
)

// checkTableOutput fails unless a table in this format may be written at a path.
func checkTableOutput(ctx context.Context, out string, format vectors.Format, inputs []string, force bool) error {
	info, err := storage.Stat(ctx, out)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return replace.CheckNameIsFree(ctx, out)
	case err != nil:
		return err
	case info.Kind == storage.Stream || (info.Kind == storage.Folder) != (format == vectors.SpaCy):
		return fmt.Errorf("%s: --to spacy writes a folder and every other format a file, and this is something else; choose another name", out)
	case format == vectors.SpaCy:
		return checkVocabFolder(ctx, out, inputs, force)
	default:
		return replace.CheckFile(ctx, out, inputs, force)
	}
}

// checkVocabFolder lets a table in spaCy's format replace only another such table, or one that was left unfinished.
func checkVocabFolder(ctx context.Context, folder string, inputs []string, force bool) error {
	names, err := storage.List(ctx, folder)
	if err != nil {
		return err
	}
	if slices.Contains(names, "config.cfg") || slices.Contains(names, "lookups.bin") {
		return fmt.Errorf("%s: this is a spaCy model or its vocab, which would lose its strings; write to a new folder, and load that with nlp.vocab.from_disk", folder)
	}
	if slices.Contains(names, layout.ManifestName) || slices.Contains(names, layout.BegunName) {
		return fmt.Errorf("%s: this is the output folder of a job; write the table to a new folder", folder)
	}
	var inTheWay []string
	for _, name := range assets.VocabFiles {
		if slices.Contains(names, name) {
			inTheWay = append(inTheWay, storage.Join(folder, name))
		}
	}
	isUnfinished := assets.IsUnfinishedVocab(ctx, folder)
	plan := replace.Plan{Foreign: inTheWay, Inputs: inputs}
	if isUnfinished || slices.Contains(names, assets.VocabKeys) && isTable(ctx, folder) {
		plan.Ours, plan.Foreign = inTheWay, nil
	}
	if err := plan.Check(); err != nil {
		return err
	}
	isEmpty := !slices.ContainsFunc(names, func(name string) bool {
		_, isTemporary := commit.Unfinished(name)
		return !isTemporary
	})
	if !force && !isUnfinished && !isEmpty {
		return fmt.Errorf("%s: this is there already; pass --force to replace it, or choose another name", folder)
	}
	return nil
}

func isTable(ctx context.Context, path string) bool {
	table, err := assets.Vectors(ctx, path, vectors.Options{})
	return err == nil && table.Close() == nil
}
