"""Time a way to tokenize from Python, and print the figures as JSON.

Usage: python_peer.py WAY INPUT      where INPUT is JSON Lines, and WAY is one of:

    spacy       Docs, by spacy.blank("en").tokenizer.pipe
    lists       token lists, by corpuspack.Tokenizer.pipe on a list
    generator   the same on a generator, whose texts are answered one by one
    docs        Docs, by the tokenizer that a config calls corpuspack.Tokenizer.v1
    calls       the same, called for each text as nlp.pipe does
    latency     the wall time of one call, for sentences of the input

The seconds are the CPU time of this process and of runpipeline, whose start is counted too. Imports, making a
blank pipeline and reading the input are not. Each way runs once in a new process, so all its caches are cold.
"""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Sized
from pathlib import Path

import corpuspack
import spacy
from corpuspack.spacy_tokenizer import SpacyTokenizer

SENTENCES = 5000


def cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def throughput(way: str, texts: list[str]) -> dict[str, float]:
    nlp = spacy.blank("en")
    started = cpu_seconds()
    ours = corpuspack.Tokenizer("en") if way in ("lists", "generator") else SpacyTokenizer(nlp.vocab, "en")
    ways: dict[str, Callable[[], Iterable[Sized]]] = {
        "spacy": lambda: nlp.tokenizer.pipe(texts),  # type: ignore[union-attr]
        "lists": lambda: ours.pipe(texts),
        "generator": lambda: ours.pipe(text for text in texts),
        "docs": lambda: ours.pipe(texts),
        "calls": lambda: map(ours, texts),
    }
    tokens = sum(map(len, ways[way]()))
    ours.close()  # a child's time is reported only once it has ended
    return {"seconds": cpu_seconds() - started, "tokens": tokens}


def latency(texts: list[str]) -> dict[str, dict[str, float]]:
    sentences = [part for text in texts for part in text.split(". ") if 40 <= len(part) <= 120]
    sentences = sentences[:: max(len(sentences) // SENTENCES, 1)]
    nlp = spacy.blank("en")
    tokenizers: dict[str, Callable[[str], Sized]] = {
        "spacy": spacy.blank("en").tokenizer,
        "lists": corpuspack.Tokenizer("en"),
        "docs": SpacyTokenizer(nlp.vocab, "en"),
    }
    figures = {}
    for way, tokenize in tokenizers.items():
        tokenize("")
        seconds = []
        for sentence in sentences:
            started = time.perf_counter()
            tokenize(sentence)
            seconds.append(time.perf_counter() - started)
        figures[way] = {"median": statistics.median(seconds), "p99": statistics.quantiles(seconds, n=100)[-1]}
    return figures


if __name__ == "__main__":
    with Path(sys.argv[2]).open("rb") as lines:
        all_texts = [json.loads(line)["text"] for line in lines]
    json.dump(latency(all_texts) if sys.argv[1] == "latency" else throughput(sys.argv[1], all_texts), sys.stdout)
