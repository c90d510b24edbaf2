package signatures

import (
	"bytes"
	"context"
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

	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/layout"
)

const golden = "../../../testdata/golden/v1-dedup-exact"

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, folder, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(folder, name))
	check(t, err)
	return data
}

// This is the example of docs/formats.md.
func TestTheLayoutOfCopies(t *testing.T) {
	want := "CPCOPYS\x01" +
		"\x09\x00\x00\x00\x00\x63\x4a\x5d" + "\x08\x04" + "\x01\x01\x00" + "\x02\x00" + "\x01e" +
		"\x05\x00\x00\x00\x4b\x14\xb2\xc0" + "\x08\x08" + "\x01\x01\x00" +
		"\x01\x00\x00\x00\x00\x00\x00\x00" + "\x19\x00\x00\x00\x00\x00\x00\x00" + "\x00\x00\x00\x00" + "\x7f\x52\x62\x6d" + "\x7c\x60\x47\xa8"
	var got bytes.Buffer
	w := newCopiesWriter(&got)
	w.add(Copy{document: 8, kept: 4, batch: batchPlace{1, 1, 0}, Index: 2, KeptID: "e"})
	if check(t, w.finish()); got.String() != want || string(readFile(t, golden, layout.CopiesName(1))) != want {
		t.Errorf("got %q", &got)
	}
}

const batchLength, batchesPerSplit = 1000, 4

// writeSplits stores documents with two random keys each, whose ids are their numbers. It returns their keys.
func writeSplits(t *testing.T, folder string, splits int) (all [][]dedup.Key) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for split := range splits {
		w := NewWriter(folder, split, 2)
		defer w.Close()
		for sequence := 1; sequence <= batchesPerSplit; sequence++ {
			batch := &document.Batch{Position: document.Position{Split: split, Sequence: sequence, Last: sequence == batchesPerSplit}}
			for i := range batchLength {
				batch.Append(document.Record{ID: fmt.Sprint(len(all) + i)})
			}
			signed := NewBatch(batch, 2)
			for doc := range batch.Docs() {
				key := func(band string) dedup.Key { return dedup.ExactKey(fmt.Sprint(band, random.IntN(15_000))) }
				all = append(all, []dedup.Key{key("a"), key("b")})
				signed.Add(doc, all[len(all)-1], 0)
			}
			signed.End()
			check(t, w.Add(t.Context(), signed))
		}
	}
	return all
}

// linkByBuckets does in one process what the workers of a cluster do.
func linkByBuckets(s *Search) func(context.Context, JoinFunc) error {
	return func(ctx context.Context, join JoinFunc) (err error) {
		var links LinkFile
		buckets := map[int][][]byte{}
		for _, task := range slices.Backward(s.Tasks()) {
			err = errors.Join(err, task.Deal(ctx, s.Folder, links.Join, func(bucket int, packet []byte) { buckets[bucket] = append(buckets[bucket], packet) }))
		}
		for packets := range maps.Values(buckets) {
			err = errors.Join(err, LinkBucket(ctx, slices.Values(packets), links.Join))
		}
		name, commitErr := links.Commit(ctx, s.Folder)
		return errors.Join(err, commitErr, s.ReadLinks(ctx, []string{name}, join))
	}
}

func TestCopiesAreFoundAlikeHereAndInBuckets(t *testing.T) {
	const splits = 4
	folder := t.TempDir()
	keys := writeSplits(t, folder, splits)
	s, err := NewSearch(t.Context(), Scope{Folder: folder, EndSplit: splits, KeysPerDocument: 2})
	check(t, err, s.Finish(t.Context(), s.LinkHere))
	here := readFile(t, folder, layout.CopiesName(0))
	if check(t, s.Finish(t.Context(), linkByBuckets(s))); !bytes.Equal(readFile(t, folder, layout.CopiesName(0)), here) {
		t.Error("the buckets give other copies")
	}

	earliest, least := make([]int, len(keys)), map[dedup.Key]int{}
	for n := range earliest {
		earliest[n] = n
	}
	for changed := true; changed; {
		changed = false
		for n := range keys {
			for _, key := range keys[n] {
				if other, found := least[key]; !found || other != earliest[n] {
					if found {
						earliest[n] = min(earliest[n], other)
					}
					least[key], changed = earliest[n], true
				}
			}
		}
	}
	copies, err := OpenCopies(t.Context(), folder, layout.CopiesName(0))
	if check(t, err); len(copies.index) < 3 {
		t.Fatalf("%d blocks prove too little", len(copies.index))
	}
	keptFor := copies.keptInOrder(t.Context())
	for first := 0; first < len(keys); first += batchLength {
		found, err := copies.In(t.Context(), document.Position{Split: first / batchLength / batchesPerSplit, Sequence: 1 + first/batchLength%batchesPerSplit})
		check(t, err)
		for n := first; n < first+batchLength; n++ {
			kept, err := keptFor(uint32(n))
			if check(t, err); int(kept) != earliest[n] {
				t.Fatalf("document %d leads to %d, want %d", n, kept, earliest[n])
			} else if earliest[n] == n {
				continue
			} else if len(found) == 0 || found[0].Index != n-first || found[0].KeptID != fmt.Sprint(earliest[n]) {
				t.Fatalf("document %d is not listed as a copy of %d", n, earliest[n])
			}
			found = found[1:]
		}
		if len(found) > 0 {
			t.Fatalf("%+v is no copy", found[0])
		}
	}
}

func TestSearchRefuses(t *testing.T) {
	scope := Scope{Folder: t.TempDir(), EndSplit: 1, KeysPerDocument: 2}
	writeSplits(t, scope.Folder, 1)
	if _, err := newSearch(t.Context(), scope, 3999); err == nil || !strings.Contains(err.Error(), "at most 3,999 documents") {
		t.Errorf("past the limit: got %v", err)
	}
	// The second split's first batch never comes.
	w := NewWriter(scope.Folder, 1, 2)
	check(t, w.Add(t.Context(), Batch{Position: document.Position{Split: 1, Sequence: 2, Last: true}}))
	scope.EndSplit = 2
	if _, err := NewSearch(t.Context(), scope); err == nil || !strings.Contains(err.Error(), "split 1 has no signatures") {
		t.Errorf("with a gap: got %v", err)
	}
}

// readWhole reads all of a file of either kind.
func readWhole(ctx context.Context, data []byte, magic string) error {
	f, err := parseFile(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), "file", "file", magic)
	if err != nil {
		return err
	}
	if magic == copiesMagic {
		copies, err := readIndex(ctx, f)
		for i := 0; err == nil && i < len(copies.index); i++ {
			_, err = copies.block(ctx, i)
		}
		return err
	}
	err = f.eachKey(ctx, 0, func(n uint32) (uint32, error) { return n, nil }, func(dedup.Key, uint32) error { return nil })
	if err == nil && f.records > 0 {
		names := nameReader{ctx: ctx, files: []numberedFile{{f, 0}}}
		defer names.close()
		_, err = names.of(uint32(f.records - 1))
	}
	return err
}

var goldenFiles = map[string]string{signaturesMagic: layout.SignaturesName(0), copiesMagic: layout.CopiesName(0)}

func TestAnyDamageIsFound(t *testing.T) {
	for magic, name := range goldenFiles {
		data := readFile(t, golden, name)
		check(t, readWhole(t.Context(), data, magic))
		for at := range data {
			flipped := bytes.Clone(data)
			flipped[at] ^= 2
			err := readWhole(t.Context(), flipped, magic)
			if at == len(magic) && (err == nil || !strings.Contains(err.Error(), "version 3")) || at != len(magic) && !errors.Is(err, ErrDamaged) {
				t.Errorf("%s, with byte %d changed: got %v", name, at, err)
			}
			if err := readWhole(t.Context(), data[:at], magic); !errors.Is(err, ErrDamaged) {
				t.Errorf("%s, cut at %d: got %v", name, at, err)
			}
		}
	}
}

// FuzzRead gives its blocks the right checksums, so that their contents are reached.
func FuzzRead(f *testing.F) {
	f.Add([]byte("0123456789abcdef"), []byte{0, 1, 0, 0, 0, 1, 'a'}, 1, 1)
	f.Add([]byte{8, 4, 1, 1, 0, 2, 0, 9, 'e'}, []byte{8, 8, 1, 1, 0}, 1, 0)
	f.Fuzz(func(t *testing.T, first, second []byte, records, keys int) {
		for magic := range goldenFiles {
			var file bytes.Buffer
			w := newFileWriter(&file, magic)
			_, _ = w.Write(endBlock(append(startBlock(nil), first...)))
			offset := w.size
			_, _ = w.Write(endBlock(append(startBlock(nil), second...)))
			check(t, w.finish(int64(records), offset, keys))
			if err := readWhole(t.Context(), file.Bytes(), magic); err != nil && !errors.Is(err, ErrDamaged) {
				t.Error(err)
			}
		}
	})
}
