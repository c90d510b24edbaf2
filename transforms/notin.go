package transforms

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/extsort"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/internal/storage"
)

func init() { RegisterStep(NotInOptions{}) }

// NotInOptions are a [Step] that drops each document that overlaps any of some texts, such as a test set. Both are
// normalized first. A document overlaps a text if it shares 12 words in a row with it, if it contains all of a text of 5
// to 11 words, or if it equals a shorter text. Each process holds a [dedup.Index] of the texts.
type NotInOptions struct {
	// Paths are files, folders or globs, which are read as Input says.
	Paths []string
	Input input.Options
	// Rules and Lexicon are the tokenizer's, as in [TokenizeOptions].
	Rules, Lexicon string
}

// Name returns "not-in".
func (NotInOptions) Name() string { return "not-in" }

// NeedsTokens returns false.
func (NotInOptions) NeedsTokens() bool { return false }

// Check refuses paths that cannot be read by every worker. It reads none.
func (o NotInOptions) Check() error {
	if len(o.Paths) == 0 || slices.Contains(o.Paths, "") || slices.Contains(o.Paths, storage.Stdin) {
		return errors.New("--not-in is empty or is standard input; name a file, a folder or a glob")
	}
	if err := o.Input.Validate(); err != nil {
		return errors.New(namingNotInKey(err))
	}
	return nil
}

func (o NotInOptions) plan(ctx context.Context) (*input.Plan, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	plan, err := input.NewPlan(ctx, o.Paths, o.Input)
	if err != nil {
		return nil, fmt.Errorf("--not-in: %w", err)
	}
	files := plan.Files()
	if i := slices.IndexFunc(files, func(f input.File) bool { return f.Stream }); i >= 0 {
		return nil, fmt.Errorf("--not-in: %s: this is a pipe, which can be read only once; save it to a file", files[i])
	}
	return plan, nil
}

// Identity records the names of the paths, a fingerprint of their texts, and the tokenizer's rules.
func (o NotInOptions) Identity(ctx context.Context) (dataset.Settings, error) {
	s, err := TokenizeOptions{Rules: o.Rules, Lexicon: o.Lexicon}.Identity(ctx)
	if err != nil {
		return s, err
	}
	texts, _, err := o.load(ctx)
	if err != nil {
		return s, err
	}
	var names []string
	for _, path := range o.Paths {
		names = append(names, fileName(path))
	}
	s.Options["not-in"], s.Fingerprints["texts of --not-in"] = names, texts.Fingerprint()
	return s, nil
}

// Prepare reads the texts.
func (o NotInOptions) Prepare(ctx context.Context) (Prepared, error) {
	texts, t, err := o.load(ctx)
	return Prepared{Apply: func(batch *document.Batch) (*document.Batch, error) {
		overlaps := maps.Collect(texts.index.Overlaps(t, batch))
		return batch.DropAs(func(doc document.Doc) (document.Drop, bool) {
			_, i := doc.Batch()
			overlap, found := overlaps[i]
			if !found {
				return document.Drop{}, false
			}
			drop := doc.Dropped(o.Name(), "shared_12_gram")
			if overlap.IsWhole {
				drop.Reason = "whole_short_text"
			}
			drop.Match, drop.MatchFile = texts.names[overlap.Text].id, texts.names[overlap.Text].file
			return drop, true
		}), nil
	}}, err
}

// NotInWarnings returns the warnings about the files of a [NotInOptions], such as for a file that has no text.
func (j *Job) NotInWarnings(ctx context.Context, o NotInOptions) (warnings []string, _ error) {
	texts, _, err := o.load(j.loading(ctx))
	if err != nil {
		return nil, err
	}
	for _, warning := range texts.warnings {
		warnings = append(warnings, "--not-in: "+warning)
	}
	return warnings, nil
}

// excludedTexts are those that a [NotInOptions] names.
type excludedTexts struct {
	index       dedup.Index
	names       []textName
	fingerprint string
	warnings    []string
}

type textName struct{ file, id string }

func (e *excludedTexts) Fingerprint() string { return e.fingerprint }

func (o NotInOptions) load(ctx context.Context) (*excludedTexts, *ruleTokenizer, error) {
	t, err := loadRuleTokenizer(ctx, o.Rules, o.Lexicon)
	if err != nil {
		return nil, nil, err
	}
	texts, err := load(ctx, slices.Clone(o.Paths), []any{o.Input, t.Fingerprint()}, func() (*excludedTexts, error) { return o.read(ctx, t) })
	return texts, t, err
}

func (o NotInOptions) read(ctx context.Context, t dedup.Tokenizer) (*excludedTexts, error) {
	plan, err := o.plan(ctx)
	if err != nil {
		return nil, err
	}
	texts, hash, textBytes := &excludedTexts{warnings: plan.Warnings}, sha256.New(), 0
	var fields []byte
	var account document.Account
	var empty []input.File
	for _, file := range plan.Files() {
		bytesBefore, passedBefore := textBytes, account.PassedOver
		alone := input.Plan{Options: plan.Options, Splits: []input.Split{{Files: []input.File{file}}}}
		for batch, err := range alone.Batches(ctx) {
			if err != nil {
				return nil, explainExcluded(err)
			}
			if err := texts.index.Add(t, batch); err != nil {
				return nil, fmt.Errorf("--not-in: %s: %w; give it fewer, and run the output through a second job with the rest", file, err)
			}
			for doc := range batch.Docs() {
				texts.names = append(texts.names, textName{file.Name, strings.Clone(doc.ID())})
				fields = extsort.AppendString(extsort.AppendString(extsort.AppendString(fields[:0], file.Name), doc.ID()), doc.Text())
				hash.Write(fields)
			}
			textBytes += batch.TextBytes()
			account.Add(batch.Account)
		}
		if textBytes == bytesBefore && account.PassedOver == passedBefore {
			empty = append(empty, file)
		}
	}
	if account.PassedOver > 0 {
		texts.warnings = append(texts.warnings, fmt.Sprintf("passed over %s as binary, hidden or a link; the first is %s; convert any that holds test texts to JSON Lines",
			figure.Count(account.PassedOver, "file"), account.FirstPassedOver))
	}
	if len(empty) > 0 {
		texts.warnings = append(texts.warnings, fmt.Sprintf("there is no text in %s; the first is %s", figure.Count(int64(len(empty)), "file"), empty[0]))
	}
	if textBytes == 0 && account.PassedOver > 0 {
		return nil, fmt.Errorf("--not-in: %s: this is binary, hidden or a link, and no other file has any text; convert the texts to JSON Lines", account.FirstPassedOver)
	} else if textBytes == 0 {
		return nil, fmt.Errorf("--not-in: %v: there is no text here; check the path", plan)
	}
	texts.fingerprint = fmt.Sprintf("%.16x", hash.Sum(nil))
	return texts, nil
}

// namingNotInKey returns the text of an error from package input, with the flag that takes the place of --text-key here.
func namingNotInKey(err error) string {
	return strings.ReplaceAll(err.Error(), "--text-key", "--not-in-key")
}

// These match the remedies of package input that suggest flags which apply only to --input.
var (
	skippingRemedy = regexp.MustCompile(`, or pass --on-error skip$`)
	formatRemedy   = regexp.MustCompile(`,( or pass)? --input-format [^;]*$`)
)

// explainExcluded rewrites an error from reading the texts, so that its remedy names only flags that apply to them.
// --on-error skip does not, since the copies of a skipped text would stay in the corpus.
func explainExcluded(err error) error {
	if !input.IsDataError(err) {
		return fmt.Errorf("--not-in: %w", err)
	}
	message := skippingRemedy.ReplaceAllString(namingNotInKey(err), "")
	return errors.New("--not-in: " + formatRemedy.ReplaceAllString(message, ", or convert the file to JSON Lines"))
}
