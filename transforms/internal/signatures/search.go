package signatures

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// A Scope says which documents a job compares: those of its own splits, with each other and with those of all the splits before.
type Scope struct {
	Folder               string
	FirstSplit, EndSplit int
	KeysPerDocument      int
}

// A Search finds the copies among the documents of a scope. Each of the scope's splits must have its signatures.
type Search struct {
	Scope
	// Sources has one for each split, from 0.
	Sources []Source
	// FirstNew is the number of the job's first document. Documents counts all, with those of earlier jobs.
	FirstNew, Documents uint32

	files []numberedFile
}

// NewSearch numbers the documents. It reads only the ends of each file.
func NewSearch(ctx context.Context, scope Scope) (*Search, error) {
	return newSearch(ctx, scope, dedup.MaxDocuments)
}

func newSearch(ctx context.Context, scope Scope, maxDocuments int64) (*Search, error) {
	listed, err := scope.listedFiles(ctx)
	if err != nil {
		return nil, err
	}
	splits := make([]int, scope.EndSplit)
	for split := range splits {
		splits[split] = split
	}
	s := &Search{Scope: scope}
	var copies string
	for f, err := range storage.Each(splits, storage.IsRemote(scope.Folder), func(split int) (*file, error) { return scope.open(ctx, split, listed) }) {
		if err != nil {
			return nil, err
		}
		if int64(s.Documents)+f.records > maxDocuments {
			return nil, fmt.Errorf("%s: --dedup compares at most %s documents in one folder; divide the input among several", scope.Folder, figure.Number(maxDocuments))
		}
		split := len(s.Sources)
		if split == scope.FirstSplit {
			copies, s.FirstNew = "", s.Documents
		} else if stored, startsJob := listed[layout.CopiesName(split)]; startsJob {
			copies = stored.Name
			if _, err := scope.openListed(ctx, stored, copiesMagic); err != nil {
				return nil, err
			}
		}
		s.Sources = append(s.Sources, Source{f.Name, s.Documents, copies})
		s.files = append(s.files, numberedFile{f, int64(s.Documents)})
		s.Documents += uint32(f.records)
	}
	return s, nil
}

// listedFiles returns the files of signatures and copies that earlier jobs have left in the folder, by name.
func (s Scope) listedFiles(ctx context.Context) (map[string]manifest.File, error) {
	listed := map[string]manifest.File{}
	if s.FirstSplit == 0 {
		return listed, nil
	}
	m, err := manifest.Read(ctx, s.Folder)
	if err != nil {
		return nil, err
	}
	for _, file := range m.Signatures {
		listed[file.Name] = file
	}
	return listed, nil
}

func (s Scope) open(ctx context.Context, split int, listed map[string]manifest.File) (f *file, err error) {
	name := layout.SignaturesName(split)
	stored, isListed := listed[name]
	switch {
	case isListed:
		f, err = s.openListed(ctx, stored, signaturesMagic)
	case split < s.FirstSplit:
		err = fmt.Errorf("%s: the manifest does not list %s, so new documents cannot be compared with the folder's; restore the manifest", s.Folder, name)
	default:
		if f, err = openFile(ctx, s.Folder, name, signaturesMagic); errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("split %d has no signatures, since not all its batches came in order; a step must keep each batch's position, and not shuffle them", split)
		}
	}
	if err == nil && f.keys != s.KeysPerDocument {
		return nil, f.damaged()
	}
	return f, err
}

func (s Scope) openListed(ctx context.Context, listed manifest.File, magic string) (*file, error) {
	f, err := openFile(ctx, s.Folder, listed.Name, magic)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; %s", err, layout.RestoreFile)
	} else if err == nil && f.File != layout.File(listed) {
		return nil, fmt.Errorf("%s: this is not the file that the manifest lists; %s", f.path, layout.RestoreFile)
	}
	return f, err
}
