package transforms

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/funnel"
	"github.com/corpuspack/corpuspack/internal/layout"
)

func init() { registerDoFn[collectFn]() }

// CollectShards writes the folder's manifest from PCollection<ShardRecord>, and
// records the settings in it. It fails, and writes none, unless the records
// cover every batch of every split of the plan, and hold some text.
func CollectShards(s beam.Scope, folder string, plan *input.Plan, settings dataset.Settings, records beam.PCollection, options ...Option) {
	failures := failuresSoFar(s)
	s = enter(s, "CollectShards", options)
	fn := &collectFn{JobID: jobID(options), Run: runOf(options), Folder: []byte(folder), Manifest: newManifestSetting(s, plan, settings, options)}
	// The records are a side input, since a DoFn whose main input is empty never runs.
	beam.ParDo0(s, fn, beam.Impulse(s), beam.SideInput{Input: records}, failures)
}

// A manifestSetting is what a DoFn carries in order to write a manifest.
type manifestSetting struct {
	Plan     *planSetting
	Settings []byte // JSON
}

func newManifestSetting(s beam.Scope, plan *input.Plan, settings dataset.Settings, options []Option) manifestSetting {
	encoded, err := json.Marshal(settings)
	if err != nil {
		panic(fmt.Sprintf("transforms: the settings of a folder must be JSON: %v", err))
	}
	return manifestSetting{newPlanSetting(s, plan, options), encoded}
}

func (m manifestSetting) load(ctx context.Context) (plan *input.Plan, settings dataset.Settings, err error) {
	plan, err = m.Plan.load(ctx)
	err = errors.Join(err, json.Unmarshal(m.Settings, &settings))
	return plan, settings, err
}

type collectFn struct {
	JobID    string
	Run      runSetting
	Folder   []byte
	Manifest manifestSetting
}

func (fn *collectFn) ProcessElement(ctx context.Context, _ []byte, records func(*ShardRecord) bool, failures func(*failure) bool) error {
	err := earliest(failures)
	if err == nil {
		err = fn.collect(fn.Run.fence(ctx), slices.Collect(values(records)))
	}
	return findJob(fn.JobID).fail(afterInput, err)
}

func (fn *collectFn) collect(ctx context.Context, records []ShardRecord) error {
	plan, settings, err := fn.Manifest.load(ctx)
	if err != nil {
		return err
	}
	if records, err = covering(plan, append(records, plan.Done()...)); err != nil {
		return err
	}
	// A job that appends, whose first split is not 0, is allowed to add no text.
	if plan.Splits[0].Number == 0 && !slices.ContainsFunc(records, func(r ShardRecord) bool { return r.Shard.TextBytes > 0 }) {
		return errNoText(plan, settings, records)
	}
	return dataset.Commit(ctx, string(fn.Folder), settings, plan.Inputs(), records)
}

// errNoText explains why a job's records hold no text.
func errNoText(plan *input.Plan, settings dataset.Settings, records []ShardRecord) error {
	m := &dataset.Manifest{Settings: settings}
	for _, record := range records {
		m.Documents += record.Shard.Documents
		m.Add(record.Losses)
		m.Drops = m.Drops.Plus(record.Drops)
	}
	part := settings.Options[layout.PartOption]
	switch {
	case len(m.Drops) > 0:
		side, _ := part.(string)
		return funnel.EmptyError{Funnel: funnel.Of(m), Side: side, FirstSkip: m.FirstSkip}
	case m.Skipped > 0:
		return fmt.Errorf("%s %s", layout.AllSkipped, m.FirstSkip)
	case part != nil:
		return fmt.Errorf("--holdout %v leaves no text for %v; give more documents, another share or another --seed, with --force", settings.Options[layout.HoldoutOption], part)
	default:
		return fmt.Errorf("%v: %w", plan, input.ErrNoDocuments)
	}
}

// covering sorts the records in input order and removes repeats. It fails unless they cover every batch of the plan
// exactly once.
func covering(plan *input.Plan, records []ShardRecord) ([]ShardRecord, error) {
	slices.SortFunc(records, func(a, b ShardRecord) int { return a.First.Compare(b.First) })
	records = slices.CompactFunc(records, func(a, b ShardRecord) bool { return reflect.DeepEqual(a, b) }) // a shard may have been committed twice
	first := plan.Splits[0].Number
	due := document.Position{Split: first, Sequence: 1}
	end := first + len(plan.Splits)
	for _, record := range records {
		if precedes(record.First, due) || record.Last.Split >= end {
			return nil, errSurplus(record.First)
		} else if precedes(due, record.First) {
			break
		}
		due = record.Last.Next()
	}
	if due.Split < end {
		return nil, errMissing(plan.Splits[due.Split-first].String(), due.Sequence)
	}
	return records, nil
}
