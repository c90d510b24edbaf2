package transforms_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/clean"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/transforms"
)

func filterChain(t *testing.T, names, yaml string) transforms.FilterOptions {
	t.Helper()
	config, err := clean.ParseConfig("f.yml", []byte(yaml))
	if err != nil {
		t.Fatal(err)
	}
	return transforms.FilterOptions{Names: strings.Split(names, ","), Config: &config, Rules: "en"}
}

func applyDirectly(t *testing.T, step transforms.Step, batch *document.Batch) (*document.Batch, error) {
	t.Helper()
	prepared, err := step.Prepare(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return prepared.Apply(batch)
}

func numberedBatch(texts ...string) *document.Batch {
	batch := document.NewBatch()
	for i, text := range texts {
		batch.Append(document.Record{ID: fmt.Sprint(i), Text: text, Meta: fmt.Sprintf(`{"n":%d}`, i)})
	}
	return batch
}

func dropID(batch *document.Batch, id string) *document.Batch {
	return batch.Drop("other", func(doc document.Doc) string { return map[string]string{id: "id"}[doc.ID()] })
}

const shortPages = "{min_num_sentences: 1, short_line_thr: 1}"

func TestFilterChainEntersDropsInInputOrder(t *testing.T) {
	const page = "Menu\nIt is good[1]."
	batch := numberedBatch(page, "It has { in it.", page, page, `He said "no"`, page)
	batch = dropID(batch.WithLabels([]document.Labels{5: {Cats: []document.Cat{{Label: "last"}}}}), "2")
	made, err := applyDirectly(t, filterChain(t, "c4,fineweb", shortPages), batch)
	if err != nil {
		t.Fatal(err)
	}
	made = dropID(made, "3")
	var got []string
	for _, drop := range made.Account.Drops {
		got = append(got, drop.ID+" "+drop.Step+" "+drop.Reason)
	}
	if want := []string{"1 c4 curly_bracket", "2 other id", "3 other id", "4 fineweb line_punct_ratio"}; !slices.Equal(got, want) {
		t.Errorf("the drops are %q", got)
	}
	want := document.Record{ID: "5", Text: "It is good.", Meta: `{"n":5}`}
	if made.Len() != 2 || made.Doc(1).Record() != want || len(made.Labels()[1].Cats) != 1 || made.Tokens() != nil {
		t.Errorf("%d are kept, with %+v and %+v", made.Len(), made.Doc(1).Record(), made.Labels())
	}
	if len(batch.Account.Drops) != 1 || batch.Doc(0).Text() != page {
		t.Error("the step has changed its batch")
	}
}

func TestFilterChainHandsOnTheTokenizersTokens(t *testing.T) {
	for _, names := range []string{"gopher-quality", "c4,gopher-quality", "gopher-quality,c4"} {
		step := filterChain(t, names, "{min_num_sentences: 1, min_doc_words: 5, min_avg_word_length: 0, max_non_alpha_words_ratio: 0}")
		step.KeepTokens = true
		made, err := applyDirectly(t, step, numberedBatch("Far too short.", "I can't go to the sea[2].", "We have been to the U.S."))
		if err != nil || made.Len() != 2 {
			t.Fatal(made, err)
		}
		want, err := applyDirectly(t, transforms.TokenizeOptions{Rules: "en"}, numberedBatch(made.Doc(0).Text(), made.Doc(1).Text()))
		if err != nil {
			t.Fatal(err)
		}
		if isStale := strings.HasSuffix(names, "c4"); isStale != (made.Tokens() == nil) {
			t.Errorf("%s: the tokens are %v", names, made.Tokens())
		} else if !isStale {
			got := *made.Tokens()
			if got.Annotations = nil; !reflect.DeepEqual(&got, want.Tokens()) {
				t.Errorf("%s: %+v, want %+v", names, got, want.Tokens())
			}
		}
	}
}

func TestOnlyC4RefusesTokensAndOffsets(t *testing.T) {
	plain, entity := numberedBatch("It is good."), []document.Entity{{End: 2}}
	tokenized, _ := applyDirectly(t, transforms.TokenizeOptions{Rules: "en"}, plain)
	c4, fineWeb := filterChain(t, "fineweb,c4", shortPages), filterChain(t, "fineweb", shortPages)
	if !c4.Rewrites() || fineWeb.Rewrites() {
		t.Error("c4, and only c4, rewrites")
	}
	for i, batch := range []*document.Batch{
		tokenized,
		plain.WithLabels([]document.Labels{{Entities: entity}}),
		plain.WithLabels([]document.Labels{{Stored: document.Standoff{Entities: entity}}}),
		plain.WithLabels([]document.Labels{{Stored: document.Standoff{Groups: []document.StandoffGroup{{Spans: entity}}}}}),
	} {
		if _, err := applyDirectly(t, c4, batch); err == nil || !strings.Contains(err.Error(), "leave c4 out") {
			t.Errorf("batch %d: %v", i, err)
		}
		if made, err := applyDirectly(t, fineWeb, batch); err != nil || !reflect.DeepEqual(made, batch) {
			t.Errorf("batch %d has changed: %v", i, err)
		}
	}
}

func TestFilterChainOnATextThatCannotBeTokenized(t *testing.T) {
	step, batch := filterChain(t, "gopher-quality", ""), numberedBatch("short", "bad \xff", "short")
	if _, err := applyDirectly(t, step, batch); err == nil || !strings.HasPrefix(err.Error(), `document "1": the text is not valid UTF-8`) {
		t.Errorf("got %v", err)
	}
	step.SkipErrors = true
	made, err := applyDirectly(t, step, batch)
	if err != nil || len(made.Account.Drops) != 2 || len(made.Account.Skips) != 1 || made.Account.Skips[0].ID != "1" {
		t.Errorf("got %+v, %v", made, err)
	}
}

func TestFilterChainIdentity(t *testing.T) {
	identity := func(step transforms.FilterOptions) dataset.Settings {
		job := transforms.NewJob(1)
		defer job.Close()
		settings, err := job.Identity(t.Context(), step, transforms.TokenizeOptions{Rules: step.Rules})
		if err != nil {
			t.Fatal(err)
		}
		return settings
	}
	const names = "gopher-quality,c4"
	usual, german := identity(transforms.FilterOptions{Names: strings.Split(names, ","), Rules: "en"}), filterChain(t, names, "")
	german.Rules = "de"
	for _, yaml := range []string{"", "min_doc_words: 50.0", "new_line_ratio: 0.5", "stop_words: [with, be, to, of, and, that, have, the]"} {
		if got := identity(filterChain(t, names, yaml)); !reflect.DeepEqual(got, usual) {
			t.Errorf("%q makes another job: %v", yaml, got)
		}
	}
	for _, other := range []transforms.FilterOptions{
		german, filterChain(t, "c4,gopher-quality", ""), filterChain(t, names, "max_symbol_word_ratio: 0.10000000001"), filterChain(t, names, "stop_words: []"),
	} {
		if reflect.DeepEqual(identity(other), usual) {
			t.Errorf("%+v is the same job", other)
		}
	}
}
