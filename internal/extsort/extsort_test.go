package extsort

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/corpuspack/corpuspack/internal/spill"
)

var texts = Format[string]{
	Compare: strings.Compare,
	Append:  AppendString,
	Decode:  func(d *Decoder) string { return string(d.Bytes()) },
	Size:    func(s string) int { return 16 + len(s) },
}

func collect(ctx context.Context, s *Sorter[string]) (all []string, _ error) {
	for item, err := range s.Sorted(ctx) {
		if err != nil {
			return all, err
		}
		all = append(all, item)
	}
	return all, nil
}

func sorterOf(t *testing.T, memory int, items ...string) *Sorter[string] {
	t.Helper()
	s := New(texts, memory, t.TempDir())
	t.Cleanup(s.Close)
	for _, item := range items {
		if err := s.Add(item); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestItemsComeOutInOrderInAnyMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	items := []string{"", strings.Repeat("5", 3*blockBytes)}
	for range MaxFanIn*MaxFanIn + 1 { // with a run for each, they take two passes before the last merge
		items = append(items, fmt.Sprint(random.IntN(10_000)))
	}
	for _, count := range []int{0, 1, 2, MaxFanIn + 1, len(items)} {
		for _, memory := range []int{0, 1000, 200_000, 1 << 30} {
			s := sorterOf(t, memory, items[:count]...)
			for range 2 {
				if got, err := collect(t.Context(), s); err != nil || !slices.Equal(got, slices.Sorted(slices.Values(items[:count]))) {
					t.Errorf("%d items in %d bytes came out as %d, or out of order: %v", count, memory, len(got), err)
				}
			}
		}
	}
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// Each case has about 130 MB, which one merge of all its runs would hold at once.
func TestAMergeHoldsLittleHoweverManyOrLargeItsRunsAre(t *testing.T) {
	for runs, itemBytes := range map[int]int{4000: blockBytes, 64: 2 << 20} {
		s := sorterOf(t, 0, slices.Repeat([]string{strings.Repeat("x", itemBytes)}, runs)...)
		before := liveBytes()
		for _, err := range s.Sorted(t.Context()) {
			if held := liveBytes() - before; err != nil || held > 80e6 {
				t.Errorf("a merge of %d runs holds %d bytes: %v", runs, held, err)
			}
			break
		}
	}
}

func storedRun(t *testing.T, items ...string) ([]byte, Run) {
	t.Helper()
	var file bytes.Buffer
	run, err := NewWriter(texts, &file).WriteRun(each(items))
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes(), run
}

func TestStoredRunsMergeWithAddedItems(t *testing.T) {
	file, run := storedRun(t, "a", "c")
	s := sorterOf(t, 1000, "d", "b")
	s.AddStored(Stored{run, "file", bytes.NewReader(file)})
	if got, err := collect(t.Context(), s); err != nil || strings.Join(got, "") != "abcd" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestADamagedRunIsNamed(t *testing.T) {
	file, run := storedRun(t, "one", "two")
	for i := range file {
		changed := slices.Clone(file)
		changed[i] ^= 0x80
		for _, damaged := range [][]byte{file[:i], changed} {
			s := sorterOf(t, 0)
			s.AddStored(Stored{run, "its name", bytes.NewReader(damaged)})
			if _, err := collect(t.Context(), s); !errors.Is(err, ErrDamaged) || !strings.HasPrefix(err.Error(), "its name: ") {
				t.Errorf("%q: %v", damaged, err)
			}
		}
	}
}

type failingFile struct{}

func (failingFile) ReadAt([]byte, int64) (int, error) { return 0, iotest.ErrTimeout }

func TestFaultsKeepTheirCause(t *testing.T) {
	s := sorterOf(t, 0, "a")
	s.AddStored(Stored{Run{Size: 100}, "file", failingFile{}})
	if _, err := collect(t.Context(), s); !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("a read that fails: %v", err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := collect(ctx, sorterOf(t, 0, "a", "b")); !errors.Is(err, context.Canceled) {
		t.Errorf("a context that has ended: %v", err)
	}

	notAFolder := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(notAFolder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := New(texts, 0, notAFolder).Add(strings.Repeat("x", 20<<20)); !errors.Is(err, spill.Err) {
		t.Errorf("a write that fails: %v", err)
	}
}
