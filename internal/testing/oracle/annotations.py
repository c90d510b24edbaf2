"""Make annotated DocBins with spaCy, and judge ours. Each command prints JSON.

Usage: annotations.py annotate FOLDER MODEL COUNT CORPUS...   three files, with cats, spans and user data
       annotations.py oddities FOLDER                         files with unusual attributes and extras
       annotations.py compare GOT WANT                        two files or folders, document by document
       annotations.py treebank GOT CONLLU SCRATCH             against spacy convert, sentence by sentence
       annotations.py train FOLDER SCRATCH                    the tagger's and parser's scores after a few steps
"""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import islice, zip_longest
from pathlib import Path
from typing import cast

import numpy as np
import spacy
import zstandard
from spacy.tokens import Doc, DocBin, Span, SpanGroup, Token
from spacy.training.corpus import walk_corpus
from spacy.vocab import Vocab

Doc.set_extension("rating", default=None)
Token.set_extension("note", default=None)


def decorate(doc: Doc, number: int) -> None:
    doc.cats = {"long": float(len(doc) > 200), "score": number % 7 / 7}
    doc.spans["chunks"] = list(doc.noun_chunks)
    linked = [Span(doc, e.start, e.end, e.label_, kb_id=f"Q{e.start % 9}", span_id="linked") for e in doc.ents[:3]]
    doc.spans["first"] = doc.spans["again"] = SpanGroup(doc, name="entities", spans=linked, attrs={"scores": [0.5]})
    if number % 2 == 0:
        doc.user_data["id"] = f"doc-{number}"
    doc.user_data["source"] = {"row": number, "raw": b"\xff\x00"}
    doc._.rating = number % 5
    if len(doc) > 1:
        doc[1]._.note = "second"


def annotate(folder: str, model: str, count: str, *corpora: str) -> int:
    texts: list[str] = []
    for corpus in corpora:
        with zstandard.open(corpus, "rt", encoding="utf-8") as lines:
            texts += (json.loads(line)["text"][:3000] for line in islice(lines, int(count) // len(corpora)))
    docs = list(spacy.load(model).pipe([*texts, ""]))
    for number, doc in enumerate(docs):
        decorate(doc, number)
    for part in range(3):
        chosen = docs[part * len(docs) // 3 : (part + 1) * len(docs) // 3]
        DocBin(docs=chosen, store_user_data=True).to_disk(Path(folder, f"{part}.spacy"))
    return len(docs)


def oddities(folder: str) -> list[str]:
    nlp = spacy.blank("en")
    plain = nlp("I can't say X, root\tor 日本.")
    plain.ents = [Span(plain, 0, 2, "WHO", kb_id="Q1", span_id="me")]
    plain.cats = {"bool": True, "numpy": cast(float, np.float32(0.25))}
    plain.spans["unnamed id"] = [Span(plain, 1, 1, span_id=123456789)]
    plain.spans["none"] = []
    plain.user_data.update({"id": 7, "meta": {"tensor": np.ones(2)}, cast(str, ("a", 1)): None})
    words = Doc(nlp.vocab, words=["no", "spaces", "given"], sent_starts=[False, None, True], lemmas=["a", "", "b"])
    choices = {
        "orth": ["ORTH"],
        "lexical": ["IS_ALPHA", "LEMMA", "LOWER", "SHAPE", "SPACY"],
        "repeated": ["ENT_TYPE", "ENT_IOB", "ENT_IOB", "ENT_ID", "ENT_KB_ID"],
        "starts": ["SENT_START"],
    }
    for name, attrs in choices.items():
        docbin = DocBin(attrs, store_user_data=name != "orth", docs=[plain, nlp(""), words])
        docbin.to_disk(Path(folder, f"{name}.spacy"))
    return list(choices)


def load(path: str) -> Iterator[Doc]:
    for file in walk_corpus(path, ".spacy"):
        # The vocab is new for each file, so every string has to be in that file.
        yield from DocBin().from_disk(file).get_docs(Vocab())


def describe_token(t: Token) -> tuple[object, ...]:
    strings = (t.text, t.whitespace_, t.lemma_, t.pos_, t.tag_, t.dep_, t.ent_type_, t.ent_kb_id_, t.ent_id_)
    return (*strings, str(t.morph), t.has_morph(), t.ent_iob, t.head.i - t.i, t.is_sent_start)


def describe(doc: Doc) -> dict[str, object]:
    spans = {
        key: (g.name, g.attrs, [(s.start, s.end, s.start_char, s.end_char, s.label_, s.kb_id_, s.id) for s in g])
        for key, g in doc.spans.items()
    }
    return {
        "tokens": [(*describe_token(t), t.norm_) for t in doc],
        "cats": repr(doc.cats),
        "spans": spans,
        "user data": repr(doc.user_data),
        "unknown spaces": doc.has_unknown_spaces,
    }


def tally(got: Iterator[dict[str, object]], want: Iterator[dict[str, object]]) -> dict[str, object]:
    count, examples = 0, []
    for ours, theirs in zip_longest(got, want):
        count += 1
        if ours is None or theirs is None:
            examples.append(f"number {count} is on one side only")
        elif differing := [key for key in theirs if ours[key] != theirs[key]]:
            key = differing[0]
            examples.append(f"number {count} has the {key} {ours[key]!s:.500}, not {theirs[key]!s:.500}")
    return {"documents": count, "differing": len(examples), "examples": examples[:3]}


def compare(got: str, want: str) -> dict[str, object]:
    return tally(map(describe, load(got)), map(describe, load(want)))


def run_spacy(*args: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "spacy", *args], check=True, stdout=sys.stderr)


def treebank(got: str, conllu: str, scratch: str) -> dict[str, object]:
    def sentences(path: str) -> Iterator[dict[str, object]]:
        return ({"tokens": [describe_token(t) for t in sentence]} for doc in load(path) for sentence in doc.sents)

    run_spacy("convert", conllu, scratch, "--converter", "conllu")
    return tally(sentences(got), sentences(scratch))


def train(folder: str, scratch: str) -> list[float]:
    config = Path(scratch, "config.cfg")
    run_spacy("init", "config", config, "--lang", "en", "--pipeline", "tagger,parser")
    steps = ["--training.max_steps", "40", "--training.eval_frequency", "40", "--corpora.dev.limit", "20"]
    run_spacy("train", config, "--paths.train", folder, "--paths.dev", folder, "--output", scratch, *steps)
    scores = json.loads(Path(scratch, "model-last", "meta.json").read_text(encoding="utf-8"))["performance"]
    return [scores["tag_acc"], scores["dep_uas"]]


if __name__ == "__main__":
    commands: list[Callable[..., object]] = [annotate, oddities, compare, treebank, train]
    print(json.dumps({command.__name__: command for command in commands}[sys.argv[1]](*sys.argv[2:])))
