package labels

import (
	"fmt"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/internal/tags"
)

func TestReadsWhatAnnotationToolsExport(t *testing.T) {
	const (
		zoe      = `{"type":"labels","value":{"start":0,"end":3,"text":"Zoë","labels":["PER"]}}`
		owl      = `{"type":"labels","value":{"start":4,"end":5,"labels":["BIRD","SIGN"]}}`
		others   = `{"type":"relation","from_id":"a","to_id":"b","labels":["has"]},{"type":"rating","value":{"rating":3}},{"type":"choices","value":{"start":0,"end":3,"choices":["sure"]}}`
		pets     = `{"type":"choices","value":{"choices":["pets"]}}`
		taxonomy = `{"type":"taxonomy","value":{"taxonomy":[["life","birds"]]}}`
		spam     = `{"from_name":"spam","value":{"choices":["yes"]}},{"from_name":"urgent","value":{"choices":["no"]}}`
		twoTexts = `{"from_name":"a","to_name":"text","value":{"start":0,"end":3,"labels":["PER"]}},{"from_name":"b","to_name":"title","value":{"start":4,"end":5,"labels":["X"]}}`
	)
	task := func(annotations ...string) string {
		return `{"drafts":[],"annotations":[{"result":[` + strings.Join(annotations, `]},{"result":[`) + `]}]}`
	}
	full := Options{CatsKey: "annotations", SpansKey: "annotations", Present: []string{"annotations"}}
	short := Options{CatsKey: "topic", SpansKey: "label", Present: []string{"topic", "label"}}
	named := Options{CatsKey: "k", UseNames: true}
	for _, c := range []struct {
		o            Options
		fields, want string
	}{
		{full, task(others + "," + owl + "," + zoe + "," + pets + "," + taxonomy), "[{pets 1} {life/birds 1}] [0-3 PER 4-5 BIRD 4-5 SIGN]"},
		{full, task(zoe+","+pets, pets+","+others+","+zoe), "[{pets 1}] [0-3 PER]"},
		{full, task(""), "[] []"},
		{full, task(spam), `several controls, "spam" and "urgent"; name the control that you want after a dot, as in annotations.spam`},
		{Options{CatsKey: "annotations.urgent"}, task(spam, spam), "[{no 1}] []"},
		{Options{CatsKey: "annotations.spam"}, task(spam, strings.Replace(spam, "yes", "no", 1)), "disagree"},
		{Options{CatsKey: "annotations.spam"}, `{"drafts":[],"annotations":[]}`, "has no annotation"},
		{Options{CatsKey: "annotations.spam"}, `{"annotations":{"spam":"a"}}`, "[{a 1}] []"},
		{Options{CatsKey: "annotations.spam"}, `{"annotations":["a"]}`, "no field"},
		{full, task(twoTexts), `spans in several texts, "text" and "title"`},
		{full, task(strings.Replace(twoTexts, "title", "text", 1)), "[] [0-3 PER 4-5 X]"},
		{Options{SpansKey: "annotations.a"}, task(twoTexts), "[] [0-3 PER]"},
		{Options{SpansKey: "result"}, `{"result":[],"was_cancelled":true}`, "has no annotation"},
		{full, `{"annotations":[{"result":[],"was_cancelled":true},{"result":[` + zoe + `]}]}`, "[] [0-3 PER]"},
		{full, task(zoe+","+pets, zoe), `2 annotations, which disagree about "pets"`},
		{full, task(zoe, zoe, zoe+","+owl), `3 annotations, which disagree about [4, 5, "BIRD"]`},
		{full, `{"drafts":[],"annotations":[]}`, "has no annotation"},
		{full, `{"annotations":[{"result":[],"was_cancelled":true}]}`, "has no annotation"},
		{full, task(`{"type":"labels","value":{"start":0,"end":3}}`), "is not a span"},
		{full, task(`{"type":"hypertextlabels","value":{"start":"/p[1]","end":"/p[1]","hypertextlabels":["X"]}}`), "is not a span"},
		{full, task(strings.Replace(zoe, `"end":3`, `"end":2`, 1)), "disagrees with the text"},
		{Options{SpansKey: "result"}, `{"result":[` + zoe + `]}`, "[] [0-3 PER]"},
		{Options{SpansKey: "annotations"}, `{"annotations":[]}`, "[] []"},
		{short, `{"annotation_id":7}`, "[] []"},
		{short, `{"annotation_id":"7","topic":"{\"choices\": [\"a\", \"b\"]}","label":""}`, "[{a 1} {b 1}] []"},
		{short, `{"annotation_id":7,"topic":["a",{"choices":["b","c"]}],"label":null}`, "[{a 1} {b 1} {c 1}] []"},
		{short, `{"annotation_id":null}`, "has no annotation"},
		{short, `{"annotation_id":"","topic":"a","label":""}`, "has no annotation"},
		{short, `{"label":[]}`, `no field "topic"`},
		{short, `{"topic":"a","label":null}`, "not a list of spans"},
		{Options{CatsKey: "accept", Present: []string{"accept"}}, `{"options":[],"answer":"accept"}`, "[] []"},
		{Options{CatsKey: "accept"}, `{"accept":["a"],"answer":"reject"}`, `answer is "reject"`},
		{Options{CatsKey: "label"}, `{"label":"a","answer":"reject"}`, "[{a 0}] []"},
		{Options{CatsKey: "label", SpansKey: "spans"}, `{"label":"a","answer":"reject"}`, `answer is "reject"`},
		{Options{CatsKey: "k", Separator: "#"}, `{"k":"a# b"}`, "[{a 1} {b 1}] []"},
		{Options{CatsKey: "k", Separator: "#"}, `{"k":""}`, "[] []"},
		{Options{CatsKey: "k", Renames: tags.Renames{"b": "a", "c": ""}, Known: []string{"a"}}, `{"k":{"a":1,"b":0,"c":1}}`, "[{a 0} {a 1}] []"},
		{Options{SpansKey: "k", Renames: tags.Renames{"X": "Y", "Z": ""}}, `{"k":[[0,3,"X"],[4,5,"Z"]]}`, "[] [0-3 Y]"},
		{Options{CatsColumns: []string{"A", "b"}}, `{"a":"True","b":0.5}`, "[{A 1} {b 0.5}] []"},
		{Options{CatsColumns: []string{"a"}}, `{"a":"-1"}`, "a number from 0 to 1"},
		{named, `{"k":[1,0]}`, "[{pos 1} {neg 1}] []"},
		{Options{CatsKey: "k"}, `{"k":[0,1.0,1]}`, "a 0 or a 1 for each label"},
		{Options{CatsKey: "k"}, `{"k":[0,1,2]}`, "[{0 1} {1 1} {2 1}] []"},
		{named, `{"k":-1}`, "not labelled"},
		{named, `{"k":2}`, "only 0 to 1 have names"},
		{Options{CatsKey: "other", UseNames: true}, `{"other":0}`, "has no names"},
		{Options{SpansKey: "s", UseNames: true}, `{"s":{"start":[0],"end":[3],"label":[0]}}`, "[] [0-3 PER]"},
	} {
		found, err := c.o.Read(Record{Text: "Zoë 🦉", Fields: c.fields, Names: map[string][]string{"k": {"neg", "pos"}, "s.label": {"PER"}}})
		var spans []string
		for _, e := range found.Spans {
			spans = append(spans, fmt.Sprintf("%d-%d %s", e.Start, e.End, e.Label))
		}
		if got := fmt.Sprint(found.Cats, spans); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %s, %v; want %s", c.fields, got, err, c.want)
		}
	}
}

func TestAPieceLosesTheFieldOfAControl(t *testing.T) {
	if got := Without(`{"annotations":[{"result":[]}],"n":1}`, "annotations.label"); got != `{"n":1}` {
		t.Errorf("got %s", got)
	}
}

// The keys are long enough that a search whose time doubles with each letter would never end.
func TestALongKeyIsRemovedQuickly(t *testing.T) {
	long := strings.Repeat("k", 80)
	fields := `{"` + long + `":{"spans":[],"n":1}}`
	for key, want := range map[string]string{long + ".spans": `{"` + long + `":{"n":1}}`, long + "s": fields} {
		if got := Without(fields, key); got != want {
			t.Errorf("without %s: got %s, want %s", key, got, want)
		}
	}
}

func TestSlipsAreToldFromDifferentLabels(t *testing.T) {
	count := func(labels string) map[string]int64 {
		counts := map[string]int64{}
		for label := range strings.SplitSeq(labels, "/") {
			counts[label]++
		}
		return counts
	}
	for labels, want := range map[string]string{
		"neg/pos/pos/Pos/pos.": "[pos Pos pos.]", "not_spam/not spam": "[not spam not_spam]", "1/1.0": "[1 1.0]",
		"C/C++/C#": "[]", "1/-1/1.5/15": "[]", "A/A-/A+": "[]", "1-2/12": "[]",
	} {
		if got := fmt.Sprint(Alike(count(labels))); got != want {
			t.Errorf("%s: got %s, want %s", labels, got, want)
		}
	}
	for labels, want := range map[string]string{"a#b": "#", "a|b": "|", "a/a;b": ";", "no, never/yes": "", "C#/F#": ""} {
		if _, got := Joined(count(labels)); got != want {
			t.Errorf("%s: got the separator %q, want %q", labels, got, want)
		}
	}
}
