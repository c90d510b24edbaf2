package transforms

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/layout"
)

func init() {
	registerElement[census]()
	registerDoFn[censusFn]()
	registerDoFn[sumCensusFn]()
	registerDoFn[writeListFn]()
}

// WriteVocabulary commits the words of a tokenized PCollection<*document.Batch> to a folder, for
// [AttachRows]: by falling count and then by their bytes, and at most maxRows, unless that is 0.
// The counts are exact, so their memory grows with the number of different words.
func WriteVocabulary(s beam.Scope, folder string, maxRows int, batches beam.PCollection, options ...Option) {
	writeCensus(s, "WriteVocabulary", &censusFn{}, &writeListFn{Folder: []byte(folder), Name: dataset.VocabularyName, Most: maxRows}, batches, options)
}

// WriteLabels is [WriteVocabulary] for the categories that [Read] has found. [FoundLabels] reads them.
func WriteLabels(s beam.Scope, folder string, batches beam.PCollection, options ...Option) {
	writeCensus(s, "WriteLabels", &censusFn{Labels: true}, &writeListFn{Folder: []byte(folder), Name: layout.FoundLabelsName}, batches, options)
}

// FoundLabels returns what a pipeline with [WriteLabels] has left in a folder, the commonest first.
// The list goes when the folder is finished.
func FoundLabels(ctx context.Context, folder string) ([]string, error) {
	return layout.ReadList(ctx, folder, layout.FoundLabelsName)
}

func writeCensus(s beam.Scope, name string, count *censusFn, write *writeListFn, batches beam.PCollection, options []Option) {
	write.JobID, write.Run = jobID(options), runOf(options)
	failures := failuresSoFar(s)
	s = s.Scope("corpuspack." + name)
	beam.ParDo0(s, write, beam.Combine(s, &sumCensusFn{}, beam.ParDo(s, count, batches)), failures)
}

// A census says how often each string occurs.
type census struct{ Counts map[string]int64 }

type censusFn struct {
	Labels bool
	counts map[string]int64
}

func (fn *censusFn) StartBundle(func(census)) { fn.counts = map[string]int64{} }

func (fn *censusFn) ProcessElement(batch *document.Batch, _ func(census)) error {
	if fn.Labels {
		for _, labels := range batch.Labels() {
			for _, cat := range labels.Cats {
				fn.counts[cat.Label]++
			}
		}
		return nil
	}
	if err := batch.CheckTokens(); err != nil {
		return err
	}
	tokens := batch.Tokens()
	counts := make([]int64, tokens.Lexemes.Len())
	for _, word := range tokens.Words {
		counts[word]++
	}
	for i, count := range counts {
		if count > 0 {
			fn.counts[strings.Clone(tokens.Lexemes.Text(uint32(i)))] += count // a key must not keep its batch alive
		}
	}
	return nil
}

func (fn *censusFn) FinishBundle(emit func(census)) {
	emit(census{fn.counts})
	fn.counts = nil
}

type sumCensusFn struct{}

func (*sumCensusFn) CreateAccumulator() census { return census{} }

func (fn *sumCensusFn) AddInput(sum, next census) census { return fn.MergeAccumulators(sum, next) }

func (*sumCensusFn) MergeAccumulators(sum, next census) census {
	if sum.Counts == nil {
		return census{maps.Clone(next.Counts)}
	}
	for text, count := range next.Counts {
		sum.Counts[text] += count
	}
	return sum
}

type writeListFn struct {
	JobID, Name string
	Run         runSetting
	Folder      []byte
	Most        int
}

func (fn *writeListFn) ProcessElement(ctx context.Context, sum census, failures func(*readFailure) bool) error {
	job := findJob(fn.JobID)
	if err := cmp.Or(job.Err(), earliest(failures)); err != nil {
		return job.fail(afterInput, err) // the counts are of part of the input
	}
	list := slices.SortedFunc(maps.Keys(sum.Counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(sum.Counts[b], sum.Counts[a]), strings.Compare(a, b))
	})
	if fn.Most > 0 {
		list = list[:min(len(list), fn.Most)]
	}
	return job.fail(afterInput, layout.WriteList(fn.Run.fence(ctx), string(fn.Folder), fn.Name, list))
}
