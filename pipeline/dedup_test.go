package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/tokenizer"
	"github.com/corpuspack/corpuspack/transforms"
)

// repetitiveTexts has exact copies, chains of near copies, and texts that are too short for a signature.
func repetitiveTexts(seed uint64, count int) (texts []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	word := func() string { return string([]rune{'a' + random.Int32N(26), 'a' + random.Int32N(26), 'x'}) }
	for len(texts) < count {
		var words []string
		switch kind := random.IntN(8); {
		case kind < 2 && len(texts) > 0:
			words = strings.Fields(texts[random.IntN(len(texts))])
		case kind < 5 && len(texts) > 0:
			words = append(strings.Fields(texts[random.IntN(len(texts))])[1:], word())
		default:
			for range 2 + random.IntN(18) {
				words = append(words, word())
			}
		}
		texts = append(texts, strings.Join(words, " "))
	}
	random.Shuffle(count, func(a, b int) { texts[a], texts[b] = texts[b], texts[a] })
	return texts
}

// numberedLines gives each text its number in the metadata. Ids repeat, since they do not tell documents apart.
func numberedLines(texts []string, first, end int) string {
	var lines strings.Builder
	for n := first; n < end; n++ {
		fmt.Fprintf(&lines, `{"id": "%s", "text": %q, "n": %d}`+"\n", idOf(n), texts[n], n)
	}
	return lines.String()
}

func idOf(n int) string { return fmt.Sprint("d", n%97) }

// earliestCopies finds the earliest of each text's cluster in a plain way. It compares only the chosen texts.
func earliestCopies(t *testing.T, method string, texts []string, isChosen func(n int) bool) []int {
	t.Helper()
	rules, _ := tokenizer.Load("en")
	signer, _ := dedup.NewSigner(dedup.MinHash{})
	batch, keys := &document.Batch{}, make([][]string, len(texts))
	for n, text := range texts {
		if batch.Append(document.Record{Text: text}); method == transforms.DedupExact {
			keys[n] = []string{text}
		}
	}
	for n, signature := range signer.Signatures(tokenizer.New(rules), batch) {
		for band := 0; band < signer.Bands && method == transforms.DedupNear; band++ {
			keys[n] = append(keys[n], fmt.Sprint(band, signature[band*signer.BandSize:][:signer.BandSize]))
		}
	}
	earliest, first := make([]int, len(texts)), map[string]int{}
	for n := range texts {
		earliest[n] = n
		for i := 0; i < len(keys[n]) && isChosen(n); i++ {
			if other, found := first[keys[n][i]]; !found {
				first[keys[n][i]] = n
			} else if low, high := min(earliest[n], earliest[other]), max(earliest[n], earliest[other]); low != high {
				for m := range earliest[:n+1] {
					if earliest[m] == high {
						earliest[m] = low
					}
				}
			}
		}
	}
	return earliest
}

func everyText(int) bool { return true }

func droppedCopies(t *testing.T, folder string) (drops []document.Drop) {
	t.Helper()
	d, err := dataset.Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	for drop, err := range d.Drops(t.Context()) {
		if err != nil {
			t.Fatal(err)
		} else if drop.Step == "dedup" {
			drops = append(drops, drop)
		}
	}
	return drops
}

// keptNumbers returns those of [numberedLines], sorted.
func keptNumbers(t *testing.T, folder string) (numbers []int) {
	t.Helper()
	for _, doc := range readAll(t, folder) {
		var n int
		if _, err := fmt.Sscanf(doc.Meta(), `{"n":%d`, &n); err != nil {
			t.Fatalf("%s: %v", doc.Meta(), err)
		}
		numbers = append(numbers, n)
	}
	return slices.Sorted(slices.Values(numbers))
}

// checkDeduplicated compares what a folder has kept, and what its list says, with [earliestCopies].
func checkDeduplicated(t *testing.T, folder, method string, texts []string, isChosen func(n int) bool) {
	t.Helper()
	var wantKept []int
	var wantDrops, gotDrops []string
	for n, earliest := range earliestCopies(t, method, texts, isChosen) {
		if earliest != n {
			wantDrops = append(wantDrops, fmt.Sprintln(idOf(n), method, idOf(earliest)))
		} else if isChosen(n) {
			wantKept = append(wantKept, n)
		}
	}
	for _, drop := range droppedCopies(t, folder) {
		gotDrops = append(gotDrops, fmt.Sprintln(drop.ID, drop.Reason, drop.Kept))
	}
	if got := keptNumbers(t, folder); !slices.Equal(got, wantKept) || !slices.Equal(gotDrops, wantDrops) || len(wantDrops) == 0 {
		t.Errorf("%d documents are kept and %d dropped, which are not the right %d and %d", len(got), len(gotDrops), len(wantKept), len(wantDrops))
	}
}

func forEachMethod(t *testing.T, test func(t *testing.T, method string)) {
	for _, method := range []string{transforms.DedupExact, transforms.DedupNear} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			test(t, method)
		})
	}
}

// dedupJob has every kind of split, and bad records.
func dedupJob(t *testing.T, method string, texts []string) pipeline.Options {
	t.Helper()
	folder, tenth := t.TempDir(), len(texts)/10
	writeFile(t, folder, "a.jsonl.gz", gzipped(t, "{\n"+numberedLines(texts, 0, 4*tenth)))
	writeFile(t, folder, "b.jsonl", numberedLines(texts, 4*tenth, 6*tenth)+"[\n"+numberedLines(texts, 6*tenth, len(texts)-2))
	writeFile(t, folder, "c.jsonl", numberedLines(texts, len(texts)-2, len(texts)-1))
	writeFile(t, folder, "d.jsonl", numberedLines(texts, len(texts)-1, len(texts)))
	return pipeline.Options{Inputs: []string{folder}, Dedup: method, Input: input.Options{SkipErrors: true}, ShardSize: int64(10 * len(texts))}
}

func TestDedupKeepsTheEarliestOfEachCluster(t *testing.T) {
	forEachMethod(t, func(t *testing.T, method string) {
		texts := repetitiveTexts(1, 3000)
		o := dedupJob(t, method, texts)
		checkDeduplicated(t, convert(t, o, o.Inputs...), method, texts, everyText)
		checkSameBytes(t, pipeline.Direct, o)
	})
}

func TestDedupSeesOnlyWhatEarlierStepsKeep(t *testing.T) {
	forEachMethod(t, func(t *testing.T, method string) {
		texts := repetitiveTexts(2, 1000)
		o := dedupJob(t, method, texts)
		o.Where, o.Format = "n % 3 != 0 and doc.tokens > 2", dataset.Pack
		checkDeduplicated(t, convert(t, o, o.Inputs...), method, texts, func(n int) bool { return n%3 != 0 && len(strings.Fields(texts[n])) > 2 })
	})
}

// bulky makes a job pass each batch on in parts.
type bulky struct{ Bytes int }

func init() { transforms.RegisterStep(bulky{}) }

func (bulky) Name() string      { return "bulky" }
func (bulky) NeedsTokens() bool { return false }

func (b bulky) Prepare(context.Context) (transforms.Prepared, error) {
	return transforms.Prepared{AddedBytes: b.Bytes, Apply: func(batch *document.Batch) (*document.Batch, error) { return batch, nil }}, nil
}

func TestDedupFindsDocumentsInPartsOfBatches(t *testing.T) {
	texts := repetitiveTexts(3, 500)
	o := dedupJob(t, transforms.DedupExact, texts)
	o.Steps, o.ShardSize = []transforms.Step{bulky{300_000}}, 0
	checkDeduplicated(t, convert(t, o, o.Inputs...), transforms.DedupExact, texts, everyText)
}

func TestDedupComesBeforeHoldoutAndShuffle(t *testing.T) {
	texts := repetitiveTexts(4, 600)
	o := dedupJob(t, transforms.DedupNear, texts)
	o.Holdout, o.Shuffle = 0.3, true
	out := convert(t, o, o.Inputs...)
	checkDeduplicated(t, out, transforms.DedupNear, texts, everyText)
	for path := range tree(t, out) {
		if strings.HasSuffix(path, ".bin") || strings.Contains(path, "comparison") {
			t.Errorf("%s is left, though nothing can be appended", path)
		}
	}
}

// A job on the input without its copies must make the same labels, codebook, vocabulary and order.
func TestLaterPassesSeeOnlyWhatDedupKeeps(t *testing.T) {
	const line = `{"id": "%d", "text": "Note %s.", "label": %q}` + "\n"
	var all, unique strings.Builder
	for n := range 300 {
		record := fmt.Sprintf(line, n, strings.Repeat("ab"[n%2:][:1], 1+n%50), "kept")
		if n < 50 {
			unique.WriteString(record)
		} else {
			record = fmt.Sprintf(line, n, "bb", "only on copies")
		}
		all.WriteString(record)
	}
	o := pipeline.Options{Format: dataset.Pack, Shuffle: true, Input: input.Options{CatsKey: "label"}}
	o.Vectors.TokenRows = true
	want := contents(t, convert(t, o, writeFile(t, t.TempDir(), "a.jsonl", unique.String())))
	o.Dedup, o.Inputs, o.Output = transforms.DedupExact, []string{writeFile(t, t.TempDir(), "a.jsonl", all.String())}, t.TempDir()
	warnings := strings.Join(mustRun(t, o).Warnings, "\n")
	got := contents(t, o.Output)
	delete(got, "dropped-documents.jsonl")
	got["manifest.json"] = want["manifest.json"]
	checkSameFiles(t, "with copies", got, want)
	if !strings.Contains(warnings, `was kept: 250; the first is "50", a copy of "1"`) {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestAppendsCompareWithAllThatTheFolderHasSeen(t *testing.T) {
	forEachMethod(t, func(t *testing.T, method string) {
		const months, perMonth = 5, 400
		texts, in := repetitiveTexts(5, months*perMonth), t.TempDir()
		o := pipeline.Options{Inputs: []string{in}, Output: t.TempDir(), Dedup: method, Append: true, ShardSize: 10_000}
		var want []int
		stored := map[string]string{}
		for end := perMonth; end <= len(texts); end += perMonth {
			writeFile(t, in, fmt.Sprintf("%05d.jsonl", end), numberedLines(texts, end-perMonth, end))
			mustRun(t, o)
			// An append decides on its documents as one job on all the months so far would.
			earliest, drops := earliestCopies(t, method, texts[:end], everyText), droppedCopies(t, o.Output)
			for n := end - perMonth; n < end; n++ {
				if earliest[n] == n {
					want = append(want, n)
				} else if drop := drops[n-len(want)]; !slices.ContainsFunc(want, func(m int) bool { return earliest[m] == earliest[n] && idOf(m) == drop.Kept }) {
					t.Fatalf("%+v names no stored document of its cluster", drop)
				}
			}
			now := contents(t, o.Output)
			for name, before := range stored {
				if now[name] != before && name != "manifest.json" && name != "dropped-documents.jsonl" {
					t.Errorf("an append has changed %s", name)
				}
			}
			stored = now
		}
		atOnce := keptNumbers(t, convert(t, pipeline.Options{Dedup: method}, in))
		if got := keptNumbers(t, o.Output); !slices.Equal(got, want) || slices.Equal(got, atOnce) != (method == transforms.DedupExact) {
			t.Errorf("the appends keep %d documents, want %d; one job keeps %d", len(got), len(want), len(atOnce))
		}
		if method == transforms.DedupExact {
			checkDeduplicated(t, o.Output, method, texts, everyText)
		}
	})
}

func TestWatchDropsCopiesOfEarlierFiles(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	texts, in, next := repetitiveTexts(6, 300), t.TempDir(), 0
	arrive := func() {
		if next == len(texts) {
			stop()
			return
		}
		if err := os.Rename(writeFile(t, t.TempDir(), "new", numberedLines(texts, next, next+100)), filepath.Join(in, fmt.Sprint(next, ".jsonl"))); err != nil {
			t.Error(err)
		}
		next += 100
	}
	o := pipeline.Options{Inputs: []string{in}, Output: t.TempDir(), Dedup: transforms.DedupExact}
	err := pipeline.Watch(ctx, pipeline.WatchOptions{Options: o, Settle: time.Millisecond, OnWatching: arrive, OnAppend: func(*pipeline.Result) { arrive() }})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	checkDeduplicated(t, o.Output, transforms.DedupExact, texts, everyText)
}

// An append does all that a first job does, and reads the stored signatures too.
func TestDedupResumesAfterAnyFileOperationFails(t *testing.T) {
	t.Parallel()
	texts := repetitiveTexts(7, 10)
	o := pipeline.Options{Inputs: []string{writeFile(t, t.TempDir(), "a.jsonl", numberedLines(texts, 0, 6))}, Dedup: transforms.DedupExact, Format: "jsonl"}
	old := convert(t, o, o.Inputs...)
	o.Append, o.Inputs = true, []string{writeFile(t, t.TempDir(), "b.jsonl", numberedLines(texts, 4, 10))}
	checkEveryFailure(t, o, func() string {
		folder := t.TempDir()
		if err := os.CopyFS(folder, os.DirFS(old)); err != nil {
			t.Fatal(err)
		}
		return folder
	}, func(string) {})
}

// The first run fails at a misaligned span, after its pass and most of its shards. The repair takes away the earliest copies.
func TestARepairIsComparedAgain(t *testing.T) {
	for name, change := range map[string]func(*pipeline.Options){
		"plain":   func(*pipeline.Options) {},
		"holdout": func(o *pipeline.Options) { o.Holdout = 0.01 },
		"shuffle": func(o *pipeline.Options) { o.Shuffle = true },
	} {
		t.Run(name, func(t *testing.T) {
			texts, in := repetitiveTexts(8, 900), t.TempDir()
			lines := func(first, end int) string {
				return strings.ReplaceAll(numberedLines(texts, first, end), "}", `, "spans": []}`)
			}
			writeFile(t, in, "a.jsonl.gz", gzipped(t, lines(0, 300)))
			writeFile(t, in, "b.jsonl", lines(300, 900))
			writeFile(t, in, "c.jsonl", misaligned)
			o := pipeline.Options{Inputs: []string{in}, Output: t.TempDir(), Dedup: transforms.DedupExact, Input: input.Options{EntsKey: "spans"}, ShardSize: 5000}
			change(&o)
			if _, err := pipeline.Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "c.jsonl") {
				t.Fatalf("got %v", err)
			}
			signed := filepath.Join(o.Output, "signatures-00000002.bin")
			if err := os.Link(signed, filepath.Join(in, ".pin")); err != nil {
				t.Fatal(err)
			}
			writeFile(t, in, "a.jsonl.gz", gzipped(t, lines(150, 300)))
			o.Input.SkipErrors = true
			o.OnProgress = func(pipeline.Progress) {
				before, _ := os.Stat(filepath.Join(in, ".pin"))
				if now, err := os.Stat(signed); err == nil && !os.SameFile(before, now) {
					t.Error("the signatures of a file that has not changed were made again")
				}
			}
			mustRun(t, o)
			checkDeduplicated(t, o.Output, transforms.DedupExact, texts, func(n int) bool { return n >= 150 })
		})
	}
}

func TestAMoreTolerantJobIsComparedAgain(t *testing.T) {
	in := t.TempDir()
	writeFile(t, in, "a.jsonl.gz", gzipped(t, `{"id": "first", "text": "a \ud83d b"}`+"\n"+randomLines(1, 300, textRecord)))
	writeFile(t, in, "b.jsonl", `{"id": "second", "text": "a \ufffd b"}`+"\n"+randomLines(2, 300, textRecord))
	o := pipeline.Options{Inputs: []string{in}, Dedup: transforms.DedupExact, Input: input.Options{SkipErrors: true}, ShardSize: 3000}
	for n := int64(1); ; n++ {
		o.Output = t.TempDir()
		ctx, _ := failingAt(t.Context(), 5*n, true)
		if _, err := pipeline.Run(ctx, o); err == nil {
			t.Fatal("no run has stopped after its pass")
		} else if contents(t, o.Output)[".comparison.json"] != "" {
			break
		}
	}
	o.Input.ReplaceInvalid = true
	mustRun(t, o)
	if !slices.ContainsFunc(droppedCopies(t, o.Output), func(d document.Drop) bool { return d.ID == "second" && d.Kept == "first" }) {
		t.Error("the record that was skipped at first is not the one that is kept")
	}
}

func TestARecordWithBadSpansIsNeverTheOneThatStays(t *testing.T) {
	line := func(n int, city string, end int) string {
		return fmt.Sprintf(`{"id": "%d", "text": "We flew to %s in May.", "n": %d, "spans": [[11, %d, "LOC"]]}`+"\n", n, city, n, end)
	}
	forEachMethod(t, func(t *testing.T, method string) {
		const good, bad = 16, 14
		in := t.TempDir()
		writeFile(t, in, "a.jsonl", line(0, "Dakar", good)+line(1, "Paris", bad)+line(2, "Paris", good)+line(3, "Paris", good)+line(4, "Paris", bad)+line(5, "Tunis", bad))
		o := pipeline.Options{Inputs: []string{in}, Output: t.TempDir(), Dedup: method, Where: "n > 0", Input: input.Options{EntsKey: "spans"}}
		if _, err := pipeline.Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Fatalf("got %v", err)
		}
		o.Input.SkipErrors = true // it goes on from the same signatures
		mustRun(t, o)
		writeFile(t, in, "repaired.jsonl", line(6, "Tunis", good))
		o.Append = true
		skipped, kept, drops := mustRun(t, o).Manifest.Skipped, keptNumbers(t, o.Output), droppedCopies(t, o.Output)
		if skipped != 3 || !slices.Equal(kept, []int{2, 6}) || len(drops) != 1 || drops[0].ID != "3" || drops[0].Kept != "2" {
			t.Errorf("%v are kept and %d skipped, with the drops %+v", kept, skipped, drops)
		}
	})
}

func TestATextThatCannotBeTokenizedIsNeverTheOneThatStays(t *testing.T) {
	rules, refused := t.TempDir(), "one two three four "+strings.Repeat("a", 40_000)
	writeFile(t, rules, "a.rules", "infixes\n (?=a*b)")
	in := writeFile(t, t.TempDir(), "a.jsonl", numberedLines([]string{refused, refused, strings.ToUpper(refused)}, 0, 3))
	forEachMethod(t, func(t *testing.T, method string) {
		o := pipeline.Options{Inputs: []string{in}, Output: t.TempDir(), Dedup: method, Tokenizer: rules, Input: input.Options{SkipErrors: true}}
		if m := mustRun(t, o).Manifest; m.Documents != 1 || m.Skipped != 2 {
			t.Errorf("%d documents are written and %d skipped, with the drops %v", m.Documents, m.Skipped, m.Drops)
		}
	})
}
