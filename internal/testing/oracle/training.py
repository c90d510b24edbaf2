"""Check labelled output against a plain spaCy script, and train on it.

Usage: training.py treebank OUTPUT CONLLU...       make labelled records: the genre, and runs of proper nouns
       training.py spans OUTPUT                    make records with spans at seeded random offsets
       training.py compare FOLDER INPUT ALIGN      compare with char_span and doc.cats
       training.py train FOLDER STEPS PIPE...      spacy train on FOLDER/train, and score on FOLDER/dev
       training.py pretrain FOLDER                 spacy pretrain, for one pass
       training.py word2vec FILE                   train gensim's Word2Vec on lines of words
"""

import contextlib
import json
import random
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import spacy
import zstandard
from spacy.cli.init_config import init_config
from spacy.cli.train import train as spacy_train
from spacy.tokens import Doc, DocBin
from spacy.training.pretrain import pretrain as spacy_pretrain

Record = dict[str, Any]
SCORES = {"ner": "ents_f", "textcat": "cats_score", "spancat": "spans_sc_f"}
SMALL_MODEL = {"components.tok2vec.model.encode.width": 32, "components.tok2vec.model.encode.depth": 1}


def write_records(path: str, records: Iterable[Record]) -> int:
    lines = [json.dumps({"id": str(number)} | record) + "\n" for number, record in enumerate(records)]
    Path(path).write_text("".join(lines), encoding="utf-8")
    return len(lines)


def treebank_records(path: str) -> Iterator[Record]:
    with zstandard.open(path, "rt", encoding="utf-8") as file:
        sentences = file.read().strip().split("\n\n")
    for sentence in sentences:
        text, spans = "", []
        words = [line.split("\t") for line in sentence.splitlines() if re.match(r"\d+\t", line)]
        for is_name, run in groupby(words, key=lambda word: word[3] == "PROPN"):
            start = len(text)
            text += " ".join(word[1] for word in run) + " "
            if is_name:
                spans.append([start, len(text) - 1, "NAME"])
        yield {"text": text[:-1], "label": re.findall(r"# sent_id = (\w+)", sentence)[0], "spans": spans}


def treebank(output: str, *paths: str) -> int:
    return write_records(output, (record for path in paths for record in treebank_records(path)))


def spans(output: str) -> int:
    rng = random.Random(1)
    words = ["a", "can't", "Zoë", "🦉", "(x)", "New", "U.S.", "雨", " ", " ", " ", " ", "  ", "\n", ",", "\xa0"]

    def record() -> Record:
        text = "".join(rng.choices(words, k=rng.randint(2, 8)))
        starts = [rng.randrange(len(text)) for _ in range(rng.randint(0, 2))]
        found = [[start, min(start + rng.randint(1, 6), len(text)), rng.choice(["X", "New"])] for start in starts]
        label = rng.choice(["a", ["a", "c"], [], {"b": 0.25, "c": 1}])
        return {"text": text, "label": label, "spans": found}

    return write_records(output, (record() for _ in range(4000)))


def scores_of(label: str | list[str] | dict[str, float]) -> dict[str, float]:
    return label if isinstance(label, dict) else dict.fromkeys([label] if isinstance(label, str) else label, 1.0)


def plain_doc(doc: Doc, record: Record, labels: set[str], align: str) -> Doc | None:
    """Label a document as a user's script would, or return None where spaCy refuses its spans."""
    found = [doc.char_span(start, end, label, alignment_mode=align) for start, end, label in record["spans"]]
    entities = [span for span in found if span is not None and len(span)]
    if len(entities) < len(found):
        return None
    try:
        doc.set_ents(entities)
    except ValueError:
        return None
    doc.cats = dict.fromkeys(labels, 0.0) | scores_of(record["label"])
    return doc


def describe(doc: Doc | None) -> object:
    if doc is None:
        return None
    return doc.cats, [(t.text, t.whitespace_, t.norm_, t.ent_iob_, t.ent_type_, t.ent_kb_id_) for t in doc]


def compare(folder: str, source: str, align: str) -> dict[str, object]:
    records = [json.loads(line) for line in Path(source).read_bytes().splitlines()]
    labels = {label for record in records for label in scores_of(record["label"])}
    nlp = spacy.blank("en")
    stored: dict[str, Doc] = {}
    for shard in Path(folder).rglob("*.spacy"):
        stored |= {doc.user_data["id"]: doc for doc in DocBin().from_disk(shard).get_docs(spacy.blank("en").vocab)}
    differences = []
    for record in records:
        got, want = describe(stored.get(record["id"])), describe(plain_doc(nlp(record["text"]), record, labels, align))
        if got != want:
            differences.append(f"{record}: {got}, want {want}")
    return {"documents": len(stored), "differing": len(differences), "examples": differences[:5]}


def train(folder: str, steps: str, *pipes: str) -> dict[str, float]:
    overrides = {"paths.train": f"{folder}/train", "paths.dev": f"{folder}/dev", "training.max_steps": int(steps)}
    overrides |= {"training.eval_frequency": int(steps), "training.optimizer.learn_rate": 0.01, **SMALL_MODEL}
    with tempfile.TemporaryDirectory() as scratch:
        init_config(lang="en", pipeline=list(pipes)).to_disk(f"{scratch}/config.cfg")
        spacy_train(f"{scratch}/config.cfg", scratch, overrides=overrides)
        scores = json.loads(Path(scratch, "model-last", "meta.json").read_bytes())["performance"]
    return {pipe: scores[SCORES[pipe]] for pipe in pipes}


def pretrain(folder: str) -> dict[str, float]:
    config = init_config(lang="en", pipeline=["ner"], pretraining=True)
    config["corpora"]["pretrain"] = {"@readers": "spacy.Corpus.v1", "path": folder, "gold_preproc": False}
    config["pretraining"]["max_epochs"] = 1
    with tempfile.TemporaryDirectory() as scratch:
        config.to_disk(f"{scratch}/config.cfg")
        spacy_pretrain(spacy.util.load_config(f"{scratch}/config.cfg", SMALL_MODEL, interpolate=True), Path(scratch))
        log = json.loads(Path(scratch, "log.jsonl").read_bytes().splitlines()[-1])
        return {"words": log["nr_word"], "bytes": Path(scratch, "model-last.bin").stat().st_size}


def word2vec(path: str) -> dict[str, object]:
    from gensim.models import Word2Vec

    model = Word2Vec(corpus_file=path, vector_size=32, epochs=2, workers=1)
    return {"words": model.corpus_total_words, "nearest": [word for word, _ in model.wv.most_similar("monday")]}


if __name__ == "__main__":
    commands: list[Callable[..., object]] = [treebank, spans, compare, train, pretrain, word2vec]
    with contextlib.redirect_stdout(sys.stderr):
        result = {command.__name__: command for command in commands}[sys.argv[1]](*sys.argv[2:])
    json.dump(result, sys.stdout)
