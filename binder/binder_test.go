package binder_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/vocab"
)

// These two words were made to have one id.
const collidingA, collidingB = "collisionpartner", "fbrkpbetAwMtVQrx"

type plainDoc struct {
	document.Record
	Tokens []document.Token
}

func doc(id, meta string, tokens ...document.Token) plainDoc {
	d := plainDoc{document.Record{ID: id, Meta: meta}, tokens}
	for _, token := range tokens {
		if d.Text += token.Text; token.Space {
			d.Text += " "
		}
	}
	return d
}

func batchOf(docs ...plainDoc) *document.Batch {
	batch, store, tokens := document.NewBatch(), vocab.NewStringStore(), &document.Tokens{}
	for _, d := range docs {
		batch.Append(d.Record)
		for _, token := range d.Tokens {
			tokens.Words, tokens.Norms = append(tokens.Words, store.Add(token.Text)), append(tokens.Norms, store.Add(token.Norm))
			tokens.Spaces = append(tokens.Spaces, token.Space)
		}
		tokens.Ends = append(tokens.Ends, uint32(len(tokens.Words)))
	}
	tokens.Lexemes = store.Lexemes()
	return batch.WithTokens(tokens)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fileOf(docs ...plainDoc) []byte {
	return must(must(binder.Bind(batchOf(docs...))).MarshalBinary())
}

func read(file []byte) (docs []plainDoc, err error) {
	for batch, err := range binder.Read(bytes.NewReader(file), int64(len(file)), "") {
		if err != nil {
			return docs, err
		}
		for d := range batch.Docs() {
			plain := plainDoc{Record: d.Record()}
			for _, token := range d.Tokens() {
				plain.Tokens = append(plain.Tokens, token)
			}
			docs = append(docs, plain)
		}
	}
	return docs, nil
}

var example = doc("a", `{"n":1}`, document.Token{Text: "X", Space: true}, document.Token{Text: "em", Norm: "them"})

func inflate(file []byte) []byte {
	return must(io.ReadAll(must(zlib.NewReader(bytes.NewReader(file)))))
}

// This is the worked example of docs/formats.md.
func TestBytesOfASmallFile(t *testing.T) {
	id := func(s string) string { return string(binary.LittleEndian.AppendUint64(nil, vocab.ID(s))) }
	want := "\x8a" + "\xa7version\xa30.1" + "\xa5attrs\x92\x41\x43" +
		"\xa6tokens\xc4\x20" + "\x65\x00\x00\x00\x00\x00\x00\x00" + id("") + id("em") + id("them") +
		"\xa6spaces\xc4\x02\x01\x00" + "\xa7lengths\xc4\x04\x02\x00\x00\x00" +
		"\xa4cats\x91\x80" + "\xa5flags\x91\x81\xb2has_unknown_spaces\xc2" + "\xabspan_groups\x91\xc4\x01\x90" +
		"\xa9user_data\x91\xc4\x13" + "\x82\xa2id\xa1a\xa4meta\xdf\x00\x00\x00\x01\xa1n\x01" +
		"\xa7strings\x93\xa1X\xa2em\xa4them"
	file := fileOf(example)
	if got := string(inflate(file)); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	const indexSize = 2*8 + 8*28 + 12
	if index := file[len(file)-indexSize:]; index[0] != 1 || index[8] != 3 || !bytes.HasSuffix(index, []byte("\x01\x00\x00\x00CPDB")) {
		t.Errorf("the index is %x", index)
	}
}

func randomDocs(random *rand.Rand) (docs []plainDoc) {
	for range random.IntN(1 << random.IntN(6)) {
		var tokens []document.Token
		for range random.IntN(1 << random.IntN(8)) {
			word := []string{"the", "root", "日本", "\x00", strings.Repeat("long", 70), fmt.Sprint("same head ", random.IntN(300))}[random.IntN(6)]
			tokens = append(tokens, document.Token{Text: word, Norm: []string{"", "", "not"}[random.IntN(3)], Space: random.IntN(2) == 0})
		}
		docs = append(docs, doc(fmt.Sprint(random.Int()), []string{"", `{"a":[1,"b"]}`}[random.IntN(2)], tokens...))
	}
	return docs
}

func TestMergedPiecesEqualOneBinding(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 100 {
		var all []plainDoc
		pieces := []*binder.Piece{must(binder.Bind(batchOf()))}
		for range random.IntN(6) {
			docs := randomDocs(random)
			piece := must(binder.Bind(batchOf(docs...)))
			if random.IntN(2) == 0 { // by way of a file
				if err := piece.UnmarshalBinary(must(piece.MarshalBinary())); err != nil {
					t.Fatal(err)
				}
			}
			all, pieces = append(all, docs...), append(pieces, piece)
		}
		merged := must(must(binder.Merge(pieces...)).MarshalBinary())
		if got := must(read(merged)); !reflect.DeepEqual(got, all) {
			t.Fatalf("got %v, want %v", got, all)
		}
		if !bytes.Equal(inflate(merged), inflate(fileOf(all...))) {
			t.Fatal("the merged file differs from the documents bound at once")
		}
		cut := random.IntN(len(pieces) + 1)
		nested := must(binder.Merge(must(binder.Merge(pieces[:cut]...)), &binder.Piece{}, must(binder.Merge(pieces[cut:]...))))
		if !bytes.Equal(must(nested.MarshalBinary()), merged) {
			t.Fatal("the bytes depend on how merges are nested")
		}
	}
}

func TestManyStringsAndDocuments(t *testing.T) {
	var docs []plainDoc
	for i := range 3 * document.BatchDocs {
		docs = append(docs, doc("", "", document.Token{Text: fmt.Sprintf("%060d", i)}))
	}
	if got := must(read(fileOf(docs...))); !reflect.DeepEqual(got, docs) {
		t.Errorf("%d documents came back as %d others", len(docs), len(got))
	}
}

func TestMergeRefusesWhatSpaCyCouldNotLoad(t *testing.T) {
	piece := must(binder.Bind(batchOf(plainDoc{Tokens: slices.Repeat([]document.Token{{Text: "a"}}, 1<<17)})))
	if _, err := binder.Merge(slices.Repeat([]*binder.Piece{piece}, 1023)...); err != nil {
		t.Errorf("just under 2 GiB: %v", err)
	}
	if _, err := binder.Merge(slices.Repeat([]*binder.Piece{piece}, 1024)...); !errors.Is(err, binder.ErrTooLarge) {
		t.Errorf("2 GiB: got %v", err)
	}
}

func TestWordsWithOneIDAreRefused(t *testing.T) {
	a, b := must(binder.Bind(batchOf(doc("", "", document.Token{Text: collidingA})))), must(binder.Bind(batchOf(doc("", "", document.Token{Text: collidingB}))))
	_, err := must(binder.Merge(a, b)).MarshalBinary()
	if err == nil || !strings.Contains(err.Error(), collidingA) || !strings.Contains(err.Error(), collidingB) {
		t.Errorf("got %v", err)
	}
}

func TestMetadata(t *testing.T) {
	deepest := `{"a":` + strings.Repeat("[", document.MaxMetaDepth-1) + strings.Repeat("]", document.MaxMetaDepth-1) + "}"
	for meta, want := range map[string]string{
		`{ "z": 1.0, "a": [-1, 1e-7, null, true, {}] }`:                  `{"z":1.0,"a":[-1,1e-7,null,true,{}]}`,
		`{"\u00e9":"\n","max":18446744073709551615}`:                     `{"é":"\n","max":18446744073709551615}`,
		`{"huge":123456789012345678901234567890,"far":1e999,"big":1e21}`: `{"huge":"123456789012345678901234567890","far":"1e999","big":1e+21}`,
		deepest: deepest,
	} {
		if got := must(read(fileOf(doc("", meta))))[0].Meta; got != want {
			t.Errorf("got %.100s, want %.100s", got, want)
		}
	}
	for _, bad := range []plainDoc{doc("x", "[1]"), doc("x", "{"), doc("x", "{} {}"), doc("x", `{"a":`+deepest+"}"), doc("x\xff", "")} {
		if _, err := binder.Bind(batchOf(bad)); err == nil || !strings.HasPrefix(err.Error(), `document "x`) {
			t.Errorf("%.40v: got %v", bad.Record, err)
		}
	}
}

func TestBindNeedsTokens(t *testing.T) {
	if _, err := binder.Bind(document.NewBatch(document.Record{Text: "a"})); err == nil || !strings.Contains(err.Error(), "tokenize it first") {
		t.Errorf("got %v", err)
	}
}

type failingWriter struct{ room int }

var errFull = errors.New("full")

func (w *failingWriter) Write(p []byte) (int, error) {
	n := min(len(p), w.room)
	if w.room -= n; n < len(p) {
		return n, errFull
	}
	return n, nil
}

func TestEveryFailedWriteIsReported(t *testing.T) {
	piece := must(binder.Bind(batchOf(example)))
	for room := range len(fileOf(example)) {
		if n, err := piece.WriteTo(&failingWriter{room}); !errors.Is(err, errFull) || n != int64(room) {
			t.Fatalf("with room for %d: %d written, error %v", room, n, err)
		}
	}
}

func TestDamageIsNeverReadAsOtherDocuments(t *testing.T) {
	file := fileOf(example)
	for at := range file {
		flipped := bytes.Clone(file)
		flipped[at] ^= 1 << (at % 8)
		for _, damaged := range [][]byte{flipped, file[:at]} {
			if docs, err := read(damaged); err == nil && !reflect.DeepEqual(docs, []plainDoc{example}) {
				t.Fatalf("damage at byte %d reads as %v", at, docs)
			}
			if _, err := binder.OpenPiece(bytes.NewReader(damaged), int64(len(damaged))); err == nil {
				t.Fatalf("damage at byte %d passes for a piece", at)
			}
		}
	}
}

func deflate(plain []byte) []byte {
	var file bytes.Buffer
	w := zlib.NewWriter(&file)
	must(w.Write(plain))
	return must(&file, w.Close()).Bytes()
}

func TestInconsistentFiles(t *testing.T) {
	for _, c := range []struct {
		key   string
		value any
		want  string
	}{
		{"lengths", []byte{1, 0, 0, 0}, "add up to 1 tokens"},
		{"lengths", []byte{255, 255, 255, 255}, "add up to 4294967295 tokens"},
		{"spaces", []byte{0}, "1 space flags"},
		{"attrs", []int{67, 73}, "lack ORTH"},
		{"strings", []string{"other"}, "the DocBin is damaged: document 1: the ORTH of token 2"},
		{"strings", []string{"\xff"}, "not valid UTF-8"},
		{"user_data", [][]byte{{0x81}}, "user data cannot be read"},
		{"cats", msgpack.RawMessage(strings.Repeat("\x91", 5000) + "\x90"), "nested more than"},
		{"cats", msgpack.RawMessage("\x91\xc6\xff\xff\xff\xff"), "cut short"},
		{"cats", msgpack.RawMessage("\x90\xa1a\xa1b"), "damaged"},
	} {
		var fields map[string]any
		must(0, msgpack.Unmarshal(inflate(fileOf(example)), &fields))
		fields[c.key] = c.value
		if _, err := read(deflate(must(msgpack.Marshal(fields)))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("bad %s: got %v, want %q", c.key, err, c.want)
		}
	}
}

func TestVersion1IndexOpens(t *testing.T) {
	file := must(os.ReadFile("../testdata/golden/v1/part-00000000-00000.spacy"))
	var piece binder.Piece
	must(0, piece.UnmarshalBinary(file))
	once := must(read(file))
	if twice := must(read(must(must(binder.Merge(&piece, &piece)).MarshalBinary()))); len(once) == 0 || !reflect.DeepEqual(twice, slices.Repeat(once, 2)) {
		t.Errorf("merged with itself, %v became %v", once, twice)
	}
}
