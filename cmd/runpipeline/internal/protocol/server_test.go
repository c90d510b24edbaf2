package protocol

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
)

func frames(bodies ...string) string {
	var all strings.Builder
	for _, body := range bodies {
		fmt.Fprintf(&all, "%d\n%s", len(body), body)
	}
	return all.String()
}

// serve returns the answers to some requests.
func serve(t *testing.T, requests ...string) (answers []string) {
	t.Helper()
	var printed, answer bytes.Buffer
	if err := Serve(t.Context(), strings.NewReader(frames(requests...)), &printed); err != nil {
		t.Fatal(err)
	}
	for in := bufio.NewReader(&printed); readFrame(in, &answer) == nil; {
		answers = append(answers, answer.String())
	}
	if len(answers) != len(requests) {
		t.Fatalf("%d requests have %d answers", len(requests), len(answers))
	}
	return answers
}

func numbers(values ...uint32) string {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return string(data)
}

// This spells out version 1, which a released package reads. Its expected bytes must never change.
func TestVersion1(t *testing.T) {
	got := serve(t, "Nen", "Tgo n't\xff\xffdon't €", "Dgo €")
	want := []string{
		"+en",
		"+" + numbers(1, 1, 3, 5, 3, 20, 0) + // the header
			numbers(2, 2, 5) + numbers(0, 0, 3) + // the ends of each document's tokens and norms
			numbers(1, 2, 3, 2, 5) + // go n't, and do n't €
			numbers(0, 1, 2) + numbers(3, 4, 6) + // do, not and $
			"\x01\x00\x00\x01\x00" + "go\xffn't\xffdo\xffnot\xff€\xff$\xff",
		"+" + numbers(1, 7, 1, 2, 0, 0, 0) + numbers(2) + numbers(0) + numbers(1, 5) + "\x01\x00",
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("answer %d is\n%q, and not\n%q", i, got[i], want[i])
		}
	}

	block, err := NewEncoder("").Append(nil, document.NewBatch(document.Record{ID: "a", Text: "b", Meta: `{"id":1}`}), NoNorms, true)
	records := `[{"id": "a", "text": "b", "cats": null, "ents": null, "spans": null, "meta": {"id":1}}]`
	if string(block) != numbers(1, 1, 0, 0, 0, 0, uint32(len(records)))+records {
		t.Errorf("the block of a record is %q, %v", block, err)
	}
}

func TestSavedRulesGiveTheSameTokens(t *testing.T) {
	text, err := os.ReadFile("../../../../testdata/pages.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for _, language := range []string{"en", "de", "es", "xx"} {
		named := serve(t, "N"+language, "R", "T"+string(text))
		if named[2][0] != '+' {
			t.Fatalf("%s refuses the text: %.200q", language, named[2])
		}
		saved := serve(t, "S"+language+"\xff"+named[1][1:], "R", "T"+string(text))
		if saved[0] != "+"+language || saved[1] != named[1] || saved[2] != named[2] {
			t.Errorf("%s has changed in saving: %.200q", language, saved)
		}
	}
}

func TestARefusalLeavesTheServerInStep(t *testing.T) {
	got := serve(t, "Ta", "Nqq", "Nen", "?", "Snonsense", "Ta\xffb\xc3", "Ta")
	for i, want := range []string{"-no rules", "-", "+en", "-protocol 1 has no request", "-the saved tokenizer", "-the text is not valid UTF-8"} {
		if !strings.HasPrefix(got[i], want) {
			t.Errorf("answer %d is %q, and does not start with %q", i, got[i], want)
		}
	}
	if want := serve(t, "Nen", "Ta")[1]; got[6] != want {
		t.Errorf("the last answer is %q, and not %q", got[6], want)
	}
}

func TestABrokenFrameIsAnError(t *testing.T) {
	for _, input := range []string{"Hello\n", "3", "3\nNe", "0\n", "-1\n", "99999999999\n", strings.Repeat("1", 1<<17)} {
		if err := Serve(t.Context(), strings.NewReader(input), io.Discard); err == nil {
			t.Errorf("%.20q is let through", input)
		}
	}
}

func FuzzServe(f *testing.F) {
	f.Add(frames("Nen", "Ta b\xffc", "R", "D", "S\xff\x80"))
	f.Fuzz(func(t *testing.T, input string) {
		if strings.Count(input, "\nN") > strings.Count(input, "3\nNen") {
			t.Skip("it would load rules from any path")
		}
		_ = Serve(t.Context(), strings.NewReader(input), io.Discard)
	})
}
