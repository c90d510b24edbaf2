"""Print what spaCy knows or does, as JSON.

Usage: facts.py ids                  strings with their ids
       facts.py docbin OUTPUT        save an annotated DocBin, and print its documents
       facts.py corpus FOLDER        the texts that `spacy train` would read
"""

import json
import sys
from collections.abc import Callable
from typing import Any

import spacy
from spacy.strings import StringStore
from spacy.symbols import IDS
from spacy.tokens import Doc, DocBin
from spacy.training import Corpus
from texts import WORDS


def ids() -> dict[str, int]:
    words = [*IDS, *(name.lower() for name in IDS), *WORDS, *("abcdefgh日本語😀"[:n] * 3 for n in range(13))]
    return {word: StringStore().add(word) for word in words}


def docbin(output: str) -> list[dict[str, object]]:
    nlp = spacy.blank("en")
    annotated = nlp("X marks the root , and I can't say more.")
    annotated[0].tag_ = "NN"
    annotated.cats["sport"] = 0.5
    annotated.spans["sc"] = [annotated[0:2]]
    user_data: dict[Any, Any] = annotated.user_data
    user_data.update({("._.", "seen", None, None): True, "id": 7, "meta": {"score": 1.0, "tags": ["é"]}})
    docs = [annotated, nlp(""), Doc(nlp.vocab, words=["spaces", "unknown"])]
    DocBin(store_user_data=True, docs=docs).to_disk(output)
    return [
        {"Text": doc.text, "Tokens": [{"Text": t.text, "Norm": t.norm_, "Space": bool(t.whitespace_)} for t in doc]}
        for doc in DocBin().from_disk(output).get_docs(spacy.blank("en").vocab)
    ]


def corpus(folder: str) -> list[str]:
    return [example.reference.text for example in Corpus(folder)(spacy.blank("en"))]


QUESTIONS: dict[str, Callable[..., object]] = {"ids": ids, "docbin": docbin, "corpus": corpus}

if __name__ == "__main__":
    json.dump(QUESTIONS[sys.argv[1]](*sys.argv[2:]), sys.stdout)
