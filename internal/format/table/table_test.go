package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/row"
	"github.com/corpuspack/corpuspack/internal/testing/doctest"
)

var everything = row.Columns{LabelKinds: row.AllLabels.LabelKinds, Tokens: true, Attrs: document.AllAttrs}

// awkward has what a line of JSON cannot keep as it is.
var awkward = []document.Record{
	{ID: "plain", Text: "Two words.", Meta: `{"a":1,"b":[1.0,1e400,{"c":null}]}`},
	{},
	{ID: "a\n\"\u202e", Text: "\x00\r\n\u2028\U0001F600\\"},
	{ID: "empty object", Meta: `{}`},
	{ID: "spaced", Meta: ` { "a" : "\u00e9\/" , "\u0061" : 2 } `},
	{ID: "clash", Meta: `{"text":"inner","z":1,"id":2,"meta":3}`},
	{ID: "like a clash", Meta: `{"meta":{"id":2}}`},
	{ID: "like columns", Meta: `{"cats":1,"tokens":2,"spans":{"x":3},"last":"\u202e"}`},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func forEachKind(t *testing.T, test func(*testing.T, Kind)) {
	t.Run("jsonl", func(t *testing.T) { test(t, JSONL) })
	t.Run("parquet", func(t *testing.T) { test(t, Parquet) })
}

func write(t *Table) []byte {
	var file bytes.Buffer
	must(t.WriteTo(&file))
	return file.Bytes()
}

func fileOf(kind Kind, columns row.Columns, batches ...*document.Batch) []byte {
	var tables []*Table
	for _, batch := range batches {
		tables = append(tables, must(Encode(kind, batch, columns)))
	}
	return write(must(Join(tables...)))
}

func open(kind Kind, file []byte) (*Table, error) {
	return Open(kind, io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
}

func readAll(kind Kind, file []byte) (docs []document.Doc, _ error) {
	table, err := open(kind, file)
	if err != nil {
		return nil, err
	}
	for doc, err := range document.Each(table.Batches()) {
		if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
	return docs, nil
}

func randomBatches(seed uint64, count int) (batches []*document.Batch) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range count {
		batches = append(batches, doctest.Random(random, 8, document.AllAttrs))
	}
	return batches
}

func TestRecordsComeBackExactly(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind Kind) {
		for _, columns := range []row.Columns{{}, row.AllLabels} {
			var got []document.Record
			for _, doc := range must(readAll(kind, fileOf(kind, columns, document.NewBatch(awkward[:3]...), document.NewBatch(), document.NewBatch(awkward[3:]...)))) {
				got = append(got, doc.Record())
			}
			if !slices.Equal(got, awkward) {
				t.Errorf("%v: got %q", columns, got)
			}
		}
	})
}

func TestTokensAndLabelsComeBack(t *testing.T) {
	describe := func(doc document.Doc, columns row.Columns) string {
		described := fmt.Sprintf("%q %+v", doc.Record(), must(labels.Of(doc)))
		if _, tokens, _ := strings.Cut(doctest.Describe(doc), "\n"); columns.Tokens {
			described += tokens
		}
		return described
	}
	forEachKind(t, func(t *testing.T, kind Kind) {
		for _, columns := range []row.Columns{everything, row.AllLabels} {
			batches := randomBatches(1, 30)
			var got, want []string
			for _, batch := range batches {
				for doc := range batch.Docs() {
					want = append(want, describe(doc, columns))
				}
			}
			for _, doc := range must(readAll(kind, fileOf(kind, columns, batches...))) {
				got = append(got, describe(doc, columns))
			}
			if len(got) != len(want) {
				t.Fatalf("got %d documents, want %d", len(got), len(want))
			}
			for i := range want {
				if got[i] != want[i] {
					t.Fatalf("%v: got\n%s\nwant\n%s", columns, got[i], want[i])
				}
			}
		}
	})
}

func TestUnknownSpacesComeBack(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind Kind) {
		batch, _ := must(document.FromWords([]string{"a", "b"}, nil)).Batch()
		if doc := must(readAll(kind, fileOf(kind, row.Columns{Tokens: true}, batch)))[0]; doc.Text() != "a b " || !doc.Extras().UnknownSpaces {
			t.Errorf("got %s", doctest.Describe(doc))
		}
	})
}

func TestJoiningFilesGivesTheBytesOfJoiningPieces(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind Kind) {
		batches := randomBatches(2, 6)
		first, second := must(open(kind, fileOf(kind, everything, batches[:2]...))), must(open(kind, fileOf(kind, everything, batches[2:]...)))
		if !bytes.Equal(write(must(Join(first, second))), fileOf(kind, everything, batches...)) {
			t.Error("the files differ")
		}
		if _, err := Join(first, must(Encode(kind, document.NewBatch(awkward...), row.Columns{}))); err == nil {
			t.Error("tables of different columns were joined")
		}
	})
}

func TestALabelWithoutAColumnIsRefused(t *testing.T) {
	batch := document.NewBatch(awkward[0]).WithLabels([]document.Labels{{Stored: document.Standoff{HasEntities: true}}})
	_, err := Encode(Parquet, batch, row.Columns{LabelKinds: document.LabelKinds{Cats: true}})
	if missing, is := errors.AsType[*MissingColumnError](err); !is || missing.Column != "ents" || missing.ID != "plain" {
		t.Errorf("got %v", err)
	}
}

func TestAnyZstdReaderGetsOnlyTheLines(t *testing.T) {
	file := fileOf(JSONL, row.Columns{}, document.NewBatch(awkward[5]), document.NewBatch(awkward[3]))
	const want = `{"id": "clash", "text": "", "z": 1, "meta": {"text": "inner", "id": 2, "meta": 3}}` + "\n" + `{"id": "empty object", "text": ""}` + "\n"
	if got := must(must(zstd.NewReader(nil)).DecodeAll(file, nil)); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestTheLibraryReadsTheParquet(t *testing.T) {
	type span struct {
		Start int32  `parquet:"start"`
		Label string `parquet:"label"`
	}
	type group struct {
		Name  string `parquet:"name"`
		Spans []span `parquet:"spans,list"`
	}
	type record struct {
		ID     string  `parquet:"id"`
		Meta   string  `parquet:"meta"`
		Groups []group `parquet:"spans,list,optional"`
	}
	groups := []document.StandoffGroup{{Name: "none"}, {Name: "sc", Spans: []document.Entity{{End: 3, Label: "A"}, {Start: 4, End: 9, Label: "B"}}}}
	batch := document.NewBatch(awkward[1], awkward[0]).WithLabels([]document.Labels{{}, {Stored: document.Standoff{Groups: groups}}})
	file := fileOf(Parquet, row.Columns{LabelKinds: document.LabelKinds{Spans: true}}, batch)
	got := fmt.Sprint(must(parquet.Read[record](bytes.NewReader(file), int64(len(file)))))
	if want := "[{ {} []} {plain " + awkward[0].Meta + " [{none []} {sc [{0 A} {4 B}]}]}]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestEveryCutAndEveryChangedByteIsReported(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind Kind) {
		file := fileOf(kind, row.Columns{}, document.NewBatch(awkward[:4]...), document.NewBatch(awkward[4:]...))
		check := func(what string, at int, file []byte) {
			if _, err := readAll(kind, file); !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNoIndex) {
				t.Errorf("%s at %d: got %v", what, at, err)
			}
		}
		for i := range file {
			changed := bytes.Clone(file)
			changed[i] ^= 1 << (i % 8)
			check("a change", i, changed)
			check("a cut", i, file[:i])
		}
		check("a second file", len(file), slices.Concat(file, file))
	})
}

type fullDisk struct{ room int }

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func TestAFailedWriteIsReported(t *testing.T) {
	forEachKind(t, func(t *testing.T, kind Kind) {
		table := must(Encode(kind, document.NewBatch(awkward...), row.Columns{}))
		for room := range len(write(table)) {
			if _, err := table.WriteTo(&fullDisk{room}); !errors.Is(err, io.ErrShortWrite) {
				t.Fatalf("with room for %d bytes: got %v", room, err)
			}
		}
	})
}
