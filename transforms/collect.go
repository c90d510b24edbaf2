package transforms

import (
	"cmp"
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
)

func init() { registerDoFn[collectFn]() }

// CollectShards writes the folder's manifest from PCollection<ShardRecord>, and
// records the settings in it. It fails, and writes none, unless the records
// cover every batch of every split of the plan, and hold some text.
func CollectShards(s beam.Scope, folder string, plan *input.Plan, settings dataset.Settings, records beam.PCollection, options ...Option) {
	s = s.Scope("corpuspack.CollectShards")
	fn := &collectFn{JobID: jobID(options), Folder: []byte(folder), Plan: seal(plan)}
	var err error
	if fn.Settings, err = json.Marshal(settings); err != nil {
		panic(fmt.Sprintf("transforms.CollectShards: the settings must be JSON: %v", err))
	}
	// As a side input, since a step whose main input is empty never runs.
	beam.ParDo0(s, fn, beam.Impulse(s), beam.SideInput{Input: records})
}

type collectFn struct {
	JobID                  string
	Folder, Plan, Settings []byte
}

func (fn *collectFn) ProcessElement(ctx context.Context, _ []byte, records func(*ShardRecord) bool) error {
	return findJob(fn.JobID).fail(afterInput, fn.collect(ctx, slices.Collect(values(records))))
}

func (fn *collectFn) collect(ctx context.Context, records []ShardRecord) error {
	plan, err := unseal[input.Plan](fn.Plan)
	var settings dataset.Settings
	if err = errors.Join(err, json.Unmarshal(fn.Settings, &settings)); err != nil {
		return err
	}
	shards, err := coveringShards(&plan, records)
	if err != nil {
		return err
	}
	manifest := dataset.NewManifest(settings, plan.Inputs(), shards)
	if manifest.TextBytes == 0 {
		return plan.ErrNoDocuments()
	}
	var attrs, dropped document.AttrSet
	for _, record := range records {
		attrs, dropped = attrs|record.Attrs, dropped|record.Dropped
	}
	manifest.Attrs, manifest.Dropped = dataset.AttrNames(attrs.Columns()), dataset.AttrNames(slices.Collect(dropped.All()))
	return dataset.Commit(ctx, string(fn.Folder), manifest)
}

// coveringShards returns the shards in input order, if the records leave no gap in the plan.
func coveringShards(plan *input.Plan, records []ShardRecord) (shards []dataset.Shard, err error) {
	slices.SortFunc(records, func(a, b ShardRecord) int {
		return cmp.Or(a.First.Split-b.First.Split, a.First.Sequence-b.First.Sequence)
	})
	records = slices.CompactFunc(records, func(a, b ShardRecord) bool { return reflect.DeepEqual(a, b) }) // a shard may have been committed twice
	for _, split := range plan.Splits {
		for due, finished := 1, false; !finished; records = records[1:] {
			if len(records) > 0 && precedes(records[0].First, document.Position{Split: split.Number, Sequence: due}) {
				return nil, errSurplus(records[0])
			}
			if len(records) == 0 || records[0].First.Split != split.Number || records[0].First.Sequence != due {
				return nil, fmt.Errorf("%s is incomplete: batch %d never reached a shard; a step must emit every batch, even an emptied one, as Filter does", split, due)
			}
			if records[0].Shard.Documents > 0 {
				shards = append(shards, records[0].Shard)
			}
			due, finished = records[0].Last.Sequence+1, records[0].Last.Last
		}
	}
	if len(records) > 0 {
		return nil, errSurplus(records[0])
	}
	return shards, nil
}

func errSurplus(r ShardRecord) error {
	return fmt.Errorf("split %d: batch %d was written twice in different ways, or is not in the plan; write one Read's batches to a folder, each once", r.First.Split, r.First.Sequence)
}
