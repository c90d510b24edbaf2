package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
)

// chooseLabelColumns gives every shard of a table the same columns for labels: one for each kind that any document
// may have. They are among the settings, so a job whose repaired input needs others does not resume the folder.
func (r *run) chooseLabelColumns(ctx context.Context) (err error) {
	if !format.InfoOf(r.Format).HasLabelColumns {
		return nil
	}
	var needed document.LabelKinds
	if r.plan != nil {
		if needed, err = r.plan.LabelKinds(ctx); err != nil {
			return err
		}
	}
	needed.Entities = needed.Entities || r.Patterns != ""
	if r.leavesOut(document.EntIOB.Set()) {
		needed.Entities = false // as in any format, --attrs can leave them out
	}
	r.labelColumns = needed
	if r.earlier != nil {
		made, _ := r.earlier.Options[layout.LabelColumnsOption].([]any)
		has := func(name string) bool { return slices.Contains(made, any(name)) }
		r.labelColumns = document.LabelKinds{Cats: has("cats"), Entities: has("ents"), Spans: has("spans")}
	}
	if missing := needed.Without(r.labelColumns); missing.Any() {
		return fmt.Errorf("%s: the new files may have %s, for which its shards have no column; write them to another folder, and merge the two", r.Output, strings.Join(missing.Names(), " and "))
	}
	if r.labelColumns.Any() {
		r.settings.Options[layout.LabelColumnsOption] = r.labelColumns.Names()
	}
	return nil
}
