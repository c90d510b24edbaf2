package plaintext_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/input/internal/record"
)

// scan uses the smallest buffer, so that most lines are longer than it.
func scan(text io.Reader, unit plaintext.Unit, limit int) string {
	scanner, shown := plaintext.NewScanner(bufio.NewReaderSize(text, 16), unit, record.Place{Line: 1}, limit), ""
	for {
		text, at, err := scanner.Next()
		if errors.Is(err, io.EOF) {
			return shown
		} else if err != nil {
			return fmt.Sprintf("%s%d!%v", shown, at.Line, err)
		}
		shown += fmt.Sprintf("%d%q", at.Line, text)
	}
}

func TestUnits(t *testing.T) {
	const text = "\n one \r\ntwo\rstill two, and long\n \t\r\n\nthree\u2028\r"
	for _, c := range []struct {
		unit       plaintext.Unit
		text, want string
	}{
		{plaintext.Line, text, `2" one "3"two\rstill two, and long"6"three\u2028\r"`},
		{plaintext.Paragraph, text, `2" one \ntwo\rstill two, and long"6"three\u2028\r"`},
		{plaintext.File, text, `1"\n one \ntwo\rstill two, and long\n \t\n\nthree\u2028\r"`},
		{plaintext.File, "a\r\n", `1"a\n"`},
		{plaintext.Paragraph, "a\n", `1"a"`},
		{plaintext.File, "", `1""`},
		{plaintext.Line, "\n\n", ``},
	} {
		if got := scan(strings.NewReader(c.text), c.unit, 100); got != c.want {
			t.Errorf("unit %d of %q: got %s, want %s", c.unit, c.text, got, c.want)
		}
	}
}

func TestHalfALineIsNoRecord(t *testing.T) {
	broken := io.MultiReader(strings.NewReader("whole\nhalf"), iotest.ErrReader(errors.New("cut")))
	if got, want := scan(broken, plaintext.Line, 100), `1"whole"2!cut`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), len(p))), nil
}

func TestLimit(t *testing.T) {
	for _, c := range []struct {
		unit plaintext.Unit
		text io.Reader
		want string
	}{
		{plaintext.Line, strings.NewReader("12345\r\n123456"), `1"12345"2!`},
		{plaintext.Paragraph, strings.NewReader("12\n45\n\n123\n56"), `1"12\n45"4!`},
		{plaintext.Line, endless('a'), `1!`},
		{plaintext.File, endless('\n'), `1!`},
	} {
		if got, want := scan(c.text, c.unit, 5), c.want+record.ErrTooLong.Error(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
