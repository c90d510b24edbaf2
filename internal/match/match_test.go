package match_test

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/internal/match"
)

func mustCompile(t *testing.T, source string) *match.Matcher {
	t.Helper()
	p, err := match.Compile(source)
	if err != nil {
		t.Fatalf("%q: %v", source, err)
	}
	return p.NewMatcher(&match.Budget{Steps: 1 << 40})
}

// bracket shows each match of the pattern as <match>.
func bracket(m *match.Matcher, text string) string {
	var shown strings.Builder
	done := 0
	for _, span := range m.AppendAll(nil, text) {
		shown.WriteString(text[done:span.Start] + "<" + text[span.Start:span.End] + ">")
		done = span.End
	}
	return shown.String() + text[done:]
}

func TestCompileAnywhereKeepsThePatternsApart(t *testing.T) {
	p, err := match.CompileAnywhere("(?i)^a", "(?x) b c # d", "(?<!x)e$")
	if err != nil {
		t.Fatal(err)
	}
	m := p.NewMatcher(&match.Budget{Steps: 1 << 30})
	for text, want := range map[string]bool{"Ax": true, "xa": false, "x\nbc": true, "BC": false, "ye\n": true, "xe": false, "": false} {
		if m.Match(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestPythonSemantics(t *testing.T) {
	for _, c := range []struct{ name, pattern, want string }{
		{"first branch wins", `…|……`, "<…><…>a"},
		{"leftmost is longest at the end", `…$|……$`, "a<……>"},
		{"dollar before a final newline", `a$`, "a\n<a>\n"},
		{"dot excludes only newline", `.+`, "<a\r>\n<b>"},
		{"word characters exclude marks", `\w+`, "<e>\u0301<日²_>"},
		{"digits of any script", `\d`, "<٣>²<1>"},
		{"Python's whitespace", `\s`, "<\x1c><\u00a0>\u200b"},
		{"dotted and dotless i", `(?i)i`, "<İ><ı><I>"},
		{"long s and kelvin", `(?iu)[j-t]`, "<ſ><\u212a>a"},
		{"look-behind of two", `(?<=[A-Z][A-Z])\.`, "A.AB<.>"},
		{"anchor in a look-behind", `(?<=^d')(?=\w)`, "d'<>ad'a"},
		{"negative look-ahead with dollar", `-(?!(?:a|ov)$)`, "x<->ax-ov"},
		{"empty after non-empty", `a*`, "<a><>b<>"},
		{"non-empty after empty", `|a`, "<><a><>"},
		{"an empty round ends a loop", `(?:a*|b)*`, "<a><><b><>"},
		{"lazy", `a+?`, "<a><a>"},
		{"counts", `a{2,3}`, "<aaa>a"},
		{"braces that are no count", `a{,x}`, "<a{,x}>"},
		{"astral is not in the BMP", `[\u00a1-\uffff]`, "<日>😀"},
		{"bracket first in a class", `[]a-]+`, "<]-a>b"},
		{"word boundary", `\bé`, "<é> aé"},
	} {
		m, text := mustCompile(t, c.pattern), strings.NewReplacer("<", "", ">", "").Replace(c.want)
		if got := bracket(m, text); got != c.want {
			t.Errorf("%s: %s gives %q, want %q", c.name, c.pattern, got, c.want)
		}
		if first, found := m.Search(text); !found || first != m.AppendAll(nil, text)[0] {
			t.Errorf("%s: Search gives %v, which is not the first match", c.name, first)
		}
	}
}

func TestRefusals(t *testing.T) {
	for pattern, want := range map[string]string{
		`(a)\1`:                  "back-references",
		`(?P<x>a)(?P=x)`:         "back-references",
		`(a)(?(1)b)`:             "conditional groups",
		`(?>a)`:                  "atomic groups",
		`a*+`:                    "possessive repeats",
		`\N{DASH}`:               "character names",
		`(?a)\w`:                 "(?a)",
		`(a`:                     "never closed",
		`[a`:                     "never closed",
		`a)`:                     "closes no group (at character 2",
		`*a`:                     "nothing to repeat",
		`a**`:                    "follows a repeat",
		`[z-a]`:                  "a range must",
		`a{3,1}`:                 "wrong way round",
		`\q`:                     "not an escape",
		`\u12`:                   "4 hexadecimal digits",
		`a\`:                     "ends in a backslash",
		`((a{999}){999}){999}`:   "too large",
		`(){999999999999999999}`: "too large",
		strings.Repeat("(", 999): "nested more than",
	} {
		var syntax *match.SyntaxError
		if _, err := match.Compile(pattern); !errors.As(err, &syntax) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: got %v, want an error about %q", pattern, err, want)
		}
	}
}

// This pattern has a million states, so the cache is emptied again and again.
func TestForgettingStatesChangesNothing(t *testing.T) {
	const pattern = `[ab]*a[ab]{20}c`
	m, reference, random := mustCompile(t, pattern), regexp.MustCompile(pattern), rand.New(rand.NewPCG(1, 2))
	for range 100 {
		text := make([]byte, 1000)
		for i := range text {
			text[i] = "ab"[random.IntN(2)]
		}
		text[len(text)-22], text[len(text)-1] = 'a', 'c'
		text = append(text, text[:30]...)
		span, _ := m.Search(string(text))
		if want := reference.FindIndex(text); !slices.Equal([]int{span.Start, span.End}, want) {
			t.Fatalf("got %v, want %v", span, want)
		}
	}
}

func TestWarmMatcherDoesNotAllocate(t *testing.T) {
	m := mustCompile(t, `(?<=\d)km$|\.\.+$`)
	if n := testing.AllocsPerRun(10, func() { m.Search("é15km") }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzMatch(f *testing.F) {
	f.Add(`(?i)(?<!^a)[\w-]{1,3}(?=b|$)|(a*)*?\b`, "ab-É\n")
	f.Fuzz(func(t *testing.T, source, text string) {
		p, err := match.Compile(source)
		if err != nil || !utf8.ValidString(text) || len(text) > 100 {
			return
		}
		budget := &match.Budget{Steps: 1_000_000}
		m := p.NewMatcher(budget)
		first, found := m.Search(text)
		all := m.AppendAll(nil, text)
		if (found != (len(all) > 0) || found && first != all[0] || m.Match(text) != (found && first.Start == 0)) && !budget.Spent() {
			t.Errorf("Match %v, Search %v and AppendAll %v disagree", m.Match(text), first, all)
		}
	})
}

func TestALongWordIsScannedOnce(t *testing.T) {
	p, _ := match.Compile(`\w+-\w|b(?=!)`)
	budget, word := &match.Budget{Steps: 2_000_000}, strings.Repeat("ab", 100_000)
	got := p.NewMatcher(budget).AppendAll(nil, "."+word+"!"+word+"-ab")
	if want := []match.Span{{len(word), len(word) + 1}, {len(word) + 2, 2*len(word) + 4}}; !slices.Equal(got, want) || budget.Spent() {
		t.Errorf("got %v with %d steps left", got, budget.Steps)
	}
}

func TestLongTextsMatchAsGosRegexpDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, pattern := range []string{`a+b`, `(?:ab)+c|b`, `[ab]*a[ab]{3}c`, `a[ab]*?cc|ba+`, `(?:aa|b)+$`, `a[ab]{14}c|a(?:b+c)?`} {
		m, reference := mustCompile(t, pattern), regexp.MustCompile(pattern)
		for range 50 {
			text := make([]byte, 300+random.IntN(2000))
			for i, rare := 0, 3+random.IntN(100); i < len(text); i++ {
				text[i] = "abc"[min(random.IntN(2)+2*(random.IntN(rare)/(rare-1)), 2)]
			}
			if !slices.EqualFunc(m.AppendAll(nil, string(text)), reference.FindAllIndex(text, -1), func(a match.Span, b []int) bool { return a.Start == b[0] && a.End == b[1] }) {
				t.Fatalf("%s differs on %s", pattern, text)
			}
		}
	}
}

func TestASpentBudgetEndsAnySearch(t *testing.T) {
	for _, pattern := range []string{`(?=a*(?=a*(?=a*b)))`, `(?:(?:a?){300}){300}b`, `(?:(?!b)a?){20000}b`} {
		p, err := match.Compile(pattern)
		if err != nil {
			t.Fatal(err)
		}
		budget := &match.Budget{Steps: 1_000_000}
		if p.NewMatcher(budget).AppendAll(nil, strings.Repeat("a", 100_000)); !budget.Spent() || budget.Steps < -1_000_000 {
			t.Errorf("%s leaves %d steps", pattern, budget.Steps)
		}
	}
}

func TestPatternsThatSpareLetters(t *testing.T) {
	for pattern, want := range map[string]bool{
		`(?<=\d)km$|'s$|\.\.+`: true, `\w+-\w+`: true, `[^\w]`: false, `(?<!\d)km`: false, `-*`: false, `-|é`: false, `(?=日)`: false, `\b`: false,
	} {
		if p, _ := match.Compile(pattern); p.SparesLetters() != want {
			t.Errorf("%s: want %v", pattern, want)
		}
	}
	if got := match.LeadingLetters("aé\u0301я日𐐀×b"); got != len("aé\u0301я日𐐀") {
		t.Errorf("%d bytes are letters", got)
	}
}

func TestIsSpaceAgreesWithThePatterns(t *testing.T) {
	m := mustCompile(t, `\s`)
	for r := range rune(0x10000) {
		if want := unicode.IsSpace(r) || 0x1C <= r && r <= 0x1F; match.IsSpace(r) != want || m.Match(string(r)) != want {
			t.Errorf("%U: want %v of both", r, want)
		}
	}
}

func TestLeadingLettersStopAtAnyOtherCharacterInAnyPlace(t *testing.T) {
	for r := range rune(0x900) {
		for before := range 18 {
			start := "AZazAZazAZazAZazAZ"[:before]
			text, want := start+string(r)+"zZaAzZaAz", len(start)
			if unicode.IsLetter(r) || unicode.IsMark(r) {
				want = len(text)
			}
			if got := match.LeadingLetters(text); got != want {
				t.Fatalf("%q starts with %d bytes of letters, want %d", text, got, want)
			}
		}
	}
}
