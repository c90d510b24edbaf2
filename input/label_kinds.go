package input

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/row"
)

// LabelKinds returns the kinds of label that the plan's documents may have. It reads every DocBin and pack
// through, since nothing else tells whether one has categories or spans.
func (p *Plan) LabelKinds(ctx context.Context) (document.LabelKinds, error) {
	o, files := p.Options, p.Files()
	if o.Format == Labelled {
		return row.AllLabels.LabelKinds, nil
	}
	tagged, err := p.taggedFiles(ctx)
	if err != nil {
		return document.LabelKinds{}, err
	}
	found, faults := make([]document.LabelKinds, len(files)), make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		if o.isShard(file) && !file.Stream {
			group.Go(func() error {
				found[i], faults[i] = file.openShard().LabelKinds(ctx)
				return nil
			})
		} else {
			found[i].Entities = o.isTreebank(file) || tagged[file.Path]
		}
	}
	_ = group.Wait() // the earliest fault is wanted, and not the first to happen
	kinds := document.LabelKinds{Cats: o.HasCats(), Entities: o.EntsKey != "", Spans: o.SpansKey != ""}
	for i, file := range files {
		if o.isFatal(faults[i]) {
			return kinds, shardError(file, faults[i])
		}
		kinds = kinds.Union(found[i])
	}
	return kinds, nil
}
