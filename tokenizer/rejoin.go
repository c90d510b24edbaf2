package tokenizer

import "slices"

// A patternTrie holds the special cases that the first pass can cut apart, each
// as the sequence of words that it is cut into. Node 0 is the root.
type patternTrie struct {
	children map[uint64]uint32 // by parent and word
	complete []bool            // by node: whether a pattern ends there
	// single is set for a word that is a whole pattern, by index.
	single []bool
	// starts has a bit for the hash of the first two words of each pattern, which spares most pairs a look-up.
	starts [1 << 16 / 64]uint64
}

func trieEdge(parent, word uint32) uint64 { return uint64(parent)<<32 | uint64(word) }

func pairHash(first, second uint32) uint16 {
	return uint16((first*0x9E3779B1 + second) * 0x85EBCA6B >> 16)
}

func (p *patternTrie) mayStart(first, second uint32) bool {
	hash := pairHash(first, second)
	return p.starts[hash/64]>>(hash%64)&1 == 1
}

func (p *patternTrie) add(words []uint32) {
	node := uint32(0)
	for _, word := range words {
		if p.children[trieEdge(node, word)] == 0 {
			p.children[trieEdge(node, word)] = uint32(len(p.complete))
			p.complete = append(p.complete, false)
		}
		node = p.children[trieEdge(node, word)]
	}
	p.complete[node] = true
	if len(words) == 1 {
		p.single[words[0]] = true
	} else {
		hash := pairHash(words[0], words[1])
		p.starts[hash/64] |= 1 << (hash % 64)
	}
}

// A candidate is a run of a batch's tokens that spells a pattern.
type candidate struct {
	start, length int32
	kept          bool
}

type rejoinScratch struct {
	openers    []int32
	candidates []candidate
	claimed    []bool
	text       []byte
	rewritten  []token
}

// secondPass puts special cases back together in t.tokens, and corrects the ends of the documents.
func (t *Tokenizer) secondPass(ends []uint32) {
	tokens, scratch := t.tokens, &t.rejoin
	longest := t.findCandidates(ends)
	if longest == 0 {
		return
	}
	scratch.choose(len(tokens), longest)

	rewritten, copied := scratch.rewritten[:0], 0
	for _, c := range scratch.candidates {
		if !c.kept {
			continue
		}
		// Patterns match across spaces, so the actual text may be no special case.
		run := tokens[c.start : c.start+c.length]
		special := t.rules.specials.tokens[string(t.spell(run))]
		if special == nil {
			continue
		}
		for ; ends[0] <= uint32(c.start); ends = ends[1:] {
			ends[0] += uint32(len(rewritten) - copied)
		}
		rewritten = append(rewritten, tokens[copied:c.start]...)
		if t.splitter.explaining {
			t.noteRejoined(len(rewritten), len(run), special)
		}
		rewritten = append(rewritten, special...)
		rewritten[len(rewritten)-1] |= run[len(run)-1] & spaceFollows
		copied = int(c.start + c.length)
	}
	if copied > 0 {
		for i := range ends {
			ends[i] += uint32(len(rewritten) - copied)
		}
		t.tokens, scratch.rewritten = append(rewritten, tokens[copied:]...), tokens
	}
}

// findCandidates lists every occurrence of a pattern within a document, leftmost first, and
// returns the length of the longest.
func (t *Tokenizer) findCandidates(ends []uint32) (longest int32) {
	trie, found, tokens := &t.rules.trie, t.rejoin.candidates[:0], t.tokens
	for _, opener := range t.rejoin.findOpeners(tokens) {
		start, word := int(opener), t.rules.wordOf(tokens[opener])
		mayGoOn := start+1 < len(tokens) && trie.mayStart(word, t.rules.wordOf(tokens[start+1]))
		if !mayGoOn && !trie.single[word] {
			continue
		}
		for int(ends[0]) <= start {
			ends = ends[1:]
		}
		node := uint32(0)
		for i, tok := range tokens[start:ends[0]] {
			if i > 0 && tok&continuesPattern == 0 {
				break
			}
			node = trie.children[trieEdge(node, t.rules.wordOf(tok))]
			if node == 0 {
				break
			}
			if trie.complete[node] {
				found = append(found, candidate{start: int32(start), length: int32(i + 1)})
				longest = max(longest, int32(i+1))
			}
		}
	}
	t.rejoin.candidates = found
	return longest
}

// findOpeners returns the places of the tokens that may open a pattern. It does not branch on them, since that would often be mispredicted.
func (s *rejoinScratch) findOpeners(tokens []token) []int32 {
	s.openers = slices.Grow(s.openers[:0], len(tokens))[:len(tokens)]
	openers, count := s.openers, 0
	for i, tok := range tokens {
		openers[count] = int32(i)
		count += int(tok & opensPattern / opensPattern)
	}
	return openers[:count]
}

// choose settles overlaps: longest first, then leftmost. As in spaCy, a
// candidate that loses still claims its tokens against later ones.
func (s *rejoinScratch) choose(tokens int, longest int32) {
	s.claimed = slices.Grow(s.claimed[:0], tokens)[:tokens]
	clear(s.claimed)
	for length := longest; length > 0; length-- {
		for i := range s.candidates {
			if c := &s.candidates[i]; c.length == length {
				run := s.claimed[c.start : c.start+length]
				c.kept = !run[0] && !run[length-1]
				for j := range run {
					run[j] = true
				}
			}
		}
	}
}

// spell returns the text of some tokens, valid until the next call.
func (t *Tokenizer) spell(run []token) []byte {
	text := t.rejoin.text[:0]
	for i, tok := range run {
		text = append(text, t.words.Lexemes().Text(t.rules.wordOf(tok))...)
		if tok&spaceFollows != 0 && i < len(run)-1 {
			text = append(text, ' ')
		}
	}
	t.rejoin.text = text
	return text
}
