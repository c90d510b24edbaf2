package fasttext

// Magic starts a model of version 11 or 12. Older ones start with their settings.
const Magic = "\xBA\x16\x4F\x2F"

// Settings are those at the start of a model, and the sizes of its dictionary.
type Settings struct {
	Width, Window, Epochs, MinCount, Negatives, WordNgrams, Loss, Model, Buckets, MinN, MaxN, UpdateRate int32
	Sampling                                                                                             float64
	Entries, Words, Labels                                                                               int32
	Tokens                                                                                               int64
}

// Supervised is the [Settings].Model of a classifier. The others are models of word vectors.
const Supervised = 3

// The values of [Settings].Loss.
const (
	hierarchicalSoftmax = 1 + iota
	negativeSampling
	softmax
	oneVersusAll
)

// IsPlausible reports whether fastText could have written the settings.
func (s Settings) IsPlausible() bool {
	return hierarchicalSoftmax <= s.Loss && s.Loss <= oneVersusAll && 1 <= s.Model && s.Model <= Supervised &&
		s.Words >= 0 && s.Labels >= 0 && s.Buckets >= 0 && s.Entries == s.Words+s.Labels
}

const emptyHash = 2166136261

// Hash is 32-bit FNV-1a, except that fastText's bytes are signed.
func Hash[Text string | []byte](text Text) uint32 {
	hash := uint32(emptyHash)
	for i := range len(text) {
		hash = extend(hash, text[i])
	}
	return hash
}

func extend(hash uint32, b byte) uint32 { return (hash ^ uint32(int8(b))) * 16777619 }
