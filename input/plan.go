package input

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/storage"
)

const (
	// maxRunFiles keeps a split small enough to pass around.
	maxRunFiles = 10_000
	// compressionRatio is what text usually shrinks by. It only balances splits.
	compressionRatio = 4
)

// A Plan is the input divided into splits, which can be read independently. Only this package's functions make a valid one.
type Plan struct {
	Options  Options  // with the defaults filled in
	Splits   []Split  // in input order
	Warnings []string // what is odd about the input
	// ReachesExcluded means that a folder or a glob of the input led to Options.Exclude, or to something inside it, which was left out.
	ReachesExcluded bool

	uncommitted []File // files that the logs of their tables leave out
}

// String names the plan's files for a message.
func (p *Plan) String() string { return examples(p.Files()) }

// NewPlan finds the files of each input, which is a file, a folder, a glob or
// "-" for standard input. An input without files is an error.
func NewPlan(ctx context.Context, inputs []string, options Options) (*Plan, error) {
	if err := check(inputs, options); err != nil {
		return nil, err
	}
	found, err := findFiles(ctx, inputs, options.Exclude, false)
	if err != nil {
		return nil, err
	}
	p := &Plan{Options: options.withDefaults(), Warnings: found.warnings(), ReachesExcluded: found.reachesExcluded, uncommitted: found.uncommitted}
	return p, p.addFiles(ctx, found.files)
}

func check(inputs []string, options Options) error {
	if len(inputs) == 0 {
		return errors.New("there is no input; name a file, a folder or a glob")
	}
	return options.Validate()
}

// addFiles gives a new plan its files.
func (p *Plan) addFiles(ctx context.Context, files []File) error {
	if strays := p.Options.strays(files); len(strays) > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("files that are not named as a corpus are read too, unless they are binary: %s; if they are not documents, give a glob such as 'DIR/**/*.jsonl*'", examples(strays)))
	}
	p.warnOfKeysForShards(files)
	if err := p.Options.checkFolders(files); err != nil {
		return err
	}
	if err := p.findKeys(ctx, files); err != nil {
		return err
	}
	return p.layOut(ctx, files, 0)
}

// layOut divides files into splits, numbered from first.
func (p *Plan) layOut(ctx context.Context, files []File, first int) error {
	add := func(r *byteRange, files ...File) {
		p.Splits = append(p.Splits, Split{Number: first + len(p.Splits), options: p.Options, Files: files, span: r})
	}
	if p.Options.Limit > 0 {
		add(nil, files...)
		return nil
	}
	var room int64 // in the last split, if it is a run that can grow
	remote := slices.ContainsFunc(files, func(f File) bool { return storage.IsRemote(f.Path) })
	next := 0
	for ranges, err := range storage.Each(files, remote, func(f File) ([]*byteRange, error) { return p.Options.divide(ctx, f) }) {
		file := files[next]
		next++
		size, last := p.Options.likelyText(file), len(p.Splits)-1
		switch {
		case err != nil:
			return err
		case ranges != nil:
			for _, r := range ranges {
				add(r, file)
			}
			room = 0
		case size < room && len(p.Splits[last].Files) < maxRunFiles:
			p.Splits[last].Files = append(p.Splits[last].Files, file)
			room -= size
		default:
			add(nil, file)
			room = p.Options.SplitSize - size
		}
	}
	return nil
}

func (o Options) likelyText(file File) int64 {
	if file.Stream {
		return o.SplitSize
	}
	if ext, compressed := extension(file.Path); compressed || slices.Contains([]string{".pack", ".parquet", ".tgz", ".zip"}, ext) {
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

// Batches reads all of the plan's input in order, on the caller's goroutine.
// The batches have no position. An error ends the sequence.
func (p *Plan) Batches(ctx context.Context) iter.Seq2[*document.Batch, error] {
	return func(yield func(*document.Batch, error) bool) {
		whole := Split{options: p.Options, Files: p.Files()}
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
