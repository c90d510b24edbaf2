package labels

import (
	"fmt"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
)

func TestReadsTheUsualShapes(t *testing.T) {
	for _, c := range []struct {
		o            Options
		fields, want string
	}{
		{Options{CatsKey: "k"}, `{"k":" a "}`, "[{a 1}] []"},
		{Options{CatsKey: "k"}, `{"k":0}`, "[{0 1}] []"},
		{Options{CatsKey: "k"}, `{"k":["b",true]}`, "[{b 1} {true 1}] []"},
		{Options{CatsKey: "k"}, `{"k":[]}`, "[] []"},
		{Options{CatsKey: "k"}, `{"k":{"b":0.25,"a":true,"c":false}}`, "[{a 1} {b 0.25} {c 0}] []"},
		{Options{CatsKey: "K"}, `{"k":"[\"a\", \"b\"]"}`, "[{a 1} {b 1}] []"},
		{Options{CatsKey: "k"}, `{"k":"[draft]"}`, "[{[draft] 1}] []"},
		{Options{CatsKey: "k"}, `{"k":"[10, 20)"}`, "[{[10, 20) 1}] []"},
		{Options{CatsKey: "a.b.c"}, `{"a":{"b.c":"x"}}`, "[{x 1}] []"},
		{Options{CatsKey: "answer"}, `{"answer":"reject"}`, "[{reject 1}] []"},
		{Options{EntsKey: "k"}, `{"k":[[4,5,"B"],[0,3.0,"A"]]}`, "[] [{0 3 A} {4 5 B}]"},
		{Options{EntsKey: "k"}, `{"k":[{"start":0,"end":3,"token_start":0,"label":"A"}],"answer":"accept"}`, "[] [{0 3 A}]"},
		{Options{EntsKey: "k"}, `{"k":[{"id":7,"label":"A","start_offset":0,"end_offset":3}]}`, "[] [{0 3 A}]"},
		{Options{EntsKey: "k"}, `{"k":[{"start":0,"end":3,"labels":["A"]}]}`, "[] [{0 3 A}]"},
		{Options{EntsKey: "k"}, `{"k":"[[0, 3, \"A\"]]"}`, "[] [{0 3 A}]"},
		{Options{EntsKey: "k"}, `{"k":[{"start":0,"end":3,"label":"A","answer":"reject"},{"start":0,"end":3,"label":"B","answer":"accept"},{"start":4,"end":9,"answer":"ignore"}]}`, "[] [{0 3 B}]"},
		{Options{CatsKey: "k"}, `{"k":[{"label":"a","answer":"accept"},{"label":"b","answer":"reject"},{"label":"c","answer":"ignore"}]}`, "[{b 0} {c 0} {a 1}] []"},
		{Options{CatsKey: "k"}, `{"k":{"label":"a","answer":"reject"}}`, "[{a 0}] []"},
		{Options{CatsKey: "k"}, `{"k":{"label":1,"answer":0}}`, "[{answer 0} {label 1}] []"},
		{Options{CatsKey: "a.answer"}, `{"a":{"answer":"reject"}}`, "[{reject 1}] []"},
		{Options{EntsKey: "spans"}, `{"answer":"accept"}`, "[] []"},
	} {
		found, err := c.o.Read(Record{Text: "Zoë 🦉", Fields: c.fields})
		var spans []string
		for _, e := range found.Entities {
			spans = append(spans, fmt.Sprintf("{%d %d %s}", e.Start, e.End, e.Label))
		}
		if got := fmt.Sprint(found.Cats, spans); got != c.want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", c.fields, got, err, c.want)
		}
	}
}

func TestNamesTheFault(t *testing.T) {
	cats, entities := Options{CatsKey: "k", Known: []string{"a", "b"}}, Options{EntsKey: "k"}
	for _, c := range []struct {
		o            Options
		fields, want string
	}{
		{cats, ``, `no field "k", and besides text and id the record has none`},
		{cats, `{"z":1,"y":2}`, `the record has "y" "z"`},
		{cats, `{"k":"c"}`, `"c", which is not among a,b`},
		{cats, `{"k":null}`, `null in place of a label`},
		{cats, `{"k":""}`, `"" in place of a label`},
		{cats, `{"k":[[0,3,"a"]]}`, `in place of a label`},
		{cats, `{"k":"['a']"}`, `is not JSON`},
		{cats, `{"k":"('a', 'b')"}`, `is not JSON`},
		{cats, `{"k":"[\"it's\", 'b']"}`, `is not JSON`},
		{cats, `{"k":"[\"a\", \"b\""}`, `is not JSON`},
		{cats, `{"k":"[ 2 27]"}`, `is not JSON`},
		{cats, `{"k":"{0: 0.5, 1: 0.5}"}`, `is not JSON`},
		{cats, `{"k":{"a":2}}`, `the score 2`},
		{cats, `{"k":{"a":"high"}}`, `the score "high"`},
		{entities, `{"spans":[]}`, `no field "k"`},
		{entities, `{"k":null}`, `not a list of spans`},
		{entities, `{"k":[0,3,"A"]}`, `0, which is not a span`},
		{entities, `{"k":[[0,1.5,"A"]]}`, `not a span`},
		{entities, `{"k":[{"start":0,"end":3}]}`, `not a span`},
		{entities, `{"k":[[3,3,"A"]]}`, `holds no text`},
		{entities, `{"k":[[-1,3,"A"]]}`, `holds no text`},
		{entities, `{"k":[[4,6,"A"]]}`, `past the end of the text, which has 5 characters`},
		{entities, `{"k":[[0,3,"A"]],"answer":"reject"}`, `answer is "reject"`},
		{Options{EntsKey: "a.k"}, `{"a":{"k":[[0,3,"A"]],"answer":"reject"}}`, `answer is "reject"`},
		{entities, `{"k":[{"token_start":0,"token_end":0,"label":"A"}]}`, `counts only tokens`},
		{cats, `{"k":"a","answer":"ignore"}`, `answer is "ignore"`},
	} {
		if _, err := c.o.Read(Record{Text: "Zoë 🦉", Fields: c.fields}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.fields, err, c.want)
		}
	}
}

func TestAligns(t *testing.T) {
	doc, err := document.FromWords([]string{"Zoë", "New", "York", "."}, []bool{true, true, false, false})
	if err != nil {
		t.Fatal(err)
	}
	batch, _ := doc.Batch()
	for _, c := range []struct {
		how         Alignment
		spans, want string
	}{
		{Strict, `[0,3,"New"],[4,12,"B"]`, "3New 3B 1B 2"},
		{Strict, `[4,7,"A"],[8,12,"A"]`, "2 3A 3A 2"},
		{Strict, `[4,11,"A"]`, `is "New Yor", and the tokens there are "New York"`},
		{Strict, `[0,4,"A"]`, `is "Zoë ", and the tokens there are "Zoë"`},
		{Strict, `[4,12,"A"],[8,12,"B"]`, "overlap"},
		{Contract, `[3,11,"A"]`, "2 3A 2 2"},
		{Contract, `[5,11,"A"]`, "holds no whole token"},
		{Expand, `[5,9,"A"]`, "2 3A 1A 2"},
		{Expand, `[3,4,"A"]`, "only a space"},
		{Expand, `[0,1,"A"],[1,2,"A"]`, "overlap"},
	} {
		found, err := Options{EntsKey: "k"}.Read(Record{Text: doc.Text(), Fields: `{"k":[` + c.spans + `]}`})
		if err != nil {
			t.Fatal(err)
		}
		labelled, err := Apply(batch.WithLabels([]document.Labels{found}), Scheme{Entities: true, Align: c.how})
		got := fmt.Sprint(err)
		for i := 0; err == nil && i < doc.Len(); i++ {
			got += fmt.Sprintf(" %d%s", labelled.Doc(0).Number(document.EntIOB, i), labelled.Doc(0).Value(document.EntType, i))
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s %s: got %s, want %s", c.how, c.spans, got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"a":{"b":[[0,1,"X"]]},"c":{"x":1}}`)
	f.Add(`{"a.b":"[{\"start\":0,\"end\":2,\"label\":1}]","c":"[]"}`)
	f.Add(`{"a.b":[{"start":1,"end":3,"label":"X","text":"Zo","token_start":0,"token_end":1}],"tokens":[{"text":"Zoë","start":0,"end":3}],"c":[{"label":"x","answer":"reject"}]}`)
	f.Add(`{"a.b":[{"start":0,"end":2,"label":"X","word":"##ë","token_start":0,"token_end":0}],"tokens":["Zo"],"c":"x"}`)
	f.Add(`{"a.b":[{"result":[{"value":{"start":0,"end":3,"labels":["X"]}}]}],"c":[{"result":[{"value":{"taxonomy":[["a"]]}}]}]}`)
	f.Add(`{"a.b":{"start":[0],"end":[1],"label":["X"]},"c":{"choices":["a"]}}`)
	f.Add(`{"a.b":["B-X","O"],"c":"","annotation_id":1}`)
	f.Fuzz(func(t *testing.T, fields string) {
		found, err := Options{CatsKey: "c", EntsKey: "a.b", Present: []string{"c", "a.b"}}.Read(Record{Text: "Zoë", Fields: fields, TokenOffsets: [][2]int{{0, 2}, {2, 3}}})
		for _, e := range found.Entities {
			if err == nil && (e.Start < 0 || e.End <= e.Start || e.End > 3 || e.Label == "") {
				t.Errorf("%s gave %v", fields, e)
			}
		}
	})
}
