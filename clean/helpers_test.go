package clean

import (
	"slices"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/tokenizer"
)

func loadTokenizer(t testing.TB, name string) *tokenizer.Tokenizer {
	t.Helper()
	rules, err := tokenizer.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer.New(rules)
}

func mustParse(t testing.TB, yaml string) Config {
	t.Helper()
	config, err := ParseConfig("f.yml", []byte(yaml))
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func mustChain(t testing.TB, names []string, config Config) *Chain {
	t.Helper()
	chain, err := NewChain(names, config)
	if err != nil {
		t.Fatal(err)
	}
	return chain
}

func batchOf(texts ...string) *document.Batch {
	batch := document.NewBatch()
	for _, text := range texts {
		batch.Append(document.Record{Text: text})
	}
	return batch
}

func judgeAll(t testing.TB, tok Tokenizer, names []string, config Config, texts []string) (verdicts []Verdict) {
	t.Helper()
	chain := mustChain(t, names, config)
	for some := range slices.Chunk(texts, 200) {
		judgement := chain.Judge(tok, batchOf(some...))
		for i := range some {
			verdicts = append(verdicts, judgement.Verdict(i))
		}
	}
	return verdicts
}
