package dedup

const (
	// prime is the Mersenne prime that bounds a signature's values.
	prime = 1<<61 - 1
	// groupSize is as many values as two AVX2 registers hold.
	groupSize = 8
)

// A permutationGroup is some hash functions. Each maps h to (a*h + b) mod 2^64 mod prime.
type permutationGroup struct{ a, b [groupSize]uint64 }

// lowerGo applies each of a group's hash functions to some shingles, and updates least with the smallest value that each
// gives.
func lowerGo(least *[groupSize]uint64, p *permutationGroup, shingles []uint64) {
	for i := range least {
		a, b, smallest := p.a[i], p.b[i], least[i]
		for _, h := range shingles {
			x := a*h + b
			if x = x&prime + x>>61; x >= prime {
				x -= prime
			}
			smallest = min(smallest, x)
		}
		least[i] = smallest
	}
}

// drawPermutations draws as datatrove does, with NumPy's RandomState(1).randint: all the multipliers from 1, and then all the addends from 0.
func drawPermutations(count int) []permutationGroup {
	random := newMersenneTwister(1)
	groups := make([]permutationGroup, (count+groupSize-1)/groupSize)
	for i := range count {
		groups[i/groupSize].a[i%groupSize] = 1 + random.below(prime-1)
	}
	for i := range count {
		groups[i/groupSize].b[i%groupSize] = random.below(prime)
	}
	return groups
}

// A mersenneTwister is Matsumoto and Nishimura's generator MT19937.
type mersenneTwister struct {
	state [624]uint32
	next  int
}

func newMersenneTwister(seed uint32) *mersenneTwister {
	m := &mersenneTwister{}
	for i := range m.state {
		m.state[i] = seed
		seed = 1812433253*(seed^seed>>30) + uint32(i+1)
	}
	return m
}

func (m *mersenneTwister) uint32() uint32 {
	const size, shift, highBit = len(m.state), 397, 1 << 31
	at := m.next
	m.next = (at + 1) % size
	y := m.state[at]&highBit | m.state[m.next]&^highBit
	y = m.state[(at+shift)%size] ^ y>>1 ^ y&1*0x9908B0DF
	m.state[at] = y
	y ^= y >> 11
	y ^= y << 7 & 0x9D2C5680
	y ^= y << 15 & 0xEFC60000
	return y ^ y>>18
}

// below draws 61 bits until they are less than a bound.
func (m *mersenneTwister) below(bound uint64) uint64 {
	for {
		high := uint64(m.uint32())
		if drawn := (high<<32 | uint64(m.uint32())) & prime; drawn < bound {
			return drawn
		}
	}
}
