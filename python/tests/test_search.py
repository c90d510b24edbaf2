"""These need the package installed, and runpipeline on the PATH or in CORPUSPACK_BINARY."""

import json

import corpuspack
import pytest
from corpuspack import CorpusError, Match

PATTERNS = [{"label": "SIZE", "id": "é", "pattern": [{"LIKE_NUM": True}, {"LOWER": "km"}]}]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    records = [{"id": "a", "text": "From New York -- ten km."}, {"id": "b", "text": "NEW YORK, 5 KM"}]
    (folder / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    return corpuspack.run(folder / "in.jsonl", folder / "out", format="pack", quiet=True)


def test_a_phrase(corpus):
    assert list(corpus.search("New York", context=1)) == [Match("a", 0, 1, 3, "", "From ", "New York", " --")]
    assert [found.match for found in corpus.search("new york", lower=True)] == ["New York", "NEW YORK"]
    assert [found.id for found in corpus.search("new york", lower=True, limit=1)] == ["a"]
    assert [corpus[found.index].tokens[found.start : found.end] for found in corpus.search("--")] == [["--"]]


def test_patterns_from_a_list_or_a_file(corpus, tmp_path):
    (tmp_path / "patterns.jsonl").write_text(json.dumps(PATTERNS[0]))
    for patterns in [PATTERNS, iter(PATTERNS), tmp_path / "patterns.jsonl"]:
        found = [(found.match, found.label, found.pattern_id) for found in corpus.search(patterns=patterns)]
        assert found == [("ten km", "SIZE", "é"), ("5 KM", "SIZE", "é")]


def test_mistakes_are_named(corpus):
    for arguments, keywords in [((), {}), (("a",), {"patterns": PATTERNS}), ((PATTERNS,), {})]:
        with pytest.raises(TypeError, match="patterns="):
            corpus.search(*arguments, **keywords)
    for patterns in [PATTERNS[0], ["New York"], [{"LOWER": "a"}], 5]:
        with pytest.raises(TypeError, match="a list of dicts"):
            corpus.search(patterns=patterns)
    with pytest.raises(CorpusError, match="POS"):
        list(corpus.search(patterns=[{"label": "X", "pattern": [{"POS": "NOUN"}]}]))
