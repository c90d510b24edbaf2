package clean

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// An edge is a text that sits exactly on one of the default thresholds, and one that is the least step past it.
type edge struct {
	filter, reason string
	on, past       string
}

// edges builds its texts from words of consonants, which no rule of a tokenizer cuts.
func edges() []edge {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(chars int) string {
		letters := make([]byte, chars)
		for i := range letters {
			letters[i] = "bcfghjkpqvxz"[random.IntN(12)]
		}
		return string(letters)
	}
	repeat := func(count int, part func() string) string {
		var text strings.Builder
		for range count {
			text.WriteString(part())
		}
		return text.String()
	}
	words := func(count, chars int) string { return repeat(count, func() string { return word(chars) + " " }) }
	lines := func(count int, form string) string {
		return repeat(count, func() string { return fmt.Sprintf(form, words(7, 5)+word(5)) })
	}
	// phrase has so many words, with so many characters in all.
	phrase := func(count, chars int) string { return words(count-1, chars/count) + word(chars/count+chars%count) }
	pad := func(text string, chars int) string { return text + strings.Repeat(" ", chars-length(text)) }

	var all []edge
	add := func(filter, reason string, text func(step int) string) {
		all = append(all, edge{filter, reason, text(0), text(1)})
	}
	quality := func(reason string, text func(step int) string) {
		add(qualityName, reason, func(step int) string { return text(step) + "the and" })
	}
	quality("gopher_short_doc", func(step int) string { return words(48-step, 5) + "; " })
	quality("gopher_long_doc", func(step int) string { return strings.Repeat("word ", 99_998+step) })
	quality("gopher_below_avg_threshold", func(step int) string { return words(60, 3) + "é" + words(1, 2-step) })
	quality("gopher_above_avg_threshold", func(step int) string { return words(60, 10) + "é" + words(1, 23+step) })
	quality("gopher_too_many_hashes", func(step int) string { return words(88-step, 5) + strings.Repeat("q#q ", 10+step) })
	quality("gopher_too_many_ellipsis", func(step int) string {
		return strings.Repeat("… ", 5) + strings.Repeat("... ", 5+step) + words(88-step, 5)
	})
	quality("gopher_too_many_bullets", func(step int) string {
		return lines(9, " • %s\r") + lines(9+step, "- %s\u2028") + lines(1-step, "%s\n")
	})
	quality("gopher_too_many_end_ellipsis", func(step int) string {
		return lines(2, "%s… \f") + lines(1+step, "%s...\r\n") + lines(6-step, "%s\n")
	})
	quality("gopher_below_alpha_threshold", func(step int) string { return words(78-step, 5) + strings.Repeat("123 ", 20+step) })
	add(qualityName, "gopher_enough_stop_words", func(step int) string { return words(60, 5) + "the the " + []string{"of", "Of"}[step] })

	for _, part := range []struct{ reason, separator string }{{"dup_para", "\n\n\n"}, {"dup_line", "\n"}} {
		add(repetitionName, part.reason+"_frac", func(step int) string {
			return strings.Repeat("q"+part.separator, 4+step) + lines(5-step, "%s"+part.separator) + words(30, 5)
		})
		long := "é" + word(199)
		add(repetitionName, part.reason+"_char_frac", func(step int) string {
			// The longest n-grams come too late to be the first of the commonest.
			return pad(lines(4, "%s"+part.separator)+strings.Repeat(long+part.separator, 2)+words(9, 5), 1000-step)
		})
	}
	for _, limit := range DefaultConfig().GopherRepetition.TopNGrams {
		common := phrase(limit.N, int(math.Round(limit.Fraction*100))-limit.N+1)
		add(repetitionName, fmt.Sprintf("top_%d_gram", limit.N), func(step int) string {
			return pad(repeat(10, func() string { return common + " " + words(3, 6) }), 1000-step)
		})
	}
	for _, limit := range DefaultConfig().GopherRepetition.DupNGrams {
		add(repetitionName, fmt.Sprintf("duplicated_%d_n_grams", limit.N), func(step int) string {
			return pad(repeat(10, func() string {
				// The second time, the first word ends a letter later.
				first := phrase(limit.N, int(math.Round(limit.Fraction*400)))
				at := strings.Index(first, " ")
				return first + " " + words(1, 6) + first[:at] + first[at+1:at+2] + " " + first[at+2:] + " " + words(1, 6)
			}), 4000-step)
		})
	}

	add(c4Name, "too_few_sentences", func(step int) string { return lines(5-step, "%s.\n") })
	add(c4Name, "too_few_sentences", func(step int) string { return lines(2, "%s.\n") + lines(3-step, "%s! ") })
	add(c4Name, "too_few_sentences", func(step int) string { return lines(4, "%s.\n") + words(2-step, 4) + "end." })
	add(c4Name, "too_few_sentences", func(step int) string { return lines(4, "%s.\n") + "é" + words(1, 999+step) + "the end." })

	add(fineWebName, "line_punct_ratio", func(step int) string { return lines(3-step, "%s。\n") + lines(22+step, "%s\n") })
	add(fineWebName, "short_line_ratio", func(step int) string {
		return lines(33-step, "%s.\n") + repeat(67+step, func() string { return words(4, 5) + "end.\n" })
	})
	add(fineWebName, "short_line_ratio", func(step int) string { return words(5, 5)[step:] + "。" })
	add(fineWebName, "char_dup_ratio", func(step int) string { return pad("qq qq qqq.\nqq qq qqq.\n"+lines(10, "%s.\n"), 1012-step) })
	add(fineWebName, "list_ratio", func(step int) string { return words(99, 5) + "." + strings.Repeat("\n", 30+step) })
	return all
}

func TestEachThresholdIsStrict(t *testing.T) {
	tok := loadTokenizer(t, "en")
	for _, e := range edges() {
		got := judgeAll(t, tok, []string{e.filter}, DefaultConfig(), []string{e.on, e.past})
		if !got[0].Kept() || got[1].Reason != e.reason || got[1].Filter != e.filter {
			t.Errorf("%s: the text on the threshold gives %q, and the one past it %q", e.reason, got[0].Reason, got[1].Reason)
		}
	}
}

// TestEdgesAreOnTheThresholds tests the texts: any share that is the least bit stricter must drop one.
func TestEdgesAreOnTheThresholds(t *testing.T) {
	tok, config := loadTokenizer(t, "en"), DefaultConfig()
	texts := map[string][]string{}
	for _, e := range edges() {
		if len(e.on) < 10_000 {
			texts[e.filter] = append(texts[e.filter], e.on)
		}
	}
	for _, p := range config.parameters() {
		var shares []*float64
		switch value := p.value.Addr().Interface().(type) {
		case *float64:
			shares = append(shares, value)
		case *[]NGramLimit:
			for i := range *value {
				shares = append(shares, &(*value)[i].Fraction)
			}
		}
		for _, share := range shares {
			usual, dropped := *share, 0
			for _, towards := range []float64{0, 100} {
				*share = math.Nextafter(usual, towards)
				for _, verdict := range judgeAll(t, tok, []string{p.filter}, config, texts[p.filter]) {
					dropped += oneIf(!verdict.Kept())
				}
			}
			if *share = usual; dropped == 0 {
				t.Errorf("no text is on %s %v", p.name, usual)
			}
		}
	}
}
