"""Ask gensim and spaCy about word vectors. Keys are printed as hexadecimal, and vectors as base64.

Usage: word_vectors.py read READER PATH [WORD...]    a table as it is read, and then these words' vectors
       word_vectors.py similar PATH WORD...          gensim's ten neighbours of each word
       word_vectors.py floret TEXT FOLDER            train a floret table, and make a spaCy model of it
       word_vectors.py to-bytes MODEL FILE           save Vectors.to_bytes
       word_vectors.py compare FOLDER MODEL          an output folder's vectors, against doc.vector
       word_vectors.py lower                         words, each with Python's lower case
"""

import base64
import json
import sys
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import floret
import numpy as np
import spacy
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from spacy.tokens import DocBin
from spacy.training.initialize import convert_vectors
from spacy.vectors import Vectors
from spacy.vocab import Vocab


def entries(pairs: Iterable[tuple[str, Any]]) -> list[dict[str, str]]:
    return [
        {
            "key": key.encode(errors="surrogateescape").hex(),
            "vector": base64.b64encode(np.asarray(vector, "<f4").tobytes()).decode(),
        }
        for key, vector in pairs
    ]


def load_gensim(reader: str, path: str) -> KeyedVectors:
    if reader == "fasttext":
        return load_facebook_vectors(path)
    return KeyedVectors.load_word2vec_format(
        path, binary=reader == "word2vec-binary", no_header=reader == "glove", unicode_errors="surrogateescape"
    )


def load_spacy(reader: str, path: str) -> Vocab:
    if reader == "spacy":
        return Vocab().from_disk(path)
    nlp = spacy.blank("en")
    if reader == "spacy-bytes":
        nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings).from_bytes(Path(path).read_bytes())
    else:
        convert_vectors(nlp, Path(path), truncate=0, prune=-1)
    return nlp.vocab


def read(reader: str, path: str, words: list[str]) -> list[dict[str, str]]:
    if reader.startswith("spacy"):
        vocab = load_spacy(reader, path)
        keys = [vocab.strings[key] for key in vocab.vectors]
        return entries((key, vocab.get_vector(key)) for key in keys + words)
    table = load_gensim(reader, path)
    return entries((key, table[key]) for key in table.index_to_key + words)


def similar(path: str, words: list[str]) -> list[list[dict[str, Any]]]:
    table = load_gensim("word2vec-binary", path)
    return [[{"key": key, "score": score} for key, score in table.most_similar(word)] for word in words]


def train_floret(text: str, folder: Path) -> str:
    settings = {"dim": 44, "bucket": 3000, "minn": 2, "maxn": 4, "hashCount": 3, "epoch": 1, "thread": 1, "verbose": 0}
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "text")  # the trainer wants a file that it may open for writing
        copy.write_bytes(Path(text).read_bytes())
        model = floret.train_unsupervised(str(copy), mode="floret", minCount=1, **settings)
    table = folder / "table.floret"
    model.save_floret_vectors(str(table))
    nlp = spacy.blank("en")
    convert_vectors(nlp, table, truncate=0, prune=-1, mode="floret")
    nlp.to_disk(folder / "model")
    return str(table)


def compare(folder: Path, model: str) -> dict[str, object]:
    vocab = spacy.load(model).vocab
    table_rows = vocab.vectors.shape[0]
    documents, differing = 0, 0
    counts: Counter[int] = Counter()
    for path in sorted(folder.glob("*.spacy")):
        means = np.load(path.with_suffix(".vectors.npy"), mmap_mode="r")
        ids = [json.loads(line) for line in path.with_suffix(".ids.jsonl").read_bytes().splitlines()]
        has_rows = path.with_suffix(".rows.npy").exists()
        if has_rows:
            rows, offsets = np.load(path.with_suffix(".rows.npy")), np.load(path.with_suffix(".offsets.npy"))
        for n, (doc, mean, doc_id) in enumerate(zip(DocBin().from_disk(path).get_docs(vocab), means, ids, strict=True)):
            same = np.asarray(doc.vector).tobytes() == mean.tobytes() and doc.user_data["id"] == doc_id
            if has_rows:
                words = doc.to_array("ORTH").tolist()
                counts.update(words)
                wanted = [vocab.vectors.key2row.get(word, table_rows) for word in words]
                same = same and rows[offsets[n] : offsets[n + 1]].tolist() == wanted
            documents, differing = documents + 1, differing + (not same)
    return {"documents": documents, "differing": differing, "coverage": coverage(counts, vocab)}


def coverage(counts: Counter[int], vocab: Vocab) -> dict[str, object]:
    known = vocab.vectors.key2row
    unknown = {vocab.strings[word]: count for word, count in counts.items() if word not in known}
    listed = sorted((word for word in unknown if not word.isspace()), key=lambda word: (-unknown[word], word))[:20]
    return {
        "tokens": counts.total(),
        "known_tokens": counts.total() - sum(unknown.values()),
        "known_in_lower_case": sum(count for word, count in unknown.items() if vocab.strings[word.lower()] in known),
        "unknown_white_space": sum(count for word, count in unknown.items() if word.isspace()),
        "types": len(counts),
        "known_types": len(counts) - len(unknown),
        "commonest_unknown": [{"word": word, "count": unknown[word]} for word in listed],
    }


def lower_cases() -> dict[str, str]:
    characters = [chr(c) for c in range(sys.maxunicode + 1) if unicodedata.category(chr(c)) not in ("Cn", "Cs", "Co")]
    cased = [c for c in characters if c.lower() != c or c.upper() != c]
    marks = [c for c in characters if unicodedata.category(c)[0] in "MPC" or unicodedata.category(c) in ("Lm", "Sk")]
    around_sigma = [
        form.format(c) for c in cased + marks + characters[:3000] for form in ("{}Σ", "A{}Σ", "AΣ{}", "AΣ{}A")
    ]
    return {word: word.lower() for word in characters + around_sigma}


def main(args: list[str]) -> object:
    match args:
        case ["read", reader, path, *words]:
            return read(reader, path, words)
        case ["similar", path, *words]:
            return similar(path, words)
        case ["floret", text, folder]:
            return train_floret(text, Path(folder))
        case ["to-bytes", model, file]:
            return Path(file).write_bytes(spacy.load(model).vocab.vectors.to_bytes())
        case ["compare", folder, model]:
            return compare(Path(folder), model)
        case ["lower"]:
            return lower_cases()
    sys.exit(__doc__)


if __name__ == "__main__":
    json.dump(main(sys.argv[1:]), sys.stdout)
