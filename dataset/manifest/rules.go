package manifest

import (
	"regexp"
	"slices"
	"strings"
)

// tokenizedName matches the name of an input that may bring its own tokens: a DocBin, a pack, a shard of a table, or a file of columns.
var tokenizedName = regexp.MustCompile(`(?i)\.(spacy|pack|conllu?|iob2?|bio)(\.\w+)?$|part-\d{8}-\d{5}\.[^/]*$`)

// Rules returns the name and the fingerprint of the rules that made the folder's tokens. The name is a language's code, or else
// starts with "./". Both are empty if that is not known, since the job's input may have had tokens, which its rules did not touch.
func (m *Manifest) Rules() (name, fingerprint string) {
	name, _ = m.Options["tokenizer"].(string)
	inputFormat, _ := m.Options["input-format"].(string) // a merge has none
	// A merge keeps the fingerprint only if those rules made the tokens of every source.
	fingerprint = m.Fingerprints["rules"]

	isAmbiguous := !strings.HasPrefix(name, "./") && m.Language() != name // the name is neither a path nor the language
	askedForTokens := slices.Contains([]string{"docbin", "pack", "conllu", "iob"}, inputFormat) || m.Options["tokens-key"] != nil
	foundTokens := inputFormat != "" && slices.ContainsFunc(m.Inputs, func(in Input) bool { return tokenizedName.MatchString(in.Name) })
	if fingerprint == "" || isAmbiguous || askedForTokens || foundTokens {
		return "", ""
	}
	return name, fingerprint
}
