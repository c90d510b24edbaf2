package transforms_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/transforms"
)

func TestAnOptionThatCannotBeUsedIsReported(t *testing.T) {
	var logged strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&logged, nil)))
	_, s := beam.NewPipelineWithRoot()

	batches := transforms.Tokenize(s, "en", transforms.FromRecords(s, beam.Create(s, "a")), transforms.WithSentences())
	if logged.Len() > 0 {
		t.Errorf("an option that fits gives %s", &logged)
	}
	if transforms.Count(s, batches, transforms.WithSentences()); !strings.Contains(logged.String(), "transforms.Count cannot use the option WithSentences") {
		t.Errorf("a released transform gives %q", &logged)
	}
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "transforms.Apply cannot use the option WithSentences") {
			t.Errorf("got %s", got)
		}
	}()
	transforms.Apply(s, transforms.CutOptions{MaxTokens: 5}, batches, transforms.WithSentences())
}
