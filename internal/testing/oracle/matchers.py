"""Draw random patterns from real documents, and ask spaCy's matchers and EntityRuler about them.

Usage: matchers.py MODEL BENCH TREEBANKS LANGUAGES FOLDER COUNT

It writes FOLDER/KIND.spacy for three kinds of document: "plain" from the tokenizer, "model" from MODEL, with some
entities left missing or blocked, and "treebank" from the German treebank. It prints a list of files of patterns,
COUNT patterns in all. Each has a digest, for each document of its kind, of the matches and of the entities.

Where patterns of different labels or ids take the same tokens, the EntityRuler's choice follows the order of a Python
set. There the digest has the first such pattern, after a check that the EntityRuler agrees in everything else.
"""

import json
import random
import re
import sys
import zlib
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import spacy
import zstandard
from spacy.language import Language
from spacy.matcher import Matcher, PhraseMatcher
from spacy.pipeline import EntityRuler
from spacy.tokens import Doc, DocBin, Span, Token

conllu_to_docs = import_module("spacy.training.converters").conllu_to_docs

Entry = dict[str, Any]

LEXICAL = ["ORTH", "TEXT", "LOWER", "LOWER", "NORM", "SHAPE", "PREFIX", "SUFFIX"]
STORED = ["LEMMA", "POS", "TAG", "DEP", "MORPH", "ENT_TYPE", "ENT_ID", "ENT_KB_ID"]
FLAGS = ["IS_ALPHA", "IS_ASCII", "IS_DIGIT", "IS_LOWER", "IS_UPPER", "IS_TITLE", "IS_PUNCT", "IS_SPACE", "IS_STOP"]
FLAGS += ["IS_BRACKET", "IS_QUOTE", "IS_LEFT_PUNCT", "IS_RIGHT_PUNCT", "IS_CURRENCY", "LIKE_NUM", "LIKE_URL"]
FLAGS += ["LIKE_EMAIL", "IS_SENT_START", "SENT_START", "SPACY"]
EXPRESSIONS = [r"^\d+$", r"\W", r"(?i)^[a-m]", r"ing\b", r"^(?!the).{3}$", r"(?<=[aeiou])[st]", r"\s$", r"^$", "e|É"]
BOUNDED = ["!", "!", "?", "?", "?", "1", "{2}", "{1,3}", "{,2}", "{0,1}", "{2,4}"]
UNBOUNDED = ["*", "*", "+", "+", "{2,}", "{0,}"]
ODD_TEXTS = [
    "",
    "a",
    "I can't  pay $5,000.50 (or €3rd) to İSTANBUL's ΟΔΟΣ: “write to me@example.org”\n\tor www.example.com/x … ten ²",
    "la la la la la la la la la la la la di la la la la la la la la la la la la la la la la la da la la la la",
]


def read_lines(path: Path) -> list[str]:
    with zstandard.open(path, "rt", encoding="utf-8") as file:
        return list(file)


def make_documents(
    rng: random.Random, model: Language, bench: Path, treebanks: Path, languages: Path
) -> dict[str, list[Doc]]:
    texts = list(ODD_TEXTS)
    for path in sorted(bench.glob("*.jsonl.zst")):
        texts += [json.loads(line)["text"][:300] for line in rng.sample(read_lines(path), 4)]
    annotated = list(model.pipe(texts))
    for doc in annotated[::2]:
        ents = [Span(doc, e.start, e.end, e.label_, kb_id=rng.choice(["", "Q1"]), span_id="old") for e in doc.ents]
        others = [doc[t.i : t.i + 1] for t in doc if not t.ent_type]
        doc.set_ents(ents[::2], blocked=others[::7], outside=others[1::7], default="missing")
    sentences = "".join(read_lines(treebanks / "de_gsd-ud-dev.conllu.zst")).split("\n\n")
    treebank = list(conllu_to_docs("\n\n".join(rng.sample(sentences[:-1], 60)), n_sents=3, no_print=True))
    texts += [(languages / f"{code}.txt").read_text("utf-8")[:200] for code in ["el", "tr", "hi", "ru"]]
    return {"plain": list(spacy.blank("en").pipe(texts)), "model": annotated, "treebank": treebank}


class Drawer:
    """Makes patterns that mostly fit some tokens of the documents."""

    def __init__(self, rng: random.Random, docs: list[Doc], annotated: bool) -> None:
        self.rng, self.annotated = rng, annotated
        self.tokens = [token for doc in docs for token in doc]

    def text_of(self, token: Token, name: str) -> str:
        if name == "MORPH":
            return str(token.morph) or self.rng.choice(["", "_"])
        return str(getattr(token, {"TEXT": "orth"}.get(name, name.lower()) + "_"))

    def text_test(self, token: Token, name: str) -> object:
        rng, value = self.rng, self.text_of(token, name)
        values = [value, *(self.text_of(other, name) for other in rng.sample(self.tokens, rng.randrange(4)))]
        expressions = [rng.choice(EXPRESSIONS), "^" + re.escape(value[:2]), re.escape(value[-2:]) + "$"]
        fuzzy = "FUZZY" + rng.choice(["", "", "1", "2", "4"])
        choices: list[object] = [value] * 6 + [
            {"IN": values},
            {"NOT_IN": values[1:]},
            {"in": values, "not_in": values[2:]},
        ]
        choices += [{"REGEX": rng.choice(expressions)}] * 2
        sets = rng.choice(["IS_SUBSET", "IS_SUPERSET", "INTERSECTS"])
        if name == "MORPH":
            features = [feature for morph in values for feature in morph.split("|")]
            choices += [{sets: rng.sample(features, rng.randint(0, len(features)))}] * 8
            choices += [{"IN": ["|".join(reversed(value.split("|")))]}]
        else:
            inner = rng.choice(["IN", "NOT_IN"])
            choices += [
                {sets: values[: rng.randrange(3)]},
                {"REGEX": {inner: rng.sample(expressions, rng.randrange(3))}},
            ]
            choices += [rng.choice([{fuzzy: value + "s"}, {fuzzy: {inner: values}}])]
        return rng.choice(choices)

    def test(self, token: Token) -> tuple[str, object]:
        rng, kind = self.rng, self.rng.random()
        if kind < 0.25:
            name = rng.choice(FLAGS)
            held = {"SPACY": token.whitespace_, "SENT_START": token.is_sent_start}.get(name)
            return name, bool(getattr(token, name.lower(), held)) ^ (rng.random() < 0.2)
        if kind < 0.33:
            comparison = {rng.choice(["==", "!=", "<", "<=", ">", ">="]): len(token) + rng.choice([-1, 0, 0.5, 2])}
            return "LENGTH", rng.choice([len(token), comparison, comparison, {"IN": [len(token), 3]}, {"NOT_IN": [1]}])
        if kind < 0.38 and self.annotated:
            return "ENT_IOB", rng.choice([token.ent_iob_, token.ent_iob, {"IN": [1, 3]}, {">=": 2}])
        name = rng.choice(STORED if self.annotated and kind < 0.7 else LEXICAL)
        return rng.choice([name, name, name.lower()]), self.text_test(token, name)

    def pattern(self) -> str | list[Entry]:
        rng, first = self.rng, self.rng.choice(self.tokens)
        span = first.doc[first.i : first.i + rng.randint(1, 5)]
        if rng.random() < 0.2:
            return rng.choice([span.text, span.text, span.text.lower(), span.text_with_ws])
        # spaCy takes exponential time on several unbounded repeats.
        pattern, unbounded = [], 2
        for token in span:
            step = dict(self.test(token) for _ in range(rng.choice([0, 1, 1, 1, 1, 1, 1, 2, 2, 3])))
            if (chance := rng.random()) < 0.25:
                step["OP"] = rng.choice(BOUNDED)
            elif chance < 0.4 and unbounded > 0:
                step[rng.choice(["OP", "op"])], unbounded = rng.choice(UNBOUNDED), unbounded - 1
            pattern.append(step)
        return pattern

    def entries(self, count: int) -> list[Entry]:
        labels = self.rng.choice([["A"], ["A", "ORG"], [f"L{i}" for i in range(count)]])
        ids = self.rng.choice([[""], ["", "x", "y"]])
        entries = [{"label": self.rng.choice(labels), "pattern": self.pattern()} for _ in range(count)]
        return [entry | {"id": id_} if (id_ := self.rng.choice(ids)) else entry for entry in entries]


def digest(rows: Iterable[tuple[object, ...]]) -> int:
    return zlib.crc32("".join(" ".join(map(str, row)) + "\n" for row in rows).encode())


def columns(tokens: Doc | Span) -> list[tuple[int, str, str, str]]:
    return [(t.ent_iob, t.ent_type_, t.ent_id_, t.ent_kb_id_) for t in tokens]


def judge(nlp: Language, docs: list[Doc], entries: list[Entry], lower: bool) -> Entry:
    attr = "LOWER" if lower else "ORTH"
    ruler: Any = EntityRuler(nlp, phrase_matcher_attr=attr, patterns=entries)
    tokens, phrases = Matcher(nlp.vocab, validate=False), PhraseMatcher(nlp.vocab, attr=attr)
    for number, entry in enumerate(entries):
        if isinstance(entry["pattern"], str):
            phrases.add(f"#{number}", [nlp(entry["pattern"])])
        else:
            tokens.add(f"#{number}", [entry["pattern"]])
    keys = [nlp.vocab.strings[e["label"] + ("||" + e["id"] if "id" in e else "")] for e in entries]
    verdict: Entry = {"counts": [], "matches": [], "entities": [], "new": 0, "tied": 0}
    for doc in docs:
        found = [*(tokens(doc) if len(tokens) else []), *phrases(doc)]
        firsts: dict[tuple[int, int, int], Entry] = {}
        for start, end, number in sorted((s, e, int(nlp.vocab.strings[key][1:])) for key, s, e in found):
            firsts.setdefault((keys[number], start, end), entries[number])
        matches = ruler.match(doc)
        assert set(firsts) == set(matches)
        verdict["counts"].append(len(firsts))
        verdict["matches"].append(digest((s, e, p["label"], p.get("id", "")) for (_, s, e), p in firsts.items()))

        own, ordered = doc.copy(), doc.copy()
        ruler.set_annotations(own, matches)  # which with match is all that calling it does
        ruler.set_annotations(ordered, sorted(firsts, key=lambda match: (match[1] - match[2], match[1])))
        assert [t.ent_iob for t in own] == [t.ent_iob for t in ordered]
        for theirs, ours in zip(own.ents, ordered.ents, strict=True):
            if columns(theirs) != columns(ours):
                assert sum((key, ours.start, ours.end) in firsts for key in set(keys)) > 1
                verdict["tied"] += 1
        verdict["new"] += len(own.ents) - len(doc.ents)
        verdict["entities"].append(digest(columns(ordered)))
    return verdict


def main(model: str, corpora: list[Path], folder: Path, count: int) -> list[Entry]:
    rng, nlp = random.Random(1), spacy.blank("en")
    folder.mkdir(exist_ok=True)
    loaded = {}
    for kind, docs in make_documents(rng, spacy.load(model), *corpora).items():
        stored = DocBin(attrs=["NORM"], docs=docs) if kind == "plain" else DocBin(docs=docs)
        stored.to_disk(folder / f"{kind}.spacy")
        loaded[kind] = list(stored.get_docs(nlp.vocab))
    files = []
    while count > 0:
        kind, lower = rng.choice(["plain", "model", "model", "treebank"]), rng.random() < 0.3
        entries = Drawer(rng, loaded[kind], kind != "plain").entries(min(count, rng.choice([1, 2, 3, 5, 10, 30, 100])))
        count -= len(entries)
        text = "".join(json.dumps(entry) + "\n" for entry in entries)
        files.append({"kind": kind, "lower": lower, "file": text} | judge(nlp, loaded[kind], entries, lower))
    return files


if __name__ == "__main__":
    match sys.argv[1:]:
        case [model, bench, treebanks, languages, folder, count]:
            corpora = [Path(bench), Path(treebanks), Path(languages)]
            json.dump(main(model, corpora, Path(folder), int(count)), sys.stdout)
        case _:
            sys.exit(__doc__)
