package input_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/corpuspack/corpuspack/input"
)

type nestedRow struct {
	Page struct {
		Body *string `parquet:"body"`
	} `parquet:"page"`
	ID     *int64           `parquet:"id"`
	Tags   []string         `parquet:"tags,list"`
	Scores []float64        `parquet:"scores"`
	Counts map[string]int32 `parquet:"counts"`
	Seen   time.Time        `parquet:"seen,timestamp(millisecond)"`
}

func nestedRows() []nestedRow {
	seen := time.Date(2024, 2, 29, 1, 2, 3, 4e6, time.UTC)
	rows := []nestedRow{{ID: new(int64(7)), Tags: []string{"x", "y"}, Scores: []float64{1, 0.5}, Counts: map[string]int32{"k": -1}, Seen: seen}, {Seen: seen}, {Seen: seen}}
	rows[0].Page.Body, rows[2].Page.Body = new("one"), new("three")
	return rows
}

func TestParquetColumnsBecomeFields(t *testing.T) {
	got, account, err := readFile(t, input.Options{TextKey: "page.body", SkipErrors: true}, "a.parquet", asParquet(nestedRows()))
	const want = `[{7 one {"tags":["x","y"],"scores":[1.0,0.5],"counts":{"k":-1},"seen":"2024-02-29T01:02:03.004Z"}} ` +
		`{a.parquet:3 three {"tags":[],"scores":[],"counts":{},"seen":"2024-02-29T01:02:03.004Z"}}]`
	if fmt.Sprint(got) != want || err != nil || !strings.HasPrefix(fmt.Sprint(account.Skips), `[a.parquet:2: the field "page.body" holds null`) {
		t.Errorf("got %v, %+v, %v", got, account, err)
	}
}

func TestParquetRowsSpanPagesAndGroups(t *testing.T) {
	rows := manyRows(1000)
	for _, codec := range []parquet.WriterOption{parquet.Compression(&parquet.Uncompressed), parquet.Compression(&parquet.Snappy), parquet.Compression(&parquet.Zstd)} {
		got, _, err := readFile(t, input.Options{}, "a.parquet", asParquet(rows, codec, parquet.PageBufferSize(100), parquet.MaxRowsPerRowGroup(333)))
		if err != nil || !slices.Equal(got, recordsOf(rows)) {
			t.Errorf("got %d rows, and %v", len(got), err)
		}
	}
}
