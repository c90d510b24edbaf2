//go:build oracle

package fasttext_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/fasttext"
	"github.com/corpuspack/corpuspack/internal/testing/oracle"
)

// declarations returns a file to train on, and the paragraphs that it leaves out.
// Each language has several labels, since -qout needs 256.
func declarations(t *testing.T) (training string, texts []string) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(oracle.Data(t, "languages"), "*.txt"))
	var lines []string
	for _, path := range paths {
		file := string(readFile(t, path))
		for i, paragraph := range strings.Split(file, "\n") {
			if i%3 == 0 {
				texts = append(texts, paragraph)
			} else {
				lines = append(lines, fmt.Sprintf("__label__%s-%d %s\n", filepath.Base(path), max(i%16-11, 0), paragraph))
			}
		}
		texts = append(texts, file)
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	training = filepath.Join(t.TempDir(), "train.txt")
	if err := os.WriteFile(training, []byte(strings.Join(lines, "")), 0o600); err != nil {
		t.Fatal(err)
	}
	return training, texts
}

// benchTexts returns every hundredth document of the benchmark corpus.
func benchTexts(t *testing.T) (texts []string) {
	t.Helper()
	plan, err := input.NewPlan(t.Context(), []string{oracle.Data(t, "bench")}, input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	for doc, err := range document.Each(plan.Batches(t.Context())) {
		if err != nil {
			t.Fatal(err)
		}
		if count++; count%100 == 0 && !strings.Contains(doc.Text(), "</s>") {
			texts = append(texts, strings.Clone(doc.Text()))
		}
	}
	return texts
}

func TestOraclePredictions(t *testing.T) {
	training, texts := declarations(t)
	texts = slices.Concat(texts, benchTexts(t), []string{
		"", " \t\r\v\f\x00\n", "a\x00b\vc\fd\u00a0e\u0085f\u2028g", "__label__en.txt-0 the __label__other of", "<", "<s> </s>x", "é 😀 中",
		strings.Repeat("x", 20_000), strings.Repeat("the ", 200_000),
		"the right </s> de la", // last, since fastText takes the rest for another line
	})
	for _, model := range []struct{ training, quantizing string }{
		{"-loss softmax -minn 0 -maxn 0", "-dsub 2"},
		{"-loss softmax -minn 2 -maxn 4 -wordNgrams 2", "-cutoff 3000 -qnorm -qout -dsub 4"},
		{"-loss softmax -minn 0 -maxn 0 -wordNgrams 2", "-cutoff 256"},
		{"-loss hs -minn 1 -maxn 5", "-cutoff 2000 -qnorm -retrain"},
		{"-loss hs -minn 0 -maxn 0 -wordNgrams 4", "-qout -dsub 3"},
		{"-loss ova -lr 0.1 -minn 3 -maxn 3 -wordNgrams 3", "-cutoff 2000 -qout -qnorm -dsub 20"},
		{"-loss ns -minn 2 -maxn 3", "-cutoff 1000 -qnorm"},
	} {
		t.Run(model.training+" "+model.quantizing, func(t *testing.T) {
			t.Parallel()
			stem := filepath.Join(t.TempDir(), "model")
			common := append([]string{"-input", training, "-output", stem}, strings.Fields("-thread 1 -verbose 0 -epoch 8 -lr 0.5")...)
			oracle.FastText(t, "", slices.Concat([]string{"supervised"}, common, strings.Fields("-dim 11 -bucket 3001 -minCount 4 "+model.training))...)
			oracle.FastText(t, "", slices.Concat([]string{"quantize"}, common, strings.Fields(model.quantizing))...)
			var lines strings.Builder
			for _, text := range texts {
				lines.WriteString(strings.ReplaceAll(text, "\n", " ") + "\n")
			}
			for _, path := range []string{stem + ".bin", stem + ".ftz"} {
				answers := strings.Split(oracle.FastText(t, lines.String(), "predict-prob", path, "-"), "\n")
				checkPredictions(t, path, texts, answers)
			}
		})
	}
}

func TestOracleWordVectorsAreNoClassifier(t *testing.T) {
	training, _ := declarations(t)
	stem := filepath.Join(t.TempDir(), "model")
	oracle.FastText(t, "", append([]string{"cbow", "-input", training, "-output", stem}, strings.Fields("-dim 2 -bucket 10 -epoch 1 -thread 1 -verbose 0")...)...)
	if _, err := fasttext.Parse(readFile(t, stem+".bin")); err == nil || !strings.Contains(err.Error(), "is not a classifier") {
		t.Errorf("got %v", err)
	}
}
