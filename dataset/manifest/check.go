package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
)

// Check fails if a manifest contradicts itself. It reads no file.
func (m *Manifest) Check() error {
	if !m.isOurs() {
		return fmt.Errorf("it has version %d and format %q", m.Version, m.Format)
	}
	if _, err := document.ParseAttrs(strings.Join(m.Attrs, ",")); err != nil && len(m.Attrs) > 0 {
		return fmt.Errorf("its attrs: %w", err)
	}
	if m.Vocabulary != nil && m.Vocabulary.Name != layout.VocabularyName {
		return fmt.Errorf("%q is not the name of a vocabulary", m.Vocabulary.Name)
	}
	if asked, _ := m.Options["format"].(string); format.InfoOf(asked).Name != "" && asked != m.Format && len(m.Shards) > 0 {
		return fmt.Errorf("its format is %s, and its options say %s", m.Format, asked)
	}
	if err := m.checkShards(); err != nil {
		return err
	}
	return cmp.Or(m.checkParts(), m.checkTotals(), m.checkSplits(), m.checkLosses(), m.checkDrops(), m.checkSignatures())
}

// isOurs tells a manifest of ours, even a damaged one, from another program's file of that name.
func (m *Manifest) isOurs() bool {
	return m.Version == version && format.InfoOf(m.Format).Name != ""
}

var checksumPattern = regexp.MustCompile(`^crc32:[0-9a-f]{8}$`)

func (m *Manifest) checkShards() error {
	listed := map[string]bool{}
	for i, shard := range m.Shards {
		if !layout.IsShard(shard.Name) || format.InfoOfPath(shard.Name).Name != m.Format {
			return fmt.Errorf("%q is not the name of a shard in the format %s", shard.Name, m.Format)
		}
		if min(shard.Documents, shard.Tokens, shard.TextBytes) < 0 {
			return fmt.Errorf("%s has a count below 0", shard.Name)
		}
		for j, file := range shard.AllFiles() {
			isBeside := layout.BesidePattern.MatchString(file.Name) && strings.HasPrefix(file.Name, layout.Beside(shard.Name, "."))
			switch {
			case j > 0 && !isBeside:
				return fmt.Errorf("%q is not the name of a file beside %s", file.Name, shard.Name)
			case listed[file.Name]:
				return fmt.Errorf("it lists %s twice", file.Name)
			case file.Bytes < 0 || !checksumPattern.MatchString(file.Checksum):
				return fmt.Errorf("it gives %s %d bytes and the checksum %q", file.Name, file.Bytes, file.Checksum)
			}
			listed[file.Name] = true
		}
		if i > 0 && slices.Compare(layout.PlaceOf(m.Shards[i-1].Name), layout.PlaceOf(shard.Name)) >= 0 {
			return fmt.Errorf("it lists %s after %s", shard.Name, m.Shards[i-1].Name)
		}
		if want := m.Vectors.filesPerShard(); len(shard.Files) != want {
			return fmt.Errorf("it lists %d files beside %s, and what it says of vectors calls for %d", len(shard.Files), shard.Name, want)
		}
	}
	return nil
}

func (v *VectorInfo) filesPerShard() (count int) {
	if v == nil {
		return 0
	}
	count = 1 // the ids
	if v.Width > 0 {
		count++
	}
	if v.TokenRows {
		count += 2
	}
	return count
}

func (m *Manifest) checkParts() error {
	if m.Parts == nil {
		return nil
	}
	names := make([]string, len(m.Parts))
	for i, part := range m.Parts {
		names[i] = part.Name
	}
	switch {
	case !m.HasParts():
		return errors.New("it has parts, and its options have no held-out set")
	case !slices.Equal(names, PartNames()):
		return fmt.Errorf("its parts are %q, and those of a held-out set are %q", names, PartNames())
	case len(m.Shards) > 0:
		return errors.New("it has both parts and shards")
	}
	return nil
}

func (m *Manifest) checkTotals() error {
	var sum format.Counts
	for _, shard := range m.Shards {
		sum.Add(format.Counts{Documents: shard.Documents, Tokens: shard.Tokens, TextBytes: shard.TextBytes})
	}
	for _, part := range m.Parts {
		sum.Add(format.Counts{Documents: part.Documents, Tokens: part.Tokens, TextBytes: part.TextBytes})
	}
	switch {
	case sum.Documents != m.Documents:
		return fmt.Errorf("it counts %d documents, and its shards %d", m.Documents, sum.Documents)
	case sum.Tokens != m.Tokens:
		return fmt.Errorf("it counts %d tokens, and its shards %d", m.Tokens, sum.Tokens)
	case sum.TextBytes != m.TextBytes:
		return fmt.Errorf("it counts %d bytes of text, and its shards %d", m.TextBytes, sum.TextBytes)
	}
	return nil
}

// checkSplits makes sure that an append, which numbers its splits after the inputs' last, uses no shard's name again.
func (m *Manifest) checkSplits() error {
	const maxSplit = 1 << 30
	for _, input := range m.Inputs {
		if first, last := input.Splits[0], input.Splits[1]; first < 0 || last < first || last > maxSplit || input.Bytes < 0 {
			return fmt.Errorf("it gives the input %s %d bytes and the splits %d to %d", input.Name, input.Bytes, first, last)
		}
	}
	inputs := slices.SortedFunc(slices.Values(m.Inputs), func(a, b Input) int { return a.Splits[0] - b.Splits[0] })
	for _, shard := range m.Shards {
		split := layout.PlaceOf(shard.Name)[0]
		for len(inputs) > 0 && inputs[0].Splits[1] < split {
			inputs = inputs[1:]
		}
		if len(inputs) == 0 || inputs[0].Splits[0] > split {
			return fmt.Errorf("none of its inputs has the split of %s", shard.Name)
		}
	}
	return nil
}

func (m *Manifest) checkSignatures() error {
	for _, file := range m.Signatures {
		if !layout.SignaturesPattern.MatchString(file.Name) {
			return fmt.Errorf("%q is not the name of a file of signatures", file.Name)
		}
	}
	return nil
}

func (m *Manifest) checkDrops() error {
	for step, reasons := range m.Drops {
		for reason, count := range reasons {
			if count < 1 {
				return fmt.Errorf("it counts %d documents that %.60q dropped as %.60q", count, step, reason)
			}
		}
	}
	return nil
}

func (l Losses) checkLosses() error {
	if min(l.BrokenFiles, l.Replaced, l.PassedOver) < 0 || l.Skipped < l.BrokenFiles || l.Skipped == 0 && l.FirstSkip != "" {
		return fmt.Errorf("its counts of what was lost do not agree: %d skipped, %d broken files, and the first skip %.60q", l.Skipped, l.BrokenFiles, l.FirstSkip)
	}
	return nil
}
