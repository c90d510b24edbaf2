package clean

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
)

var (
	englishWords = strings.Fields(`the the be to of and that have with a I it The house river walked slowly under bright morning
		people don't cannot U.S. e.g. Mr. well-known 12 3.5 1,000 (see above) "quoted" it's http://example.com/a?b=1 :) ab c a bc abc`)
	oddWords = append(strings.Fields(`# ## #tag ... .... ...... … - -- • . ! ? !? ." .' ” ‘ ’ « » １ ² ٣ ½ _ ━ ► 。 ។ ؝ 𑥄 日本 é É ß İ Σ ǅ ʰ 😀 ́
		[1] [12] [] [٣] [²] [edit] [Edit] [[1]2] [1 [a] ] [ [1]. .[2] ...[3] { } JavaScript javascrİpt`),
		"\x00", "\x7f", "\u0080", "\u200b", "\ufeff", "\u180e", "[citation needed]", "[1] [2] [3]", "Lorem Ipsum", "lorem  ipsum", "lorem [1]ipsum",
		"Terms of Use", "privacy policy", "coo\u212Aie policy", "uses cookies", "USE OF COOKIES", "use cookies", "EE. UU.", "EE.UU.")
	oddSpaces = []string{
		"", "  ", "\t", "\n", "\n\n", "\n\n\n", "\n \n", " \n", "\r", "\r\n", "\n\r", "\r\n\r\n", "\v", "\f", "\x1c", "\x1d", "\x1e", "\x1f",
		"\u0085", "\u00a0", "\u1680", "\u2000", "\u200a", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000",
	}
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// randomText strings words and Python's odd white space together, and repeats parts of itself.
// Most texts are short, so that their ratios are simple fractions, which often equal a threshold.
func randomText(random *rand.Rand, words []string) string {
	rate := func() float64 { return pick(random, 0, 0, 0.02, 0.1, 0.4) }
	oddWord, oddSpace, repeats, stops := rate(), rate(), rate()/2, rate()
	someOdd := []string{pick(random, oddWords...), pick(random, oddWords...), pick(random, oddWords...)}
	lineBreak := pick(random, "\n", "\n", "\n\n", "\n- ", pick(random, oddSpaces...))
	var parts []string
	if random.IntN(8) == 0 {
		parts = append(parts, pick(random, oddSpaces...))
	}
	for next, count := random.IntN(len(words)), random.IntN(pick(random, 4, 12, 40, 150)); count > 0; count-- {
		if random.Float64() < repeats && len(parts) > 0 {
			start := random.IntN(len(parts))
			parts = append(parts, parts[start:min(len(parts), start+1+random.IntN(14))]...)
			continue
		}
		// A long list of words is prose, and is followed in order.
		if next++; len(words) < 1000 {
			next = random.IntN(len(words))
		}
		word, space := words[next%len(words)], " "
		if random.Float64() < oddWord {
			word = pick(random, someOdd...)
		}
		if random.Float64() < oddSpace {
			space = pick(random, oddSpaces...)
		} else if random.Float64() < stops {
			space = pick(random, ". ", "."+lineBreak, "."+lineBreak, "?"+lineBreak, "..."+lineBreak, lineBreak)
		}
		parts = append(parts, word+space)
	}
	return strings.TrimSuffix(strings.Join(parts, ""), pick(random, "", " "))
}

func randomTexts(seed uint64, count int, words []string) (texts []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range count {
		texts = append(texts, randomText(random, words))
	}
	return texts
}

// randomConfig sets every parameter, in JSON. It turns many checks off, so that texts reach the later ones.
func randomConfig(seed uint64, words []string) string {
	random := rand.New(rand.NewPCG(seed, 1))
	one := func(values ...any) any { return pick(random, values...) }
	share := func() any { return one(nil, 0, 0.1, 0.2, 0.25, 1.0/3, 0.5) }
	either := func() any { return one(true, true, false) }
	limits := func(shares ...any) (pairs [][2]any) {
		for pairs = [][2]any{}; random.IntN(4) > 0; {
			pairs = append(pairs, [2]any{1 + random.IntN(7), one(shares...)})
		}
		return pairs
	}
	stopWords := []string{".", "the"}
	for range 40 {
		stopWords = append(stopWords, pick(random, words...))
	}
	config, _ := json.Marshal(map[string]map[string]any{
		repetitionName: {
			"dup_line_frac": share(), "dup_para_frac": share(), "dup_line_char_frac": share(), "dup_para_char_frac": share(),
			"top_n_grams": limits(0.25, 0.5, 0.75, 1), "dup_n_grams": limits(0, 0.05, 0.1, 0.25),
		},
		qualityName: {
			"min_doc_words": one(nil, 0, 2, 5), "max_doc_words": one(nil, 30, 100),
			"min_avg_word_length": one(0, 2, 3.5), "max_avg_word_length": one(nil, 5, 8),
			"max_symbol_word_ratio": share(), "max_bullet_lines_ratio": share(), "max_ellipsis_lines_ratio": share(),
			"max_non_alpha_words_ratio": one(nil, 0.5, 0.75, 1), "min_stop_words": one(nil, 1, 3), "stop_words": one(nil, stopWords, stopWords),
		},
		c4Name: {
			"split_paragraph": seed%3 != 0, "remove_citations": either(), "filter_no_terminal_punct": one(true, false),
			"min_num_sentences": one(-1, 0, 1, 2, 3, 6), "min_words_per_line": one(-1, 0, 1, 3), "max_word_length": one(-1, 8, 12, 1000),
			"filter_lorem_ipsum": either(), "filter_javascript": either(), "filter_curly_bracket": either(), "filter_policy": either(),
		},
		fineWebName: {
			"line_punct_thr": one(0, 0.25, 0.5), "line_punct_exclude_zero": either(), "stop_chars": one(nil, nil, []string{"...", "?", "\r", "e"}, []string{""}),
			"short_line_thr": one(0.5, 0.75, 999), "short_line_length": one(0, 10, 30), "char_duplicates_ratio": one(0, 0.1, 0.5), "new_line_ratio": one(0, 0.1, 0.25, 0.5),
		},
	})
	return string(config)
}
