"""Time the ways from a corpus to a Python consumer, and train models. Print the figures as JSON.

Usage: training_peer.py plain-tokens INPUT         token lists from JSON Lines, by spaCy's tokenizer
       training_peer.py tokens FOLDER              token lists from an output folder
       training_peer.py plain-examples FOLDER      training examples, by spacy.Corpus
       training_peer.py examples FOLDER            the same, by our reader
       training_peer.py records TASK NLTK OUTPUT   a labelled set as JSON Lines: the TASK is ner or textcat
       training_peer.py script TASK INPUT FOLDER OUTPUT    label, with spaCy alone, the records that FOLDER has
       training_peer.py train TASK FOLDER READER   spacy train on FOLDER/train, and score on FOLDER/dev

Python's start-up and imports are not timed.
"""

import contextlib
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from pathlib import Path
from typing import Any

import corpuspack
import spacy
from corpuspack.reader import create_reader
from spacy.cli.init_config import init_config
from spacy.cli.train import train as spacy_train
from spacy.tokens import Doc, DocBin
from spacy.training import Corpus

LANGUAGES = {"ner": "es", "textcat": "en"}
STEPS = 600


def read_records(path: str) -> Iterator[dict[str, Any]]:
    with Path(path).open("rb") as lines:
        yield from map(json.loads, lines)


def timed(documents: Callable[[], Iterable[Sized]]) -> dict[str, float]:
    started = time.perf_counter()
    tokens = sum(map(len, documents()))
    return {"seconds": time.perf_counter() - started, "tokens": tokens}


def plain_tokens(source: str) -> dict[str, float]:
    tokenizer = spacy.blank("en").tokenizer
    return timed(lambda: ([token.text for token in tokenizer(record["text"])] for record in read_records(source)))


def tokens(folder: str) -> dict[str, float]:
    return timed(lambda: corpuspack.Corpus(folder).tokens)


def plain_examples(folder: str) -> dict[str, float]:
    nlp = spacy.blank("en")
    return timed(lambda: (example.reference for example in Corpus(folder)(nlp)))


def examples(folder: str) -> dict[str, float]:
    nlp = spacy.blank("en")
    return timed(lambda: (example.reference for example in create_reader(folder)(nlp)))


def conll_records(corpora: Path) -> Iterator[dict[str, Any]]:
    for sentence in (corpora / "conll2002" / "esp.train").read_text(encoding="latin-1").strip().split("\n\n"):
        text = ""
        spans: list[list[Any]] = []
        for word, _, tag in map(str.split, sentence.splitlines()):
            if tag.startswith("I-") and spans and spans[-1][1] == len(text) - 1:
                spans[-1][1] = len(text) + len(word)
            elif tag != "O":
                spans.append([len(text), len(text) + len(word), tag[2:]])
            text += word + " "
        yield {"text": text[:-1], "spans": spans}


def polarity_records(corpora: Path) -> Iterator[dict[str, Any]]:
    for label in ("neg", "pos"):
        for line in (corpora / "sentence_polarity" / f"rt-polarity.{label}").read_bytes().splitlines():
            yield {"text": line.decode(errors="replace").strip(), "label": label}


def records(task: str, nltk: str, output: str) -> int:
    found = (conll_records if task == "ner" else polarity_records)(Path(nltk, "corpora"))
    lines = [json.dumps({"id": str(number)} | record) + "\n" for number, record in enumerate(found)]
    Path(output).write_text("".join(lines), encoding="utf-8")
    return len(lines)


def describe(doc: Doc) -> object:
    return doc.cats, [(token.text, token.whitespace_, token.norm_, token.ent_iob_, token.ent_type_) for token in doc]


def script(task: str, source: str, folder: str, output: str) -> dict[str, int]:
    nlp, by_id = spacy.blank(LANGUAGES[task]), {record["id"]: record for record in read_records(source)}
    documents = differing = 0
    for side in ("train", "dev"):
        docbin = DocBin()
        for stored in corpuspack.Corpus(f"{folder}/{side}").docs(spacy.blank(LANGUAGES[task]).vocab):
            record = by_id[stored.user_data["id"]]
            doc = nlp(record["text"])
            if task == "ner":
                doc.set_ents([doc.char_span(*span, alignment_mode="expand") for span in record["spans"]])  # type: ignore[misc]
            else:
                doc.cats = {label: float(label == record["label"]) for label in ("neg", "pos")}
            docbin.add(doc)
            documents, differing = documents + 1, differing + (describe(doc) != describe(stored))
        Path(output, side).mkdir(parents=True)
        docbin.to_disk(Path(output, side, "all.spacy"))
    return {"documents": documents, "differing": differing}


def train(task: str, folder: str, reader: str) -> float:
    overrides: dict[str, object] = {"training.max_steps": STEPS, "training.eval_frequency": STEPS}
    for side in ("train", "dev"):
        overrides |= {f"paths.{side}": f"{folder}/{side}", f"corpora.{side}.@readers": reader}
    with tempfile.TemporaryDirectory() as scratch:
        init_config(lang=LANGUAGES[task], pipeline=[task]).to_disk(f"{scratch}/config.cfg")
        spacy_train(f"{scratch}/config.cfg", scratch, overrides=overrides)
        scores = json.loads(Path(scratch, "model-last", "meta.json").read_bytes())["performance"]
    return float(scores["ents_f" if task == "ner" else "cats_score"])


if __name__ == "__main__":
    commands: list[Callable[..., object]] = [plain_tokens, tokens, plain_examples, examples, records, script, train]
    with contextlib.redirect_stdout(sys.stderr):
        result = {command.__name__.replace("_", "-"): command for command in commands}[sys.argv[1]](*sys.argv[2:])
    json.dump(result, sys.stdout)
