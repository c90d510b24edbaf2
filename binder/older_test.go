package binder_test

import (
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// withUnlisted returns a DocBin of a word twice over, with a value that is not among its strings.
func withUnlisted(attr any, word, value string, fromSpaCy3 bool) []byte {
	fields := twoTokens(nil, vocab.ID(word), vocab.ID(value), vocab.ID(word), vocab.ID(value))
	fields["attrs"], fields["strings"] = []any{document.Orth, attr}, []string{word}
	if fromSpaCy3 {
		fields["flags"] = []map[string]bool{{"has_unknown_spaces": false}}
	}
	return deflate(must(msgpack.Marshal(fields)))
}

func TestNormsThatAreNotListed(t *testing.T) {
	for _, c := range []struct{ word, norm, want string }{
		{"The", "the", "the"}, {"ΟΔΟΣ", "οδος", "οδος"}, {"€", "$", "$"}, {"n't", "not", "not"}, {"Jan.", "Januar", "Januar"}, {"colour", "color", ""},
	} {
		file := withUnlisted(document.Norm, c.word, c.norm, true)
		for _, file := range [][]byte{file, must(binder.MergeBytes(file))} {
			var b binder.Binder
			must(0, b.UnmarshalBinary(file))
			if b.Len() != 1 {
				t.Fatalf("%q gives %d documents", c.word, b.Len())
			}
			for doc, err := range b.Docs() {
				if got := must(doc, err).Value(document.Norm, 1); got != c.want {
					t.Errorf("%q has the norm %q, want %q", c.word, got, c.want)
				}
			}
		}
	}
}

func TestLabelsThatAreNotListed(t *testing.T) {
	for want, file := range map[string][]byte{
		"spaCy 2 lists only the words":       withUnlisted(document.Tag, "a", "NNP", false),
		"spaCy 3.0 does not list entity ids": withUnlisted(document.EntID, "a", "Q1", true),
		"is damaged":                         withUnlisted(document.Tag, "a", "NNP", true),
	} {
		if _, err := describe(file); err == nil || !strings.Contains(err.Error(), want) || want != "is damaged" && strings.Contains(err.Error(), "damaged") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAttributesByName(t *testing.T) {
	if got := must(describe(withUnlisted("pos", "a", "NOUN", false))); !strings.HasSuffix(got[0], `"a" false POS="NOUN"`) {
		t.Errorf("got %q", got)
	}
}
