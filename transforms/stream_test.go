package transforms_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/passert"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() {
	for _, fn := range []any{numberedRecords, describeDoc, atItsLength, badRecord} {
		beam.RegisterFunction(fn)
	}
	graphTests["records keep their fields, times and vectors across shuffles"] = testRecordsToDocs
	graphTests["each window gets its own file"] = testMergeByWindow
	graphTests["a record that is not valid fails"] = testBadRecord
}

const streamed = document.BatchDocs + 10

func numberedRecords(_ []byte, emit func(beam.EventTime, document.Record)) {
	for i := range streamed {
		emit(beam.EventTime(i/(streamed-5)), document.Record{ID: fmt.Sprint(i), Text: fmt.Sprint("the zz qq x", i), Meta: fmt.Sprintf(`{"n":%d}`, i)})
	}
}

func describeDoc(at beam.EventTime, doc document.Doc) string {
	return fmt.Sprintf("%d %s %s %s %d %.4f", at, doc.ID(), doc.Text(), doc.Record().Meta, doc.Len(), doc.Vector()[0])
}

func testRecordsToDocs(t *testing.T, h harness) {
	p, s := beam.NewPipelineWithRoot()
	batches := transforms.FromRecords(s, beam.Reshuffle(s, beam.ParDo(s, numberedRecords, beam.Impulse(s))))
	batches = transforms.AttachVectors(s, transforms.VectorOptions{Path: "../testdata/vectors.txt"}, transforms.Tokenize(s, "en", batches))
	var want []string
	for i := range streamed {
		want = append(want, fmt.Sprintf(`%d %d the zz qq x%[2]d {"n":%[2]d} 4 0.0203`, i/(streamed-5), i))
	}
	passert.EqualsList(s, beam.ParDo(s, describeDoc, beam.Reshuffle(s, transforms.ToDocs(s, batches))), want)
	if _, err := beam.Run(t.Context(), h.runner, p); err != nil {
		t.Errorf("%.2000v", err)
	}
}

func atItsLength(word string) (beam.EventTime, string) { return beam.EventTime(1000 * len(word)), word }

func testMergeByWindow(t *testing.T, h harness) {
	p, s := beam.NewPipelineWithRoot()
	words := beam.WindowInto(s, window.NewFixedWindows(2*time.Second), beam.ParDo(s, atItsLength, beam.Create(s, "a", "ox", "wasp", "bee", "I")))
	files := transforms.MergeBytes(s, transforms.Bind(s, transforms.Tokenize(s, "en", transforms.FromRecords(s, words))))
	passert.Equals(s, beam.WindowInto(s, window.NewGlobalWindows(), beam.ParDo(s, describeFile, files)), "I a", "bee ox", "wasp")
	if _, err := beam.Run(t.Context(), h.runner, p); err != nil {
		t.Errorf("%.2000v", err)
	}
}

func badRecord([]byte) document.Record { return document.Record{ID: "menu", Text: "caf\xe9"} }

func testBadRecord(t *testing.T, h harness) {
	p, s := beam.NewPipelineWithRoot()
	transforms.FromRecords(s, beam.ParDo(s, badRecord, beam.Impulse(s)))
	if _, err := beam.Run(t.Context(), h.runner, p); !strings.Contains(fmt.Sprint(err), `the record with the id "menu"`) {
		t.Errorf("got %.2000v", err)
	}
}
