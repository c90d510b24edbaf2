package tokenizer

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/internal/lang"
)

// The tokens here are those that spaCy makes.
func TestBuiltInLanguages(t *testing.T) {
	norms := regexp.MustCompile(`→[^␣¦]*`)
	for code, want := range map[string]string{
		"xx": "can't␣¦10-year␣¦well¦-¦known",
		"cs": "can't␣¦10-year",
		"de": "am␣¦3.␣¦E-Mail␣¦z.B.␣¦auf¦'m→dem",
		"es": "EE. UU.␣¦50%␣¦1990-1995␣¦¿¦qué¦?",
		"it": "l'¦anno␣¦'98␣¦Emilia-Romagna",
		"pt": "R$¦5␣¦guarda-chuva␣¦Sr.",
		"am": "ሰላም¦።␣¦ወ/ሮ→ወይዘሮ",
		"bn": "৯¦-¦-z␣¦5¦৳",
		"ca": "dona¦'m␣¦l'¦any␣¦d→de¦el␣¦50%",
		"da": "Jens'␣¦bl.a.␣¦Bl.a.␣¦24.␣¦e-mail",
		"el": "Απ'→από␣¦1,5-2,5␣¦12.",
		"fa": "آبروی→آبروی¦ت→ت␣¦:¦)",
		"fi": "Ett→että¦ei→ei␣¦EU:n␣¦vaa'an",
		"fr": "A¦-t¦-il␣¦l'¦ANTI-âge␣¦arc‐en‐ciel␣¦dit¦-elle␣¦rouge¦-¦vert␣¦aujourd’hui",
		"gd": "a-nis␣¦c¦'→a",
		"ht": "M'→Mwen¦ap→ap␣¦papa¦'m",
		"hu": "15%-os␣¦2024.XII.24.␣¦tudod¦-e␣¦★a",
		"id": "#tag␣¦Rp¦5␣¦buku¦-Nya␣¦anak-anak␣¦xx<a¦b¦>¦yy",
		"ko": "서울¦·¦부산에␣¦3¦~¦4일",
		"lt": "a¦.␣¦1990-1995",
		"nb": "#tag␣¦20°C␣¦99.␣¦f.eks.",
		"nl": ",,¦auto's␣¦A.U.B.␣¦50%",
		"pl": "dwu-¦letni␣¦biało¦-¦czerwony␣¦J¦.¦K¦.",
		"ro": "Într-¦o␣¦dă¦-mi␣¦5km",
		"ru": "ПН.→понедельник␣¦до н.э.→до нашей эры␣¦она\u0301¦.",
		"sl": "BTC-jev␣¦črno¦-¦bel␣¦3.",
		"sv": "Fattar¦u→du␣¦EU:s",
		"tr": "1990'da␣¦XIV.␣¦Dr.'a",
		"zh": "人¦人␣¦o¦k¦:¦)␣¦ \n¦1¦\u00a0¦e¦\u0301",
	} {
		text := strings.NewReplacer("␣", " ", "¦", "").Replace(norms.ReplaceAllString(want, ""))
		if got := tokensUnder(t, must(Load(code)), text); got != want {
			t.Errorf("%s gives %s, want %s", code, got, want)
		}
	}
}

// Folders record the fingerprint of their rules, and are resumed only under the same. So no language's may ever change.
// A new language gets a new line in the file.
func TestFingerprintsStayTheSame(t *testing.T) {
	var got strings.Builder
	for _, code := range lang.Tokenized() {
		fmt.Fprintln(&got, code, must(Load(code)).Fingerprint())
	}
	if got.String() != string(must(os.ReadFile("testdata/fingerprints.txt"))) {
		t.Errorf("the fingerprints are now:\n%s", &got)
	}
}

func TestEveryLanguageKeepsTheText(t *testing.T) {
	for _, code := range lang.Tokenized() {
		rules := must(Load(code))
		text := strings.Join(slices.Sorted(maps.Keys(rules.source.SpecialCases)), " (") + " x<a>y l'a-b… 人\n"
		if doc := mustTokenize(t, newTokenizer(rules, wordLimit, 1), text); rebuild(doc) != text || rules.Language() != code {
			t.Errorf("%s changes the text, or is taken for %q", code, rules.Language())
		}
	}
}

func TestASavedChineseModelCutsCharacters(t *testing.T) {
	rules := must(Load(folderOf(t, "meta.json", `{"lang":"zh"}`, "tokenizer/cfg", `{"segmenter": "char"}`)))
	if got := tokensUnder(t, rules, "人人"); got != "人¦人" || rules.Language() != "zh" {
		t.Errorf("got %s in %q", got, rules.Language())
	}
}

func TestCharactersAreCutAsTheirPatternWould(t *testing.T) {
	chinese := must(Load("zh"))
	byPattern := must(Load(folderOf(t, "a.rules", "infixes\n (?<=[^\\s])(?=[^\\s])")))
	const text = " 人a😀\u3000\u3000e\u0301\u200b \x1c\n1"
	if !chinese.patterns.cutsCharacters || byPattern.patterns.cutsCharacters || tokensUnder(t, chinese, text) != tokensUnder(t, byPattern, text) {
		t.Errorf("got %s, want %s, each in its own way", tokensUnder(t, chinese, text), tokensUnder(t, byPattern, text))
	}
}
