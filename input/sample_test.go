package input_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/input"
)

func TestASampleNeedsNoSurveyAndTakesWholeRecords(t *testing.T) {
	var text strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&text, "<%d\n%s>\n\n", i, strings.Repeat("x", i%70+i%500/499*20_000))
	}
	inFolder(t, map[string]string{"a.txt": text.String()})
	for _, splitSize := range []int64{1500, 40_000} {
		plan := mustPlan(t, input.Options{DocPer: input.PerParagraph, SplitSize: splitSize}, "a.txt")
		numbers := map[string]int{}
		for i, record := range mustRead(t, plan) {
			numbers[record.Text] = i + 1
		}
		sample := plan.Sample(100_000)
		if slices.ContainsFunc(sample.Splits, input.Split.NeedsSurvey) || !sample.EstimatesLines() {
			t.Errorf("with splits of %d bytes, the sample is surveyed", splitSize)
		}
		last := 0
		for _, record := range mustRead(t, sample) {
			if numbers[record.Text] <= last {
				t.Fatalf("with splits of %d bytes, %.40q is repeated or is not a record", splitSize, record.Text)
			}
			last = numbers[record.Text]
		}
		if last < 2000 {
			t.Errorf("with splits of %d bytes, the sample ends at record %d", splitSize, last)
		}
	}
}

func TestASampleGivesNoErrorWithAnEstimatedLine(t *testing.T) {
	good := strings.Repeat(`{"text":"a"}`+"\n", 500)
	inFolder(t, map[string]string{"a.jsonl": good + strings.Repeat("{\n", 3000)})
	plan := mustPlan(t, input.Options{SplitSize: 2000}, "a.jsonl")
	mustRead(t, plan.Sample(5000))
	if _, err := readSplits(t, plan.Sample(1e6)); err == nil || !strings.Contains(err.Error(), "a.jsonl: line 501") {
		t.Errorf("a sample of all the input gave %v", err)
	}
}
