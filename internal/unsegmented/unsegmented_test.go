package unsegmented_test

import (
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/unsegmented"
)

// warningFor takes a document from each line, and a token from each field.
func warningFor(lines string) string {
	b := document.NewBuilder()
	for line := range strings.Lines(lines) {
		for word := range strings.FieldsSeq(line) {
			b.Add(document.Token{Text: word, Space: true})
		}
		b.End("a", "", document.Extras{})
	}
	var sample unsegmented.Sample
	sample.Add(b.Batch())
	return strings.Join(sample.Warnings(), "")
}

const english = "The ferry leaves the harbour at noon and comes back before dark .\n"

func TestPhrasesDrawAWarning(t *testing.T) {
	for text, script := range map[string]string{
		"人人生而自由": "Chinese or Japanese",
		"我们用 Python 和 spaCy 处理这些中文句子里的每一个词 。":         "Chinese or Japanese",
		"今日はカフェでコーヒーを飲みました 。":                         "Chinese or Japanese",
		"วันนี้อากาศดีมากเราจึงไปทะเล กับเพื่อน":      "Thai",
		"ມື້ນີ້ອາກາດດີຫຼາຍພວກເຮົາໄປຕະຫຼາດ":            "Lao",
		"ថ្ងៃនេះអាកាសធាតុល្អណាស់":                     "Khmer",
		"ဒီနေ့ရာသီဥတုအရမ်းကောင်းတယ်":                  "Burmese",
		"དེ་རིང་གནམ་གཤིས་ཡག་པོ་འདུག":                  "Tibetan",
		strings.Repeat(english, 4) + "渡轮中午离开港口天黑以前回来": "Chinese or Japanese",
	} {
		if got := warningFor(text); !strings.HasPrefix(got, script+" text has no spaces") {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestWordsDrawNone(t *testing.T) {
	for _, text := range []string{
		"", "12 !", english,
		"The words 人人生而自由 mean born free",
		strings.Repeat(english, 20) + "渡轮中午离开港口天黑以前回来",
		"오늘은 날씨가 좋아서 친구들과 바닷가에 놀러갔었습니다",
		"中华人民共和国 的 首都 是 北京 ， 那里 有 很多 历史 建筑",
		"コミュニケーション は 大切 です",
		"วันนี้ อากาศ ดี มาก เรา จึง ไป มหาวิทยาลัย",
		"Donaudampfschifffahrtsgesellschaft अंतर्राष्ट्रीयकरण பல்கலைக்கழகங்களிலிருந்து",
	} {
		if got := warningFor(text); got != "" {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
