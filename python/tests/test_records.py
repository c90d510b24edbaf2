"""A corpus as a notebook uses it: records, indexes, arrays and labels."""

import json
import pickle
import random
from pathlib import Path

import corpuspack
import numpy as np
import pytest
import spacy
from corpuspack import Corpus, CorpusError
from spacy.tokens import DocBin, Span

TESTDATA = Path(__file__).parents[2] / "testdata"
GOLDEN = TESTDATA / "golden"


pytestmark = pytest.mark.filterwarnings("ignore:.*(sorted by label|has rows for only)")


@pytest.fixture(scope="module")
def topics(tmp_path_factory):
    flags = {"cats_key": "topic", "ents_key": "spans", "vectors": TESTDATA / "vectors.txt", "token_rows": True}
    folder = tmp_path_factory.mktemp("topics")
    with corpuspack.run(TESTDATA / "topics.jsonl", folder, holdout=0.1, shard_size="2KB", **flags) as corpus:
        yield corpus


@pytest.mark.parametrize("name", ["v1", "v1-pack", "v1-annotated.pack", "v1-parquet-annotated", "v1-training"])
def test_records_have_what_the_docs_have(name):
    def spans(group):
        return [(s.start_char, s.end_char, s.label_, s.kb_id_, s.id_) for s in group]

    with Corpus(GOLDEN / name) as corpus:
        records = list(corpus)
        assert records == corpus[:] and records[-1] in corpus
        for record, doc in zip(records, corpus.docs(spacy.blank("en").vocab), strict=True):
            assert (record.text, record.tokens, record.cats) == (doc.text, [token.text for token in doc], doc.cats)
            assert record.spaces == [bool(token.whitespace_) for token in doc]
            assert (record.ents or []) == spans(doc.ents)
            assert record.spans == {key: spans(group) for key, group in doc.spans.items()}
            assert record.id == doc.user_data.get("id", record.id)


@pytest.mark.parametrize("kind", ["docbin", "pack", "jsonl", "parquet"])
def test_metadata_keeps_any_name(tmp_path, kind):
    meta = {"text": 1, "cats": [2], "meta": {"id": None}, "tokens": "é\n", "ents": 1.5}
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "a\nb", "body": "Hi there"} | meta) + '\n{"body": ""}\n')
    corpus = corpuspack.run(tmp_path / "a.jsonl", tmp_path / "out", text_key="body", format=kind)
    first, empty = corpus
    assert (first.id, first.text, first.meta, first.cats, first.ents) == ("a\nb", "Hi there", meta, {}, None)
    assert (first.tokens, empty.tokens) == ((["Hi", "there"], []) if kind in ("docbin", "pack") else (None, None))
    assert corpus.find("a\nb") == [first] and corpus.find("a") == []


def test_every_form_takes_every_index(topics):
    train = topics.train
    mask = np.arange(len(train)) % 50 == 1
    for form in (train, train.tokens, train.token_rows, train.vectors, train.labelled_rows()):
        everything = list(form)
        for index in (slice(3, 9, 2), slice(None, -4, -1), slice(9, 3), [5, -1, 5], [], range(2), mask, list(mask)):
            expected = [everything[i] for i in np.arange(len(form))[index]]
            np.testing.assert_equal(list(form[index]), expected)
        np.testing.assert_equal(list(form[np.array([7])]), [form[np.int32(7)]])
        for index, error, message in [
            ("food-1", TypeError, r"not str; use find\(\)"),
            (1.0, TypeError, "not float"),
            ([[1]], TypeError, "not list"),
            ([0, len(form)], IndexError, f"there is no document {len(form)}"),
            ([True], IndexError, "the mask has 1 values"),
        ]:
            with pytest.raises(error, match=message):
                form[index]


def test_vectors_serve_as_an_array(topics):
    vectors = pickle.loads(pickle.dumps(topics.train.vectors))
    matrix = np.stack(list(vectors))
    assert len(topics.train.manifest["shards"]) > 2
    assert (vectors.shape, vectors.dtype, vectors.nbytes) == (matrix.shape, matrix.dtype, matrix.nbytes)
    for use in [
        np.asarray,
        lambda v: np.asarray(v, dtype=float),
        lambda v: (v @ v[0], v[0] @ v.T, 1 - v * 2, v == 0),
        lambda v: (v.mean(axis=0), np.linalg.norm(v, axis=1), np.vstack([v, v])),
        lambda v: (v[2, 1], v[:, 0], v[3:7, 1:], v[[4, 90], [0, 1]], v[[4, 90], :2], v[..., 1], v[None], v[:, None]),
        lambda v: (v[0, None, [1, 2]], v[True], v[()]),
    ]:
        np.testing.assert_equal(use(vectors), use(matrix))
    with pytest.raises(TypeError, match="cannot be changed"):
        vectors += 1
    with pytest.raises(ValueError, match="read-only"):
        vectors.sort()


def test_labels_stand_beside_their_rows(topics):
    for side in (topics.train, topics.dev):
        docs = list(side.docs(spacy.blank("en").vocab))
        cats, ents = pickle.loads(pickle.dumps(side.labelled_rows())), side.labelled_rows("ents")
        assert (cats.labels, ents.labels) == (sorted(docs[0].cats), topics.train.labelled_rows("ents").labels)
        rows, scores = cats.pad(cats[:])
        assert rows.tolist() == side.token_rows.pad(side.token_rows[:]).tolist() == ents.pad(ents[:])[0].tolist()
        assert scores.tolist() == [[doc.cats[label] for label in cats.labels] for doc in docs]
        for tags, doc in zip(ents.pad(ents[:])[1], docs, strict=True):
            expected = [f"{token.ent_iob_}-{token.ent_type_}".rstrip("-") for token in doc]
            assert [ents.labels[tag] for tag in tags[: len(doc)]] == expected and (tags[len(doc) :] == -100).all()
    chosen = topics.dev.labelled_rows("cats", ["new", *cats.labels[::-1]])
    np.testing.assert_equal(chosen[0][1], [np.nan, *scores[0][::-1]])


@pytest.mark.parametrize("kind", ["docbin", "pack"])
def test_tokens_that_are_not_annotated_are_not_outside(tmp_path, kind):
    nlp = spacy.blank("en")
    partly, wholly, unread = nlp.pipe(["Oslo is by Bergen", "Oslo too", "Not read"])
    partly.set_ents([Span(partly, 0, 1, "CITY")], missing=[partly[3:]])
    wholly.set_ents([Span(wholly, 0, 1, "CITY")])
    DocBin(docs=[wholly, partly, unread]).to_disk(tmp_path / "a.spacy")
    examples = corpuspack.run(tmp_path / "a.spacy", tmp_path / "out", token_rows=True, format=kind).labelled_rows(
        "ents"
    )
    assert [tags.tolist() for _, tags in examples] == [[1, 0], [1, 0, 0, -100], [-100, -100]]


@pytest.mark.parametrize("holdout", [None, 0.2])
def test_a_folder_that_was_replaced_is_not_mixed_with_the_old_one(tmp_path, holdout):
    flags = {"vectors": TESTDATA / "vectors.txt", "token_rows": True, "holdout": holdout}
    whole = corpuspack.run(TESTDATA / "topics.jsonl", tmp_path, **flags)
    old = whole.train if holdout else whole
    first, vectors = whole[0], old.vectors
    corpuspack.run(TESTDATA / "topics.jsonl", tmp_path, force=True, **flags)
    assert whole[0] == old[0] == first  # the same job has made the same shards
    corpuspack.run(TESTDATA / "topics.jsonl", tmp_path, force=True, shuffle=True, **flags)
    for read in (
        lambda: whole[0],
        lambda: list(old),
        lambda: old.token_rows,
        lambda: vectors[0],
        lambda: old.search("a"),
    ):
        with pytest.raises(CorpusError, match="has changed since it was opened; open it again"):
            read()


def test_a_folder_stays_open_through_an_append(tmp_path):
    old = corpuspack.run(TESTDATA / "corpus", tmp_path, dedup="exact")
    records = list(old)
    assert len(corpuspack.run(TESTDATA / "topics.jsonl", tmp_path, append=True)) > len(old)
    assert old[:] == records


@pytest.mark.parametrize("manifest", ["[1]", '{"shards": 3}', '{"parts": [{}]}'])
def test_docbins_beside_another_programs_manifest(tmp_path, manifest):
    DocBin(docs=[spacy.blank("en")("Hi there")]).to_disk(tmp_path / "a.spacy")
    (tmp_path / "manifest.json").write_text(manifest)
    assert Corpus(tmp_path)[0].tokens == ["Hi", "there"]


def test_a_folder_named_train_below_another_programs_manifest(tmp_path):
    (tmp_path / "manifest.json").write_text("not JSON")
    corpus = corpuspack.run(TESTDATA / "topics.jsonl", tmp_path / "train", ents_key="spans", token_rows=True)
    assert corpus.labelled_rows("ents").labels[0] == "O"


def test_a_random_sample(topics):
    assert random.Random(1).sample(topics, 3) == random.Random(1).sample(list(topics), 3)
    assert random.Random(1).sample(topics.tokens, 3) == random.Random(1).sample(list(topics.tokens), 3)


def test_reprs_say_what_is_there(topics):
    assert repr(Corpus(GOLDEN / "v1-training")).endswith(
        "v1-training': 12 documents, 105 tokens, docbin; with cats, ents, train (6), dev (6)>"
    )
    assert "vectors, token_rows" in repr(topics.dev) and "as token lists" in repr(topics.tokens)
    assert f"shape {topics.dev.vectors.shape}" in repr(topics.dev.vectors)
    record = Corpus(GOLDEN / "v1")[0]
    record.text *= 1000
    assert repr(record).startswith("Record(id='lighthouse', text=") and len(repr(record)) < 700


def test_wrong_arguments_are_named(topics):
    plain = Corpus(GOLDEN / "v1-vectors")
    assert not hasattr(plain, "train")
    for call, error, message in [
        (lambda: Corpus(["a", "b"]), TypeError, "must be a string or a path, not list"),
        (lambda: plain.docs(spacy.blank("en")), TypeError, "nlp.vocab, not English"),
        (lambda: plain.find(["a"]), TypeError, "one id"),
        (lambda: plain.find(plain[0]), TypeError, "one id"),
        (lambda: "bread" in plain, TypeError, "use find"),
        (lambda: plain[0, 1], TypeError, "in a list"),
        (lambda: plain.dev, CorpusError, "--holdout"),
        (lambda: plain.labelled_rows(), CorpusError, "--cats-key"),
        (lambda: topics.labelled_rows(), CorpusError, "open train or dev"),
        (lambda: topics.dev.labelled_rows("tags"), ValueError, "'cats' or 'ents'"),
        (lambda: topics.dev.labelled_rows("cats", ["food"]), CorpusError, "has the label 'sport'"),
    ]:
        with pytest.raises(error, match=message):
            call()
