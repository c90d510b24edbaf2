package dedup

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

func FuzzKernelAgreesWithGo(f *testing.F) {
	for _, x := range []uint64{0, 1, prime - 1, prime, prime + 1, 2 * prime, 1<<64 - 8, 1<<64 - 1, 1 << 52} {
		f.Add(x, x)
	}
	// Each lane in turn gives the value x, before it is reduced, for one of the shingles.
	f.Fuzz(func(t *testing.T, seed, x uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		for lane := range groupSize {
			p, shingles := drawPermutations(groupSize)[0], make([]uint64, 1+random.IntN(50))
			for i := range shingles {
				shingles[i] = random.Uint64()
			}
			p.b[lane] = x - p.a[lane]*shingles[random.IntN(len(shingles))]
			var got, twin, want [groupSize]uint64
			for i := range want {
				got[i], twin[i], want[i] = prime, prime, prime
				for _, h := range shingles {
					want[i] = min(want[i], (p.a[i]*h+p.b[i])%prime)
				}
			}
			lower(&got, &p, shingles)
			lowerGo(&twin, &p, shingles)
			if got != want || twin != want {
				t.Fatalf("the kernel gives %v and Go %v, want %v", got, twin, want)
			}
		}
	})
}

func TestLinkerBeyondMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	linker := NewLinker(t.TempDir())
	defer linker.Close()
	linker.runLength = 100
	keys, first := make([]Key, 20_000), map[Key]uint32{}
	var want []Link
	for i := range keys {
		keys[i] = Key{random.Uint64N(3000) * 0x9E3779B97F4A7C15, random.Uint64N(3)}
		if earlier, found := first[keys[i]]; found {
			want = append(want, Link{uint32(i), earlier})
		} else {
			first[keys[i]] = uint32(i)
		}
	}
	for _, i := range random.Perm(len(keys)) {
		if err := linker.Add(keys[i], uint32(i)); err != nil {
			t.Fatal(err)
		}
	}
	var got []Link
	for link, err := range linker.Links(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, link)
	}
	if slices.SortFunc(got, func(a, b Link) int { return int(a.Copy) - int(b.Copy) }); !slices.Equal(got, want) {
		t.Errorf("got %d links, which are not the %d that a map gives", len(got), len(want))
	}
}

// searchClusters finds each cluster by a search from its earliest document.
func searchClusters(documents int, links []Link) (copies []Link) {
	neighbours, seen := make([][]uint32, documents), make([]bool, documents)
	for _, l := range links {
		neighbours[l.Copy], neighbours[l.Earlier] = append(neighbours[l.Copy], l.Earlier), append(neighbours[l.Earlier], l.Copy)
	}
	for earliest := range uint32(documents) {
		for open := []uint32{earliest}; len(open) > 0; open = open[1:] {
			if at := open[0]; !seen[at] {
				seen[at], open = true, append(open, neighbours[at]...)
				copies = append(copies, Link{at, earliest})
			}
		}
	}
	slices.SortFunc(copies, func(a, b Link) int { return int(a.Copy) - int(b.Copy) })
	return slices.DeleteFunc(copies, func(l Link) bool { return l.Copy == l.Earlier })
}

func clustersOf(t *testing.T, c *Clusters, links []Link) (copies []Link) {
	t.Helper()
	defer c.Close()
	for _, link := range links {
		if err := c.Join(link.Copy, link.Earlier); err != nil {
			t.Fatal(err)
		}
	}
	for link, err := range c.Copies(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		copies = append(copies, link)
	}
	return copies
}

func TestClustersBeyondMemory(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		documents, rangeBits := 2+random.IntN(300), random.IntN(9)
		if seed < 4 {
			documents, rangeBits = 100_000, 15 // lists then have several chunks
		}
		var links []Link
		order := random.Perm(documents)
		for i := range random.IntN(documents) {
			if seed%2 == 0 { // one long chain
				links = append(links, Link{uint32(order[i]), uint32(order[i+1])})
			} else {
				links = append(links, Link{uint32(random.IntN(documents)), uint32(random.IntN(documents))})
			}
		}
		got := clustersOf(t, newClusters(int64(documents), rangeBits, t.TempDir()), links)
		if want := searchClusters(documents, links); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %d copies, which are not the %d that a search gives", seed, len(got), len(want))
		}
	}
}

func TestClustersAtTheLimit(t *testing.T) {
	const last, middle = MaxDocuments - 1, 1 << 31
	got := clustersOf(t, NewClusters(MaxDocuments, t.TempDir()), []Link{{last, 7}, {last, middle}})
	if want := []Link{{middle, 7}, {last, 7}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestClustersStopWithTheirContext(t *testing.T) {
	c := NewClusters(100_000, t.TempDir())
	defer c.Close()
	for i := range uint32(99_999) {
		_ = c.Join(i, i+1)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var errs []error
	for _, err := range c.Copies(ctx) {
		errs = append(errs, err)
	}
	if len(errs) != 1 || !errors.Is(errs[0], context.Canceled) {
		t.Errorf("got %d results, want only the cancellation", len(errs))
	}
}
