package transforms

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/transforms/internal/signatures"
)

func init() {
	registerElement[signatures.Task]()
	registerDoFn[listSignaturesFn]()
	registerDoFn[dealKeysFn]()
	registerDoFn[linkBucketFn]()
	registerDoFn[clusterLinksFn]()
}

// findCopiesByShuffle deals the keys of each file of signatures into buckets, which the runner groups. The links that
// a bundle finds go to a hidden file, and one worker clusters those. The files are removed with the job's other work files.
func findCopiesByShuffle(s beam.Scope, setting searchSetting, stored beam.SideInput) {
	tasks := beam.ParDo(s, &listSignaturesFn{Setting: setting}, beam.Impulse(s), stored, failuresSoFar(s))
	keys, nearbyLinks := beam.ParDo2(s, &dealKeysFn{Setting: setting}, beam.Reshuffle(s, tasks))
	otherLinks := beam.ParDo(s, &linkBucketFn{Setting: setting}, beam.GroupByKey(s, keys))
	links := beam.SideInput{Input: beam.Flatten(s, nearbyLinks, otherLinks)}
	beam.ParDo0(s, &clusterLinksFn{Setting: setting}, beam.Impulse(s), links, failuresSoFar(s))
}

type listSignaturesFn struct{ Setting searchSetting }

func (fn *listSignaturesFn) ProcessElement(ctx context.Context, _ []byte, _ func(*int) bool, failures func(*failure) bool, emit func(signatures.Task)) error {
	search, err := fn.Setting.search(ctx, failures)
	if err != nil {
		return fn.Setting.fail(err)
	}
	for _, task := range search.Tasks() {
		emit(task)
	}
	return nil
}

type dealKeysFn struct {
	Setting searchSetting
	links   signatures.LinkFile
}

func (fn *dealKeysFn) StartBundle(func(int, []byte), func(string)) { fn.links.Reset() }

func (fn *dealKeysFn) ProcessElement(ctx context.Context, task signatures.Task, emit func(int, []byte), _ func(string)) error {
	return fn.Setting.fail(task.Deal(ctx, string(fn.Setting.Folder), fn.links.Join, emit))
}

func (fn *dealKeysFn) FinishBundle(ctx context.Context, _ func(int, []byte), emit func(string)) error {
	return fn.Setting.commitLinks(ctx, &fn.links, emit)
}

type linkBucketFn struct {
	Setting searchSetting
	links   signatures.LinkFile
}

func (fn *linkBucketFn) StartBundle(func(string)) { fn.links.Reset() }

func (fn *linkBucketFn) ProcessElement(ctx context.Context, _ int, packets func(*[]byte) bool, _ func(string)) error {
	return fn.Setting.fail(signatures.LinkBucket(ctx, values(packets), fn.links.Join))
}

func (fn *linkBucketFn) FinishBundle(ctx context.Context, emit func(string)) error {
	return fn.Setting.commitLinks(ctx, &fn.links, emit)
}

// commitLinks emits the name of the file, if there are any links.
func (s searchSetting) commitLinks(ctx context.Context, links *signatures.LinkFile, emit func(string)) error {
	name, err := links.Commit(s.Run.fence(ctx), string(s.Folder))
	if err == nil && name != "" {
		emit(name)
	}
	return s.fail(err)
}

type clusterLinksFn struct{ Setting searchSetting }

func (fn *clusterLinksFn) ProcessElement(ctx context.Context, _ []byte, linkFiles func(*string) bool, failures func(*failure) bool) error {
	search, err := fn.Setting.search(ctx, failures)
	if err == nil {
		names := slices.Collect(values(linkFiles))
		err = search.Finish(fn.Setting.Run.fence(ctx), func(ctx context.Context, join signatures.JoinFunc) error { return search.ReadLinks(ctx, names, join) })
	}
	return fn.Setting.fail(err)
}
