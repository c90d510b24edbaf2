package transforms

import (
	"context"
	"crypto/rand"
	"io"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/extsort"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/replace"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/wordcount"
)

func init() {
	registerElement[countsFile]()
	registerDoFn[countStringsFn]()
	registerDoFn[writeListFn]()
	registerDoFn[removeCountsFn]()
}

// WriteVocabulary commits the words of a tokenized PCollection<*document.Batch> to a folder, for
// [AttachRows]: by falling count and then by their bytes, and at most maxRows, unless that is 0.
// The counts are exact. They go through temporary files and hidden files in the folder, so memory grows only with the words that are kept.
func WriteVocabulary(s beam.Scope, folder string, maxRows int, batches beam.PCollection, options ...Option) {
	writeCommonest(s, "WriteVocabulary", listSetting{Folder: []byte(folder), Name: dataset.VocabularyName, Most: maxRows}, batches, options)
}

// WriteLabels is [WriteVocabulary] for the categories that [Read] has found. [FoundLabels] reads them.
func WriteLabels(s beam.Scope, folder string, batches beam.PCollection, options ...Option) {
	writeCommonest(s, "WriteLabels", listSetting{Folder: []byte(folder), Name: layout.FoundLabelsName, Labels: true}, batches, options)
}

// FoundLabels returns what a pipeline with [WriteLabels] has left in a folder, the commonest first.
// The list is removed when the folder is finished.
func FoundLabels(ctx context.Context, folder string) ([]string, error) {
	return layout.ReadList(ctx, folder, layout.FoundLabelsName)
}

// A listSetting says which strings to count, and where to list them.
type listSetting struct {
	JobID, Name string
	Run         runSetting
	Folder      []byte
	Labels      bool // count the labels of categories instead of words
	Most        int
}

func (l listSetting) path(file countsFile) string { return storage.Join(string(l.Folder), file.Name) }

func (l listSetting) fail(err error) error { return findJob(l.JobID).fail(afterInput, err) }

// A countsFile is the counts of one bundle, in the folder. Only its name crosses a shuffle, since the local runners hold in memory all that does.
type countsFile struct {
	Name string
	Run  extsort.Run
}

func writeCommonest(s beam.Scope, name string, list listSetting, batches beam.PCollection, options []Option) {
	list.JobID, list.Run = jobID(options), runOf(options)
	failures := failuresSoFar(s)
	s = enter(s, name, options)
	files := beam.ParDo(s, &countStringsFn{List: list}, batches)
	used := beam.ParDo(s, &writeListFn{List: list}, beam.Impulse(s), beam.SideInput{Input: files}, failures)
	// The files are removed in a later stage, since a runner may repeat the one that reads them.
	beam.ParDo0(s, &removeCountsFn{List: list}, beam.Reshuffle(s, used))
}

type countStringsFn struct {
	List    listSetting
	counter *wordcount.Counter
	tally   *wordcount.Tally
}

func (fn *countStringsFn) StartBundle(func(countsFile)) {
	fn.counter = wordcount.NewCounter()
	fn.tally = fn.counter.NewTally()
}

func (fn *countStringsFn) ProcessElement(batch *document.Batch, _ func(countsFile)) error {
	if fn.List.Labels {
		return fn.List.fail(fn.countLabels(batch))
	}
	if err := batch.CheckTokens(); err != nil {
		return err
	}
	return fn.List.fail(fn.tally.Add(batch, 0))
}

func (fn *countStringsFn) countLabels(batch *document.Batch) error {
	counts := map[string]int64{}
	for _, labels := range batch.Labels() {
		for _, cat := range labels.Cats {
			counts[cat.Label]++
		}
	}
	for label, count := range counts {
		word := wordcount.Word{Text: strings.Clone(label), Tokens: count} // it must not keep its batch alive
		if err := fn.counter.Add(word); err != nil {
			return err
		}
	}
	return nil
}

// FinishBundle gives the file a random name, so that the file of an attempt that the runner has discarded is never read.
func (fn *countStringsFn) FinishBundle(ctx context.Context, emit func(countsFile)) error {
	counter, tally := fn.counter, fn.tally
	fn.counter, fn.tally = nil, nil
	defer counter.Close()
	if err := tally.Flush(); err != nil {
		return fn.List.fail(err)
	}
	file := countsFile{Name: layout.CountsPrefix + rand.Text()}
	err := layout.CommitUnfinished(fn.List.Run.fence(ctx), string(fn.List.Folder), file.Name, func(w io.Writer) (err error) {
		file.Run, err = counter.WriteRun(ctx, w)
		return err
	})
	if err == nil {
		emit(file)
	}
	return fn.List.fail(err)
}

type writeListFn struct{ List listSetting }

func (fn *writeListFn) ProcessElement(ctx context.Context, _ []byte, next func(*countsFile) bool, failures func(*failure) bool, emit func(countsFile)) error {
	if err := earliest(failures); err != nil {
		return fn.List.fail(err) // the counts are of part of the input
	}
	files := slices.Collect(values(next))
	list, err := fn.commonest(ctx, files)
	if err == nil {
		err = layout.WriteList(fn.List.Run.fence(ctx), string(fn.List.Folder), fn.List.Name, list)
	}
	if err != nil {
		return fn.List.fail(err)
	}
	for _, file := range files {
		emit(file)
	}
	return nil
}

func (fn *writeListFn) commonest(ctx context.Context, files []countsFile) (list []string, _ error) {
	counter := wordcount.NewCounter()
	defer counter.Close()
	open := func(file countsFile) (run extsort.Stored, err error) {
		run = extsort.Stored{Run: file.Run, Name: fn.List.path(file)}
		run.File, err = storage.Ranges(ctx, run.Name)
		return run, err
	}
	for run, err := range storage.Each(files, storage.IsRemote(string(fn.List.Folder)), open) {
		if err != nil {
			return nil, err
		}
		counter.AddStored(run)
	}
	ranking, err := counter.Rank(ctx)
	if err != nil {
		return nil, err
	}
	defer ranking.Close()
	for word, err := range ranking.All() {
		if err != nil {
			return nil, err
		}
		if list = append(list, word.Text); len(list) == fn.List.Most {
			break
		}
	}
	return list, nil
}

type removeCountsFn struct{ List listSetting }

func (fn *removeCountsFn) ProcessElement(ctx context.Context, file countsFile) error {
	return fn.List.fail(replace.Remove(fn.List.Run.fence(ctx), fn.List.path(file)))
}
