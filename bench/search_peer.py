"""Draw patterns from a corpus, and time spaCy on them. Print the figures as JSON.

Usage: search_peer.py draw CORPUS FOLDER          write sample.jsonl, tokens.jsonl and phrases.jsonl there
       search_peer.py match SAMPLE PATTERNS       the Matcher, without tokenizing
       search_peer.py label SAMPLE PATTERNS       the tokenizer and the EntityRuler

The seconds are the processor's. Python's start-up, its imports and the loading of spaCy are not timed.
"""

import json
import random
import re
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import spacy
from spacy.matcher import Matcher
from spacy.pipeline import EntityRuler
from spacy.tokens import Token

SAMPLE_BYTES, TOKEN_PATTERNS, PHRASES = 4_000_000, 1000, 100_000
FLAGS = ["IS_ALPHA", "IS_TITLE", "IS_PUNCT", "IS_STOP", "IS_LOWER", "LIKE_NUM"]


def read(path: str) -> list[Any]:
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def write(path: Path, records: Iterable[object]) -> None:
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")


def draw_step(rng: random.Random, token: Token, words: list[Token], names_word: bool) -> dict[str, object]:
    """Return a test that the token passes. One that names its word has no quantifier."""
    others = [word.lower_ for word in rng.sample(words, 4)]
    by_word: list[dict[str, Any]] = [{"LOWER": token.lower_}] * 5 + [{"ORTH": token.text}] * 2
    by_word += [{"LOWER": {"IN": [token.lower_, *others]}}] * 2 + [{"TEXT": {"REGEX": "^" + re.escape(token.text[:5])}}]
    if names_word or rng.random() < 0.4:
        return rng.choice(by_word)
    flag = rng.choice(FLAGS)
    by_kind: list[dict[str, Any]] = [{flag: getattr(token, flag.lower())}] * 3
    by_kind += [{"SHAPE": token.shape_}, {"LENGTH": {">=": len(token)}}, {"LOWER": {"NOT_IN": others}}, {}]
    step = rng.choice(by_kind)
    repeats = ["+", "*"] if "SHAPE" in step or step.get(flag) else []
    return step | {"OP": rng.choice(["?", "{1,2}", *repeats])} if rng.random() < 0.3 else step


def draw(corpus: str, folder: Path) -> dict[str, float]:
    rng, records = random.Random(1), read(corpus)
    every = sum(len(record["text"].encode()) for record in records) // SAMPLE_BYTES
    while sum(len(record["text"].encode()) for record in records[::every]) < SAMPLE_BYTES and every > 1:
        every -= 1
    sample = records[:: max(every, 1)]
    write(folder / "sample.jsonl", sample)
    docs = spacy.blank("en").pipe(record["text"] for record in sample)
    words = [token for doc in docs for token in doc if token.is_alpha and not token.is_stop]
    patterns = []
    for word in rng.sample(words, TOKEN_PATTERNS):
        span = word.doc[max(word.i - rng.randrange(2), 0) : word.i + rng.randint(2, 3)]
        patterns.append([draw_step(rng, token, words, token.i == word.i) for token in span])
    write(folder / "tokens.jsonl", ({"label": f"P{i}", "pattern": pattern} for i, pattern in enumerate(patterns)))
    phrases: dict[str, str] = {}
    while len(phrases) < PHRASES:
        word = rng.choice(words)
        span = word.doc[word.i : word.i + rng.randint(1, 4)]
        if not span[-1].is_space:
            phrases[span.text] = rng.choice(["PERSON", "ORG", "GPE"])
    write(folder / "phrases.jsonl", ({"label": label, "pattern": phrase} for phrase, label in phrases.items()))
    return {"bytes": sum(len(record["text"].encode()) for record in sample)}


def match(sample: str, patterns: str) -> dict[str, float]:
    nlp = spacy.blank("en")
    matcher = Matcher(nlp.vocab)
    for entry in read(patterns):
        matcher.add(entry["label"], [entry["pattern"]])
    docs = [nlp.tokenizer(record["text"]) for record in read(sample)]
    started = time.process_time()
    found = sum(len(matcher(doc)) for doc in docs)
    return {"seconds": time.process_time() - started, "found": found}


def label(sample: str, patterns: str) -> dict[str, float]:
    nlp, records = spacy.blank("en"), read(sample)
    started = time.process_time()
    ruler = EntityRuler(nlp, patterns=read(patterns))
    loaded = time.process_time()
    found = sum(len(ruler(nlp.tokenizer(record["text"])).ents) for record in records)
    return {"loading": loaded - started, "seconds": time.process_time() - loaded, "found": found}


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["draw", corpus, folder]:
            json.dump(draw(corpus, Path(folder)), sys.stdout)
        case ["match", sample, patterns]:
            json.dump(match(sample, patterns), sys.stdout)
        case ["label", sample, patterns]:
            json.dump(label(sample, patterns), sys.stdout)
        case _:
            sys.exit(__doc__)
