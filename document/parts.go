package document

// A reader bounds the text of a batch. These constants bound the rest of its data, as [DataSize] measures it.
const (
	// MaxBatchData is the most that a batch of several documents may hold. Ordinary batches hold far less.
	MaxBatchData = 20_000_000
	// PartData is the size of the parts that a larger batch is divided into.
	PartData = 2_000_000
)

// DataSize returns about the bytes that a document holds besides its text, tokens and vector: its id, metadata and extras.
func DataSize(r Record, extras *Extras) int {
	const bytesPerDocument = 64
	return bytesPerDocument + len(r.ID) + len(r.Meta) + extras.Size() + extras.nameBytes()
}

// DataSize is [DataSize] for the document.
func (d Doc) DataSize() int { return DataSize(d.Record(), new(d.Extras())) }

// A Part is the documents from Start up to End, of a batch that has Of documents.
type Part struct{ Start, End, Of int }

// Divide returns the parts in which to make a batch of so many documents, given the bytes that each will hold
// besides its text and tokens. There is one part, the whole, unless they add up to more than [MaxBatchData].
func Divide(documents int, dataSize func(i int) int) []Part {
	var parts []Part
	start, inPart, total := 0, 0, 0
	for i := range documents {
		size := dataSize(i)
		if i > start && inPart+size > PartData {
			parts = append(parts, Part{start, i, documents})
			start, inPart = i, 0
		}
		inPart += size
		total += size
	}
	if total <= MaxBatchData {
		return []Part{{0, documents, documents}}
	}
	return append(parts, Part{start, documents, documents})
}

// Part is [Batch.Slice] for a batch that is passed on in parts. Each has a position of its own, and only the first has the account.
func (b *Batch) Part(part Part) *Batch {
	sliced := *b.Slice(part.Start, part.End)
	sliced.Position = b.Position.Part(part)
	if part.Start > 0 {
		sliced.Account = Account{}
	}
	return &sliced
}
