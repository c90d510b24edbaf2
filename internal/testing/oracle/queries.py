"""Count n-grams with Python's Counter, and rank documents with NumPy.

Usage: queries.py ngrams FOLDER N ORTH|LOWER    the n-grams of the DocBins in a folder, commonest first
       queries.py nearest FOLDER INDEX...       for each of these documents, the order of all by cosine with it
"""

import json
import sys
from collections import Counter
from math import log2, prod
from pathlib import Path

import numpy as np
from spacy.tokens import DocBin
from spacy.vocab import Vocab


def ngrams(folder: Path, n: int, lower: bool) -> list[dict[str, object]]:
    words: Counter[str] = Counter()
    counts: Counter[tuple[str, ...]] = Counter()
    documents: Counter[tuple[str, ...]] = Counter()
    for shard in sorted(folder.glob("*.spacy")):
        for doc in DocBin().from_disk(shard).get_docs(Vocab()):
            tokens = [token.text.lower() if lower else token.text for token in doc]
            found = list(zip(*(tokens[i:] for i in range(n)), strict=False))
            words.update(tokens)
            counts.update(found)
            documents.update(set(found))
    total = words.total()
    return [
        {
            "Words": ngram,
            "Count": count,
            "Documents": documents[ngram],
            "PMI": log2(count * total ** (n - 1)) - log2(prod(words[word] for word in ngram)),
        }
        for ngram, count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    ]


def nearest(folder: Path, indexes: list[int]) -> list[list[int]]:
    vectors = np.concatenate([np.load(path) for path in sorted(folder.glob("*.vectors.npy"))]).astype(np.float64)
    lengths = np.linalg.norm(vectors, axis=1).clip(min=1e-300)
    # A matrix product rounds a row by its place, which would part equal documents.
    cosines = [(vectors * vectors[i]).sum(axis=1) / lengths / lengths[i] for i in indexes]
    return [np.argsort(-row, kind="stable").tolist() for row in cosines]


if __name__ == "__main__":
    command, folder, *rest = sys.argv[1:]
    if command == "ngrams":
        json.dump(ngrams(Path(folder), int(rest[0]), rest[1] == "LOWER"), sys.stdout)
    else:
        json.dump(nearest(Path(folder), [int(index) for index in rest]), sys.stdout)
