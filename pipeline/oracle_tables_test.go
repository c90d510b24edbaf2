//go:build oracle

package pipeline_test

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/testing/oracle"
	"github.com/corpuspack/corpuspack/pipeline"
)

type object = map[string]any

// readWithOracles returns the rows that each of the other tools finds in a folder.
func readWithOracles(t *testing.T, folder string) (rows map[string][]object) {
	t.Helper()
	pins, err := os.ReadFile("../.ci/requirements.txt")
	version := regexp.MustCompile(`(?m)^datasets==(\S+)`).FindSubmatch(pins)
	if version == nil {
		t.Fatalf("datasets is not pinned: %v", err)
	}
	oracle.Ask(t, &rows, "table_readers.py", folder, string(version[1]))
	if len(rows) != 3 {
		t.Fatalf("%d readers answered", len(rows))
	}
	return rows
}

// asJSON returns a value as package json would decode it.
func asJSON(t *testing.T, value any) (decoded any) {
	t.Helper()
	encoded, err := json.Marshal(value)
	if err != nil || json.Unmarshal(encoded, &decoded) != nil {
		t.Fatal(err)
	}
	return decoded
}

// checkOtherTools compares every column with what is wanted. The fields of "meta" are columns in JSON Lines.
func checkOtherTools(t *testing.T, format, folder string, want []object) {
	t.Helper()
	for reader, rows := range readWithOracles(t, folder) {
		if len(rows) != len(want) {
			t.Fatalf("%s finds %d rows, want %d", reader, len(rows), len(want))
		}
		for i, got := range rows {
			wanted := asJSON(t, want[i]).(object)
			if format == "parquet" {
				got["meta"] = asJSON(t, json.RawMessage(got["meta"].(string)))
			} else {
				meta := wanted["meta"].(object)
				delete(wanted, "meta")
				for name, value := range meta {
					wanted[name] = value
				}
			}
			if !reflect.DeepEqual(got, wanted) {
				t.Fatalf("%s, row %d: got %v, want %v", reader, i, got, wanted)
			}
		}
	}
}

func TestOracleTablesHaveTheRecords(t *testing.T) {
	t.Parallel()
	texts := []string{"Zoë can't say \"no\".", "", "a\r\nb\x00\u2028\u202e\\", "日本語 🦉", strings.Repeat("Long text. ", 300)}
	var lines strings.Builder
	var want []object
	for i := range 6000 {
		id, text := fmt.Sprint("doc\u202e", i), texts[i%len(texts)]
		meta := object{"n": i, "share": 0.5, "source": object{"tags": []string{"é", fmt.Sprint(i)}}}
		want = append(want, object{"id": id, "text": text, "meta": meta})
		line, _ := json.Marshal(object{"id": id, "text": text, "n": meta["n"], "share": meta["share"], "source": meta["source"]})
		fmt.Fprintf(&lines, "%s\n", line)
	}
	path := writeFile(t, t.TempDir(), "in.jsonl.gz", gzipped(t, lines.String()))
	for _, format := range tableFormats {
		t.Run(format, func(t *testing.T) {
			checkOtherTools(t, format, convert(t, pipeline.Options{Format: format, ShardSize: 2_500_000}, path), want)
		})
	}
}

func TestOracleTablesHaveLabelsAndTokens(t *testing.T) {
	t.Parallel()
	const labelled = `{"id": "a", "text": "Zoë can't visit Oslo", "topic": "travel", "places": "[[16, 20, \"PLACE\"]]"}` + "\n" +
		`{"id": "b", "text": "Toast  it", "topic": "food", "places": "[]"}` + "\n"
	path := writeFile(t, t.TempDir(), "in.jsonl", strings.Repeat(labelled, 100))
	for _, format := range tableFormats {
		cats := func(food, travel float64) any {
			if format == "jsonl" {
				return object{"food": food, "travel": travel}
			}
			return []object{{"label": "food", "score": food}, {"label": "travel", "score": travel}}
		}
		pair := []object{{
			"id": "a", "text": "Zoë can't visit Oslo", "meta": object{"topic": "travel", "places": `[[16, 20, "PLACE"]]`},
			"cats": cats(0, 1), "ents": []object{{"start": 16, "end": 20, "label": "PLACE", "kb_id": "", "id": ""}},
		}, {
			"id": "b", "text": "Toast  it", "meta": object{"topic": "food", "places": "[]"}, "cats": cats(1, 0), "ents": []object{},
		}}
		lists := []object{{
			"tokens": []string{"Zoë", "ca", "n't", "visit", "Oslo"}, "spaces": []bool{true, false, true, true, false},
			"norm": []string{"", "can", "not", "", ""}, "ent_iob": []int{2, 2, 2, 2, 3}, "ent_type": []string{"", "", "", "", "PLACE"},
		}, {
			"tokens": []string{"Toast", " ", "it"}, "spaces": []bool{true, false, false},
			"norm": []string{"", "", ""}, "ent_iob": []int{2, 2, 2}, "ent_type": []string{"", "", ""},
		}}
		for _, attrs := range []string{"", "NORM,ENT_IOB,ENT_TYPE"} {
			t.Run(format+" "+attrs, func(t *testing.T) {
				var want []object
				for i := range 200 {
					for name, list := range lists[i%2] {
						if attrs != "" {
							pair[i%2][name] = list
						}
					}
					want = append(want, pair[i%2])
				}
				o := pipeline.Options{Format: format, Attrs: attrs, ShardSize: 5000, Input: input.Options{CatsKey: "topic", EntsKey: "places"}}
				checkOtherTools(t, format, convert(t, o, path), want)
			})
		}
	}
}

// The first shard has no label and no metadata, and a reader takes the schema from that one.
func TestOracleParquetIsOneTableWhateverItsShardsHold(t *testing.T) {
	t.Parallel()
	plain := writeFile(t, t.TempDir(), "plain.txt", strings.Repeat("No labels. ", 200))
	o := pipeline.Options{Format: "parquet", Attrs: document.AllAttrs.String(), ShardSize: 1000}
	folder := convert(t, o, plain, spaCysFile, sampleTreebank)
	docs := slices.Concat(readAll(t, convert(t, pipeline.Options{}, plain)), readAll(t, spaCysFile), readAll(t, convert(t, pipeline.Options{}, sampleTreebank)))
	for reader, rows := range readWithOracles(t, folder) {
		if len(rows) != len(docs) {
			t.Fatalf("%s finds %d rows, want %d", reader, len(rows), len(docs))
		}
		spans := 0
		for i, doc := range docs {
			lemmas, heads := []string{}, []int{}
			for token := range doc.Len() {
				lemmas, heads = append(lemmas, doc.Value(document.Lemma, token)), append(heads, doc.Number(document.Head, token))
			}
			row := rows[i]
			if got, want := []any{row["id"], row["text"], row["lemma"], row["head"]}, asJSON(t, []any{doc.ID(), doc.Text(), lemmas, heads}); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %v, want %v", reader, got, want)
			}
			groups, _ := row["spans"].([]any)
			for g, group := range doc.Extras().SpanGroups {
				for n, span := range group.Spans {
					got := groups[g].(object)["spans"].([]any)[n].(object)
					if got["start"] != float64(span.StartChar) || got["end"] != float64(span.EndChar) || got["label"] != span.Label.Text {
						t.Errorf("%s: got %v, want %+v", reader, got, span)
					}
					spans++
				}
			}
		}
		if spans == 0 {
			t.Error("the sample has no spans")
		}
	}
}
