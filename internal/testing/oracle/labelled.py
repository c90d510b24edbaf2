"""Write one labelled set as each tool would, compare IOB with spacy convert, and have spaCy check the result.

Usage: labelled.py shapes FOLDER                    write the set in every shape
       labelled.py layouts FOLDER                   write seeded IOB files in every layout and scheme
       labelled.py convert (FOLDER FILE KIND N)...  compare each output folder with spacy convert -c KIND -n N
       labelled.py debug FOLDER                     count the errors of spacy debug data on FOLDER/train and FOLDER/dev
"""

import contextlib
import csv
import io
import json
import random
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import datasets
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.feather as pa_feather  # type: ignore[import-untyped]
import spacy
from spacy.cli.convert import convert as spacy_convert
from spacy.cli.debug_data import debug_data
from spacy.cli.init_config import init_config
from spacy.tokens import Doc, DocBin

NAMES = {
    "LOC": ["Oslo", "São Paulo", "Kraków", "Rio de Janeiro", "Lisbon", "New Delhi"],
    "PER": ["Zoë", "Ada Lovelace", "Nils", "Grace Hopper", "Renée"],
}
WORDS = {
    "food": ["bread", "soup", "cheese", "bakes", "tastes"],
    "travel": ["ferry", "train", "sails", "visits", "hotel"],
}
FILLERS = ["the", "a", "and", "near", "with", "today", ",", "🦉", '"', "#", "never", "again"]
TAGS = ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"]


@dataclass
class Example:
    words: list[str]
    entities: list[tuple[int, int, str]]  # in tokens
    category: str

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def spans(self) -> list[tuple[int, int, str]]:
        return [(self.start(first), self.start(end) - 1, label) for first, end, label in self.entities]

    def start(self, token: int) -> int:
        return sum(len(word) + 1 for word in self.words[:token])

    def tags(self, scheme: str = "IOB2") -> list[str]:
        single, first, last = list({"BILUO": "UBL", "BIOES": "SBE"}.get(scheme, "BBI"))
        tags = ["O"] * len(self.words)
        for start, end, label in self.entities:
            marks = [single] if end == start + 1 else [first, *"I" * (end - start - 2), last]
            if scheme == "IOB1" and (start == 0 or tags[start - 1][2:] != label):
                marks[0] = "I"
            tags[start:end] = [f"{mark}-{label}" for mark in marks]
        return tags


def examples(count: int) -> list[Example]:
    rng = random.Random(1)
    made: dict[str, Example] = {}
    while len(made) < count:
        example = Example([], [], rng.choice(list(WORDS)))
        example.words.append(rng.choice(WORDS[example.category]))
        for _ in range(rng.randint(3, 9)):
            if rng.random() < 0.25:
                label = rng.choice(list(NAMES))
                name = rng.choice(NAMES[label]).split()
                example.entities.append((len(example.words), len(example.words) + len(name), label))
                example.words += name
            else:
                example.words.append(rng.choice(FILLERS + WORDS[example.category]))
        made[example.text] = example
    return list(made.values())


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def write_lines(path: Path, records: Iterable[object]) -> None:
    write(path, "".join(json.dumps(record) + "\n" for record in records))


def write_table(path: Path, rows: Iterable[Sequence[object]], separator: str = ",") -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)


def regions(e: Example) -> list[dict[str, object]]:
    return [{"start": start, "end": end, "text": e.text[start:end], "labels": [label]} for start, end, label in e.spans]


def write_label_studio(folder: Path, data: list[Example]) -> None:
    tasks, short, rows = [], [], [["annotation_id", "annotator", "id", "label", "text", "topic"]]
    for number, e in enumerate(data, 1):
        result = [{"type": "labels", "from_name": "label", "value": value} for value in regions(e)]
        result.append({"type": "choices", "from_name": "topic", "value": {"choices": [e.category]}})
        annotations = [{"result": result}, {"result": [], "was_cancelled": True}, {"result": result[::-1]}]
        tasks.append({"id": number, "annotations": annotations[: 1 + number % 3], "data": {"text": e.text}})
        spans = {"label": regions(e)} if e.entities else {}
        short.append({"text": e.text, "id": number, **spans, "topic": e.category, "annotation_id": number})
        rows.append([str(number), "1", str(number), json.dumps(regions(e)) if spans else "", e.text, e.category])
    write(folder / "studio.json", json.dumps(tasks))
    write(folder / "studio-min.json", json.dumps(short, indent=2, ensure_ascii=False))
    write_table(folder / "studio.csv", rows)


def write_hugging_face(folder: Path, data: list[Example]) -> None:
    columns = {
        "tokens": [e.words for e in data],
        "ner_tags": [e.tags() for e in data],
        "label": [e.category for e in data],
    }
    features = {
        "tokens": datasets.Sequence(datasets.Value("string")),
        "ner_tags": datasets.Sequence(datasets.ClassLabel(names=TAGS)),
        "label": datasets.ClassLabel(names=list(WORDS)),
    }
    table = datasets.Dataset.from_dict(columns, features=datasets.Features(features))
    table.save_to_disk(folder / "saved", num_shards=2)
    table.to_parquet(folder / "hub.parquet")
    table.to_json(folder / "numbers.jsonl")
    pa_feather.write_feather(pa.table(columns), folder / "tags.feather")


def prodigy(e: Example) -> dict[str, object]:
    tokens = [{"text": word, "start": e.start(i), "end": e.start(i + 1) - 1, "id": i} for i, word in enumerate(e.words)]
    spans = [
        {"start": start, "end": end, "token_start": first, "token_end": last - 1, "label": label}
        for (start, end, label), (first, last, _) in zip(e.spans, e.entities, strict=True)
    ]
    options = [{"id": name, "text": name} for name in WORDS]
    return {
        "text": e.text,
        "tokens": tokens,
        "spans": spans,
        "options": options,
        "accept": [e.category],
        "answer": "accept",
    }


def shapes(path: str) -> int:
    folder, data = Path(path), examples(400)
    write_lines(folder / "plain.jsonl", ({"text": e.text, "label": e.category, "spans": e.spans} for e in data))
    write_lines(folder / "prodigy.jsonl", map(prodigy, data))
    write_lines(folder / "doccano.jsonl", ({"text": e.text, "cats": [e.category], "label": e.spans} for e in data))
    write_lines(folder / "aligned.jsonl", ({"text": e.text, "words": e.words, "tags": e.tags("BIOES")} for e in data))
    pairs = [[e.text, {"entities": e.spans, "cats": {name: name == e.category for name in WORDS}}] for e in data]
    write(folder / "pairs.json", json.dumps(pairs))
    write_lines(folder / "pairs.jsonl", pairs)
    write(folder / "annotator.json", json.dumps({"classes": list(NAMES), "annotations": pairs}))
    write_label_studio(folder, data)
    write_hugging_face(folder, data)
    write_table(folder / "doccano.csv", [("text", "label"), *((e.text, e.category) for e in data)])
    write_table(folder / "headless.tsv", ((e.category, e.text) for e in data), "\t")
    one_hot = ([e.text, *(int(name == e.category) for name in WORDS)] for e in data)
    write_table(folder / "one-hot.csv", [["text", *WORDS], *one_hot])
    rows = [["Sentence #", "Word", "POS", "Tag"]]
    for number, e in enumerate(data):
        write(folder / "folders" / e.category / f"{number}.txt", e.text)
        rows += [["" if i else f"Sentence: {number}", word, "X", e.tags()[i]] for i, word in enumerate(e.words)]
    write_table(folder / "kaggle.csv", rows)
    write(folder / "columns.txt", in_columns(data, "BILUO", "{word} X {tag}"))
    write(folder / "bars.iob", with_bars(data, "IOB1", "{word}|{tag}"))
    return len(data)


def tokens_of(e: Example, scheme: str, form: str) -> list[str]:
    pairs = zip(e.words, e.tags(scheme), strict=True)
    return [form.format(word=word, pos=f"P{len(word)}", tag=tag) for word, tag in pairs]


def in_columns(data: list[Example], scheme: str, form: str, marks_every: int = 0) -> str:
    marks = ["-DOCSTART- -X- O O\n\n" if marks_every and i % marks_every == 3 else "" for i in range(len(data))]
    return "".join(mark + "\n".join(tokens_of(e, scheme, form)) + "\n\n" for mark, e in zip(marks, data, strict=True))


def with_bars(data: list[Example], scheme: str, form: str) -> str:
    return "".join(" ".join(tokens_of(e, scheme, form)) + "\n" for e in data)


def layouts(path: str) -> list[str]:
    """Name each file SCHEME.LAYOUT.KIND. spaCy cannot read BIOES, so those have the entities of their BILUO twins."""
    data, files = examples(60), {}
    for scheme in ["IOB1", "IOB2", "BILUO", "BIOES"]:
        files[f"{scheme}.two.ner"] = in_columns(data, scheme, "{word} {tag}")
        files[f"{scheme}.tabs.ner"] = in_columns(data, scheme, "{word}\t{pos}\t{tag}").replace("\n", "\r\n")
        files[f"{scheme}.marked.ner"] = in_columns(data, scheme, "{word} {pos} B-NP {tag}", 7)
        files[f"{scheme}.unbroken.ner"] = in_columns(data, scheme, "{word}  {tag}").replace("\n\n", "\n")
        files[f"{scheme}.two.iob"] = with_bars(data, scheme, "{word}|{tag}")
        files[f"{scheme}.three.iob"] = with_bars(data, scheme, "{word}|{pos}|{tag}")
    for name, text in files.items():
        write(Path(path, name), text)
    return list(files)


def load(folder: str) -> list[Doc]:
    vocab = spacy.blank("xx").vocab
    return [doc for path in sorted(Path(folder).glob("*.spacy")) for doc in DocBin().from_disk(path).get_docs(vocab)]


def describe(doc: Doc) -> object:
    return doc.text, doc.has_unknown_spaces, [(t.text, t.tag_, t.is_sent_start, t.ent_iob_, t.ent_type_) for t in doc]


def convert(*jobs: str) -> dict[str, object]:
    documents, differences = 0, []
    for folder, source, kind, sentences in zip(*[iter(jobs)] * 4, strict=True):
        with tempfile.TemporaryDirectory() as scratch:
            spacy_convert(Path(source), scratch, file_type="spacy", converter=kind, n_sents=int(sentences))
            want = [describe(doc) for doc in load(scratch) if len(doc)]  # it makes a document of the last line break
        got = [describe(doc) for doc in load(folder)]
        documents += len(got)
        differences += [f"{source}: {a}, want {b}" for a, b in zip(got, want, strict=False) if a != b]
        if len(got) != len(want):
            differences.append(f"{source}: {len(got)} documents, want {len(want)}")
    return {"documents": documents, "differing": len(differences), "examples": differences[:3]}


def debug(folder: str) -> dict[str, object]:
    printed = io.StringIO()
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stdout(printed):
        init_config(lang="en", pipeline=["ner", "textcat", "spancat"]).to_disk(f"{scratch}/config.cfg")
        paths = {"paths.train": f"{folder}/train", "paths.dev": f"{folder}/dev"}
        try:
            debug_data(Path(scratch, "config.cfg"), config_overrides=paths, silent=False)
        except SystemExit:
            return {"failed": True, "printed": printed.getvalue()}
    return {"failed": False, "printed": printed.getvalue()}


if __name__ == "__main__":
    commands: list[Callable[..., object]] = [shapes, layouts, convert, debug]
    with contextlib.redirect_stdout(sys.stderr):
        result = {command.__name__: command for command in commands}[sys.argv[1]](*sys.argv[2:])
    json.dump(result, sys.stdout)
