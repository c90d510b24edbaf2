"""Compare an output folder, as spaCy loads it, with spaCy's own tokens for its input.

Usage: compare.py FOLDER INPUT...    the inputs are JSON Lines, plain or zstd
"""

import json
import sys
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import zstandard
from spacy.attrs import NORM, ORTH, SPACY
from spacy.tokens import Doc, DocBin


def stored_docs(folder: Path) -> Iterator[Doc]:
    for shard in sorted(folder.glob("*.spacy")):
        # With a vocabulary of its own, a shard has to list every string that it uses.
        vocab = spacy.blank("en").vocab
        docbin = DocBin().from_disk(shard)
        listed = {vocab.strings[text] if text else 0 for text in docbin.strings} | {0}
        if unlisted := set(np.unique(np.vstack(docbin.tokens)[:, :2]).tolist()) - listed:
            sys.exit(f"{shard.name} lacks the strings for {unlisted}")
        yield from docbin.get_docs(vocab)


def records(paths: list[str]) -> Iterator[dict[str, Any]]:
    for path in paths:
        opener: Any = zstandard.open if path.endswith(".zst") else open
        with opener(path, "rt", encoding="utf-8", newline="\n") as lines:
            yield from map(json.loads, lines)


def describe(doc: Doc) -> list[tuple[str, str, str]]:
    return [(token.text, token.whitespace_, token.norm_) for token in doc]


def difference(stored: Doc, expected: Doc, record: dict[str, Any]) -> str | None:
    meta = {key: value for key, value in record.items() if key not in ("id", "text")}
    user_data = {"id": str(record["id"])} | ({"meta": meta} if meta else {})
    # As JSON, since spaCy loads arrays as tuples, and so that order and 1.0 against 1 count.
    if json.dumps(stored.user_data) != json.dumps(user_data):
        return f"user data {stored.user_data}, want {user_data}"
    columns: list[int | str] = [ORTH, SPACY, NORM]
    if np.array_equal(stored.to_array(columns), expected.to_array(columns)):
        return None
    got, want = describe(stored), describe(expected)
    at = next((i for i, (a, b) in enumerate(zip_longest(got, want)) if a != b), 0)
    near = slice(max(at - 3, 0), at + 5)
    return f"{record['text'][:200]!r}: from token {near.start}, {got[near]}, want {want[near]}"


def compare(folder: str, inputs: list[str]) -> dict[str, object]:
    tokenizer = spacy.blank("en").tokenizer
    documents, tokens, differences = 0, 0, []
    for stored, record in zip(stored_docs(Path(folder)), records(inputs), strict=True):
        documents, tokens = documents + 1, tokens + len(stored)
        if found := difference(stored, tokenizer(record["text"]), record):
            differences.append(f"document {record['id']}: {found}")
    return {"documents": documents, "tokens": tokens, "differing": len(differences), "examples": differences[:10]}


if __name__ == "__main__":
    json.dump(compare(sys.argv[1], sys.argv[2:]), sys.stdout)
