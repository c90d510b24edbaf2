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
		ctx := context.WithoutCancel(ctx)
		if !storage.IsRemote(folder) {
			// The run's id may have been withdrawn, but the folder is still locked.
			ctx = storage.WithGuard(ctx, func(context.Context) error { return nil })
		}
		_ = replace.Remove(ctx, copies...) // if they stay, the next job there removes them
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
	// A read from a stream cannot be interrupted, so it is left to a goroutine that nothing waits for.
	received, sent := io.Pipe()
	go func() {
		_, err := io.Copy(sent, stream)
		sent.CloseWithError(errors.Join(err, stream.Close()))
	}()
	defer context.AfterFunc(ctx, func() { sent.CloseWithError(ctx.Err()) })()
	defer func() { _ = received.Close() }()
	return layout.CommitUnfinished(ctx, folder, name, func(w io.Writer) error {
		_, err := io.Copy(w, received)
		return err
	})
}
