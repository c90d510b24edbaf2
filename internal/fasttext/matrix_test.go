package fasttext

import (
	"errors"
	"os"
	"testing"
)

// A model that is too large to expand decodes each row as it needs it.
func TestQuantizedRowsNeedNotBeExpanded(t *testing.T) {
	data, readErr := os.ReadFile("../../testdata/languages.ftz")
	c, err := Parse(data)
	if err = errors.Join(readErr, err); err != nil {
		t.Fatal(err)
	}
	const text = "Jeder hat das Recht auf Bildung."
	want, _ := c.Predict(text)
	r := &reader{rest: data}
	s, _ := r.settings()
	_, buckets := r.dictionary(s)
	c.input = r.matrix(r.flag(), int(s.Words)+buckets, int(s.Width))
	if got, _ := c.Predict(text); got != want || c.input.codes == nil {
		t.Errorf("got %v, want %v", got, want)
	}
}
