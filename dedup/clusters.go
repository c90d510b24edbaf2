package dedup

import (
	"context"
	"iter"
	"math"
)

// MaxDocuments is the most that can be compared with each other.
const MaxDocuments = math.MaxUint32

// rangeBits makes a range 16 million documents, whose union-find takes 64 MB.
const rangeBits = 24

// Clusters joins links into their connected components. It holds up to 130 MB however many links there are,
// and needs about 8 bytes of temporary space for each. It serves one goroutine. Close it when done.
//
// It is a union-find in which a document points to an earlier one, done on one range of documents at a time.
// First the ranges are taken from the last down. A set whose links lead to two documents below its range
// keeps the earlier, and passes a link between the two down to their range. Then the ranges are taken
// from the first up, and each tells the later documents that point into it which is their earliest.
type Clusters struct {
	rangeSize, rangeBits int
	file                 *linkFile
	// By range: links from its documents, links from later documents into it, and links from its documents to their earliest.
	outgoing, incoming, resolved []linkList
}

// NewClusters returns clusters of the documents from 0 up to a number, which must not exceed
// [MaxDocuments]. The temporary file goes in a folder, or if that is "", in the system's.
func NewClusters(documents int64, folder string) *Clusters {
	return newClusters(documents, rangeBits, folder)
}

func newClusters(documents int64, rangeBits int, folder string) *Clusters {
	ranges := documents>>rangeBits + 1
	return &Clusters{
		rangeSize: int(min(documents, 1<<rangeBits)), rangeBits: rangeBits, file: newLinkFile(folder),
		outgoing: make([]linkList, ranges), incoming: make([]linkList, ranges), resolved: make([]linkList, ranges),
	}
}

// Close removes the temporary file.
func (c *Clusters) Close() { c.file.close() }

// Join puts two documents in one cluster. They may be given in either order.
func (c *Clusters) Join(a, b uint32) error {
	if a != b {
		c.file.add(&c.outgoing[max(a, b)>>c.rangeBits], Link{max(a, b), min(a, b)})
	}
	return c.file.err
}

// Copies yields, in order, each document that is not the earliest of its cluster, with
// the one that is. It can be called once, after the last link. An error ends the sequence.
func (c *Clusters) Copies(ctx context.Context) iter.Seq2[Link, error] {
	return func(yield func(Link, error) bool) {
		f := forest{parents: make([]uint32, c.rangeSize)}
		for r := len(c.outgoing) - 1; r >= 0; r-- {
			c.joinRange(ctx, &f, r)
		}
		for r := range c.outgoing {
			if !c.resolveRange(ctx, &f, r) {
				continue
			}
			for link := range f.links() {
				if c.file.err == nil && !yield(link, nil) {
					return
				}
			}
		}
		if c.file.err != nil {
			yield(Link{}, c.file.err)
		}
	}
}

func (c *Clusters) joinRange(ctx context.Context, f *forest, r int) {
	if c.outgoing[r].isEmpty() {
		return
	}
	f.reset(uint32(r) << c.rangeBits)
	for link := range c.file.take(ctx, &c.outgoing[r], f.prefetch) {
		if below, found := f.join(link); found {
			c.file.add(&c.outgoing[below.Copy>>c.rangeBits], below)
		}
	}
	for link := range f.links() {
		if link.Earlier = f.target(f.root(link.Copy)); link.Earlier >= f.first {
			c.file.add(&c.resolved[r], link)
		} else {
			c.file.add(&c.incoming[link.Earlier>>c.rangeBits], link)
		}
	}
}

// resolveRange has each document of a range point to its earliest. It reports whether the range has any links.
func (c *Clusters) resolveRange(ctx context.Context, f *forest, r int) bool {
	if c.resolved[r].isEmpty() && c.incoming[r].isEmpty() {
		return false
	}
	f.reset(uint32(r) << c.rangeBits)
	for link := range c.file.take(ctx, &c.resolved[r], f.prefetch) {
		f.parents[link.Copy-f.first] = link.Earlier
	}
	for link := range c.file.take(ctx, &c.incoming[r], f.prefetch) {
		c.file.add(&c.resolved[link.Copy>>c.rangeBits], Link{link.Copy, f.target(link.Earlier)})
	}
	return true
}

// A forest is the union-find of one range. A set's root points to itself, or to a document below the range.
type forest struct {
	first   uint32
	parents []uint32
	touched uint32 // only keeps the compiler from dropping the loads that fill it
}

func (f *forest) reset(first uint32) {
	f.first = first
	for i := range f.parents {
		f.parents[i] = first + uint32(i)
	}
}

// prefetch loads what some links will need, so that the waits for memory overlap.
func (f *forest) prefetch(links []Link) {
	last, touched := uint32(len(f.parents)-1), uint32(0)
	for _, link := range links {
		touched += f.parents[min(link.Copy-f.first, last)] + f.parents[min(link.Earlier-f.first, last)]
	}
	f.touched = touched
}

// target returns what a document of the range points to.
func (f *forest) target(document uint32) uint32 { return f.parents[document-f.first] }

// root halves the path that it follows, which keeps long chains from taking quadratic time.
func (f *forest) root(document uint32) uint32 {
	for {
		parent := f.target(document)
		if parent == document || parent < f.first {
			return document
		}
		if grandparent := f.target(parent); grandparent >= f.first {
			f.parents[document-f.first], parent = grandparent, grandparent
		}
		document = parent
	}
}

// join enters a link from a document of the range. If that connects two documents below the range, it returns a link between those.
func (f *forest) join(link Link) (below Link, found bool) {
	root := f.root(link.Copy)
	own, other := f.target(root), link.Earlier
	if other >= f.first {
		otherRoot := f.root(other)
		other = f.target(otherRoot)
		f.parents[max(root, otherRoot)-f.first] = min(root, otherRoot)
		root = min(root, otherRoot)
	}
	f.parents[root-f.first] = min(own, other)
	return Link{max(own, other), min(own, other)}, own != other && max(own, other) < f.first
}

// links yields the documents that point to another, in order.
func (f *forest) links() iter.Seq[Link] {
	return func(yield func(Link) bool) {
		for i, parent := range f.parents {
			if document := f.first + uint32(i); parent != document && !yield(Link{document, parent}) {
				return
			}
		}
	}
}
