package transforms

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/shard"
	"github.com/corpuspack/corpuspack/tokenizer"
)

func testPieces(t *testing.T, count int, meta string) (pieces []Piece) {
	t.Helper()
	rules, err := tokenizer.Load("en")
	if err != nil {
		t.Fatal(err)
	}
	tok := tokenizer.New(rules)
	for i := 1; i <= count; i++ {
		batch, err := tok.TokenizeBatch(document.NewBatch(document.Record{Text: fmt.Sprintf("piece %04d", i), Meta: meta}))
		if err != nil {
			t.Fatal(err)
		}
		bound, err := shard.Encode(format.All[0], batch, format.EncodeOptions{Tokens: true})
		if err != nil {
			t.Fatal(err)
		}
		pieces = append(pieces, Piece{Position: document.Position{Sequence: i, Last: i == count}, contents: bound})
	}
	return pieces
}

// writeInBundles plays a cluster's runner: its DoFns know no job, and what crosses a shuffle is encoded.
func writeInBundles(t *testing.T, shardSize int64, bundles ...[]Piece) []dataset.Shard {
	t.Helper()
	shards, err := tryInBundles(t, shardSize, bundles...)
	if err != nil {
		t.Fatal(err)
	}
	return shards
}

func tryInBundles(t *testing.T, shardSize int64, bundles ...[]Piece) (shards []dataset.Shard, failure error) {
	to := destination{JobID: "on another machine", Folder: []byte(t.TempDir()), ShardSize: shardSize}
	var records []ShardRecord
	var rest []assembler
	check := func(err error) { failure = errors.Join(failure, err) }
	emit := func(r ShardRecord) { records = append(records, r) }
	shuffle := func(_ int, a assembler) {
		encoded, err := encodeElement(a)
		check(err)
		decoded, err := decodeElement(reflect.TypeOf(a), encoded)
		check(err)
		rest = append(rest, decoded.(assembler))
	}
	fn := &writeFn{To: to}
	for _, bundle := range bundles {
		fn.StartBundle(emit, shuffle)
		for _, piece := range bundle {
			check(fn.ProcessElement(t.Context(), piece, emit, shuffle))
		}
		check(fn.FinishBundle(t.Context(), emit, shuffle))
	}
	if len(rest) > 0 {
		check((&writeRestFn{To: to}).ProcessElement(t.Context(), 0, func(a *assembler) bool {
			if len(rest) == 0 {
				return false
			}
			*a, rest = rest[0], rest[1:]
			return true
		}, emit))
	}
	records, err := covering(&input.Plan{Splits: []input.Split{{}}}, records)
	for _, record := range records {
		shards = append(shards, record.Shard)
	}
	return shards, errors.Join(failure, err)
}

func TestShardsDoNotDependOnBundles(t *testing.T) {
	const shardSize = 35
	pieces, random := testPieces(t, 10, ""), rand.New(rand.NewPCG(7, 8))
	want := writeInBundles(t, shardSize, pieces)
	if len(want) != 4 {
		t.Fatalf("ten pieces, three to a shard, gave %v", want)
	}
	for round := range 30 {
		order := slices.Clone(pieces)
		if round%2 == 0 {
			random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
		}
		bundles := slices.Collect(slices.Chunk(order, 1+random.IntN(len(order))))
		if round%3 == 0 {
			bundles = append(bundles, bundles[random.IntN(len(bundles))]) // one runs twice
		}
		if got := writeInBundles(t, shardSize, bundles...); !reflect.DeepEqual(got, want) {
			t.Fatalf("round %d: got %v, want %v", round, got, want)
		}
	}
}

func TestARivalBatchInAnotherBundleFails(t *testing.T) {
	rival := testPieces(t, 3, `{"other":1}`)[1:2]
	if _, err := tryInBundles(t, 1000, testPieces(t, 3, ""), rival); err == nil || !strings.Contains(err.Error(), "two different batches") {
		t.Errorf("got %v", err)
	}
}

func TestAShardClosesOnMetadataToo(t *testing.T) {
	noise := make([]byte, 400_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	if shards := writeInBundles(t, 1000, testPieces(t, 4, fmt.Sprintf(`{"noise":"%x"}`, noise))); len(shards) < 2 {
		t.Errorf("1.6 MB of metadata went into %v", shards)
	}
}

func TestPiecesWithoutPositionsMergeTheSameInAnyOrder(t *testing.T) {
	pieces, fn := testPieces(t, 6, ""), &mergeBytesFn{}
	for i := range pieces {
		pieces[i].Position = document.Position{}
	}
	merge := func() []byte {
		var halves [2]piecesAccumulator
		for i, piece := range pieces {
			halves[i%2], _ = fn.AddInput(halves[i%2], piece)
		}
		all, _ := fn.MergeAccumulators(halves[0], halves[1])
		merged, err := fn.ExtractOutput(all)
		file, fileErr := toFile(merged)
		if err != nil || fileErr != nil || len(all.Pieces) != len(pieces) {
			t.Fatal(err)
		}
		return file
	}
	want := merge()
	if slices.Reverse(pieces); !slices.Equal(merge(), want) {
		t.Error("the order of arrival shows")
	}
	if _, err := fn.AddInput(piecesAccumulator{Size: maxMergeBytes}, pieces[0]); err == nil {
		t.Error("the cap does not hold")
	}
}

func TestAShardClosesOnDataThatCompressesWell(t *testing.T) {
	pieces := testPieces(t, 4, "")
	for i := range pieces {
		pieces[i].dataSize = 7 * document.BatchBytes
	}
	if shards := writeInBundles(t, 1000, pieces); len(shards) != 2 {
		t.Errorf("28 MB of data went into %v", shards)
	}
}

func TestPartsOfABatchAreWrittenInOrderAndNoneMayBeMissing(t *testing.T) {
	pieces := testPieces(t, 7, "")
	want := writeInBundles(t, 35, pieces)
	for i := range pieces {
		pieces[i].Position = document.Position{Sequence: 1, Last: true}.Part(document.Part{Start: i, End: i + 1, Of: len(pieces)})
	}
	if got := writeInBundles(t, 35, pieces[4:], pieces[:2], pieces[1:5]); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for i := range pieces {
		if _, err := tryInBundles(t, 35, pieces[:i], pieces[i+1:]); err == nil || !strings.Contains(err.Error(), "is incomplete") {
			t.Errorf("without part %d: %v", i, err)
		}
	}
}
