package rulefile_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/corpuspack/corpuspack/internal/lang"
	"github.com/corpuspack/corpuspack/internal/rulefile"
)

func read(text string) (*rulefile.Rules, error) {
	return rulefile.Read(fstest.MapFS{"a.rules": {Data: []byte(text)}}, lang.Rules)
}

func TestEverySection(t *testing.T) {
	rules, err := read(`# A comment
class vowel
    a-e
    # Another
    U+00E9
words unit
    m/s $
pattern amount
    {vowel}+
    |{unit}
prefixes
    {amount}
    x{2}
suffixes
    {unit}
words who
    he we
cases capitalized
    {who}={who} 'll=will
cases
    "a b"="\t"
keep
    =) {unit}
except
    We'll
respell
    ' ’
`)
	if err != nil {
		t.Fatal(err)
	}
	for got, want := range map[*string]string{
		&rules.Prefix: `^(?:(?:(?:[\U00000061-\U00000065\U000000E9-\U000000E9]+|(?:m/s|\$)))|(?:x{2}))`,
		&rules.Suffix: `(?:(?:(?:m/s|\$)))$`,
		&rules.Infix:  "",
		new(fmt.Sprint(rules.SpecialCases)): "map[$:[{$ }] =):[{=) }] He'll:[{He he} {'ll will}] He’ll:[{He he} {’ll will}] a b:[{a b \t}] " +
			"he'll:[{he he} {'ll will}] he’ll:[{he he} {’ll will}] m/s:[{m/s }] we'll:[{we we} {'ll will}] we’ll:[{we we} {’ll will}]]",
	} {
		if *got != want {
			t.Errorf("got  %s\nwant %s", *got, want)
		}
	}
}

func TestMistakesNameFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"  a":                               "line 1: an indented line comes before any heading",
		"keep\nMr.":                         `line 2: "Mr." is not a heading`,
		"class a\nclass a":                  `line 2: the name "a" is taken`,
		"class a\n  abc":                    `line 2: "abc" is not a character or a range`,
		"class a\n  z-a":                    `line 2: "z-a" is not a character or a range`,
		"prefixes\n\n  {nothing}":           "line 3: {nothing} is not defined",
		"class a\n b\ncases\n  {a}":         "line 4: {a} is not defined, or is of another kind",
		"infixes\n  (a":                     "line 2: a group is never closed",
		"cases\n  a=":                       "line 2: a token or norm is empty",
		"cases\n  \"a":                      "line 2: a token or norm is empty or badly quoted",
		"except\n  a":                       `line 2: "a" is not a special case`,
		"keep\n a\nextends en":              "line 3: extends has to come before all else",
		"extends ja":                        "line 1: only a built-in language can be extended",
		"extends en\nexcept infixes\n  -":   "line 3: the infixes have no such line",
		"extends en\ninfixes\n  [{digit}-]": "line 3: {digit} cannot be used inside brackets",
		"keep\n  caf\xe9":                   "line 2: the line is not UTF-8",
		"words a\n " + strings.Repeat("a ", 999) + "\nwords b\n {a}\nwords c\n {a}\ncases\n {a} {b} {c}": "line 8: the names expand to over",
		"keep\n  approx.  # short":             "line 2: a comment needs a line of its own",
		"keep\n  a.=about":                     "line 2: keep takes bare words",
		"keep\n  \"New York\"":                 "line 2: keep takes bare words",
		"suffixes\n  (?<={Digit})x":            "line 2: {Digit} is not a name",
		"tokens\n#\\w+":                        `line 2: "#\\w+" is not a heading`,
		"without cases\n  a":                   "line 2: without removes a whole section",
		"keep lower":                           `line 1: "keep lower" is not a heading`,
		"extends en\nclass digit\nclass digit": `line 3: the name "digit" is taken`,
		"keep from none.txt":                   "line 1: none.txt: file does not exist; put the list in the folder",
		"keep from ../a.txt":                   "line 1: ../a.txt: this is no name of a file in the folder",
		"\u00a0":                               "line 1: the line has only unusual spaces",
		"respell\n  a":                         "line 2: this is not a pair",
	} {
		if _, err := read(text); err == nil || !strings.HasPrefix(err.Error(), "a.rules: "+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "extends en\n#no space\nkeep\n  ## two\n  #\ttab\n  café\nprefixes first\n  ~\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, "\ufeff" + clean, utf16, strings.ReplaceAll(clean, "\n", " \r\n"), strings.ReplaceAll(strings.TrimSpace(clean), "  ", "\t")} {
		rules, err := read(text)
		if err != nil || len(rules.SpecialCases) != 1348 || rules.SpecialCases["café"] == nil || !strings.HasPrefix(rules.Prefix, "^(?:(?:~)|") {
			t.Errorf("%q gives %v", text, err)
		}
	}
	if english, _ := lang.Rules("en"); len(english.SpecialCases) != 1347 {
		t.Error("extending has changed the built-in rules")
	}
}

func TestSpellingsAndWordsWithSpaces(t *testing.T) {
	rules, err := read(`words city
    "new york" " ' "
keep capitalized upper
    éa.
keep
    {city}
cases upper
    a=x b
words town
    "la paz"
cases
    {town} !
`)
	const want = `map[":[{" }] ':[{' }] AB:[{A x} {B }] ab:[{a x} {b }] la paz!:[{la paz } {! }] new york:[{new york }] ÉA.:[{ÉA. }] Éa.:[{Éa. }] éa.:[{éa. }]]`
	if err != nil || fmt.Sprint(rules.SpecialCases) != want {
		t.Errorf("got %v, %v", rules, err)
	}
}

func TestWordsThatStartWithAQuoteStayApart(t *testing.T) {
	rules, err := read("words ending\n  \"s \"S \"a b\"\nkeep\n  x")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := strings.Join(rules.Words("ending"), "|"), `"s|"S|a b`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestChangingWhatIsInherited(t *testing.T) {
	rules, err := read(`extends en
without cases
without prefixes
without urls
class digit
    {digit} x
prefixes anywhere
    b
prefixes
    {digit}
`)
	if err != nil {
		t.Fatal(err)
	}
	const want = `^(?:(?:[\U00000030-\U00000039\U00000078-\U00000078]))|(?:b)`
	english, _ := lang.Rules("en")
	if rules.Prefix != want || rules.URL != "" || len(rules.SpecialCases) > 0 || rules.Suffix != english.Suffix {
		t.Errorf("got the prefix %s, the URL %.20q and %d special cases", rules.Prefix, rules.URL, len(rules.SpecialCases))
	}
	if again, _ := read("extends en\ntokens\n {digit}"); len(again.SpecialCases) != 1347 || strings.Contains(again.Token, "78") {
		t.Error("the built-in rules have changed")
	}
}

func gzipped(text string) string {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return file.String()
}

func TestListsInFilesOfTheirOwn(t *testing.T) {
	readWith := func(list string) (*rulefile.Rules, error) {
		return rulefile.Read(fstest.MapFS{"a.rules": {Data: []byte("\nkeep from list\n  d.")}, "list": {Data: []byte(list)}}, lang.Rules)
	}
	const clean = "a. b.\n\n# é\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, list := range []string{clean, gzipped(clean), utf16, gzipped("\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"))} {
		if rules, err := readWith(list); err != nil || fmt.Sprint(rules.SpecialCases) != "map[#:[{# }] a.:[{a. }] b.:[{b. }] d.:[{d. }] é:[{é }]]" {
			t.Errorf("%q gives %v, %v", list, rules, err)
		}
	}
	for list, want := range map[string]string{
		"a.\ncaf\xe9":                         "line 2: the line is not UTF-8",
		gzipped(clean)[:20]:                   "unexpected EOF; compress or copy the list again",
		gzipped(strings.Repeat("\n", 33<<20)): "the names expand to over 32 MB",
	} {
		if _, err := readWith(list); err == nil || !strings.HasPrefix(err.Error(), "a.rules: line 2: list: "+want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
