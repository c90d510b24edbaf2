package merge

import (
	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/layout"
)

// settings returns the settings for the output's manifest. They include what all the inputs agree on about their tokens and vectors.
func (m *merge) settings() manifest.Settings {
	s := manifest.Settings{Options: map[string]any{layout.CommandOption: "merge", "format": m.format.Info().Name, "shard-size": m.ShardSize}, Fingerprints: map[string]string{}}
	for _, key := range []string{"tokenizer", "language", "vectors", "vectors-fallback", "token-rows", "max-rows"} {
		if value, alike := commonValue(m.sources, func(from *manifest.Manifest) string { return layout.OptionText(from.Options, key) }); alike && value != layout.NotGiven {
			s.Options[key] = m.sources[0].Manifest.Options[key]
		}
	}
	for key, fingerprintOf := range map[string]func(*manifest.Manifest) string{
		"rules":   func(from *manifest.Manifest) string { _, fingerprint := from.Rules(); return fingerprint },
		"vectors": func(from *manifest.Manifest) string { return from.Fingerprints["vectors"] },
	} {
		if value, alike := commonValue(m.sources, fingerprintOf); alike && value != "" {
			s.Fingerprints[key] = value
		}
	}
	return s
}

// commonValue returns what the manifests of all the sources say, if each has one and they say the same.
func commonValue(sources []*source, get func(*manifest.Manifest) string) (value string, alike bool) {
	for i, s := range sources {
		if s.Manifest == nil || i > 0 && get(s.Manifest) != value {
			return "", false
		}
		value = get(s.Manifest)
	}
	return value, true
}

func (m *merge) inputs() (inputs []manifest.Input) {
	for _, s := range m.sources {
		inputs = append(inputs, s.input)
	}
	return inputs
}
