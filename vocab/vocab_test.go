package vocab_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/vocab"
)

func TestID(t *testing.T) {
	for text, want := range map[string]uint64{
		"a": 11901859001352538922, " ": 8532415787641010193, "coffee": 3197928453018144401, "tokenize": 8386991509760018215,
		"naïve café": 9646334175591888092, "日本語😀": 3142883724689938983,
		"": 0, "IS_ALPHA": 1, "IS_OOV_DEPRECATED": 13, "FLAG63": 63, "ORTH": 65, "X": 101, "DEPRECATED276": 379, "root": 449, "_": 456,
	} {
		if got := vocab.ID(text); got != want {
			t.Errorf("ID(%q) = %d, want %d", text, got, want)
		}
	}
}

func TestStoreFindsWhatItWasGiven(t *testing.T) {
	store := vocab.NewStringStore()
	if store.AddSymbols(); store.Lexemes().Len() != 457 {
		t.Fatalf("there are %d symbols", store.Lexemes().Len())
	}
	for range 2 {
		for i := range uint32(10_000) {
			word := fmt.Sprint("w", i)
			added := store.Add(word)
			found, _ := store.Find(vocab.ID(word))
			if added != 457+i || found != added || store.Lexemes().At(added) != vocab.NewLexeme(word) {
				t.Fatalf("%s was added at %d and found at %d", word, added, found)
			}
		}
	}
	if _, found := store.Find(vocab.ID("absent")); found {
		t.Error("found a word that was never added")
	}
}

func TestStoreKeepsWordsWithOneIDApart(t *testing.T) {
	const a, b = "collisionpartner", "fbrkpbetAwMtVQrx"
	if store := vocab.NewStringStore(); vocab.ID(a) != vocab.ID(b) || store.Add(a) == store.Add(b) {
		t.Error("the words should share an id and not an index")
	}
}

func TestABoundedStoreKeepsOnlyItsPinnedWords(t *testing.T) {
	store := vocab.NewBoundedStore(2)
	pinned := store.Add("pinned")
	store.Pin()
	held := store.Lexemes().Text(store.Add("one"))
	if store.Add("two"); store.Trim() {
		t.Error("it was trimmed within its limit")
	}
	if store.Add("three"); !store.Trim() {
		t.Error("it was not trimmed over its limit")
	}
	if _, found := store.Find(vocab.ID("one")); found || store.Add("pinned") != pinned || store.Add("new") != pinned+1 || held != "one" {
		t.Errorf("after trimming it holds %d words, and a string from before reads %q", store.Lexemes().Len(), held)
	}
	if store.Add(strings.Repeat("huge", 100)); !store.Trim() {
		t.Error("it kept a huge word")
	}
}

func TestLower(t *testing.T) {
	for word, want := range map[string]string{"River": "river", "İ": "i\u0307", "ΟΔΟΣ.": "οδος.", "Σ": "σ", "ΑΣ'Α": "ασ'α"} {
		if got := vocab.Lower(word); got != want {
			t.Errorf("%q gives %q, want %q", word, got, want)
		}
	}
}
