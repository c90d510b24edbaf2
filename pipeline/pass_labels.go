package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/internal/funnel"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/transforms"
)

// maxFoundLabels is for a key that names the wrong field, since every document gets a score for every label.
const maxFoundLabels = 10_000

// A labelsPass reads all the input for the categories of the documents that the job keeps.
type labelsPass struct{}

func (labelsPass) describe() passInfo {
	return passInfo{
		artefact: "labels", readsInput: true, needsAllInput: true,
		whyNoAppend: errors.New("--append and --watch cannot know the labels of files to come; list them all with --labels"),
	}
}

func (l labelsPass) run(ctx context.Context, f *folderRun) error {
	p, s := beam.NewPipelineWithRoot()
	kept := f.apply(s, f.withTokenizingIfNeeded(f.keepingSteps()), f.read(s, f.plan.Whole()))
	transforms.WriteLabels(s, f.path, kept, f.inJob())
	if _, err := f.runPipeline(ctx, p, l.describe().artefact); err != nil {
		return err
	}
	found, err := transforms.FoundLabels(ctx, f.path)
	switch {
	case err != nil:
		return err
	case len(found) == 0:
		return f.explainNoLabels(ctx)
	case len(found) > maxFoundLabels:
		source, flag := f.catsSource()
		return fmt.Errorf("%s has %d different labels, such as %.60q, and every document would get a score for each; check %s, or list them with --labels", source, len(found), found[len(found)-1], flag)
	}
	slices.Sort(found)
	f.foundLabels, f.settings.Options[layout.LabelsOption] = found, found
	return nil
}

// catsSource names where the categories are from, and the flag that says so.
func (o Options) catsSource() (source, flag string) {
	switch {
	case o.Input.CatsFromFolder:
		return "the tree of folders", "--cats-from-folder"
	case len(o.Input.CatsColumns) > 0:
		return "the list of columns", "--cats-columns"
	default:
		return fmt.Sprintf("the field %q", o.Input.CatsKey), "--cats-key"
	}
}

// explainNoLabels blames the key only if the input has a record that can be read, and is kept.
func (r *run) explainNoLabels(ctx context.Context) error {
	t, err := r.try(ctx, r.job, r.plan.Whole(), func(t *Trial) bool { return t.Kept > 0 || len(t.Drops) == 0 && t.Skipped >= maxPreviewSkips })
	switch {
	case err != nil:
		return err
	case t.Kept > 0:
		source, flag := r.catsSource()
		return fmt.Errorf("no record that can be read has a label in %s; check %s, or list the labels with --labels", source, flag)
	case len(t.Drops) > 0:
		return funnel.EmptyError{Funnel: t.funnel()}
	case t.Skipped > 0:
		return fmt.Errorf("no record with a label can be read, and the first that was skipped is %v", t.FirstSkips[0])
	default:
		return r.errNoRecords()
	}
}
