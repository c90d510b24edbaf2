package binder

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/corpuspack/corpuspack/document"
)

// A userDataWriter turns ids and JSON metadata into msgpack, keeping the order
// of keys and the difference between 1 and 1.0.
type userDataWriter struct {
	entry   bytes.Buffer
	encoder *msgpack.Encoder // writes to entry, so it cannot fail
	json    jsontext.Decoder
}

func writeUserData(w io.Writer, batch *document.Batch) (err error) {
	var u userDataWriter
	entries := msgpack.NewEncoder(w)
	for doc := range batch.Docs() {
		switch extras := doc.Extras(); {
		case extras.OwnUserData && extras.UserData == "":
			err = entries.EncodeNil()
		case extras.OwnUserData:
			err = entries.EncodeBytes([]byte(extras.UserData))
		default:
			if err = u.encode(doc.Record()); err == nil {
				err = entries.EncodeBytes(u.entry.Bytes())
			}
		}
		if err != nil {
			return fmt.Errorf("document %q: %w", doc.ID(), err)
		}
	}
	return nil
}

func (u *userDataWriter) encode(doc document.Record) error {
	if u.encoder == nil {
		u.encoder = msgpack.NewEncoder(&u.entry)
	}
	u.entry.Reset()
	if !utf8.ValidString(doc.ID) {
		return errors.New("the id is not valid UTF-8, and spaCy could not load it; give it another")
	}
	if doc.Meta == "" {
		_ = u.encoder.EncodeMapLen(1)
		return u.encoder.EncodeMulti("id", doc.ID)
	}
	_ = u.encoder.EncodeMapLen(2)
	_ = u.encoder.EncodeMulti("id", doc.ID, "meta")
	u.json.Reset(strings.NewReader(doc.Meta), jsontext.AllowDuplicateNames(true))
	isObject := u.json.PeekKind() == '{'
	err := u.value()
	if _, after := u.json.ReadToken(); err == nil && (!isObject || !errors.Is(after, io.EOF)) {
		err = errors.New("it is not one object")
	}
	if err != nil {
		return fmt.Errorf("the metadata cannot be stored (%w); make it a JSON object, or empty", err)
	}
	return nil
}

func (u *userDataWriter) value() error {
	token, err := u.json.ReadToken()
	if err != nil {
		return err
	}
	switch token.Kind() {
	case '{':
		return u.container(msgpcode.Map32, '}', 2)
	case '[':
		return u.container(msgpcode.Array32, ']', 1)
	case '"':
		return u.encoder.EncodeString(token.String())
	case '0':
		return u.number(token.String())
	case 'n':
		return u.encoder.EncodeNil()
	default:
		return u.encoder.EncodeBool(token.Bool())
	}
}

// container uses the widest header, so that it can be filled in once the length is known.
func (u *userDataWriter) container(code byte, end jsontext.Kind, valuesPerEntry uint32) error {
	if u.json.StackDepth() > document.MaxMetaDepth {
		return errTooDeep
	}
	u.entry.Write([]byte{code, 0, 0, 0, 0})
	lengthAt, values := u.entry.Len()-4, uint32(0)
	for ; u.json.PeekKind() != end; values++ {
		if err := u.value(); err != nil {
			return err
		}
	}
	binary.BigEndian.PutUint32(u.entry.Bytes()[lengthAt:], values/valuesPerEntry)
	_, err := u.json.ReadToken()
	return err
}

func (u *userDataWriter) number(literal string) error {
	if strings.ContainsAny(literal, ".eE") {
		if f, err := strconv.ParseFloat(literal, 64); err == nil {
			return u.encoder.EncodeFloat64(f)
		}
	} else if n, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return u.encoder.EncodeInt(n)
	} else if n, err := strconv.ParseUint(literal, 10, 64); err == nil {
		return u.encoder.EncodeUint(n)
	}
	return u.encoder.EncodeString(literal) // too large for msgpack, and as text no digit is lost
}
