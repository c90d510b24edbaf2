package document_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

func sample(change func(*document.Tokens)) *document.Batch {
	store := vocab.NewStringStore()
	secret, em, them := store.Add("secret"), store.Add("em"), store.Add("them")
	tokens := &document.Tokens{
		Lexemes: store.Lexemes(), Ends: []uint32{1, 1, 3},
		Words: []uint32{secret, em, em}, Norms: []uint32{0, them, 0}, Spaces: []bool{false, true, false},
	}
	change(tokens)
	batch := document.NewBatch(document.Record{ID: "a", Text: "secret"}, document.Record{ID: "b"}, document.Record{ID: "c", Text: "em em", Meta: "{}"})
	batch.Position = document.Position{Split: 2, Sequence: 3, Last: true}
	return batch.WithTokens(tokens)
}

func asIs(*document.Tokens) {}

func describe(b *document.Batch) string {
	text := fmt.Sprint(b.Position)
	for doc := range b.Docs() {
		text += fmt.Sprintf(" %q%d", doc.Record(), doc.Len())
		for i, token := range doc.Tokens() {
			text += fmt.Sprint(" ", i, token)
		}
	}
	return text
}

func TestFilterLeavesNoWordBehind(t *testing.T) {
	batch := sample(asIs)
	kept := batch.Filter(func(d document.Doc) bool { return d.ID() != "a" })
	if got, want := describe(kept), `{2 3 true} {"b" "" ""}0 {"c" "em em" "{}"}2 0 {em them true} 1 {em  false}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if kept.Tokens().Lexemes.Len() != 3 || describe(batch) != describe(sample(asIs)) {
		t.Errorf("the new table has %d entries, and the old batch reads %s", kept.Tokens().Lexemes.Len(), describe(batch))
	}
}

func TestEncodingKeepsEverything(t *testing.T) {
	emptied := sample(asIs).Filter(func(document.Doc) bool { return false })
	for _, batch := range []*document.Batch{sample(asIs), sample(asIs).WithTokens(nil), emptied, {}} {
		encoded, err := batch.MarshalBinary()
		if err != nil {
			t.Fatal(err)
		}
		var decoded document.Batch
		if err := decoded.UnmarshalBinary(encoded); err != nil || describe(&decoded) != describe(batch) || (decoded.Tokens() == nil) != (batch.Tokens() == nil) {
			t.Errorf("%s came back as %s, %v", describe(batch), describe(&decoded), err)
		}
		if decoded.UnmarshalBinary(encoded[:len(encoded)-1]) == nil {
			t.Error("a cut encoding was accepted")
		}
	}
}

func TestDropsAndOriginsFollowTheirDocumentsToAnotherWorker(t *testing.T) {
	asRead := document.NewBatch(document.Record{ID: "a", Text: "A"}, document.Record{ID: "b", Text: "B"}, document.Record{ID: "c", Text: "C"}).
		WithOrigins([]document.Origin{{Line: 1}, {Line: 2}, {Line: 3}}).
		WithLabels([]document.Labels{{Path: "1"}, {Path: "2"}, {Path: "3"}})
	without := func(batch *document.Batch, id string) *document.Batch {
		encoded, err := batch.Drop("not-"+id, func(d document.Doc) string { return map[string]string{id: "asked"}[d.ID()] }).MarshalBinary()
		sent := new(document.Batch)
		if err := cmp.Or(err, sent.UnmarshalBinary(encoded)); err != nil {
			t.Fatal(err)
		}
		return sent
	}
	lowered := asRead.WithTexts(func(d document.Doc) string { return strings.ToLower(d.Text()) })
	kept := without(without(lowered, "b"), "a")
	if want := []document.Drop{asRead.Doc(0).Dropped("not-a", "asked"), asRead.Doc(1).Dropped("not-b", "asked")}; !slices.Equal(kept.Account.Drops, want) {
		t.Errorf("got the drops %+v, want %+v", kept.Account.Drops, want)
	}
	doc := kept.Doc(0)
	got := fmt.Sprintln(kept.Len(), doc.Text(), doc.IndexAsRead(), doc.Origin().Line, kept.Labels()[0].Path, doc.TextHash())
	if want := fmt.Sprintln("1 c 2 3 3", asRead.Doc(2).TextHash()); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCheckTokens(t *testing.T) {
	for i, spoil := range []func(*document.Tokens){
		func(t *document.Tokens) { t.Ends = t.Ends[1:] },
		func(t *document.Tokens) { t.Ends[0] = 2 },
		func(t *document.Tokens) { t.Spaces = nil },
		func(t *document.Tokens) { t.Words[0] = 0 },
		func(t *document.Tokens) { t.Norms[0] = 4 },
		func(t *document.Tokens) { t.Lexemes = nil },
	} {
		if err := sample(spoil).CheckTokens(); err == nil || !strings.Contains(err.Error(), "batch") {
			t.Errorf("fault %d: got %v", i, err)
		}
	}
}

func TestFromWords(t *testing.T) {
	doc, err := document.FromWords([]string{"New York", "!"}, []bool{false, false})
	guessed, _ := document.FromWords([]string{"a", "b"}, nil)
	if err != nil || doc.Text() != "New York!" || doc.Len() != 2 || doc.Extras().UnknownSpaces || guessed.Text() != "a b " || !guessed.Extras().UnknownSpaces {
		t.Errorf("got %q and %q (%v)", doc.Text(), guessed.Text(), err)
	}
	for _, words := range [][]string{{""}, {"\xff"}, {"a", "b"}} {
		if _, err := document.FromWords(words, []bool{true}); err == nil {
			t.Errorf("%q are taken", words)
		}
	}
}
