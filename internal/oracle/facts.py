"""Print what spaCy knows or does, as JSON.

Usage: facts.py ids                  strings with their ids
       facts.py languages FOLDER     each language's rules, and its tokens for FOLDER/CODE.txt and more
       facts.py docbin OUTPUT        save an annotated DocBin, and print its documents
       facts.py corpus FOLDER        the texts that `spacy train` would read
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import spacy
from spacy.attrs import NORM, ORTH
from spacy.strings import StringStore
from spacy.symbols import IDS
from spacy.tokens import Doc, DocBin
from spacy.training import Corpus
from texts import WORDS, random_strings

LANGUAGES = """af am ar az bg bn bo ca cs da de dsb el en es et eu fa fi fo fr ga gd grc gu he hi hr hsb ht hu
hy id is it kmr kn ky la lb lg lij lt lv mk ml mr ms nb ne nl nn pl pt ro ru sa si sk sl sq sr sv ta te ti tl
tn tr tt uk ur xx yo""".split()
PATTERNS = {
    "Prefix": "prefix_search",
    "Suffix": "suffix_search",
    "Infix": "infix_finditer",
    "Token": "token_match",
    "URL": "url_match",
}


def ids() -> dict[str, int]:
    words = [*IDS, *(name.lower() for name in IDS), *WORDS, *("abcdefgh日本語😀"[:n] * 3 for n in range(13))]
    return {word: StringStore().add(word) for word in words}


def language(code: str, folder: Path) -> dict[str, object]:
    tokenizer: Any = spacy.blank(code).tokenizer
    rules: dict[str, object] = {
        name: method.__self__.pattern for name, key in PATTERNS.items() if (method := getattr(tokenizer, key))
    }
    rules["SpecialCases"] = {
        key: [{"Text": token[ORTH], "Norm": token.get(NORM, "")} for token in tokens]
        for key, tokens in tokenizer.rules.items()
    }
    sample = folder / f"{code}.txt"
    prose = sample.read_text(encoding="utf-8") if sample.exists() else ""
    texts = [prose, "xx<ab>yy <br/>a", *random_strings(tokenizer, 500, WORDS + prose.split()[:50])]
    return {
        "Rules": rules,
        "Texts": texts,
        "Tokens": [[token.text + "|" + token.whitespace_ for token in tokenizer(text)] for text in texts],
    }


def languages(folder: str) -> dict[str, object]:
    return {code: language(code, Path(folder)) for code in LANGUAGES}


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


QUESTIONS: dict[str, Callable[..., object]] = {"ids": ids, "languages": languages, "docbin": docbin, "corpus": corpus}

if __name__ == "__main__":
    json.dump(QUESTIONS[sys.argv[1]](*sys.argv[2:]), sys.stdout)
