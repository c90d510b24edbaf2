package input_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
)

func textRecord(text string) string { return fmt.Sprintf("{\"text\":%q}\n", text) }

// readEveryWay calls check with the documents of a folder t, which holds the files, however it is reached.
func readEveryWay(t *testing.T, options input.Options, files map[string]string, check func(way string, got []document.Record, err error)) {
	t.Helper()
	all := map[string]string{}
	var forward, backward []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		all["in/t/"+name] = files[name]
		forward = append(forward, "t/"+name, files[name])
		backward = append([]string{"t/" + name, files[name]}, backward...)
	}
	all["a.tar"], all["b.tgz"], all["c.zip"] = tarred(forward...), gzipped(tarred(backward...)), zipped(backward...)
	inFolder(t, all)
	for _, way := range []string{"in", "in/t", "in/t/*", "in/**/*", "in/t/**/*.*", "a.tar", "b.tgz", "c.zip"} {
		var got []document.Record
		plan, err := input.NewPlan(t.Context(), []string{way}, options)
		if err == nil {
			got, err = readSplits(t, plan)
		}
		slices.SortFunc(got, func(a, b document.Record) int { return strings.Compare(a.Text, b.Text) })
		check(way, got, err)
	}
}

func texts(records []document.Record) string {
	var all []string
	for _, r := range records {
		all = append(all, r.Text)
	}
	return strings.Join(all, " ")
}

func TestLeftoversArePassedOver(t *testing.T) {
	files := map[string]string{
		"part-0.json": textRecord("a"), "_intro.txt": "b", "_posts/c.txt": "c", "_metadata.txt": "d", "_tmp.txt": "e",
		"_started_here.txt": "f", "x/_metadata/g.txt": "g", "_temporary_notes.txt": "h",
	}
	for _, name := range []string{
		"_temporary/0/task_1/part-0.json", "x/_temporary/0/_temporary/attempt_1/part-0.json", "_SUCCESS", "_metadata", "_common_metadata",
		"_started_12", "_committed_12", "_committed_vacuum34", "_logs/history/job.xml", "__magic/job-1/part-0.json", "__magic_job-7/part-0.json.pending",
		"x_$folder$", "part-1.json._COPYING_", "part-0.json.crc", "-ext-10000/000000_0", "_tmp.-ext-10002/a.json", "_task_tmp.-ext-10002/a.json",
		"_tmp.000000_0", "_tmp.out/a.json", "_SCRATCH0.5/a.json", "_impala_insert_staging/a.json", "_checkpoint/offsets/0",
	} {
		files[name] = textRecord("leftover")
	}
	readEveryWay(t, input.Options{}, files, func(way string, got []document.Record, err error) {
		if texts(got) != "a b c d e f g h" || err != nil {
			t.Errorf("%s: got %s, %v", way, texts(got), err)
		}
	})
	for pattern, want := range map[string]string{"in/t/x": "in/t/x/_temporary", "in/t/x/**/*.*": "in/t/x/_temporary", "in/t/{p,_SU}*": "in/t/_SUCCESS, in/t/part-0.json.crc, in/t/part-1.json._COPYING_"} {
		if got := filepath.ToSlash(fmt.Sprint(mustPlan(t, input.Options{}, pattern).Warnings)); !strings.HasSuffix(got, "is not read: "+want+"]") {
			t.Errorf("%s: got %s", pattern, got)
		}
	}
	for _, named := range []string{"in/t/_temporary/0/task_1/part-0.json", "in/t/_temporary", "in/t/_SUCCESS"} {
		if got := texts(mustRead(t, mustPlan(t, input.Options{}, named))); got != "leftover" {
			t.Errorf("%s: got %s", named, got)
		}
	}
}

func TestATablesFilesInAFolderWithAnUnderscoreAreNotItsRows(t *testing.T) {
	files := map[string]string{
		"flat/part-00000.json": textRecord("a"), "flat/_posts/part-1.txt": "b", "split/k=1/part-00000.json": textRecord("c"),
		"split/_k=2/part-00000.json": textRecord("d"), "mine/_raw/part-00000.json": textRecord("e"),
	}
	for _, name := range []string{"flat/_tmp/part-00000.json", "flat/_temporary0/0/part-r-00001.json", "split/_staging/k=1/part-00000.json"} {
		files[name] = textRecord("leftover")
	}
	readEveryWay(t, input.Options{}, files, func(way string, got []document.Record, err error) {
		if texts(got) != "a b c d e" || err != nil {
			t.Errorf("%s: got %s, %v", way, texts(got), err)
		}
	})
}

const sparkName = "part-00000-0a1b2c3d-0000-"

var (
	databricksTable = map[string]string{
		"_committed_1": `{"added":["part-0-tid-1-a.json"],"removed":[]}`, "part-0-tid-1-a.json": textRecord("replaced"), "older.json": textRecord("replaced"),
		"_started_2": "", "_committed_2": `{"added":["part-0-tid-2-b.json"],"removed":["part-0-tid-1-a.json","older.json"]}`,
		"part-0-tid-2-b.json": textRecord("a"), "part-0-tid-2-c.json": textRecord("a failed task"),
		"_started_3": "", "part-0-tid-3-a.json": textRecord("a failed job"),
		"part-0-tid-4-a.json": textRecord("b"), // whose marks have been vacuumed
		"_intro.txt":          "c",
	}
	streamedTable = map[string]string{
		"_spark_metadata/9.compact":     "v1\n" + `{"path":"file:///moved/k=1/` + sparkName + `a%20b.json","action":"add"}`,
		"_spark_metadata/10":            "v1\n" + `{"path":"file:///moved/k=2/` + sparkName + `b.json","action":"add"}`,
		"_spark_metadata/11":            "v1",
		"k=1/" + sparkName + "a b.json": textRecord("a"), "k=2/" + sparkName + "b.json": textRecord("b"), "k=2/" + sparkName + "c.json": textRecord("a failed batch"),
		"_intro.txt": "c",
	}
)

func TestOnlyCommittedFilesAreRead(t *testing.T) {
	for _, files := range []map[string]string{databricksTable, streamedTable} {
		readEveryWay(t, input.Options{}, files, func(way string, got []document.Record, err error) {
			if texts(got) != "a b c" || err != nil {
				t.Errorf("%s: got %s, %v", way, texts(got), err)
			}
		})
	}
	plan := mustPlan(t, input.Options{}, "in/t/k=2")
	if got := texts(mustRead(t, plan)); got != "b" || !strings.Contains(fmt.Sprint(plan.Warnings), "has not committed") {
		t.Errorf("one partition gives %s and %s", got, plan.Warnings)
	}
}

func TestTablesWhoseRowsAreUnknownAreRefused(t *testing.T) {
	const data = "part-0-tid-1-a.parquet"
	rows := asParquet(cleanRows)
	for want, files := range map[string]map[string]string{
		"t: this is a Delta table":              {"_delta_log/00000000000000000000.json": "{}", "k=1/" + data: rows},
		"t: this is a Hudi table":               {".hoodie/hoodie.properties": "", "k=1/" + data: rows},
		"t: this is an Iceberg table":           {"metadata/00001-0a-1b.metadata.json": "{}", "data/k=1/" + data: rows},
		"t: this is a transactional Hive table": {"delta_0000001_0000001_0000/" + data: rows},
		"t: its log _committed_1 is cut short":  {"_committed_1": `{"added":["pa`, data: rows},
		"t: its log _spark_metadata/0 is cut":   {"_spark_metadata/0": "v1\n{\"pa", data: rows},
	} {
		readEveryWay(t, input.Options{SkipErrors: true}, files, func(way string, got []document.Record, err error) {
			if len(got) > 0 || !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s: got %d documents and %v, want %s", way, len(got), err, want)
			}
		})
		for name := range files {
			if !strings.HasSuffix(name, data) {
				continue
			}
			if _, err := input.NewPlan(t.Context(), []string{filepath.Dir("in/t/" + name)}, input.Options{}); strings.Contains(name, "=") && !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("one partition gives %v, want %s", err, want)
			}
			if got := mustRead(t, mustPlan(t, input.Options{}, "in/t/"+name)); len(got) != len(cleanRows) {
				t.Errorf("%s by name gives %d documents", name, len(got))
			}
		}
	}
}

func TestATarThatIsReadOnceIsRightOrRefused(t *testing.T) {
	mark, file := []string{"_started_1", ""}, []string{"part-0-tid-1-a.json", textRecord("a failed job")}
	got, _, err := readFile(t, input.Options{}, "a.zip", zipped("a.tar", tarred(slices.Concat(mark, file)...)))
	if len(got) > 0 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	_, _, err = readFile(t, input.Options{SkipErrors: true}, "a.zip", zipped("a.tar", tarred(slices.Concat(file, mark)...)))
	if !strings.Contains(fmt.Sprint(err), "later members change how part-0-tid-1-a.json") {
		t.Errorf("got %v", err)
	}
}

func TestAppendingAndWatchingFollowCommits(t *testing.T) {
	inFolder(t, databricksTable)
	arrivals, err := input.NewArrivals(t.Context(), []string{"."}, input.Options{}, 0)
	if err != nil {
		t.Fatal(err)
	}
	_, _, _ = arrivals.Next(t.Context(), nil, nil) // it only sees them
	time.Sleep(time.Millisecond)
	plan, _, err := arrivals.Next(t.Context(), nil, nil)
	if err != nil || texts(mustRead(t, plan)) != "c a b" {
		t.Fatalf("got %v, %v", plan, err)
	}
	stored := &dataset.Manifest{Inputs: mustPlan(t, input.Options{}, "older.json").Inputs()}
	_, _, watchErr := arrivals.Next(t.Context(), stored, nil)
	_, appendErr := mustPlan(t, input.Options{}, ".").Beyond(t.Context(), stored)
	for _, err := range []error{watchErr, appendErr} {
		if !strings.Contains(fmt.Sprint(err), "older.json: the output holds this file's rows") {
			t.Errorf("got %v", err)
		}
	}
}

func TestPartitionColumnsAreFields(t *testing.T) {
	type textRow struct {
		Text string `parquet:"text"`
	}
	type labelledRow struct {
		Text  string `parquet:"text"`
		Label string `parquet:"label"`
	}
	files := map[string]string{
		"label=pos/n=007/a.parquet":                      asParquet([]textRow{{"a"}}),
		"label=7/n=-2/b.json":                            textRecord("b"),
		"label=a%2Fb+%22%zz/x/n=3/c.csv":                 "text,own\nc,1\n",
		"label=__HIVE_DEFAULT_PARTITION__/n=4/k=v.jsonl": `{"text":"d"} ` + "\r\n",
		"label=neg/n=5/e.json":                           `[{"n":"5","label":"old","text":"e","in":{"n":1}}]`,
		"f.parquet":                                      asParquet([]textRow{{"f"}}),
		"g.jsonl":                                        textRecord("g"),
		"label=pos/n=6/h.txt":                            "h",
		"label=neg/n=8/i.jsonl":                          `{"text":"i","s":NaN,"label":"old"}`,
		"label=neg/n=8/j.csv":                            "text,label\nj,old\n",
		"label=neg/n=8/k.parquet":                        asParquet([]labelledRow{{"k", "old"}}),
	}
	want := []string{
		`{"label":"pos","n":7}`, `{"label":"7","n":-2}`, `{"own":"1","label":"a/b+\"%zz","n":3}`, `{"label":null,"n":4}`,
		`{"n":"5","label":"old","in":{"n":1}}`, `{"label":null,"n":null}`, "", "",
		`{"s":null,"label":"old","n":8}`, `{"label":"old","n":8}`, `{"label":"neg","n":8}`,
	}
	for _, noMeta := range []bool{false, true} {
		readEveryWay(t, input.Options{NoMeta: noMeta, SplitSize: 8}, files, func(way string, got []document.Record, err error) {
			if len(got) != len(want) || err != nil {
				t.Fatalf("%s: got %v, %v", way, got, err)
			}
			for i, r := range got {
				if noMeta && r.Meta != "" || !noMeta && r.Meta != want[i] {
					t.Errorf("%s: got %s, want %s", way, r.Meta, want[i])
				}
			}
		})
	}
	if got := mustRead(t, mustPlan(t, input.Options{IDKey: "n"}, "in/t/label=7")); fmt.Sprint(got) != "[{-2 b }]" {
		t.Errorf("below one partition: got %v", got)
	}
}

func TestAPartitionDoesNotMendABrokenRecord(t *testing.T) {
	for _, broken := range []string{`{"text":"a}`, `{"text":"a",}`, `{"text":"a","b":{"c":1}`, `{"text":"a"`, `{}`, `{"text":"a","k":}`} {
		inFolder(t, map[string]string{"in/k=1/a.jsonl": broken})
		if got, _, err := readInputs(t, input.Options{}, "in"); err == nil {
			t.Errorf("%s gives %v", broken, got)
		}
	}
}

func TestAGlobPassesALoopOfLinksAsAWalkDoes(t *testing.T) {
	inFolder(t, map[string]string{"lp/a.txt": "a", "lp/d/b.txt": "b", "lp/z.txt": "z", "elsewhere/c.txt": "c"})
	if err := errors.Join(os.Symlink("..", "lp/d/up"), os.Symlink("../elsewhere", "lp/e"), os.Symlink("../lp/d", "elsewhere/back")); err != nil {
		t.Skip("this system makes no links:", err)
	}
	want := mustRead(t, mustPlan(t, input.Options{}, "lp"))
	for _, pattern := range []string{"lp/**/*.txt", "lp/**/*", "lp/**", "lp/*"} {
		if got := mustRead(t, mustPlan(t, input.Options{}, pattern)); !slices.Equal(got, want) || len(got) != 4 {
			t.Errorf("%s: got %v, want %v", pattern, got, want)
		}
	}
	_ = os.Symlink("self", "lp/self")
	if _, err := input.NewPlan(t.Context(), []string{"lp/**/*.txt"}, input.Options{}); !strings.HasPrefix(filepath.ToSlash(fmt.Sprint(err)), "lp/self: ") {
		t.Errorf("got %v", err)
	}
}
