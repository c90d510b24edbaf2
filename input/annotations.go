package input

import (
	"cmp"
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/layout"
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

// Attrs returns every attribute that the input is known to have, from the names of its files and the
// starts of its shards. It may add warnings about writing the chosen ones, or if chosen is nil, all of them.
func (p *Plan) Attrs(ctx context.Context, chosen *document.AttrSet) (all document.AttrSet, err error) {
	var unreadWarning, headless string
	tagged, err := p.taggedFiles(ctx)
	if err != nil {
		return 0, err
	}
	for _, file := range p.Files() {
		attrs := rawText.attrs()
		switch o := p.Options; {
		case o.isTreebank(file):
			attrs = treebank.attrs()
		case tagged[file.Path]:
			attrs = taggedTokens.attrs()
		case file.lacksTokens():
			if kinds, _ := file.openShard().LabelKinds(ctx); kinds.Entities { // reading it meets any fault again
				attrs |= labels.EntityAttrs
			}
		case o.isShard(file) && !file.Stream:
			var unread []document.Attr
			if attrs, unread, err = file.openShard().Attrs(ctx); o.isFatal(err) {
				return 0, shardError(file, err)
			} else if len(unread) > 0 {
				unreadWarning = layout.UnreadWarning(file.Path, unread)
			}
		case o.Format == Labelled:
			attrs |= labels.EntityAttrs
		}
		all |= attrs
		if attrs.Has(document.Dep) && !attrs.Has(document.Head) {
			headless = file.Path
		}
	}
	if unreadWarning != "" {
		p.Warnings = append(p.Warnings, unreadWarning)
	}
	if written := cmp.Or(chosen, &all); headless != "" && written.Has(document.Dep) && written.Has(document.Head) {
		p.Warnings = append(p.Warnings, headless+" has DEP without HEAD, so with both written spaCy will take each of its tokens for a sentence; leave one out with --attrs")
	}
	return all, nil
}

// FileWithTokens returns the first file that is known to have tokens without reading it: a shard, a treebank or IOB.
func (p *Plan) FileWithTokens() (_ File, found bool) {
	for _, file := range p.Files() {
		if p.Options.isTreebank(file) || p.Options.isTagged(file) || p.Options.isShard(file) && !file.lacksTokens() {
			return file, true
		}
	}
	return File{}, false
}

// isFatal reports whether a fault in a shard ends a job before it begins. One that may be skipped, or lie beyond a limit, does not.
func (o Options) isFatal(err error) bool {
	mayBeLeftOut := o.SkipErrors || o.Limit > 0
	return err != nil && (!mayBeLeftOut || isSystemError(err))
}
