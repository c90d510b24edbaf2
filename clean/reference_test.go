package clean

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/match"
	"github.com/corpuspack/corpuspack/tokenizer"
	"github.com/corpuspack/corpuspack/vocab"
)

// A reference applies the rules in the plainest way: no bounds, no hashes, and tokens for everything.
type reference struct {
	Config
	tokenizer *tokenizer.Tokenizer
}

var (
	lineBreaks = regexp.MustCompile("\r\n|[\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029]")
	citations  = regexp.MustCompile(`\[(\p{Nd}*|edit|citation needed)\]`)
	chars      = utf8.RuneCountInString
)

func plainStrip(s string) string { return strings.TrimFunc(s, match.IsSpace) }

func plainLines(text string) []string {
	lines := lineBreaks.Split(text, -1)
	if lines[len(lines)-1] == "" {
		return lines[:len(lines)-1]
	}
	return lines
}

func countIf(all []string, test func(string) bool) (count int) {
	for _, s := range all {
		count += oneIf(test(s))
	}
	return count
}

func hasSuffix(suffixes ...string) func(string) bool {
	return func(s string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
	}
}

func duplicates(parts []string) (count, characters int) {
	seen := map[string]bool{}
	for _, part := range parts {
		if seen[part] {
			count, characters = count+1, characters+chars(part)
		}
		seen[part] = true
	}
	return count, characters
}

func (r reference) split(text string) (words, sentences []string) {
	batch, _ := r.tokenizer.TokenizeBatch(batchOf(text))
	batch, _ = tokenizer.MarkSentences(batch)
	sentences = []string{""}
	for i, token := range batch.Doc(0).Tokens() {
		if word := plainStrip(token.Text); word != "" {
			words = append(words, word)
		}
		if i > 0 && batch.Doc(0).Number(document.SentStart, i) == 1 {
			sentences = append(sentences, "")
		}
		sentences[len(sentences)-1] += token.Text + strings.Repeat(" ", oneIf(token.Space))
	}
	return words, sentences
}

// A check is a reason, and whether it applies.
type check struct {
	reason string
	fails  bool
}

func firstFailure(checks ...check) string {
	if at := slices.IndexFunc(checks, func(c check) bool { return c.fails }); at >= 0 {
		return checks[at].reason
	}
	return ""
}

func plainTopChars(words []string, n int) int {
	counts, order := map[string]int{}, []string{}
	for i := range len(words) - n + 1 {
		order = append(order, strings.Join(words[i:i+n], " "))
		counts[order[i]]++
	}
	top := slices.MaxFunc(order, func(a, b string) int { return counts[a] - counts[b] })
	return chars(top) * counts[top]
}

func plainRepeatedChars(words []string, n int) (repeated int) {
	seen := map[string]bool{}
	for i := 0; i+n <= len(words); i++ {
		gram := strings.Join(words[i:i+n], "")
		if seen[gram] {
			repeated, i = repeated+chars(gram), i+n-1
		}
		seen[gram] = true
	}
	return repeated
}

func (r reference) repetition(text string) string {
	p, checks := r.GopherRepetition, []check{{"empty", text == ""}}
	addParts := func(name string, parts []string, share, charShare float64) {
		count, characters := duplicates(parts)
		checks = append(checks, check{name + "_frac", exceeds(ratio(count, len(parts)), share)}, check{name + "_char_frac", exceeds(ratio(characters, chars(text)), charShare)})
	}
	addParts("dup_para", regexp.MustCompile("\n\n+").Split(plainStrip(text), -1), p.DupParaFrac, p.DupParaCharFrac)
	addParts("dup_line", regexp.MustCompile("\n+").Split(text, -1), p.DupLineFrac, p.DupLineCharFrac)
	words, _ := r.split(text)
	for _, l := range p.TopNGrams {
		checks = append(checks, check{fmt.Sprintf("top_%d_gram", l.N), len(words) >= l.N && ratio(plainTopChars(words, l.N), chars(text)) > l.Fraction})
	}
	for _, l := range p.DupNGrams {
		checks = append(checks, check{fmt.Sprintf("duplicated_%d_n_grams", l.N), ratio(plainRepeatedChars(words, l.N), chars(text)) > l.Fraction})
	}
	return firstFailure(checks...)
}

func (r reference) quality(text string) string {
	p, lines := r.GopherQuality, plainLines(text)
	words, _ := r.split(text)
	realWords := slices.DeleteFunc(slices.Clone(words), func(w string) bool {
		return !strings.ContainsFunc(w, func(r rune) bool { return !punctuation[r] })
	})
	mean := ratio(chars(strings.Join(realWords, "")), len(realWords))
	bullets := countIf(lines, func(s string) bool { return strings.IndexAny(plainStrip(s), "•-") == 0 })
	ellipses := countIf(lines, func(s string) bool { return hasSuffix("...", "…")(plainStrip(s)) })
	withLetter := countIf(words, func(w string) bool { return strings.ContainsFunc(w, isLetter) })
	stopWords := countIf(slices.Compact(slices.Sorted(slices.Values(words))), func(w string) bool { return slices.Contains(p.StopWords, w) })
	return firstFailure(
		check{"gopher_short_doc", len(realWords) < p.MinDocWords}, check{"gopher_long_doc", p.MaxDocWords != 0 && len(realWords) > p.MaxDocWords},
		check{"gopher_below_avg_threshold", lacks(mean, p.MinAvgWordLength)}, check{"gopher_above_avg_threshold", exceeds(mean, p.MaxAvgWordLength)},
		check{"gopher_too_many_hashes", exceeds(ratio(strings.Count(text, "#"), len(words)), p.MaxSymbolWordRatio)},
		check{"gopher_too_many_ellipsis", exceeds(ratio(strings.Count(text, "...")+strings.Count(text, "…"), len(words)), p.MaxSymbolWordRatio)},
		check{"gopher_too_many_bullets", exceeds(ratio(bullets, len(lines)), p.MaxBulletLinesRatio)},
		check{"gopher_too_many_end_ellipsis", exceeds(ratio(ellipses, len(lines)), p.MaxEllipsisLinesRatio)},
		check{"gopher_below_alpha_threshold", lacks(ratio(withLetter, len(words)), p.MaxNonAlphaWordsRatio)},
		check{"gopher_enough_stop_words", stopWords < p.MinStopWords},
	)
}

func (r reference) c4(text string) (rewritten, reason string) {
	p, lines, separator := r.C4, plainLines(text), "\n"
	if !p.SplitParagraph {
		_, lines = r.split(text)
		separator = " "
	}
	var kept []string
	count := 0
	for _, line := range lines {
		line = plainStrip(line)
		words := strings.FieldsFunc(line, match.IsSpace)
		if p.RemoveCitations {
			line = citations.ReplaceAllString(line, "")
		}
		has := func(phrase string) bool { return strings.Contains(vocab.Lower(line), phrase) }
		switch reason := firstFailure(
			check{"line", len(words) < p.MinWordsPerLine || p.MaxWordLength != -1 && countIf(words, func(w string) bool { return chars(w) > p.MaxWordLength }) > 0},
			check{"line", p.FilterNoTerminalPunct && (!hasSuffix(".", "?", "!", `"`, "'")(line) || hasSuffix("...")(line))},
			check{"lorem_ipsum", p.FilterLoremIpsum && has("lorem ipsum")}, check{"line", p.FilterJavascript && has("javascript")},
			check{"curly_bracket", p.FilterCurlyBracket && has("{")}, check{"line", p.FilterPolicy && countIf(policyPhrases, has) > 0},
		); reason {
		case "":
			_, sentences := r.split(line)
			kept, count = append(kept, line), count+max(1, len(sentences)*oneIf(p.SplitParagraph))
		case "lorem_ipsum", "curly_bracket":
			return text, reason
		}
	}
	if count < p.MinNumSentences {
		return text, "too_few_sentences"
	}
	return plainStrip(strings.Join(kept, separator)), ""
}

func (r reference) fineWeb(text string) string {
	p := r.FineWeb
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(s string) bool { return plainStrip(s) == "" })
	punctuated := countIf(lines, hasSuffix(p.StopChars...))
	_, repeated := duplicates(lines)
	words, _ := r.split(text)
	return firstFailure(
		check{"empty", len(lines) == 0},
		check{"line_punct_ratio", ratio(punctuated, len(lines)) < p.LinePunctThr && (punctuated > 0 || !p.LinePunctExcludeZero)},
		check{"short_line_ratio", ratio(countIf(lines, func(s string) bool { return chars(s) <= p.ShortLineLength }), len(lines)) > p.ShortLineThr},
		check{"char_dup_ratio", ratio(repeated, chars(strings.ReplaceAll(text, "\n", ""))) > p.CharDuplicatesRatio},
		check{"list_ratio", ratio(strings.Count(text, "\n"), len(words)) > p.NewLineRatio},
	)
}

func (r reference) judge(names []string, text string) Verdict {
	v := Verdict{Text: text}
	for _, name := range names {
		if name == c4Name {
			v.Text, v.Reason = r.c4(v.Text)
		} else {
			v.Reason = map[string]func(string) string{repetitionName: r.repetition, qualityName: r.quality, fineWebName: r.fineWeb}[name](v.Text)
		}
		if v.Reason != "" {
			v.Filter = name
			break
		}
	}
	return v
}

// checkAgainstReference also checks each measure of n-grams and its bound, which few verdicts depend on.
func checkAgainstReference(t *testing.T, tok *tokenizer.Tokenizer, seed uint64, texts []string) {
	t.Helper()
	r := reference{mustParse(t, randomConfig(seed, englishWords)), tok}
	for _, names := range [][]string{{repetitionName}, {qualityName}, {c4Name}, {fineWebName}, Names(), {c4Name, fineWebName, qualityName, repetitionName}} {
		for i, got := range judgeAll(t, tok, names, r.Config, texts) {
			if want := r.judge(names, texts[i]); got != want {
				t.Fatalf("seed %d, %v on %q:\n%+v, want\n%+v", seed, names, texts[i], got, want)
			}
		}
	}
	w := &workspace{tokenizer: tok, batch: batchOf()}
	for i, text := range texts {
		ws := w.tokenize([]*candidate{{Verdict: Verdict{Text: text}}})[0].words()
		w.ngrams.reset(ws, windowTokens)
		var windowed ngrams
		windowed.reset(ws, 1+i%9)
		words, _ := r.split(text)
		for g, n := &w.ngrams, 1; n <= min(len(words), 6); n++ {
			if windowed.topCharsBound(n) != g.topCharsBound(n) || windowed.repeatedCharsBound(n) != g.repeatedCharsBound(n) {
				t.Fatalf("the bounds on the %d-grams of %q depend on the window", n, text)
			}
			if got, bound, want := g.topChars(&w.counter, n), g.topCharsBound(n), plainTopChars(words, n); got != want || bound < want {
				t.Fatalf("the top %d-gram of %q has %d characters and a bound of %d, want %d", n, text, got, bound, want)
			}
			if got, bound, want := g.repeatedChars(&w.counter, n), g.repeatedCharsBound(n), plainRepeatedChars(words, n); got != want || bound < want {
				t.Fatalf("the repeated %d-grams of %q have %d characters and a bound of %d, want %d", n, text, got, bound, want)
			}
		}
	}
}

// spacedTokenizer has tokens with white space inside and around them.
func spacedTokenizer(t testing.TB) *tokenizer.Tokenizer {
	rules, err := tokenizer.Load("en")
	if err == nil {
		rules, err = rules.WithSpecialCases(map[string][]document.Token{"ab c": {{Text: "ab c"}}, "a a a a": {{Text: "a a a a"}}, "I\tI": {{Text: "I\t"}, {Text: "I"}}})
	}
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer.New(rules)
}

func TestAgainstReference(t *testing.T) {
	english, spaced := loadTokenizer(t, "en"), spacedTokenizer(t)
	for seed := range uint64(15) {
		checkAgainstReference(t, english, seed, randomTexts(seed, 100, englishWords))
		checkAgainstReference(t, spaced, seed, randomTexts(seed, 40, strings.Fields("a a a ab c bc abc I")))
	}
}

func FuzzAgainstReference(f *testing.F) {
	for seed, text := range randomTexts(99, 20, englishWords) {
		f.Add(uint64(seed), text)
	}
	tok := spacedTokenizer(f)
	f.Fuzz(func(t *testing.T, seed uint64, text string) {
		checkAgainstReference(t, tok, seed, []string{strings.ToValidUTF8(text, "?")})
	})
}
