"""The tokenizer against spaCy's, and how it takes streams and mistakes."""

import io
import json
import pickle
import queue
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from pathlib import Path

import numpy as np
import pytest
import spacy
from corpuspack import CorpusError, Tokenizer, _blocks, _client
from corpuspack.spacy_tokenizer import SpacyTokenizer

PARTS = [
    *["don't", "Can’t", "gonna", "N.Y.", "e.g.", ":)", "(", ")", "“", "''", "--", "—", "US$", "€", "5km", "3.5", "'S"],
    *[
        "http://a.org/b?c",
        "NORM",
        "IS_ALPHA",
        "İ",
        "ΟΔΟΣ",
        "ß",
        "é",
        "e\u0301",
        "😀",
        "𝒜",
        "人",
        "geht's",
        "z.B.",
        "EE. UU.",
    ],
    *[" ", " ", " ", " ", "  ", "\n", "\r\n", "\t", "\0", "\x1c", "\x85", "\xa0", "\u2028", "\ufeff", "\xff", "\uffff"],
]
RANDOM = random.Random(1)
TEXTS = ["", *PARTS, *("".join(RANDOM.choices(PARTS, k=RANDOM.randrange(14))) for _ in range(1500))]
TEXTS += ["".join(TEXTS[i : i + 100]) for i in range(0, 1500, 100)]  # long texts are decoded in another way


@pytest.fixture(scope="module")
def tokenizer():
    with Tokenizer() as opened:
        yield opened


def of_doc(doc):
    return [(t.text, bool(t.whitespace_), (t.idx, t.idx + len(t)), t.norm_) for t in doc]


def of_tokens(tokens):
    return list(zip(tokens, tokens.spaces, tokens.offsets, tokens.norms, strict=True))


@pytest.mark.parametrize("language", ["en", "de", "es"])
def test_tokens_and_docs_are_spacys(language):
    expected = list(spacy.blank(language).tokenizer.pipe(TEXTS))
    lists, docs = Tokenizer(language), SpacyTokenizer(spacy.blank(language).vocab)
    for results in (lists.pipe(TEXTS), map(lists, TEXTS)):
        assert list(map(of_tokens, results)) == list(map(of_doc, expected))
    for results in (docs.pipe(TEXTS), map(docs, TEXTS)):
        for text, ours, theirs in zip(TEXTS, results, expected, strict=True):
            assert (ours.text, of_doc(ours), ours.has_unknown_spaces) == (text, of_doc(theirs), False)


def test_tokens_are_a_list_that_keeps_its_details(tokenizer):
    tokens = tokenizer("I can't.")
    assert json.loads(json.dumps(tokens)) == tokens == ["I", "ca", "n't", "."]
    before = tokens.spaces, tokens.offsets, tokens.norms
    tokens[:2] = ["Someone"]
    for kept in (tokens, pickle.loads(pickle.dumps(tokens))):
        assert (kept.spaces, kept.offsets, kept.norms) == before


def test_results_outlast_the_table_of_words(tokenizer):
    texts = [" ".join(f"w{i}x{j}" for j in range(1000)) for i in range(450)]
    results = list(tokenizer.pipe(texts))
    assert results == [text.split() for text in texts]
    assert len(tokenizer._client._connection.table.values) < 200_000  # so it has started again


def test_a_text_far_larger_than_any_pipe(tokenizer):
    tokens = tokenizer("Don't stop " * 1_000_000)
    assert (len(tokens), tokens[-3:]) == (3_000_000, ["Do", "n't", "stop"])
    assert tokenizer("Don't") == ["Do", "n't"]


def test_a_source_may_wait_for_each_answer(tokenizer):
    waiting, answers = queue.SimpleQueue(), []
    waiting.put("a")
    for tokens in tokenizer.pipe(iter(lambda: waiting.get(timeout=10), None)):
        answers.append(tokens)
        waiting.put(f"{tokens[-1]} b{len(answers)}" if len(answers) < 3 else None)
    assert answers == [["a"], ["a", "b1"], ["b1", "b2"]]

    growing = ["a"]
    for tokens in tokenizer.pipe(growing):
        growing += [tokens[0] + "a"] * (len(growing) < 3)
    assert growing == ["a", "aa", "aaa"]


def test_what_is_sent_in_batches(tokenizer, monkeypatch):
    requests, exchange = [], _client.Client._exchange
    monkeypatch.setattr(_client.Client, "_exchange", lambda *args: requests.append(1) or exchange(*args))
    texts = ["a\n"] * 6
    for source, batch_size, expected in [
        (texts, None, 1),
        (np.array(texts), None, 1),
        (io.StringIO("".join(texts)), None, 1),
        ((text for text in texts), None, 6),
        ((text for text in texts), 4, 2),
    ]:
        requests.clear()
        assert list(tokenizer.pipe(source, batch_size)) == [["a", "\n"]] * 6
        assert len(requests) == expected


def test_streams_may_be_abandoned_nested_and_interleaved(tokenizer):
    endless, other = tokenizer.pipe((f"a{i}" for i in count()), batch_size=3), tokenizer.pipe(["x y"] * 9, batch_size=2)
    assert list(islice(zip(endless, other, strict=False), 4)) == [([f"a{i}"], ["x", "y"]) for i in range(4)]
    nested = tokenizer.pipe(" ".join(reversed(tokens)) for tokens in tokenizer.pipe(["a b", "c d"]))
    assert list(nested) == [["b", "a"], ["d", "c"]]
    tokenizer.close()
    assert list(islice(endless, 3)) == [["a4"], ["a5"], ["a6"]]


def test_threads_get_their_own_answers(tokenizer):
    docs = SpacyTokenizer(spacy.blank("en").vocab)

    def work(thread):
        texts = [f"t{thread} n{thread}x{i}" for i in range(150)]
        assert list(tokenizer.pipe(texts, batch_size=7)) == list(map(tokenizer, texts)) == list(map(str.split, texts))
        assert [doc.text for doc in docs.pipe(texts, batch_size=3)] == texts

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(8)))


@pytest.mark.parametrize(
    ("bad", "error", "message"),
    [
        (None, TypeError, "text 2 must be a str, not None; leave out"),
        (b"a", TypeError, "text 2 must be a str, not bytes; decode"),
        ({"text": "a"}, TypeError, "text 2 must be a str, not dict; pass the field"),
        (["a"], TypeError, "text 2 must be a str, not list"),
        ("a\ud800", UnicodeEncodeError, "position 1: text 2 has a lone surrogate"),
        ("\udcff", UnicodeEncodeError, "text 2 has a lone surrogate"),
        ("x" * 100, CorpusError, "text 2: the text has 100 bytes, and the limit is 99"),
    ],
)
def test_a_bad_text_is_named_after_those_before_it(tokenizer, bad, error, message, monkeypatch):
    tokenizer("")
    monkeypatch.setattr(_client, "_MAX_REQUEST_BYTES", 100)
    stream = tokenizer.pipe(["a", "b", bad, "c"])
    assert [next(stream), next(stream)] == [["a"], ["b"]]
    with pytest.raises(error, match=message):
        next(stream)
    assert tokenizer("d") == ["d"]


def test_a_source_that_fails_loses_no_text(tokenizer):
    stream = tokenizer.pipe((str(6 // n) for n in (3, 2, 0)), batch_size=10)
    assert [next(stream), next(stream)] == [["2"], ["3"]]
    with pytest.raises(ZeroDivisionError):
        next(stream)


def test_a_stream_that_was_interrupted_skips_no_text(tokenizer, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    for either in (tokenizer, SpacyTokenizer(spacy.blank("en").vocab)):
        stream = either.pipe(list("abcdef"), batch_size=3)
        next(stream)
        with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
            patched.setattr(_blocks.Table, "look_up", interrupt)
            next(stream)
        assert list(stream) == []  # the tokens of "d" would pass for those of "b"


def test_wrong_arguments_are_named(tokenizer, tmp_path):
    for call, error, message in [
        (lambda: tokenizer(["a", "b"]), TypeError, "give several texts to pipe"),
        (lambda: tokenizer(spacy.blank("en")("a")), TypeError, "pass its .text"),
        (lambda: tokenizer.pipe("a b"), TypeError, "not one str"),
        (lambda: tokenizer.pipe({"text": "a"}), TypeError, "not a dict"),
        (lambda: tokenizer.pipe(["a"], batch_size=0), ValueError, "batch_size"),
        (lambda: Tokenizer(None), TypeError, "must be a string or a path, not None"),
        (lambda: Tokenizer(""), CorpusError, "is empty"),
        (lambda: Tokenizer("qq"), CorpusError, "qq"),
        (lambda: Tokenizer("English"), CorpusError, "give a language's code"),
        (lambda: Tokenizer(tmp_path), CorpusError, "no file named tokenizer"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_rules_from_a_path_are_read_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("de").mkdir()
    Path("de/own.rules").write_text("extends en\ncases\n    gim=give me\n")
    tokenizer = Tokenizer(Path("de"))  # a Path is never a language
    Path("de/own.rules").unlink()
    tokenizer.close()
    for copy in (tokenizer, pickle.loads(pickle.dumps(tokenizer))):
        assert (copy("gimme €"), copy("gimme €").norms) == (["gim", "me", "€"], ["give", "me", "$"])


def test_the_package_imports_little_and_needs_no_spacy():
    script = """
import sys, corpuspack
assert not {"numpy", "spacy", "importlib.metadata"} & set(sys.modules)
assert corpuspack.Tokenizer()("a.") and corpuspack.Corpus(sys.argv[1])[0].tokens and corpuspack.Vectors
assert "spacy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, Path(__file__).parents[2] / "testdata/golden/v1"], check=True)
