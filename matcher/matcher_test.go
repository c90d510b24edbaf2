package matcher

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/tokenizer"
)

func tokenized(t *testing.T, text string) *document.Batch {
	t.Helper()
	return must(tokenizer.New(english(t)).TokenizeBatch(document.NewBatch(document.Record{Text: text})))
}

func TestLexicalAttributes(t *testing.T) {
	batch := tokenized(t, "I can't pay “Ann” ten, or 25€")
	for test, want := range map[string]string{
		`{"ORTH": "Ann"}`: "Ann", `{"text": "ann"}`: "", `{"LOWER": "ann"}`: "Ann", `{"NORM": "not"}`: "n't", `{"NORM": "$"}`: "€", `{"NORM": "n't"}`: "",
		`{"SHAPE": "dd"}`: "25", `{"PREFIX": "p"}`: "pay", `{"SUFFIX": "ten"}`: "ten", `{"LIKE_NUM": true}`: "ten 25", `{"IS_QUOTE": 1}`: "“ ”",
		`{"IS_STOP": false, "IS_ALPHA": true}`: "pay Ann", `{"IS_SENT_START": true}`: "I", `{"SPACY": false, "IS_PUNCT": false}`: "ca Ann ten 25 €",
		`{"LENGTH": {">": 1.5, "!=": 3}}`: "ca or 25", `{"LENGTH": {"IN": [2]}, "LOWER": {"NOT_IN": ["or"]}}`: "ca 25",
		`{"TEXT": {"REGEX": "(?i)A(?!y)"}}`: "ca Ann", `{"TEXT": {"REGEX": {"IN": ["^t", "y$"]}}}`: "pay ten", `{"TEXT": {"REGEX": {"IN": []}}}`: "",
		`{"LOWER": {"FUZZY1": "anne"}}`: "Ann", `{"LOWER": {"FUZZY": {"IN": ["paying"]}}}`: "", `{"LOWER": {"FUZZY3": "paying"}}`: "pay",
		`{"LOWER": {"IS_SUPERSET": ["or"]}}`: "or", `{"LOWER": {"IS_SUPERSET": ["or", "ten"]}}`: "", `{"LENGTH": {"<": 3}, "OP": "!"}`: "n't pay Ann ten",
	} {
		var words []string
		for _, m := range allMatches(t, compile(t, "["+test+"]"), batch) {
			words = append(words, batch.Doc(0).Value(document.Orth, m.Start))
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%s: got %q, want %q", test, got, want)
		}
	}
}

// annotated has two sentences by its parse, and an entity of two tokens.
func annotated() *document.Batch {
	b := document.NewBuilder()
	for _, line := range []string{"Ann NOUN _ 1 3 PER", "Lee NOUN Number=Sing 1 1 PER", "sees VERB Number=Sing|Person=1,3 0 2 -", "Big ADJ _ 1 0 -", "Ben NOUN _ 0 3 -"} {
		var word, pos, morph, label string
		var head, mark int
		must(fmt.Sscan(line, &word, &pos, &morph, &head, &mark, &label))
		b.Add(document.Token{Text: word, Space: true})
		b.Set(document.POS, pos)
		b.Set(document.Morph, morph)
		b.Set(document.Dep, "dep")
		b.SetNumber(document.Head, head)
		b.SetNumber(document.EntIOB, mark)
		b.Set(document.EntType, strings.Trim(label, "-"))
	}
	b.End("doc", "", document.Extras{})
	return b.Batch()
}

func TestStoredAttributes(t *testing.T) {
	for test, want := range map[string][]int{
		`{"POS": "NOUN", "LENGTH": 3, "ENT_TYPE": ""}`: {4}, `{"ENT_IOB": "B"}`: {0, 4}, `{"ENT_IOB": {"IN": [0, 1]}}`: {1, 3}, `{"SENT_START": true}`: {0, 3},
		`{"MORPH": "Number=Sing"}`: {1}, `{"MORPH": {"IN": ["Person=3,1|Number=Sing"]}}`: {2}, `{"MORPH": {"IS_SUPERSET": ["Person=3", "Number=Sing"]}}`: {2},
		`{"MORPH": {"IS_SUBSET": ["Number=Sing"]}}`: {0, 1, 3, 4}, `{"MORPH": {"INTERSECTS": ["Number=Sing", "Case=Nom"]}}`: {1, 2}, `{"TAG": "NN"}`: nil,
	} {
		var got []int
		for _, m := range allMatches(t, compile(t, "["+test+"]"), annotated()) {
			got = append(got, m.Start)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got the tokens %v, want %v", test, got, want)
		}
	}
}

func TestASpanMatchesOnceForEachLabelAndID(t *testing.T) {
	const file = `{"label": "B", "pattern": "New York"}
{"label": "A", "pattern": [{"OP": "?"}, {"OP": "?"}, {"LOWER": "york"}]}
{"label": "B", "pattern": [{}, {"ORTH": "York"}]}
{"label": "B", "id": "x", "pattern": "NEW YORK"}`
	for lower, want := range map[bool]string{false: "B 0:2, A 0:2, A 1:2", true: "B 0:2, A 0:2, Bx 0:2, A 1:2"} {
		m := compileWith(t, file, Options{Rules: english(t), Lower: lower})
		if got := describe(allMatches(t, m, spaced("New York"))); got != want {
			t.Errorf("lower %v: got %s, want %s", lower, got, want)
		}
	}
}

func TestAPhraseInLowerCaseIsFoundHoweverItsCapitalsAreTokenized(t *testing.T) {
	batch := tokenized(t, "Mr. Li, mr. li and MR. LI of the U.S. Army don't, DON'T join the u.s. army in New York")
	for phrase, want := range map[string]int{"mr. li": 3, "Mr. Li": 3, "the u.s. army": 2, "U.S.": 2, "don't": 2, "new york": 1} {
		m := must(must(Phrase(phrase)).Compile(Options{Rules: english(t), Lower: true}))
		if found := allMatches(t, m, batch); len(found) != want || (m.Words() != nil) != (phrase == "new york") {
			t.Errorf("%s: got %s and the words %q, want %d matches", phrase, describe(found), m.Words(), want)
		}
	}
}

func TestEntitiesGoAroundThoseThatADocumentHas(t *testing.T) {
	batch := annotated()
	m := compileWith(t, `{"label": "ANY", "id": "x", "pattern": [{"POS": {"NOT_IN": ["ADJ"]}, "OP": "+"}]}`, Options{})
	labelled := must(m.SetEntities(batch))
	if got, want := describe(entitiesIn(labelled)), "PER 0:2, ANYx 2:3, ANYx 4:5"; got != want || labelled.CheckTokens() != nil {
		t.Errorf("got %s, want %s", got, want)
	}
	if labelled.Doc(0).Number(document.EntIOB, 3) != document.IOBOutside || batch.Doc(0).Number(document.EntIOB, 3) != 0 {
		t.Error("a missing mark has not become O, or has in the batch that was given")
	}
	if _, err := m.SetEntities(spaced("", "plain")); err == nil || !strings.Contains(err.Error(), "test POS, which none of its tokens has") {
		t.Errorf("without tags: %v", err)
	}
}

func TestAMatchMayStartAtItsAnchorOrFarBeforeIt(t *testing.T) {
	m := compile(t, `[{"OP": "*"}, {"ORTH": "b"}]`)
	if got := must(m.Count(spaced(strings.Repeat("a ", 3*tooFar) + "b"))); got != 3*tooFar+1 {
		t.Errorf("got %d matches", got)
	}
}

// Steps stand in for time. Going through every match, or to the end from every token, would take thousands for each token.
func TestWildcardsTakeAFewStepsForEachToken(t *testing.T) {
	const tokens, mostSteps = 20_000, 60
	stars := strings.Repeat(`{"OP": "*"}, `, 10)
	batch := spaced(strings.Repeat("a b ", tokens/2) + "end")
	for _, c := range []struct {
		patterns          []string
		matches, entities int64
	}{
		{[]string{"[" + stars + "{}]"}, (tokens + 1) * (tokens + 2) / 2, 1},
		{[]string{"[" + stars + `{"IS_DIGIT": true}]`}, 0, 0},
		{[]string{`[{"ORTH": "a"}, ` + stars + `{"ORTH": "end"}]`}, tokens / 2, 1},
		{[]string{`[{"ORTH": "a"}, ` + stars + `{"ORTH": "never"}]`, `[{"ORTH": "b"}, {"OP": "+"}, {"IS_DIGIT": true}]`}, 0, 0},
	} {
		m := compile(t, c.patterns...)
		check := func(work string, got, want int64) {
			if steps := m.idle[0].steps; got != want || steps > mostSteps*tokens {
				t.Errorf("%s, %s: got %d in %d steps, want %d", c.patterns, work, got, steps, want)
			}
			m.idle[0].steps = 0
		}
		check("counting", must(m.Count(batch)), c.matches)
		check("labelling", int64(len(entitiesIn(must(m.SetEntities(batch))))), c.entities)
		var found int64
		for range m.Matches(batch) {
			if found++; found == tokens {
				break
			}
		}
		check("the first matches", found, min(c.matches, tokens))
	}
}

func TestMatchesThatAnEntityCutsShortTakeAFewSteps(t *testing.T) {
	const tokens = 20_000
	m := compile(t, `[{"ORTH": "b"}, {"ORTH": "c", "OP": "+"}]`, `[{"ORTH": "a", "OP": "+"}, {"ORTH": "b", "OP": "?"}]`)
	got := describe(entitiesIn(must(m.SetEntities(spaced(strings.Repeat("a ", tokens) + "b" + strings.Repeat(" c", 2*tokens))))))
	if steps := m.idle[0].steps; got != "B 0:20000, A 20000:60001" || steps > 60*tokens {
		t.Errorf("got %s in %d steps", got, steps)
	}
}

func TestManyExpressionsAreEachDecided(t *testing.T) {
	var file strings.Builder
	var words []string
	for i := range 300 {
		fmt.Fprintf(&file, `{"label": "%d", "pattern": [{"TEXT": {"REGEX": "%sw%[1]d$"}}]}`+"\n", i, []string{"^", "(?i)", ""}[i%3])
		words = append(words, fmt.Sprint("w", i), fmt.Sprint("xW", i))
	}
	found := allMatches(t, compileWith(t, file.String(), Options{}), spaced(strings.Join(words, " ")))
	for _, m := range found {
		if m.Label != fmt.Sprint(m.Start/2) || m.Start%2 == 1 && m.Start/2%3 != 1 {
			t.Errorf("%s matches %s", m.Label, words[m.Start])
		}
	}
	if len(found) != 400 {
		t.Errorf("got %d matches", len(found))
	}
}

func TestGoroutinesShareAMatcher(t *testing.T) {
	m := compile(t, `[{"IS_TITLE": true, "OP": "+"}]`, `"a b"`)
	var running sync.WaitGroup
	for n := range 8 {
		running.Go(func() {
			for range 20 {
				if got, err := m.Count(spaced(strings.Repeat("Ab Cd a b ", n))); got != int64(4*n) {
					t.Errorf("got %d, %v; want %d", got, err, 4*n)
				}
			}
		})
	}
	running.Wait()
}

func TestWhatIsNeededIsAskedFor(t *testing.T) {
	parse := func(pattern string) *Patterns {
		return must(Parse([]byte(`{"label": "A", "pattern": ` + pattern + "}")))
	}
	_, noRules := parse(`"a"`).Compile(Options{})
	_, noLanguage := parse(`[{"IS_STOP": true}]`).Compile(Options{})
	_, noTokens := compile(t, `"a"`).Count(document.NewBatch(document.Record{Text: "a"}))
	for want, err := range map[string]error{
		"no rules": noRules, "line 1: IS_STOP depends on the language": noLanguage, "has no tokens": noTokens,
		"line 1: the pattern tests LEMMA": parse(`[{"POS": "X", "lemma": "a"}]`).Check(document.POS.Set()),
		"--sentences":                     parse(`[{"IS_SENT_START": true}]`).Check(document.Dep.Set()),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := parse(`[{"IS_SENT_START": true, "SPACY": true, "SHAPE": "x"}]`).Check(document.Dep.Set() | document.Head.Set()); err != nil {
		t.Error(err)
	}
}
