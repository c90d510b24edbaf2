package input

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/replace"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// Spool copies the plan's streams into hidden files of an unfinished output folder, so that
// the plan can be read twice. Call remove afterwards, even if there is an error.
func (p *Plan) Spool(ctx context.Context, folder string) (remove func(), err error) {
	var copies []string
	remove = func() {
		_ = replace.Remove(context.WithoutCancel(ctx), copies...) // if they stay, the next job there removes them
	}
	for _, split := range p.Splits {
		for i, file := range split.Files {
			if !file.Stream {
				continue
			}
			name := fmt.Sprint(layout.SpoolPrefix, len(copies))
			split.Files[i].spooled = storage.Join(folder, name)
			copies = append(copies, split.Files[i].spooled)
			if err := spool(ctx, file.Path, folder, name); err != nil {
				return remove, err
			}
		}
	}
	return remove, nil
}

func spool(ctx context.Context, path, folder, name string) error {
	stream, _, err := storage.Open(ctx, path)
	if err != nil {
		return err
	}
	err = layout.CommitUnfinished(ctx, folder, name, func(w io.Writer) error {
		_, err := io.Copy(w, stream)
		return err
	})
	return errors.Join(err, stream.Close())
}
