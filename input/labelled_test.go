package input_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/labels"
)

// describeTokens gives a line for each document, with its tokens, / between sentences, and its labels. It ends with any error.
func describeTokens(t *testing.T, o input.Options, inputs ...string) string {
	t.Helper()
	plan, err := input.NewPlan(t.Context(), inputs, o)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for batch, err := range plan.Batches(t.Context()) {
		if err != nil {
			return strings.Join(append(lines, err.Error()), "\n")
		}
		for i := range batch.Len() {
			lines = append(lines, describeDoc(batch, i))
		}
		for _, skip := range batch.Account.Skips {
			lines = append(lines, fmt.Sprint("skipped ", skip.Line))
		}
	}
	return strings.Join(lines, "\n")
}

func describeDoc(batch *document.Batch, index int) string {
	doc := batch.Doc(index)
	if batch.Tokens() == nil {
		return fmt.Sprintf("%q", doc.Text()) + describeLabels(batch, index)
	}
	var words []string
	for i, token := range doc.Tokens() {
		if i > 0 && doc.Number(document.SentStart, i) == 1 {
			words = append(words, "/")
		}
		words = append(words, token.Text)
	}
	return strings.Join(words, "·") + describeLabels(batch, index)
}

func describeLabels(batch *document.Batch, index int) (described string) {
	found, _ := labels.Of(batch.Doc(index))
	if len(batch.Labels()) > 0 {
		found.Cats = batch.Labels()[index].Cats
		found.Entities = append(found.Entities, batch.Labels()[index].Entities...)
	}
	for _, cat := range found.Cats {
		described += fmt.Sprintf(" %s:%v", cat.Label, cat.Score)
	}
	for _, e := range found.Entities {
		described += fmt.Sprintf(" [%s %s]", string([]rune(batch.Doc(index).Text())[e.Start:e.End]), e.Label)
	}
	return described
}

type readingCase struct {
	name, content string
	options       input.Options
	want          string // all the documents, or if it starts with …, a part of them or of the error
}

func checkReadings(t *testing.T, cases []readingCase) {
	t.Helper()
	for _, c := range cases {
		inFolder(t, map[string]string{c.name: c.content})
		got := describeTokens(t, c.options, c.name)
		if part, isPart := strings.CutPrefix(c.want, "…"); isPart && !strings.Contains(got, part) || !isPart && got != c.want {
			t.Errorf("%s %.200q:\n got %s\nwant %s", c.name, c.content, got, c.want)
		}
	}
}

func TestIOBAsPeopleHaveIt(t *testing.T) {
	const two = "New·York·sleeps [New York LOC]\nOK"
	none, named := input.Options{}, func(columns ...string) input.Options { return input.Options{Format: input.IOB, Columns: columns} }
	checkReadings(t, []readingCase{
		{"a.txt", "New B-LOC\nYork I-LOC\nsleeps O\n\nOK O", none, two},
		{"a.tsv", "\ufeffNew\tB-LOC\r\nYork\tE-LOC\r\nsleeps\tO\r\n\t\r\n\r\nOK\tO\t\r\n", none, two},
		{"a", "# id 1\nNew _ _ B-LOC\nYork _ _ I-LOC\nsleeps _ _ O\n \n# id 2\nOK _ _ O\n", none, two},
		{"a", "New|I-LOC York|I-LOC sleeps|O\n\nOK|X|O\n", none, two},
		{"a.tsv", "token\tlabel\nNew\tB-LOC\nYork\tI-LOC\nsleeps\tO\n\nOK\tO\n", none, two},
		{"a.csv", "Sentence #,Word,POS,Tag\nSentence: 1,New,N,B-LOC\n,York,N,I-LOC\n,sleeps,V,O\nSentence: 2,OK,X,O\n", none, two},
		{"a.csv", "sentence_id;words;labels\n0;New;B-LOC\n0;York;I-LOC\n0;sleeps;O\n1;OK;O\n", none, two},
		{"a.csv", "Tag, Word, Sentence #\nB-LOC, \"New\", 1\n,,\nI-LOC, York,\nO, sleeps,\nO, OK, 2\n", none, two},
		{"a.csv", "New,B-LOC\nYork,I-LOC\nsleeps,O\n,\nOK,O\n", none, two},
		{"a.tsv", "\"New\"\t\"B-LOC\"\n\"York\"\t\"I-LOC\"\n\"sleeps\"\t\"O\"\n\n\"OK\"\t\"O\"\n", none, two},
		{"a.csv", "New, B-LOC\nYork, I-LOC\nsleeps, O\n\nOK, O\n", none, two},
		{"a.csv", "Sentence #, Word, Tag\nSentence: 1, New, B-LOC\n, York, I-LOC\n, sleeps, O\nSentence: 2, OK, O\n", none, two},
		{"a.bio", "B-LOC\tNew\nI-LOC\tYork\nO\tsleeps\n\nO\tOK\n", none, two},
		{"a.conll", "#Oslo LOC\nsleeps O\n", none, `…line 1: "LOC" is not a tag`},
		{"studio.conll", "-DOCSTART- -X- O\nNew -X- _ B-LOC\nYork -X- _ I-LOC\nsleeps -X- _ O\n\nOK -X- _ O\n", none, two},
		{"a", "1\tNew\tB-LOC\tO\n2\tYork\tI-LOC\tO\n3\tsleeps\tO\tO\n\n1\tOK\tO\tO\n", named("number", "word", "tag", "other"), two},
		{"a", "B-LOC\tNew\nI-LOC\tYork\nO\tsleeps\n\nO\tOK\n", named("tag", "word"), two},
		{"a.conll", "New LOC\nYork LOC\nsleeps O\n\nOK O\n", input.Options{RenameLabels: []string{"LOC=I-LOC"}}, two},
		{"a", "New B-GPE\nYork I-GPE\nsleeps B-MISC\n\nOK O\n", input.Options{RenameLabels: []string{"GPE=LOC", "MISC="}}, two},
		{"a", "# O\nNew York\tB-LOC\n#\tO\n\"\tO\n", none, "#·New York·#·\" [New York LOC]"},
		{"a", "||O a|B-X\n", none, "|·a [a X]"},
		{"a", "a I-X\n\nb I-X\n-DOCSTART- -DOCSTART- O\nc O\n\nd O\n\ne O\n\n-DOCSTART-\n", none, "a·/·b [a X] [b X]\nc·/·d·/·e"},
		{"a", "-DOCSTART- O\n\na O\n\nb O\n\nc O\n\n-DOCSTART- O\n\nd O\n", input.Options{SentencesPerDoc: 2}, "a·/·b\nc\nd"},
		{"a", "a B-X\n\nb O\n\n" + strings.Repeat("c O\n", 50_000) + "\n-DOCSTART- O\n\nd O\n", none, "…a·/·b·/·c"},
		{"a.conll", "a O\n\nb O\nc\nd O\n\ne O\n", input.Options{SkipErrors: true}, "a\ne\nskipped 4"},
		{"a.conll", "a O\n\n" + strings.Repeat("b O\n", 9) + "\n" + strings.Repeat("c", 30) + " O\nc O\n\ne O\n", input.Options{SkipErrors: true, MaxDocSize: 20}, "a\ne\nskipped 3\nskipped 13"},
		{"a.conll", "a N O\nb O\nc N O\nd N O\n", none, `…line 2: the token "b" has 2 columns, and the others have 3`},
		{"a.conll", "a O\nb PER\n", none, `…line 2: "PER" is not a tag`},
		{"a.conll", "a U-X\nb L-X\n", none, `…line 2: "L-X" continues an entity that "U-X" has ended`},
		{"a", "0\tNew\tB-LOC\n1\tYork\tI-LOC\n2\tsleeps\tO\n", none, "…--input-format iob --columns number,word,tag"},
		{"a", "1 New N B-NP B-LOC\n2 York N I-NP I-LOC\n3 sleeps V B-VP O\n", none, "…--columns number,word,other,other,tag"},
		{"a.conll", "1 Va O O\n2-3 al O O\n2 a O O\n3 el O O\n4 Prado B-LOC O\n", none, "…--columns number,word,tag,other"},
		{"a", "1 New B-LOC\n1 York I-LOC\n1 sleeps O\n2 OK O\n2 then O\n", none, "…--columns sentence,word,tag"},
		{"a.csv", "s1,New,B-LOC\ns1,York,I-LOC\ns1,sleeps,O\ns2,OK,O\ns2,then,O\n", none, "…--columns sentence,word,tag"},
		{"a", "1 New B-LOC\n1 York I-LOC\n1 sleeps O\n2 OK O\n", named("sentence", "word", "tag"), two},
		{"a", "- : O\n- : O\n- : O\n1 CD O\n2 CD B-X\n", none, "-·-·-·1·2 [2 X]"},
		{"a.csv", "Sent No.,Word,NE\n1,New,B-LOC\n1,York,I-LOC\n1,sleeps,O\n2,OK,O\n", none, two},
		{"a.iob2", "# sent_id = 1\n1\tNew\tB-LOC\t-\t-\n2\tYork\tI-LOC\t-\t-\n", none, "…--columns number,word,tag,other,other"},
		{"a.txt", "# sent_id = 1\nNew B-LOC\nYork I-LOC\nsleeps O\n\n# sent_id = 2\nOK O\n", none, two},
		{"a.txt", "Vitamin B-12\nVitamin B-6\n", none, `"Vitamin B-12\nVitamin B-6\n"`},
		{"a.txt", "Blood group O\n", none, `"Blood group O\n"`},
		{"a.tsv", "text\tlabel\nOslo\tB-LOC\nsleeps\tO\n", input.Options{CatsKey: "label"}, "\"Oslo\" B-LOC:1\n\"sleeps\" O:1"},
	})
}

func TestGivenTokensAreAlignedWithTheText(t *testing.T) {
	tokens, tagged := input.Options{TokensKey: "words"}, input.Options{TokensKey: "words", EntsKey: "tags"}
	checkReadings(t, []readingCase{
		{"a", `{"text":" Zoë's  cat\nsat ","words":["Zoë","'s"," ","cat","sat"],"tags":["B-PER","O","B-X","I-X","I-X"]}`, tagged, " ·Zoë·'s· ·cat·\n·sat [Zoë PER] [cat\nsat X]"},
		{"a", `{"words":[{"text":"a","ws":false},{"text":"b","ws":true}],"tags":"B-X L-X"}`, tagged, "a·b [ab X]"},
		{"a.csv", "Words,Tags\n\"[\"\"a\"\", \"\"b\"\"]\",\"[\"\"O\"\", \"\"S-X\"\"]\"\nc d,B-X O\n", tagged, "a·b [b X]\nc·d [c X]"},
		{"a", `{"data":{"text":"ab","parts":["a","b"]}}`, input.Options{TextKey: "data.text", TokensKey: "data.parts"}, "a·b"},
		{"a", `{"text":["a","b"]}`, input.Options{TokensKey: "text"}, "a·b"},
		{"a", `{"text":"a b","words":["a","c"]}`, tokens, `…token 2 is "c", and the text goes on with "b" at 2`},
		{"a", `{"text":"a b","words":["a"]}`, tokens, `…the tokens end at 2`},
		{"a", `{"text":"a b"}`, tokens, `…there is no field "words"`},
		{"a", `{"words":["a"]}`, input.Options{TextKey: "body", TokensKey: "words"}, `…there is no field "body"`},
		{"a.csv", "words\n\"['a', 'b']\"\n", tokens, "…json.dumps"},
		{"a", `{"words":["a","b"],"tags":["O"]}`, tagged, "…has 1 tags, and the record has 2 tokens"},
		{"a.csv", "words,tags\na b,\"['B-X', 'O']\"\nc d,['O' 'B-X']\n", tagged, "a·b [a X]\nc·d [d X]"},
		{"a", `{"tokens":["a","b"],"ner_tags":[]}`, input.Options{EntsKey: "ner_tags"}, "…has 0 tags, and the record has 2 tokens"},
		{"a", `{"words":["a"],"tags":[]}`, input.Options{TokensKey: "words", EntsKey: "tags", TagNames: []string{"O"}}, "…has 0 tags"},
		{"a", `{"tokens":["a","b"],"spans":[]}`, input.Options{EntsKey: "spans"}, "a·b"},
		{"a", `{"text":"a","tokens":["a"],"tags":["O"]}`, input.Options{EntsKey: "tags"}, "…--tokens-key"},
		{"a.txt", "a b", tokens, "…have no fields"},
		{"a", `{"text":"a x","words":["a","y"]}` + "\n" + `{"text":"b","words":["b"]}`, input.Options{TokensKey: "words", SkipErrors: true}, "b\nskipped 1"},
	})
}

func TestAlignedTokensSpellTheText(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	words, gaps := []string{"a", "Zoë", "🦉", "雨", "a b"}, []string{"", " ", " ", "  ", `\n`, ` \n `, `\u00a0`}
	var records strings.Builder
	for range 500 {
		text, list := gaps[rng.IntN(len(gaps))], []string{}
		for range rng.IntN(6) {
			word := words[rng.IntN(len(words))]
			text, list = text+word+gaps[rng.IntN(len(gaps))], append(list, `"`+word+`"`)
		}
		fmt.Fprintf(&records, `{"text":"%s","words":[%s]}`+"\n", text, strings.Join(list, ","))
	}
	inFolder(t, map[string]string{"a.jsonl": records.String()})
	want, wantErr := readSplits(t, mustPlan(t, input.Options{NoMeta: true}, "a.jsonl"))
	got, err := readSplits(t, mustPlan(t, input.Options{TokensKey: "words"}, "a.jsonl"))
	if err != nil || wantErr != nil || len(got) != 500 || fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		t.Errorf("the texts have changed: %v, %v", err, wantErr)
	}
}

func TestTablesWithoutAHeaderAndJoinedTexts(t *testing.T) {
	headless, joined := input.Options{Columns: []string{"label", "text"}, CatsKey: "label"}, input.Options{TextKeys: []string{"Title", "post.body"}}
	const want = "\"Hi, you\" ham:1\n\"Text\" spam:1"
	checkReadings(t, []readingCase{
		{"a", "ham\tHi, you\nspam\tText\n", headless, want},
		{"a.txt", "\nham;Hi, you;\nspam;Text;\n", headless, want},
		{"a.csv", "Label,Text\nham,\"Hi, you\"\nspam,Text\n", headless, want},
		{"a.csv", "Messages,\nham,Hi\n", headless, "…line 1: the row has only its first cell"},
		{"a.csv", "1,ham,Hi\n", headless, "…--columns has 2 names, and no row near the top has as many cells: the first has 3"},
		{"a.csv", "ham,Hi\nspam,a,b\n", headless, "…line 2: the row has 3 cells, and --columns has 2"},
		{"a", `{"post":{"body":"b"},"Title":"a"}` + "\n" + `{"Title":null,"post":{"body":"c"}}`, joined, `"a\n\nb"` + "\n" + `"c"`},
		{"a.csv", "title,post.body\na,b\nc,\n", joined, `"a\n\nb"` + "\n" + `"c"`},
		{"a", `{"Title":"a"}`, joined, `…there is no field "post.body"`},
	})
}

func TestPairsAndArticles(t *testing.T) {
	entities := input.Options{EntsKey: "entities"}
	const article = "<doc id=\"1\" url=\"u\" title=\"A &amp; B\">\nA & B\n\nBody.\n\n</doc>\n"
	checkReadings(t, []readingCase{
		{"a", "[\n  [\n    \"Oslo\",\n    {\n      \"entities\": [[0, 4, \"X\"]]\n    }\n  ],\n  [\"b\", {}]\n]", entities, "\"Oslo\" [Oslo X]\n\"b\""},
		{"a.json", `["Oslo", [[0, 4, "X"]]]` + "\n" + `["b", []]`, entities, "\"Oslo\" [Oslo X]\n\"b\""},
		{"a.json", `{"classes": ["X"], "annotations": [["Oslo", {"entities": [[0, 4, "X"]]}]]}`, entities, `"Oslo" [Oslo X]`},
		{"a.json", `[{"id": 0, "paragraphs": [{"sentences": [{"tokens": [{"orth": "a"}]}]}]}]`, input.Options{}, "…run spacy convert"},
		{"a.json", `[["Oslo", {"entities": []}, 3]]`, entities, "…not a pair"},
		{"a", strings.ReplaceAll(article+"<doc id=\"2\" url=\"u\" title=\"E\">\nE\n\n\n\n</doc>\n", "\n", "\r\n"), input.Options{}, `"Body."` + "\n" + `""`},
		{"a", article[:len(article)-8], input.Options{}, "…line 1: the article has no </doc>, so the file is cut short"},
		{"a", article[:len(article)-7] + article + "stray\nlines\n" + article, input.Options{SkipErrors: true}, "\"Body.\"\n\"Body.\"\nskipped 1\nskipped 12"},
	})
}

func savedSet(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, name := range []string{"data-00000-of-00001.arrow", "dataset_info.json", "state.json"} {
		data, err := os.ReadFile("../testdata/huggingface/saved/" + name)
		if err != nil {
			t.Fatal(err)
		}
		files["set/train/"+name] = string(data)
	}
	return files
}

const savedRows = "set/train/data-00000-of-00001.arrow"

func TestASavedSetIsItsRows(t *testing.T) {
	files := savedSet(t)
	files["set/dataset_dict.json"] = `{"splits": ["train"]}`
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	for name, content := range files {
		member, _ := archive.Create(name)
		_, _ = member.Write([]byte(content))
	}
	_ = archive.Close()
	files["set.zip"] = zipped.String()
	inFolder(t, files)
	o, want := input.Options{CatsKey: "label", LabelNames: true, EntsKey: "ner_tags"}, "Lisbon·sleeps pos:1 [Lisbon LOC]\nRain·in·New·York neg:1 [New York LOC]"
	for _, path := range []string{"set", "set/train/*", "set.zip"} {
		if got := describeTokens(t, o, path); got != want {
			t.Errorf("%s: got %s", path, got)
		}
	}
	files["set/train/cache-1f.arrow"], files["set/train/data-00001-of-00002.arrow"] = files[savedRows], files[savedRows]
	if inFolder(t, files); describeTokens(t, o, "set") != want {
		t.Error("the files that the set does not list are read")
	}
	delete(files, savedRows)
	if inFolder(t, files); !strings.Contains(describeTokens(t, o, "set"), "which is not beside it") {
		t.Error("a file of the set is missing, and that is not said")
	}
}

func TestArrowThatIsCutOrJoinedIsRefused(t *testing.T) {
	whole := savedSet(t)[savedRows]
	cases := []readingCase{{"a.arrow", whole + whole, input.Options{}, "…more follows the end"}}
	for size := 0; size < len(whole); size += 8 {
		cases = append(cases, readingCase{"a.arrow", whole[:size], input.Options{}, "…cut short or damaged"})
	}
	checkReadings(t, cases)
}

func TestCategoriesFromTheFoldersOfAnArchive(t *testing.T) {
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	for _, name := range []string{"reviews/pos/1.txt", "neg/2.txt", "README"} {
		member, _ := archive.Create(name)
		_, _ = member.Write([]byte("a"))
	}
	_ = archive.Close()
	checkReadings(t, []readingCase{{"a.zip", zipped.String(), input.Options{CatsFromFolder: true, SkipErrors: true}, "\"a\" pos:1\n\"a\" neg:1\nskipped 1"}})
}

func TestWorkersKnowWhichKeysArePresent(t *testing.T) {
	inFolder(t, map[string]string{"a.jsonl": `{"text":"a"}`, "b.jsonl": `{"text":"b","spans":[]}`})
	if got, err := readSplits(t, mustPlan(t, input.Options{EntsKey: "spans", SplitSize: 20}, "a.jsonl", "b.jsonl")); len(got) != 2 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}
