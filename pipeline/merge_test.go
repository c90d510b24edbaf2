package pipeline_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/npy"
	"github.com/corpuspack/corpuspack/internal/testing/doctest"
	"github.com/corpuspack/corpuspack/pipeline"
)

const spaCysFile = "../testdata/annotated.spacy"

func describe(t *testing.T, paths ...string) (all []string) {
	t.Helper()
	for _, path := range paths {
		for _, doc := range readAll(t, path) {
			all = append(all, doctest.Describe(doc))
		}
	}
	return all
}

// randomFile is a DocBin, which may lack our index as spaCy's do.
func randomFile(t *testing.T, random *rand.Rand, attrs document.AttrSet) string {
	t.Helper()
	piece, err := binder.Bind(doctest.Random(random, 40, attrs))
	if err != nil {
		t.Fatal(err)
	}
	file, err := piece.MarshalBinary()
	if unread := bytes.NewReader(file); err == nil && random.IntN(2) == 0 {
		stream, _ := zlib.NewReader(unread)
		_, err = io.Copy(io.Discard, stream)
		file = file[:len(file)-unread.Len()]
	}
	if err != nil {
		t.Fatal(err)
	}
	return writeFile(t, t.TempDir(), "a.spacy", string(file))
}

func TestAnyChainOfMergesKeepsEveryDocument(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 6 {
		attrs := document.AttrSet(random.Uint32()) & document.AllAttrs
		paths := []string{randomFile(t, random, attrs), randomFile(t, random, attrs), randomFile(t, random, attrs)}
		for range 6 {
			inputs := []string{paths[random.IntN(len(paths))], paths[len(paths)-1], paths[random.IntN(3)]}
			name, size := []string{"a.spacy", "a.pack", "folder", "folder"}[random.IntN(4)], int64(0)
			if name == "folder" {
				size = 1000 << random.IntN(8)
			}
			merged := mustMerge(t, name, size, inputs...)
			if got, want := describe(t, merged), describe(t, inputs...); !slices.Equal(got, want) {
				t.Fatalf("%d documents of %v became %d others in %s", len(want), inputs, len(got), merged)
			}
			checkShards(t, merged, size)
			paths = append(paths, merged)
		}
	}
}

func checkShards(t *testing.T, path string, size int64) {
	t.Helper()
	d, err := dataset.Open(t.Context(), path)
	if err == nil {
		err = errors.Join(d.Verify(t.Context())...)
	}
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; size > 0 && i < len(d.Manifest().Shards); i++ {
		if shard := d.Manifest().Shards[i]; shard.TextBytes > size && shard.Documents > 1 {
			t.Errorf("%s has %d bytes of text, over %d", shard.Name, shard.TextBytes, size)
		}
	}
}

func TestAMergeLargerThanItHoldsInMemory(t *testing.T) {
	noise, b := make([]byte, 1<<20), document.NewBuilder()
	for i := range 30 {
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(noise)
		b.Add(document.Token{Text: fmt.Sprint("w", i)})
		b.End("a", "", document.Extras{OwnUserData: true, UserData: "\x82\xa2id\xa1a\x01\xc6\x00\x10\x00\x00" + string(noise)})
	}
	piece, err := binder.Bind(b.Batch())
	file, _ := piece.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	const indexSize = 252
	theirs := writeFile(t, t.TempDir(), "a.spacy", string(file[:len(file)-indexSize]))
	merged := mustMerge(t, "b.spacy", 0, theirs)
	same := func(a, b document.Doc) bool {
		return a.Text() == b.Text() && a.Extras().UserData == b.Extras().UserData
	}
	if !slices.EqualFunc(readAll(t, merged), readAll(t, theirs), same) || len(contents(t, filepath.Dir(merged))) != 1 {
		t.Error("the documents have changed, or a temporary file is left")
	}
}

// arrays joins each kind of file beside a folder's shards, with offsets turned into lengths.
func arrays(t *testing.T, folder string) map[string]string {
	files, joined := contents(t, folder), map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_, ending, _ := strings.Cut(name, ".")
		file := strings.NewReader(files[name])
		if _, err := npy.ReadHeader(file); ending == "ids.jsonl" {
			joined[ending] += files[name]
		} else if err == nil && ending == "offsets.npy" {
			offsets := make([]int64, file.Len()/8)
			_ = binary.Read(file, binary.LittleEndian, offsets)
			for i := range offsets[1:] {
				joined[ending] += fmt.Sprint(offsets[0], offsets[i+1]-offsets[i], " ")
			}
		} else if err == nil {
			joined[ending] += files[name][len(files[name])-file.Len():]
		}
	}
	return joined
}

func TestVectorsFollowTheirDocuments(t *testing.T) {
	o, _ := mixedJob(t)
	o.Vectors = withTokenRows
	folder := convert(t, o, o.Inputs...)
	want := arrays(t, folder)
	file := mustMerge(t, "all.pack", 0, folder)
	o.Merge = true
	for _, got := range []string{filepath.Dir(file), mustMerge(t, "cut", 30_000, file), mustMerge(t, "joined", 200_000, folder), convert(t, o, o.Inputs...)} {
		if len(want) != 4 || !maps.Equal(arrays(t, got), want) || printAs(t, "tokens", got) != printAs(t, "tokens", folder) {
			t.Errorf("%s has other vectors or documents", got)
		}
	}
}

func TestMergeInTheJobGivesOneShardOfTheSameBytes(t *testing.T) {
	o, documents := mixedJob(t)
	o.Merge = true
	checkSameBytes(t, pipeline.Direct, o)
	o.Output, o.Format = t.TempDir(), dataset.Pack
	if m := mustRun(t, o).Manifest; len(m.Shards) != 1 || m.Documents != documents {
		t.Errorf("%d shards of %d documents", len(m.Shards), m.Documents)
	}
}

func TestTooLargeAFileIsRefusedAtOnce(t *testing.T) {
	b := document.NewBuilder()
	for range 1 << 17 {
		b.Add(document.Token{Text: "a"})
	}
	b.End("a", "", document.Extras{})
	wide, _ := b.Batch().WithAttrs(document.AllAttrs)
	piece, _ := binder.Bind(wide)
	file, _ := piece.MarshalBinary()
	o := dataset.MergeOptions{Inputs: slices.Repeat([]string{writeFile(t, t.TempDir(), "a.spacy", string(file))}, 160), Output: filepath.Join(t.TempDir(), "new", "a.spacy")}
	_, err := dataset.Merge(t.Context(), o)
	if _, statErr := os.Stat(filepath.Dir(o.Output)); !errors.Is(err, binder.ErrTooLarge) || !strings.Contains(err.Error(), "20971520 tokens of 104 bytes") || statErr == nil {
		t.Errorf("got %v", err)
	}
	folder := mustMerge(t, "folder", 1<<40, slices.Repeat([]string{mustMerge(t, "listed", 0, o.Inputs[0])}, 160)...)
	if names := contents(t, folder); len(names) != 3 {
		t.Errorf("a folder gets %d files, not two shards and a manifest", len(names))
	}
}

func TestVersion1OfAnAnnotatedPackOpens(t *testing.T) {
	if got := describe(t, "../testdata/golden/v1-annotated.pack"); len(got) < 5 || !slices.Equal(got, describe(t, spaCysFile, convert(t, pipeline.Options{}, sampleTreebank))) {
		t.Errorf("got %s", got)
	}
}
