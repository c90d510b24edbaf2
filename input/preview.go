package input

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
)

// Describe opens a file of the plan, and says what it is taken for, as in "csv, compressed".
func (p *Plan) Describe(ctx context.Context, file File) (string, error) {
	if p.Options.isShard(file) {
		return "shard", nil
	} else if file.Stream {
		return "stream", nil
	}
	s, err := openSource(ctx, file, p.Options, nil)
	if err != nil {
		return "", err
	}
	defer s.close()
	description := string(s.format)
	if s.format == binary {
		description += ", passed over"
	}
	if s.compressed {
		description += ", compressed"
	}
	return description, nil
}

// First reads the input's first documents, up to so many.
func (p *Plan) First(ctx context.Context, count int64) (docs []document.Doc, account document.Account, err error) {
	first := Plan{Options: p.Options, Splits: p.Splits}
	first.Options.Limit = min(count, cmp.Or(p.Options.Limit, count))
	first.Options.SplitSize = 1 // which makes each record a batch
	for batch, err := range first.Batches(ctx) {
		if err != nil {
			return docs, account, err
		}
		docs = slices.AppendSeq(docs, batch.Docs())
		account.Add(batch.Account)
		if len(account.Skips) >= maxPreviewSkips {
			break
		}
	}
	return docs, account, nil
}

// maxPreviewSkips ends a look at an input of which nothing can be read.
const maxPreviewSkips = 1000

// TryFirstRecord decodes the input's first record, unless it is in a stream, so
// that a wrong option shows before an output folder is cleared. It may add a warning.
func (p *Plan) TryFirstRecord(ctx context.Context) error {
	if len(p.Splits) == 0 {
		return nil
	}
	file := p.Splits[0].Files[0]
	if file.Stream {
		return nil
	}
	docs, account, err := (&Plan{Options: p.Options, Splits: []Split{{Files: []File{file}}}}).First(ctx, 1)
	usesIDKey := p.Options.IDKey != defaultIDKey && !p.Options.isShard(file)
	if usesIDKey && len(docs) > 0 && strings.HasPrefix(docs[0].ID(), file.Name) {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the first record of %s has no field %q, so its id is %s; check --id-key", file, p.Options.IDKey, docs[0].ID()))
	}
	if len(docs) == 0 && len(account.Skips) >= maxPreviewSkips {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the first %d records are all skipped, starting with %v", maxPreviewSkips, account.Skips[0]))
	}
	return err
}
