package where

import (
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/document"
)

const meta = `{"year":2020,"cell":"2020","nine":"9","ten":" 10 ","one":"1","onef":"1.0","zip":"01234","zip2":"1234","empty":"","nothing":null,` +
	`"lang":"en","url":"https://a.example/x","day":"2021-03-04","flag":true,"TRUE":"TRUE","score":0.65,"odd":9007199254740993,` +
	`"big":18446744073709551615,"bigcell":"18446744073709551614","huge":1e999,"tags":["a","b",3],"links":[{"to":"x"}],` +
	`"info":{"site":{"rank":7}},"flat.name":1,"content-type":"html","doc":5,"type":"t","twice":1,"twice":2,"a\u0062":1}`

func try(source string) (bool, error) {
	e, err := Compile(source)
	if err != nil {
		return false, err
	}
	return e.Keeps(document.NewBatch(document.Record{ID: "42", Text: "Grüße", Meta: meta}).Doc(0))
}

func TestConditions(t *testing.T) {
	for _, source := range []string{
		`year == 2020`, `year == 2020.0`, `2019 < year <= 2020`, `year != 2021`, `score >= 0.65`, `score < 1`, `-year < 0`,
		`cell == 2020`, `cell > 999`, `cell == "2020"`, `cell < "999"`, `nine < ten`, `ten == 10`, `one == onef`, `cell + 1 == 2021`,
		`zip != zip2`, `zip != "1234"`, `zip == 1234`, `one != "1.0"`, `lang != cell`, `cell in [2019, 2020]`, `cell not in ["x", 1]`,
		`odd != 9007199254740992`, `odd > 9007199254740992.0`, `big == 18446744073709551615`, `big != 18446744073709551614`,
		`bigcell + 1 == big`, `big % 10 == 5`, `big * big > big`, `9223372036854775807 + 1 > 0`, `huge > big`, `"ü" != "" and -big == -18446744073709551615`,
		`7 / 2 == 3.5`, `-7 % 3 == 2`, `7 % -3 == -2`, `-7.5 % 2 == 0.5`,
		`(absent ?? 1) == 1`, `(empty ?? 1) == 1`, `(nothing ?? absent ?? 1) == 1`, `(year ?? 1) == 2020`, `(info.x.y ?? 1) == 1`, `info?.x == nil`,
		`has(year)`, `has(tags)`, `not has(absent)`, `not has(empty)`, `!has(nothing)`, `not (has(absent) and absent > 1)`, `flag or absent`,
		`nothing == null`, `nothing == None`, `empty == ""`, `empty != 0`, `nothing != "en"`, `year != nil`,
		`flag`, `flag == True`, `TRUE`, `TRUE == true`, `flag ? year > 1 : absent`,
		`lang in ["de", "en"]`, `"a" in tags`, `3 in tags`, `"z" not in tags`, `"example" in url`, `"site" in info`, `1 not in []`,
		`url contains "example"`, `url startsWith "https"`, `url not endsWith "y"`, "url matches `^\\w+://a\\.`", `day >= "2021"`, `upper(lang) == "EN"`,
		`info.site.rank == 7`, `flat.name == 1`, `doc.meta["content-type"] == "html"`, `doc.meta.doc == 5`, `type == "t"`, `twice == 2`, `ab == 1`,
		`tags[1] == "b"`, `len(tags) == 3`, `any(links, .to == "x")`, `all(links, has(#.to))`, `none(["de"], # == lang)`,
		`doc.id == "42"`, `doc.id == 42`, `doc.chars == 5`, `len(doc.text) == 5`, `lower(doc.text) == "grüße"`, `doc.tokens == 0`,
	} {
		if holds, err := try(source); !holds || err != nil {
			t.Errorf("%s gives %t, %v", source, holds, err)
		}
		if holds, err := try("not (" + source + ")"); holds || err != nil {
			t.Errorf("the opposite of %s gives %t, %v", source, holds, err)
		}
	}
}

func TestBadRecords(t *testing.T) {
	for source, want := range map[string]string{
		`years > 1`:          `there is no field years; the record has "year", "cell"`,
		`lang == en`:         "put it in quotes",
		`text contains "a"`:  "write doc.text",
		`info.site.x == 1`:   "there is no field info.site.x",
		`tags[3] == 1`:       "there is no field tags[3]",
		`empty > 1`:          `cannot compare the text "" with 1; give the field a default`,
		`empty < nine`:       "give the field a default",
		`nothing > 1`:        "cannot compare null with 1",
		`day > 2020`:         `cannot compare the text "2021-03-04" with 2020`,
		`lang == 1`:          "cannot compare",
		`year == "2020"`:     "cannot compare",
		`tags == "a"`:        "cannot compare a list",
		`lang in [1, 2]`:     "cannot compare",
		`year`:               "year is 2020, and not true or false",
		`year contains "2"`:  "year is 2020, and not text",
		`year / 0 > 1`:       "has no value for 2020 and 0",
		`huge - huge > 1`:    "has no value",
		`len(year) > 1`:      "not text or a list",
		`any(lang, # == "")`: "not a list",
	} {
		if _, err := Compile(source); err != nil {
			t.Errorf("%s: %v", source, err)
		} else if _, err := try(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", source, err)
		}
	}
}

func TestRefusedBeforeAnyDocument(t *testing.T) {
	for source, want := range map[string]string{
		``:                    "at character 1",
		`year = 2020`:         "at character 6",
		`year >`:              "write a condition such as",
		`year ?? 0 > 1`:       "put it in parentheses",
		`not lang == "en"`:    "put the whole comparison after it in parentheses",
		`doc.chars`:           "is a number, where true or false is needed",
		`doc.words > 1`:       "doc.words is not known",
		`now() > 1`:           "there is no function now",
		`url.lower() == ""`:   "there is no function",
		`len() > 1`:           "takes 1",
		`url matches "("`:     "RE2",
		`url matches lang`:    "not a pattern",
		`year in 1..99999999`: "not supported",
		`let a = 1; a > 0`:    "not supported",
		`info[lang] == 1`:     "not a key",
		`"a" + 1 > 1`:         "is text, where a number is needed",
	} {
		if _, err := Compile(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", source, err)
		}
	}
}

func FuzzExpression(f *testing.F) {
	f.Add(`(year ?? 0) % 2 > 1e3 or any(tags, # in [1, "a"]) and info?.site.rank == 99999999999999999999`)
	f.Add(`flag ? len(url) / score > 1 : doc.meta["a"] matches "b" || tags | all(# != nil)`)
	f.Fuzz(func(t *testing.T, source string) {
		first, firstErr := try(source)
		if again, err := try(source); again != first || (err == nil) != (firstErr == nil) {
			t.Errorf("it gives %t, %v and then %t, %v", first, firstErr, again, err)
		}
	})
}
