package manual

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

// A step is one command or Python program that a page prints.
type step struct {
	line   int
	code   string
	python bool
	shown  bool   // whether the page shows what it prints
	output string // what the page shows
}

// steps returns all the code of a page, or an error if any of it could not be run.
func (p page) steps() (steps []step, err error) {
	for _, l := range p.prose {
		if strings.HasPrefix(l.text, "    ") || strings.HasPrefix(l.text, "\t") || strings.Contains(l.text, "<pre") {
			return nil, fmt.Errorf("%s:%d: code outside a fence would not be run; make it an sh block", p.name, l.number)
		}
	}
	for i, b := range p.blocks {
		switch {
		case b.kind == "sh":
			for _, l := range joinContinued(b.lines) {
				if text := strings.TrimSpace(l.text); text != "" && !strings.HasPrefix(text, "#") {
					steps = append(steps, step{line: l.number, code: l.text})
				}
			}
		case b.kind == "console" && strings.HasPrefix(b.text(), "$ "):
			for _, l := range joinContinued(b.lines) {
				if command, ok := strings.CutPrefix(l.text, "$ "); ok {
					steps = append(steps, step{line: l.number, code: command, shown: true})
				} else {
					steps[len(steps)-1].output += l.text + "\n"
				}
			}
		case b.kind == "python":
			steps = append(steps, step{line: b.start, code: b.text(), python: true})
		case b.kind == "text" && i > 0 && p.blocks[i-1].kind == "python":
			last := &steps[len(steps)-1]
			last.shown, last.output = true, b.text()
		default:
			return nil, fmt.Errorf("%s:%d: this block of kind %q would not be run; internal/testing/manual/doc.go lists those that are", p.name, b.start, b.kind)
		}
	}
	return steps, nil
}

// joinContinued joins each line that ends in a backslash to the next.
func joinContinued(lines []line) (joined []line) {
	for _, l := range lines {
		if last := len(joined) - 1; last >= 0 && strings.HasSuffix(joined[last].text, `\`) {
			joined[last].text += "\n" + l.text
		} else {
			joined = append(joined, l)
		}
	}
	return joined
}

// matches reports whether printed is what a page shows, where "..." stands for more.
func matches(shown, printed string) bool {
	var pattern strings.Builder
	for l := range strings.Lines(shown) {
		if l == "...\n" {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(l), `\.\.\.`, `.*`))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(printed)
}

func TestEveryBlockCanBeRun(t *testing.T) {
	for _, p := range append(readPages(t, "docs/recipes"), readPage(t, "README.md")) {
		if steps, err := p.steps(); err != nil {
			t.Error(err)
		} else if len(steps) == 0 {
			t.Errorf("%s has nothing to run", p.name)
		}
	}
}

func TestSteps(t *testing.T) {
	got, err := parsePage("a.md", "```sh\n# why\na \\\n  b\n```\n```console\n$ c\nd\n$ e\n```\n```python\nf\n```\n```text\ng\n```\n").steps()
	want := []step{
		{line: 3, code: "a \\\n  b"},
		{line: 7, code: "c", shown: true, output: "d\n"},
		{line: 9, code: "e", shown: true},
		{line: 11, code: "f\n", python: true, shown: true, output: "g\n"},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	for _, text := range []string{"```\na\n```", "```bash\na\n```", "~~~go\na\n~~~", "> ```go\n> a\n> ```", "```text\na\n```", "```console\na\n```", "a\n\n    b"} {
		if _, err := parsePage("a.md", text).steps(); err == nil {
			t.Errorf("%q is let through", text)
		}
	}
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		shown, printed string
		want           bool
	}{
		{"", "", true},
		{"", "a\n", false},
		{"a.\n", "ab\n", false},
		{"a\n", "a\nb\n", false},
		{"a ... c\n", "a b c\n", true},
		{"a...\n", "a\nb\n", false},
		{"...\nc\n...\n", "a\nb\nc\n", true},
		{"...\nc\n", "a\nbc\n", false},
	} {
		if got := matches(c.shown, c.printed); got != c.want {
			t.Errorf("matches(%q, %q) = %v", c.shown, c.printed, got)
		}
	}
}
