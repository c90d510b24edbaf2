package vocab_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/vocab"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func describe(l *vocab.Lexicon, w vocab.Word) string {
	fields := []string{w.Text(), w.Lower(), w.Norm(), w.Shape(), w.Prefix(), w.Suffix(), fmt.Sprint(w.Length())}
	for flag, name := range l.Flags() {
		if w.Is(flag) {
			fields = append(fields, name)
		}
	}
	return strings.Join(fields, " ")
}

func TestAttributes(t *testing.T) {
	english, neutral := must(vocab.NewLexicon("en")), must(vocab.NewLexicon("xx"))
	for _, want := range []string{
		"Ten ten ten Xxx T Ten 3 IS_ALPHA IS_ASCII IS_TITLE LIKE_NUM IS_STOP",
		"aaaaaaB12345 aaaaaab12345 aaaaaab12345 xxxxXdddd a 345 12 IS_ASCII",
		"-1,5/² -1,5/² -1,5/² -d,d/d - 5/² 6 LIKE_NUM",
		"21ST 21st 21st ddXX 2 1ST 4 IS_ASCII IS_UPPER LIKE_NUM",
		"日本 日本 日本 xx 日 日本 2 IS_ALPHA",
		"« « \" « « « 1 IS_PUNCT IS_QUOTE IS_LEFT_PUNCT",
		"€ € $ € € € 1 IS_CURRENCY",
		"a.example a.example a.example x.xxxx a ple 9 IS_ASCII IS_LOWER LIKE_URL",
		"a@b.c! a@b.c! a@b.c! x@x.x! a .c! 6 IS_ASCII IS_LOWER LIKE_EMAIL",
	} {
		if got := describe(english, must(english.Add(strings.Fields(want)[0]))); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if ten := must(neutral.Add("Ten")); ten.Is(vocab.IsStop) || ten.Is(vocab.LikeNum) {
		t.Error("xx has English words")
	}
}

func TestAFlagIsWorkedOutOnceAndOnlyWhenAskedFor(t *testing.T) {
	l, calls := must(vocab.NewLexicon("xx")), 0
	flag := must(l.AddFlag("is_short", func(word string) bool { calls++; return len(word) < 3 }))
	word, other := must(l.Add("ox")), must(l.Add("ax"))
	if calls != 0 || !word.Is(flag) || !must(l.Add("ox")).Is(flag) || calls != 1 || flag != 19 {
		t.Errorf("flag %d took %d calls", flag, calls)
	}
	if other.SetFlag(flag, true); must(l.AddFlag("is_short", nil)) != flag || word.Is(flag) || !other.Is(flag) {
		t.Error("a new test does not replace the old, or replaces what was set")
	}
	var err error
	for i := 0; err == nil && i < 100; i++ {
		if flag, err = l.AddFlag(fmt.Sprint("f", i), nil); flag > 63 {
			t.Fatal("the flags overflow")
		}
	}
	if _, taken := l.AddFlag("IS_STOP", nil); err == nil || taken == nil {
		t.Errorf("got %v and %v", err, taken)
	}
}

// edited is the worked example of docs/formats.md.
func edited() *vocab.Lexicon {
	l := must(vocab.NewLexicon("en"))
	must(l.AddFlag("brit", func(word string) bool { return strings.HasSuffix(word, "our") }))
	word := must(l.Add("our"))
	word.SetCounts(2, 1, 4)
	word.SetFlag(vocab.IsStop, false)
	must(0, word.SetNorm("we"))
	return l
}

func TestVersion1OfTheFile(t *testing.T) {
	file := must(os.ReadFile("testdata/v1.lexicon"))
	const want = "CPLX\x01\x00\x00\x00\x02en\x01\x04brit" + "\x03our\x02we\x02\x01\x80\xa0\x20\x80\x80\x20\x18\x72\x31\xbf" + "\x00"
	if made := must(edited().MarshalBinary()); !bytes.Equal(made, file) || string(file[:len(file)-4]) != want {
		t.Errorf("got %q", made)
	}
	l := must(vocab.ReadLexicon(file))
	word, found := l.GetByID(vocab.ID("our"))
	if got := fmt.Sprint(describe(l, word), " ", word.LogProb()); !found || got != "our our we xxx o our 3 IS_ALPHA IS_ASCII IS_LOWER brit -0.6931472" {
		t.Error(got)
	}
	if tokens, documents := word.Counts(); tokens != 2 || documents != 1 || l.Language() != "en" || !bytes.Equal(must(l.MarshalBinary()), file) {
		t.Errorf("the counts are %d and %d, or reading has lost something else", tokens, documents)
	}
	if _, found := l.Get("Our"); found || must(l.Add("Our")).LogProb() != vocab.DefaultLogProb || l.Len() != 2 {
		t.Error("a word that is not there is found, or is not added")
	}
	for at := range file {
		flipped := bytes.Clone(file)
		flipped[at] ^= 1 << (at % 8)
		for _, damaged := range [][]byte{flipped, file[:at]} {
			if _, err := vocab.ReadLexicon(damaged); err == nil {
				t.Fatalf("damage at byte %d goes unseen", at)
			}
		}
	}
}

func TestALaterVersionIsRefused(t *testing.T) {
	file := must(os.ReadFile("testdata/v1.lexicon"))
	file[4]++
	if _, err := vocab.ReadLexicon(file); err == nil || !strings.Contains(err.Error(), "has version 2 and this build reads version 1") {
		t.Errorf("got %v", err)
	}
}

func FuzzReadLexicon(f *testing.F) {
	file := must(edited().MarshalBinary())
	f.Add(file[:len(file)-4])
	f.Fuzz(func(t *testing.T, body []byte) {
		l, err := vocab.ReadLexicon(binary.LittleEndian.AppendUint32(body, crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli))))
		if err != nil {
			return
		}
		again := must(vocab.ReadLexicon(must(l.MarshalBinary())))
		for word := range l.All() {
			if other, _ := again.Get(word.Text()); describe(again, other) != describe(l, word) {
				t.Errorf("%s comes back as %s", describe(l, word), describe(again, other))
			}
		}
	})
}

func ExampleLexicon() {
	lexicon, _ := vocab.NewLexicon("en")
	isBritish, _ := lexicon.AddFlag("is_british", func(word string) bool { return strings.HasSuffix(word, "our") })
	word, _ := lexicon.Add("Colour")
	_ = word.SetNorm("color")

	file, _ := lexicon.MarshalBinary() // for --lexicon
	lexicon, _ = vocab.ReadLexicon(file)
	word, _ = lexicon.Get("Colour")
	fmt.Println(word.Norm(), word.Shape(), word.Is(vocab.IsTitle), word.Is(isBritish))
	// Output: color Xxxxx true true
}

func TestAMissingWordKeepsNothing(t *testing.T) {
	l, err := vocab.NewLexicon("xx")
	if err != nil {
		t.Fatal(err)
	}
	missing, _ := l.Get("one")
	missing.SetLogProb(-1)
	if other, found := l.Get("other"); found || other.LogProb() != vocab.DefaultLogProb {
		t.Errorf("got %v, %v", other.LogProb(), found)
	}
}
