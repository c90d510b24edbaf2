package jsonl

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestLiftingTheTextChangesNothing(t *testing.T) {
	sound := []string{"a", "some words ", "é", "’", "😀", `\n`, `\"`, `\\`, `\/`, `\u00e9`, `\u0000`, `\uFFFD`, `\ud83d\ude00`, `\"text\": \"`, "\x7f"}
	broken := []string{`"`, `\`, `\x`, `\u12`, `\u+123`, `\ud83d`, `\ude00`, "\t", "\xc3", "\xa9", "\xed\xa0\x80"}
	shapes := []string{
		`{"text":"%s"}`, `{"id": 1, "text": "%s", "n": "%[1]s"}`, `{"in": {"text": "%s"}, "text": "other"}`, `{"a\"text": "%s", "text": ""}`,
		`{"text": "%s", "text": ""}`, `{"text": "%s"`, `{"text": "%s`, `{"text" : "%s"}`, `{"text": "%s"} more`,
	}
	random, lifting, plain, lifted := rand.New(rand.NewPCG(1, 2)), &Decoder{TextKey: "text", IDKey: "id"}, &Decoder{TextKey: "text", IDKey: "id"}, 0
	for range 30_000 {
		text := ""
		for range random.IntN(12) {
			if random.IntN(20) == 0 {
				text += broken[random.IntN(len(broken))]
			} else {
				text += sound[random.IntN(len(sound))]
			}
		}
		line := fmt.Appendf(nil, shapes[random.IntN(len(shapes))], text)
		if lifting.liftText(line) > 0 {
			lifted++
		}
		if got, want := fmt.Sprint(lifting.Decode(line)), fmt.Sprint(plain.decode(line)); got != want {
			t.Fatalf("%q gives %s, want %s", line, got, want)
		}
	}
	if lifted < 15_000 {
		t.Errorf("only %d texts were lifted", lifted)
	}
}
