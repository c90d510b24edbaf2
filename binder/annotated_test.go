package binder_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"hash/adler32"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/testing/doctest"
	"github.com/corpuspack/corpuspack/vocab"
)

func describe(file []byte) ([]string, error) {
	return doctest.DescribeAll(document.Each(binder.Read(bytes.NewReader(file), int64(len(file)), "")))
}

func binderOf(attrs document.AttrSet, batches ...*document.Batch) *binder.Binder {
	b := must(binder.New(attrs.Columns()...))
	for _, batch := range batches {
		for doc := range batch.Docs() {
			must(0, b.Add(doc))
		}
	}
	return b
}

func TestAnyAttributesAndExtrasComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		attrs := document.AttrSet(random.Uint32()) & document.AllAttrs
		batch := doctest.Random(random, 10, attrs)
		file := must(binderOf(attrs, batch).MarshalBinary())
		// Without its index it is as spaCy would write it.
		for _, file := range [][]byte{file, deflate(inflate(file)), must(must(binder.Bind(batch)).MarshalBinary())} {
			var b binder.Binder
			must(0, b.UnmarshalBinary(file))
			if got, want := must(doctest.DescribeAll(b.Docs())), doctest.DescribeBatches(batch); !slices.Equal(got, want) || b.Len() != batch.Len() || !slices.Equal(b.Attrs(), attrs.Columns()) {
				t.Fatalf("with %v, got\n%s\nwant\n%s", attrs, got, want)
			}
		}
	}
}

func TestMergingIsAssociativeAndHasAnIdentity(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	merge := func(files ...[]byte) []byte { return must(binder.MergeBytes(files...)) }
	for range 50 {
		attrs := document.AttrSet(random.Uint32()) & document.AllAttrs
		batches, files := make([]*document.Batch, 3), make([][]byte, 3)
		for i := range files {
			batches[i] = doctest.Random(random, 4, attrs)
			files[i] = must(binderOf(attrs, batches[i]).MarshalBinary())
		}
		a, b, c, all := files[0], files[1], files[2], merge(files...)
		if !bytes.Equal(merge(merge(a, b), c), all) || !bytes.Equal(merge(a, merge(b, c)), all) {
			t.Fatal("the bytes depend on how merges are nested")
		}
		if !bytes.Equal(merge(merge(), a), a) || !bytes.Equal(merge(a, merge()), a) {
			t.Fatal("an empty DocBin changes another")
		}
		first := binderOf(attrs, batches[0])
		must(0, first.Merge(binderOf(attrs, batches[1])))
		must(0, first.Merge(binderOf(attrs, batches[2])))
		if !slices.Equal(must(describe(all)), doctest.DescribeBatches(batches...)) || !bytes.Equal(must(first.MarshalBinary()), all) {
			t.Fatal("the merged documents are not those of the parts")
		}
	}
}

func TestABinderKeepsOnlyItsAttributes(t *testing.T) {
	builder := document.NewBuilder()
	for range 3 * document.BatchDocs / 2 {
		builder.Add(document.Token{Text: "went"})
		builder.Set(document.Lemma, "go")
		builder.Set(document.Tag, "secret")
		builder.End("a", "", document.Extras{})
	}
	batch := builder.Batch()
	b := binderOf(document.SentStart.Set()|document.Lemma.Set(), batch)
	got := must(doctest.DescribeAll(b.Docs()))
	if len(got) != batch.Len() || !strings.HasSuffix(got[len(got)-1], `"went" false LEMMA="go" SENT_START=1`) || bytes.Contains(inflate(must(b.MarshalBinary())), []byte("secret")) {
		t.Errorf("%d documents, such as %s", len(got), got[0])
	}
	_, lexical := binder.New(66)
	_, mixed := binder.MergeBytes(fileOf(), fileOf(example), must(b.MarshalBinary()))
	for want, err := range map[string]error{
		"LOWER is not an attribute": lexical,
		"DocBins 2 and 3: documents with the attributes ORTH,NORM cannot be merged with others that have ORTH,LEMMA,SENT_START": mixed,
		"cannot be merged":  b.Merge(binderOf(0, batch)),
		"tokenize it first": b.Add(document.NewBatch(document.Record{Text: "a"}).Doc(0)),
		"JSON object":       b.Add(batchOf(doc("a", "[]")).Doc(0)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func cells(values ...uint64) []byte { return must(binary.Append(nil, binary.LittleEndian, values)) }

// twoTokens has only the fields of spaCy 2.0's Binder.
func twoTokens(attrs []int, rows ...uint64) map[string]any {
	return map[string]any{"attrs": attrs, "tokens": cells(rows...), "spaces": []byte{1, 0}, "lengths": []byte{2, 0, 0, 0}, "strings": []string{"b", "a", "a"}}
}

func TestOlderBindersAndAnyOrderOfColumns(t *testing.T) {
	a, b := vocab.ID("a"), vocab.ID("b")
	const lower, head, orth = 66, 79, 65
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	must(w.Write(must(msgpack.Marshal(twoTokens([]int{lower, head, orth, head}, 9999, 0, a, 0, 9999, 1<<64-1, b, 1<<64-1)))))
	must(0, w.Close())
	if got := must(describe(file.Bytes())); len(got) != 1 || !strings.HasSuffix(got[0], "\n\"a\" true\n\"b\" false HEAD=-1") {
		t.Errorf("got %q", got)
	}
	h := must(binder.ReadHeader(bytes.NewReader(file.Bytes()), int64(file.Len())))
	if h.Tokens != 2 || h.Attrs().String() != "ORTH,HEAD" || document.JoinAttrs(h.Unread()) != "LOWER" || h.Indexed {
		t.Errorf("the header is %+v", h)
	}
	for batch, err := range binder.Read(bytes.NewReader(file.Bytes()), int64(file.Len()), "old.bin") {
		if again := inflate(must(binderOf(0, must(batch, err)).MarshalBinary())); batch.Doc(0).ID() != "old.bin:1" || bytes.Contains(again, []byte("old.bin")) {
			t.Errorf("the id is %q, and is written as %q", batch.Doc(0).ID(), again)
		}
	}
}

func TestBadAnnotations(t *testing.T) {
	a := vocab.ID("a")
	with := func(key string, value any) map[string]any {
		fields := twoTokens([]int{65}, a, a)
		fields[key] = value
		return fields
	}
	group := func(span []byte) [][]byte {
		return [][]byte{must(msgpack.Marshal([][]byte{must(msgpack.Marshal(map[string]any{"name": "g", "attrs": map[int]int{}, "spans": [][]byte{span}}))}))}
	}
	for want, fields := range map[string]map[string]any{
		"document 1: the head of token 2 is token 3, outside its 2 tokens": twoTokens([]int{65, 79}, a, 0, a, 1),
		"the head of token 1 is token 0":                                   twoTokens([]int{65, 79}, a, 1<<64-1, a, 0),
		"the ENT_IOB of token 1 is 4":                                      twoTokens([]int{65, 77}, a, 4, a, 0),
		"the LEMMA of token 2 has the id 9999, which is not among":         twoTokens([]int{65, 73}, a, 0, a, 9999),
		"token 2 has no text":                                              twoTokens([]int{65}, a, 0),
		"1 documents, and 2 entries of cats":                               with("cats", []map[int]int{{}, {}}),
		"1 documents, and 0 entries of flags":                              with("flags", []int{}),
		"its cats cannot be read":                                          with("cats", []int{1}),
		"not numbers of four bytes":                                        with("lengths", []byte{2, 0, 0, 0, 0}),
		"a span does not have 40 bytes":                                    with("span_groups", group(make([]byte, 32))),
		`"g" has the span [0:3]`:                                           with("span_groups", group(slices.Concat(make([]byte, 31), []byte{3}, make([]byte, 8)))),
	} {
		if _, err := describe(deflate(must(msgpack.Marshal(fields)))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMetadataThatJSONCannotHoldIsNull(t *testing.T) {
	fields := twoTokens([]int{65}, 101, 101)
	fields["user_data"] = [][]byte{[]byte("\x81\xa4meta\x83\xa1a\x82\xc4\x02nd\xc2\xc4\x01d\x91\x01\xa1b\xc4\x01\xff\xa1c\x07")}
	if got := must(read(deflate(must(msgpack.Marshal(fields)))))[0].Meta; got != `{"a":null,"b":null,"c":7}` {
		t.Error(got)
	}
}

func TestJoinedFilesAreRefused(t *testing.T) {
	ours := fileOf(example)
	theirs := deflate(inflate(ours))
	for _, file := range [][]byte{slices.Concat(theirs, theirs), slices.Concat(ours, ours), slices.Concat(theirs, ours), append(theirs, '\n')} {
		_, mergeErr := binder.MergeBytes(file)
		if _, err := describe(file); err == nil || mergeErr == nil || !strings.Contains(err.Error(), "data follows the end") {
			t.Errorf("got %v and %v", err, mergeErr)
		}
	}
}

func TestColumnsTooLargeForMemoryAreSpilled(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	docs := slices.Repeat([]plainDoc{doc("a", `{"a":"`+strings.Repeat("b", 1<<20)+`"}`, example.Tokens...)}, 20)
	got := must(read(fileOf(docs...)))
	if len(got) != len(docs) || got[19].Record != docs[19].Record || len(must(os.ReadDir(os.TempDir()))) > 0 {
		t.Errorf("%d documents came back, or a file is left", len(got))
	}
}

// storedStream is zlib without the cost of a compressor.
func storedStream(plain []byte) []byte {
	plain = plain[:min(len(plain), math.MaxUint16)]
	lengths := must(binary.Append(nil, binary.LittleEndian, []uint16{uint16(len(plain)), ^uint16(len(plain))}))
	return binary.BigEndian.AppendUint32(slices.Concat([]byte{0x78, 0x01, 1}, lengths, plain), adler32.Checksum(plain))
}

func FuzzRead(f *testing.F) {
	f.Add(inflate(fileOf(example)))
	f.Add(inflate(must(must(binder.Bind(doctest.Random(rand.New(rand.NewPCG(5, 5)), 4, document.Head.Set()))).MarshalBinary())))
	f.Add(must(msgpack.Marshal(twoTokens([]int{65}, 101, 101))))
	f.Fuzz(func(t *testing.T, plain []byte) {
		file := storedStream(plain)
		_, _ = binder.ReadHeader(bytes.NewReader(file), int64(len(file)))
		docs, err := describe(file)
		if err != nil {
			return
		}
		if merged, err := binder.MergeBytes(file); err != nil || len(must(describe(merged))) != len(docs) {
			t.Errorf("%q cannot be written again: %v", docs, err)
		}
	})
}

// With its checksum mended, a changed file still takes the short way that its index offers.
func FuzzReadByIndex(f *testing.F) {
	f.Add(fileOf(example))
	f.Add(must(must(binder.Bind(doctest.Random(rand.New(rand.NewPCG(5, 5)), 4, document.Head.Set()))).MarshalBinary()))
	f.Fuzz(func(t *testing.T, file []byte) {
		if len(file) < indexSize {
			return
		}
		file = withMendedIndex(file)
		byIndex, indexErr := describe(file)
		if binder.Verify(bytes.NewReader(file), int64(len(file))) != nil || indexErr != nil {
			return
		}
		if whole, err := describe(file[:len(file)-indexSize]); err != nil || !slices.Equal(byIndex, whole) {
			t.Errorf("the index gives %q, and the stream %q (%v)", byIndex, whole, err)
		}
	})
}
