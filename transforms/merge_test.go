package transforms_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/passert"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/transforms"
)

func init() {
	for _, fn := range []any{binderOfWord, fileOfBinder, describeKeyed, describeFile} {
		beam.RegisterFunction(fn)
	}
	graphTests["binders and files merge by key, in one order"] = testMergeByKey
}

func binderOfWord(word string) (string, *binder.Binder, error) {
	builder, b := document.NewBuilder(), &binder.Binder{}
	builder.Add(document.Token{Text: word})
	builder.End(word, "", document.Extras{})
	return word[:1], b, b.Add(builder.Batch().Doc(0))
}

func fileOfBinder(_ string, b *binder.Binder) ([]byte, error) { return b.MarshalBinary() }

func describeFile(file []byte) (string, error) {
	var b binder.Binder
	var words []string
	err := b.UnmarshalBinary(file)
	for doc, err := range b.Docs() {
		if err != nil {
			return "", err
		}
		words = append(words, doc.Text())
	}
	return strings.Join(slices.Sorted(slices.Values(words)), " "), err
}

func describeKeyed(key string, file []byte) (string, error) {
	words, err := describeFile(file)
	return fmt.Sprint(key, ": ", words), err
}

func testMergeByKey(t *testing.T, h harness) {
	p, s := beam.NewPipelineWithRoot()
	keyed := beam.ParDo(s, binderOfWord, beam.Create(s, "ant", "bee", "ape", "asp"))
	reordered := beam.Reshuffle(s, beam.ParDo(s, binderOfWord, beam.Create(s, "asp", "ape", "bee", "ant")))
	passert.Equals(s, beam.ParDo(s, describeKeyed, transforms.MergeBytesPerKey(s, keyed)), "a: ant ape asp", "b: bee")
	all := transforms.MergeBytes(s, beam.ParDo(s, fileOfBinder, keyed))
	passert.Equals(s, beam.ParDo(s, describeFile, all), "ant ape asp bee")
	passert.Equals(s, transforms.MergeBytes(s, beam.DropKey(s, reordered)), all)
	if _, err := beam.Run(t.Context(), h.runner, p); err != nil {
		t.Errorf("%.1000v", err)
	}
}
