package tokenizer

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func TestEveryByteIsClassifiedInEveryPlace(t *testing.T) {
	text := make([]byte, 4*blockBytes)
	for shift := range 256 {
		want := make([]byteClasses, 4)
		for i := range text {
			b, c, bit := byte(i*37+shift), &want[i/blockBytes], uint64(1)<<(i%blockBytes)
			if text[i] = b; b == ' ' {
				c.spaces |= bit
			}
			if b < 0x80 && isWhite(rune(b)) {
				c.white |= bit
			} else if b == 0xC2 || 0xE1 <= b && b <= 0xE3 {
				c.wideLeads |= bit
			}
		}
		for name, twin := range map[string]func([]byteClasses, []byte){"classify": classify, "classifyGo": classifyGo} {
			got := make([]byteClasses, 4)
			if twin(got, text); !slices.Equal(got, want) {
				t.Fatalf("%s gives %x, want %x", name, got, want)
			}
		}
	}
}

func isWhite(r rune) bool { return unicode.IsSpace(r) || 0x1C <= r && r <= 0x1F }

func TestChunksAreThoseOfAPlainLoop(t *testing.T) {
	parts := []string{" ", " ", " ", "\n", "\x1f", "\u00a0", "\u2003", "\u3000", "a", "\x00", "©", "’", "word", "fifteen-letters"}
	random, c, keys := rand.New(rand.NewPCG(1, 2)), new(chunker), map[string]chunkKey{}
	for round := range 3000 {
		text := ""
		for len(text) < round%(2*windowBytes+100) {
			text += strings.Repeat(parts[random.IntN(len(parts))], 1+600*(random.IntN(500)/499))
		}
		var got, want []string
		for rest := text; rest != ""; {
			white := strings.IndexFunc(rest, isWhite) == 0
			end := strings.IndexFunc(rest, func(r rune) bool { return isWhite(r) != white })
			if end < 0 {
				end = len(rest)
			} else if rest[end] == ' ' {
				end++
			}
			want, rest = append(want, rest[:end]), rest[end:]
		}
		for c.reset(text); !c.done(); {
			for _, found := range c.appendNext(nil, newChunkCache(1)) {
				bare := text[found.start:found.end]
				if key, seen := keys[bare]; seen && key != found.key {
					t.Fatalf("%q has two keys", bare)
				}
				got, keys[bare] = append(got, bare+strings.Repeat(" ", int(found.space/spaceFollows))), found.key
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}
