package conllu_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/conllu"
	"github.com/corpuspack/corpuspack/internal/testing/doctest"
)

// tabbed lets a test write the fields of its words with spaces between them.
func tabbed(lines ...string) string {
	for i, line := range lines {
		if !strings.HasPrefix(line, "#") {
			lines[i] = strings.ReplaceAll(line, " ", "\t")
		}
	}
	return strings.Join(lines, "\n")
}

func read(lines string) (document.Doc, *conllu.LineError) {
	b := document.NewBuilder()
	if err := conllu.Read(b, lines, conllu.Options{ID: "derived", Entities: conllu.HasEntityTags([]byte(lines))}); err != nil {
		return document.Doc{}, err
	}
	return b.Batch().Doc(0), nil
}

func mustRead(t testing.TB, lines string) document.Doc {
	t.Helper()
	doc, err := read(lines)
	if err != nil {
		t.Fatalf("line %d of %q: %v", err.Line, lines, err)
	}
	return doc
}

func write(t testing.TB, doc document.Doc) string {
	t.Helper()
	lines, err := new(conllu.Writer).Append(nil, doc)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSuffix(string(lines), "\n")
}

func tokensOf(doc document.Doc) string {
	_, tokens, _ := strings.Cut(doctest.Describe(doc), "\n")
	return tokens
}

func TestAnnotationsAreSpaCys(t *testing.T) {
	lines := tabbed(
		"# sent_id = s",
		"1-2 zum _ _ _ _ _ _ _ _",
		"1 zu zu ADP _ _ 2 case _ I-LOC",
		"2 dem _ _ ART Number=Sing|NumType=Ord,Card 0 root _ NE=L-LOC|SpaceAfter=No",
		"2.1 _ _ _ _ _ _ _ _ _",
		"3 ! ! PUNCT _ _ _ _ _ CorrectSpaceAfter=No")
	want := `"zu" false LEMMA="zu" POS="ADP" TAG="ADP" DEP="case" ENT_IOB=3 ENT_TYPE="LOC" HEAD=1 SENT_START=1 MORPH="_"
"dem" true LEMMA="_" TAG="ART" DEP="ROOT" ENT_IOB=1 ENT_TYPE="LOC" SENT_START=-1 MORPH="NumType=Card,Ord|Number=Sing"
"!" false LEMMA="!" POS="PUNCT" TAG="PUNCT" DEP="_" ENT_IOB=2 SENT_START=-1 MORPH="_"`
	if doc := mustRead(t, lines); tokensOf(doc) != want || doc.ID() != "s" {
		t.Errorf("%q has\n%s", doc.ID(), tokensOf(doc))
	}
}

func TestFaultsHaveTheirLine(t *testing.T) {
	const word = "1 a a X _ _ 0 root _ _"
	for want, lines := range map[string]string{
		"0: CoNLL-U has 10 fields":                 word,
		`1: the ID is "1" where word 2 is due`:     tabbed(word, word),
		`1: the ID is "3-4"`:                       tabbed(word, "3-4 a _ _ _ _ _ _ _ _"),
		"1: a comment follows a word":              tabbed(word, "# text = b"),
		`3: the HEAD is "2", which is outside`:     tabbed(word, "", "# b", "1 a a X _ _ 2 dep _ _"),
		`0: the HEAD is "-1"`:                      tabbed("1 a a X _ _ -1 dep _ _"),
		`0: the UPOS "NN" is not a universal tag`:  tabbed("1 a a NN _ _ 0 root _ _"),
		`0: FEATS has "Nom"`:                       tabbed("1 a a X _ Nom 0 root _ _"),
		"0: the word's FORM is empty":              tabbed("1  a X _ _ 0 root _ _"),
		"0: the multiword token reaches to word 2": tabbed("1-2 a _ _ _ _ _ _ _ _", word),
	} {
		if _, err := read(lines); err == nil || !strings.HasPrefix(fmt.Sprint(err.Line, ": ", err), want) {
			t.Errorf("%q gives %v, want %s", lines, err, want)
		}
	}
}

func TestAnyWordsComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for doc := range doctest.Random(random, 200, document.Lemma.Set()|document.Head.Set()|document.SentStart.Set()).Docs() {
		got := mustRead(t, write(t, doc))
		if got.Text() != doc.Text() || got.ID() != doc.ID() || got.Len() != doc.Len() {
			t.Fatalf("%q came back as %q", doc.Text(), got.Text())
		}
		for i := range doc.Len() {
			if lemma := doc.Value(document.Lemma, i); lemma != "" && got.Value(document.Lemma, i) != lemma || got.Number(document.Head, i) != doc.Number(document.Head, i) {
				t.Fatalf("%s came back as %s", tokensOf(doc), tokensOf(got))
			}
		}
	}
}

func TestNotesYieldToTheDocument(t *testing.T) {
	noted := mustRead(t, tabbed("# kept", "1 a a X _ _ 0 root _ Gloss=b|SpaceAfter=No|name=B-OLD")).Meta()
	made := func(id, meta string, words ...string) document.Doc {
		b := document.NewBuilder()
		for _, word := range words {
			b.Add(document.Token{Text: word, Space: true})
			b.SetNumber(document.EntIOB, document.IOBBegin)
			b.Set(document.EntType, "New one")
		}
		b.End(id, meta, document.Extras{})
		return b.Batch().Doc(0)
	}
	const rest = ` _ _ _ _ _ _ _ name=B-New\sone`
	plain := tabbed("# newdoc id = x y", "# sent_id = x y-1", "# text = a b", "1 a"+rest, "2 b"+rest)
	for _, c := range []struct {
		doc  document.Doc
		want string
	}{
		{made("x", noted, "a"), tabbed("# kept", `1 a _ _ _ _ _ _ _ Gloss=b|name=B-New\sone`)},
		{made("x\ny", noted, "a", "b"), plain},
		{made("x y", `{"conllu":[{"words":2,"comments":["#\n1\tforged"]}]}`, "a", "b"), plain},
		{made("x y", `{"conllu":[{"words":2,"lines":["1-9\t\t\t\t\t\t\t\t\t"]}]}`, "a", "b"), plain},
	} {
		if got := write(t, c.doc); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}

func TestDocumentBoundaries(t *testing.T) {
	var g conllu.Grouper
	var starts []bool
	for _, block := range []string{"# a note", "1\ta", "1\ta", "# newdoc\n1\ta", "1\ta", "# a note", "#newdoc id=b", "1\ta", "# newdocs\n1\ta"} {
		starts = append(starts, g.StartsDocument([]byte(block)))
	}
	if !slices.Equal(starts, []bool{false, false, true, true, false, false, true, false, false}) {
		t.Error(starts)
	}
	// After a marked document, one without a mark needs its own.
	var w conllu.Writer
	word := tabbed("1 a a X _ _ 0 root _ _")
	lines, _ := w.Append(nil, mustRead(t, "# newdoc\n"+word))
	if lines, _ = w.Append(lines, mustRead(t, word)); !strings.Contains(string(lines), "# newdoc id = derived\n") {
		t.Errorf("got %s", lines)
	}
}

func FuzzRead(f *testing.F) {
	sample, err := os.ReadFile("../../testdata/treebank.conllu")
	if err != nil {
		f.Fatal(err)
	}
	for sentence := range strings.SplitSeq(string(sample), "\n\n") {
		f.Add(sentence)
	}
	f.Fuzz(func(t *testing.T, lines string) {
		doc, fault := read(strings.ToValidUTF8(lines, "?"))
		if fault != nil {
			return
		}
		if err := doc.CheckAnnotations(); err != nil {
			t.Fatal(err)
		}
		if printed, err := new(conllu.Writer).Append(nil, doc); err == nil && mustRead(t, string(printed)).Text() != doc.Text() {
			t.Errorf("%q is printed as %q", lines, printed)
		}
	})
}

func TestWithoutTreesNothingIsMadeUp(t *testing.T) {
	const bare = " _ _ _ _ _ _ _ _"
	lines := tabbed("1 a"+bare, "2 b"+bare, "", "1 c _ X _ _ _ _ _ _")
	doc := mustRead(t, lines)
	if want := `"a" true SENT_START=1
"b" true SENT_START=-1
"c" true POS="X" TAG="X" SENT_START=1 MORPH="_"`; tokensOf(doc) != want || write(t, doc) != lines {
		t.Errorf("got\n%s", tokensOf(doc))
	}
	if unlabelled := tabbed("1 a _ _ _ _ 0 _ _ _", "2 b _ _ _ _ 1 _ _ _"); write(t, mustRead(t, unlabelled)) != unlabelled {
		t.Error("the root is lost")
	}
}

func TestAnyFieldMayBeUnsetForSomeWords(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		lines := []string{
			"1 Ann Ann PROPN PROPN Number=Sing 2 nsubj 2:nsubj name=B-PER",
			"2 ran run VERB VBD Tense=Past 0 root 0:root Gloss=go",
			"3 off off ADV RB Degree=Pos 2 advmod 2:advmod:to SpaceAfter=No",
		}
		odds := 1 + random.IntN(5)
		for i, line := range lines {
			fields := strings.Fields(line)
			for f := 1; f < len(fields); f++ {
				if random.IntN(6) < odds {
					fields[f] = "_"
				}
			}
			lines[i] = strings.Join(fields, " ")
		}
		sentence := tabbed(lines...)
		if got := write(t, mustRead(t, sentence)); got != sentence {
			t.Fatalf("got\n%s\nwant\n%s", got, sentence)
		}
	}
}
