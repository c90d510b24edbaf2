package transforms

import (
	"context"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/transforms/internal/signatures"
)

func init() { registerDoFn[findCopiesFn]() }

// FindDuplicates commits the signatures of a PCollection<*document.Batch>, which must come from a [Read] of the plan with
// no shuffle between, and then the list of its copies. If the folder is finished, they are also compared with its documents.
// The splits that the plan has as done must have their signatures already.
//
// One worker sorts the signatures on disk, unless the option [GroupingByShuffle] is given.
func FindDuplicates(s beam.Scope, o DedupOptions, plan *input.Plan, batches beam.PCollection, options ...Option) {
	s = enter(s, "FindDuplicates", options)
	first := plan.Splits[0].Number
	setting := searchSetting{jobID(options), runOf(options), []byte(o.Folder), first, first + len(plan.Splits), o.keysPerDocument()}
	signed := apply(s, work[signatures.Batch](signing{o}), batches, append(slices.Clip(options), FailingLater()))
	stored := beam.SideInput{Input: beam.ParDo(s, &writeSignaturesFn{Setting: setting}, signed)}
	if !settingsOf(options).failLater {
		failAtEarliest(s, setting.JobID)
	}
	if settingsOf(options).groupsByShuffle {
		findCopiesByShuffle(s, setting, stored)
	} else {
		beam.ParDo0(s, &findCopiesFn{Setting: setting}, beam.Impulse(s), stored, failuresSoFar(s))
	}
}

// GroupingByShuffle makes [FindDuplicates] group signatures by the runner's shuffle, so that no worker
// takes them all. It is for clusters, since the local runners hold in memory all that crosses a shuffle.
func GroupingByShuffle() Option {
	return option("GroupingByShuffle", "FindDuplicates", func(s *settings) { s.groupsByShuffle = true })
}

// A searchSetting is a [signatures.Scope] as a DoFn carries it.
type searchSetting struct {
	JobID                                 string
	Run                                   runSetting
	Folder                                []byte
	FirstSplit, EndSplit, KeysPerDocument int
}

// search opens the signatures of all the splits, unless a step has failed. Call it only after every split has been
// stored.
func (s searchSetting) search(ctx context.Context, failures func(*failure) bool) (*signatures.Search, error) {
	if err := earliest(failures); err != nil {
		return nil, err
	}
	return signatures.NewSearch(ctx, signatures.Scope{Folder: string(s.Folder), FirstSplit: s.FirstSplit, EndSplit: s.EndSplit, KeysPerDocument: s.KeysPerDocument})
}

func (s searchSetting) fail(err error) error { return findJob(s.JobID).fail(afterInput, err) }

type findCopiesFn struct{ Setting searchSetting }

func (fn *findCopiesFn) ProcessElement(ctx context.Context, _ []byte, _ func(*int) bool, failures func(*failure) bool) error {
	search, err := fn.Setting.search(ctx, failures)
	if err == nil {
		err = search.Finish(fn.Setting.Run.fence(ctx), search.LinkHere)
	}
	return fn.Setting.fail(err)
}
