package input

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
)

const (
	// maxRunFiles keeps a split small enough to pass around.
	maxRunFiles = 10_000
	// compressionRatio is what text usually shrinks by. It only balances splits.
	compressionRatio = 4
)

// A Plan is the input divided into splits, which can be read independently.
type Plan struct {
	Options  Options // with the defaults filled in
	Splits   []Split // in input order
	Warnings []string
}

// A Split is a run of whole files, or a byte range of one big file.
type Split struct {
	Number  int // its index in the plan
	Options Options
	Files   []File
	Range   *Range // nil for whole files
	// Limit, unless it is 0, ends the split after so many bytes of records. If it is negative, nothing is read.
	Limit int64
}

// NewPlan finds the files of each input, which is a file, a folder, a glob or
// "-" for standard input. An input without files is an error.
func NewPlan(ctx context.Context, inputs []string, options Options) (*Plan, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if len(inputs) == 0 {
		return nil, errors.New("there is no input; name a file, a folder or a glob")
	}
	files, warnings, err := findFiles(ctx, inputs, options.Exclude)
	if err != nil {
		return nil, err
	}
	p := &Plan{Options: options.withDefaults(), Warnings: warnings}
	if strays := p.Options.strays(files); len(strays) > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("files that are not named as JSON Lines are read too: %s; if they are not documents, give a glob such as 'DIR/**/*.jsonl*'", examples(strays)))
	}
	var room int64 // in the last split, if it is a run that can grow
	for _, file := range files {
		if ranges := p.Options.divide(ctx, file); ranges != nil {
			for i := range ranges {
				p.add(file, &ranges[i])
			}
			room = 0
			continue
		}
		size := p.Options.likelyText(file)
		if last := len(p.Splits) - 1; size < room && len(p.Splits[last].Files) < maxRunFiles {
			p.Splits[last].Files = append(p.Splits[last].Files, file)
			room -= size
		} else {
			p.add(file, nil)
			room = p.Options.SplitSize - size
		}
	}
	return p, nil
}

func (p *Plan) add(file File, r *Range) {
	p.Splits = append(p.Splits, Split{Number: len(p.Splits), Options: p.Options, Files: []File{file}, Range: r})
}

func (o Options) likelyText(file File) int64 {
	if file.Stream {
		return o.SplitSize
	}
	if ext, compressed := extension(file.Path); compressed || ext == ".pack" {
		return file.Size * compressionRatio
	}
	return file.Size
}

// Files returns each file once, in order.
func (p *Plan) Files() (files []File) {
	for _, split := range p.Splits {
		if !split.continues() {
			files = append(files, split.Files...)
		}
	}
	return files
}

// Inputs describes the files as a manifest does.
func (p *Plan) Inputs() (inputs []dataset.Input) {
	for _, split := range p.Splits {
		if split.continues() {
			inputs[len(inputs)-1].Splits[1] = split.Number
			continue
		}
		for _, file := range split.Files {
			inputs = append(inputs, dataset.Input{Name: file.Name, Bytes: file.Size, Modified: file.Modified, Splits: [2]int{split.Number, split.Number}})
		}
	}
	return inputs
}

// TryFirstRecord decodes the input's first record, unless it is in a stream, so
// that a wrong option shows before an output folder is cleared. It may add a warning.
func (p *Plan) TryFirstRecord(ctx context.Context) error {
	first := Plan{Options: p.Options, Splits: []Split{{Files: p.Splits[0].Files[:1]}}}
	file := first.Splits[0].Files[0]
	if file.Stream {
		return nil
	}
	first.Options.SplitSize = 1 // which makes each record a batch
	next, stop := iter.Pull2(first.Batches(ctx))
	defer stop()
	batch, err, _ := next()
	if err == nil && batch.Len() == 0 {
		_, err, _ = next() // a fault in the file itself follows the records before it
	}
	if err == nil && batch.Len() > 0 && p.Options.IDKey != defaultIDKey && !p.Options.isShard(file) && strings.HasPrefix(batch.Doc(0).ID(), file.Name) {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the first record of %s has no field %q, so its id is %s; check --id-key", file, p.Options.IDKey, batch.Doc(0).ID()))
	}
	return err
}

// ErrNoDocuments returns the error for a plan that has been read and gave no text.
func (p *Plan) ErrNoDocuments() error {
	return fmt.Errorf("%s: no documents were found, or only empty ones; check the input", examples(p.Files()))
}

// String names the split and its files for a message.
func (s Split) String() string { return fmt.Sprintf("split %d (%s)", s.Number, examples(s.Files)) }

// continues reports whether the split reads on in the file of the one before.
func (s Split) continues() bool { return s.Range != nil && s.Range.Start > 0 }

// Batches reads all of the plan's input in order, on the caller's goroutine.
// The batches have no position. An error ends the sequence.
func (p *Plan) Batches(ctx context.Context) iter.Seq2[*document.Batch, error] {
	return func(yield func(*document.Batch, error) bool) {
		whole := Split{Options: p.Options, Files: p.Files()}
		for block, err := range whole.Blocks(ctx) {
			var batch *document.Batch
			if err == nil {
				block.position = document.Position{}
				batch, err = block.Batch()
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}
