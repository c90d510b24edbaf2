"""Ask datatrove's filters about some documents, and print their verdicts as JSON.

Usage: filters.py judge CHAINS SOURCE EVERY CACHES    a list of verdicts for each chain
       filters.py rules LANGUAGE FOLDER               save the tokenizer that datatrove has for a language

CHAINS is a JSON file: a list of {"names": [...], "config": {name: parameters}, "language": ...}. Of the JSON Lines in
SOURCE, one in EVERY is judged, from the first. A verdict is "FILTER REASON", "kept HASH" with a hash of the text
that is left, or "fails" where datatrove divides by zero.

datatrove has spaCy forget every word after each text, which takes most of its time. If CACHES is "warm", spaCy
remembers them. In any case the filters of all chains share the words and sentences of a text.
"""

import contextlib
import functools
import hashlib
import json
import sys
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any

import zstandard

filters = import_module("datatrove.pipeline.filters")
load_word_tokenizer = import_module("datatrove.utils.word_tokenizers").load_word_tokenizer
Document = import_module("datatrove.data").Document

FILTERS = {
    "gopher-repetition": filters.GopherRepetitionFilter,
    "gopher-quality": filters.GopherQualityFilter,
    "c4": filters.C4QualityFilter,
    "fineweb": filters.FineWebQualityFilter,
}


def remember(language: str, warm: bool) -> None:
    tokenizer = load_word_tokenizer(language)
    tokenizer.word_tokenize = functools.lru_cache(8)(tokenizer.word_tokenize)
    tokenizer.span_tokenize = functools.lru_cache(100_000)(tokenizer.span_tokenize)
    if warm:
        nlp = tokenizer.tokenizer
        nlp.memory_zone = contextlib.nullcontext
        rules = nlp.tokenizer
        nlp.tokenizer = type(rules)(
            nlp.vocab,
            rules.rules,
            rules.prefix_search,
            rules.suffix_search,
            rules.infix_finditer,
            rules.token_match,
            rules.url_match,
            max_cache_size=10**7,
        )


def build(chain: dict[str, Any]) -> list[tuple[str, Any]]:
    built = []
    for name in chain["names"]:
        parameters = dict(chain["config"].get(name, {}), language=chain["language"])
        if parameters.get("stop_chars") is not None:
            parameters["stop_chars"] = tuple(parameters["stop_chars"])
        built.append((name, FILTERS[name](**parameters)))
    return built


def verdict(chain: list[tuple[str, Any]], text: str) -> str:
    document = Document(text, "id")
    for name, step in chain:
        try:
            result = step.filter(document)
        except ZeroDivisionError:
            return "fails"
        if result is not True:
            return f"{name} {result[1]}"
    return "kept " + hashlib.sha256(document.text.encode()).hexdigest()[:16]


def judge(chains_path: str, source: str, every: int, warm: bool) -> list[list[str]]:
    described = json.loads(Path(chains_path).read_bytes())
    for language in {chain["language"] for chain in described}:
        remember(language, warm)
    chains = [build(chain) for chain in described]
    with zstandard.open(source, "rb") if source.endswith(".zst") else Path(source).open("rb") as file:
        records = file.read().splitlines()[::every]
    verdicts: list[list[str]] = [[] for _ in chains]
    for record in records:
        text = json.loads(record)["text"]
        for chain, found in zip(chains, verdicts, strict=True):
            found.append(verdict(chain, text))
    return verdicts


if __name__ == "__main__":
    warnings.simplefilter("ignore", RuntimeWarning)  # NumPy's, on the mean of no words
    match sys.argv[1:]:
        case ["judge", chains_path, source, every, "warm" | "cold" as caches]:
            json.dump(judge(chains_path, source, int(every), caches == "warm"), sys.stdout)
        case ["rules", language, folder]:
            load_word_tokenizer(language).tokenizer.to_disk(folder)
            json.dump(None, sys.stdout)
        case _:
            sys.exit(__doc__)
