package rulefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// ErrNotSpaCys means that a file is not one that spaCy's Tokenizer saves.
var ErrNotSpaCys = errors.New("this is not the file that spaCy's rule-based Tokenizer saves")

// ReadSpaCy reads what Tokenizer.to_bytes gives, which is also a model's file named tokenizer.
func ReadSpaCy(file []byte) (*Rules, error) {
	r, rest := &Rules{}, bytes.NewReader(file)
	d := msgpack.NewDecoder(rest)
	fields, err := d.DecodeMapLen()
	if err != nil || fields < 1 {
		return nil, ErrNotSpaCys
	}
	for ; fields > 0 && err == nil; fields-- {
		var key string
		if key, err = d.DecodeString(); err != nil {
			return nil, cutOr(err, ErrNotSpaCys)
		}
		err = r.readField(d, key)
	}
	if err == nil && rest.Len() > 0 {
		err = errors.New("more follows the tokenizer; save it again")
	}
	return r, cutOr(err, err)
}

// cutOr returns the error for a file that is cut short if err says so, and otherwise other.
func cutOr(err, other error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is cut short; save or copy it again")
	}
	return other
}

func (r *Rules) readField(d *msgpack.Decoder, key string) (err error) {
	patterns := map[string]*string{"prefix_search": &r.Prefix, "suffix_search": &r.Suffix, "infix_finditer": &r.Infix, "token_match": &r.Token, "url_match": &r.URL}
	code, err := d.PeekCode()
	switch {
	case err != nil:
		return err
	case patterns[key] != nil && msgpcode.IsString(code):
		source, err := d.DecodeString()
		*patterns[key] = cmp.Or(source, "(?:)") // it matches anything, unlike no pattern
		return err
	case key == "exceptions":
		return r.readCases(d)
	case key == "faster_heuristics":
		faster, err := d.DecodeBool()
		r.RejoinAll = !faster
		return err
	case patterns[key] != nil && code == msgpcode.Nil || key == "vocab" && msgpcode.IsBin(code):
		return d.Skip()
	default:
		return fmt.Errorf("%w, since it has the field %.40q", ErrNotSpaCys, key)
	}
}

func (r *Rules) readCases(d *msgpack.Decoder) error {
	r.SpecialCases = map[string][]Token{}
	cases, err := d.DecodeMapLen()
	for ; cases > 0 && err == nil; cases-- {
		var text string
		var tokens []Token
		if text, err = d.DecodeString(); err == nil {
			tokens, err = readTokens(d)
		}
		if err == nil && text != "" { // no chunk is empty
			r.SpecialCases[text] = tokens
			err = CheckCase(text, tokens)
		}
		if err != nil {
			return fmt.Errorf("the special case %.60q: %w", text, err)
		}
	}
	return err
}

func readTokens(d *msgpack.Decoder) (tokens []Token, err error) {
	count, err := d.DecodeArrayLen()
	for ; count > 0 && err == nil; count-- {
		var token Token
		var attrs int
		for attrs, err = d.DecodeMapLen(); attrs > 0 && err == nil; attrs-- {
			err = token.readAttr(d)
		}
		tokens = append(tokens, token)
	}
	return tokens, err
}

// readAttr takes spaCy's number for an attribute, or its name as a user wrote it.
func (t *Token) readAttr(d *msgpack.Decoder) error {
	var name string
	code, err := d.PeekCode()
	if msgpcode.IsString(code) {
		name, err = d.DecodeString()
	} else if err == nil {
		var number int
		number, err = d.DecodeInt()
		name = fmt.Sprint(number)
	}
	name = strings.ToUpper(name)
	switch {
	case err != nil:
	case name == "65" || name == "ORTH" || name == "F":
		t.Text, err = d.DecodeString()
	case name == "67" || name == "NORM":
		if t.Norm, err = d.DecodeString(); err != nil {
			err = errors.New("its NORM is not a string; give spaCy the text and not its id, and save the tokenizer again")
		}
	default:
		err = fmt.Errorf("it sets the attribute %.20s, and spaCy 3 allows only ORTH and NORM; save the tokenizer with spaCy 3", name)
	}
	return err
}

// CheckCase fails unless the tokens spell the text.
func CheckCase(text string, tokens []Token) error {
	rest, ok := text, len(tokens) > 0
	for _, t := range tokens {
		var found bool
		rest, found = strings.CutPrefix(rest, t.Text)
		ok = ok && found && t.Text != "" && utf8.ValidString(t.Text) && utf8.ValidString(t.Norm)
	}
	if !ok || rest != "" {
		return errors.New("its tokens must be UTF-8 text, none of them empty, and must spell it exactly; correct them")
	}
	return nil
}
