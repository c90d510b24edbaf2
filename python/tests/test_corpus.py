"""These need the package installed, and runpipeline on the PATH or in CORPUSPACK_BINARY."""

import json
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import spacy
from corpuspack import Corpus, CorpusError
from corpuspack.reader import create_reader
from spacy.tokens import DocBin
from spacy.training import Corpus as SpacyCorpus

TESTDATA = Path(__file__).parents[2] / "testdata"
GOLDEN = TESTDATA / "golden"
RECORDS = [json.loads(line) for line in (GOLDEN / "tokens.jsonl").read_bytes().splitlines()]
TOKENS = [record["tokens"] for record in RECORDS]


def job(source, output, *flags):
    binary = os.environ.get("CORPUSPACK_BINARY", "runpipeline")
    subprocess.run([binary, "--quiet", "--input", source, "--output", output, *flags], check=True)
    return output


def describe(doc):
    attrs = ["ORTH", "SPACY", "NORM", "LEMMA", "TAG", "HEAD", "DEP", "ENT_IOB", "ENT_TYPE", "SENT_START"]
    return doc.to_array(attrs).tolist(), doc.cats, {key: [s.text for s in group] for key, group in doc.spans.items()}


@pytest.mark.parametrize("folder", ["v1", "v1-pack"])
def test_in_order_by_index_and_by_id(folder):
    with Corpus(GOLDEN / folder) as corpus:
        tokens, docs = corpus.tokens, corpus.docs(spacy.blank("en").vocab)
        assert list(tokens) == TOKENS == [[token.text for token in doc] for doc in docs]
        assert [tokens[np.int64(i)] for i in range(-len(tokens), 0)] == TOKENS
        assert [docs[i].user_data["id"] for i in range(len(docs))] == [record["id"] for record in RECORDS]
        assert tokens.find("no such id") == tokens.find("") == docs.find("no such id") == []
        assert tokens.find(RECORDS[3]["id"]) == [TOKENS[3]]
        with pytest.raises(IndexError):
            tokens[len(TOKENS)]


def test_docs_of_a_pack_are_spacys_own():
    vocab = spacy.blank("en").vocab
    expected = list(DocBin().from_disk(TESTDATA / "annotated.spacy").get_docs(vocab))
    docs = list(Corpus(GOLDEN / "v1-annotated.pack").docs(spacy.blank("en").vocab))[: len(expected)]
    assert list(map(describe, docs)) == list(map(describe, expected))


def test_odd_ids_and_texts(tmp_path):
    ids, text = ["a\nb", "-x", "", "c\r", "é", "é"], 'x, "spaces": [ \u2028 \\ \x85'
    source = tmp_path / "a.jsonl"
    source.write_text("".join(json.dumps({"id": id, "text": text}) + "\n" for id in ids))
    corpus, nlp = Corpus(job(source, tmp_path / "out", "--format", "pack")), spacy.blank("en")
    for id in ids:
        assert corpus.tokens.find(id) == [[token.text for token in nlp(text)]] * ids.count(id)
        assert [doc.text for doc in corpus.docs(nlp.vocab).find(id)] == [text] * ids.count(id)


def send_all(tokens, queue):
    queue.put([tokens[i] for i in range(len(tokens))])


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_and_threads_get_their_own_answers(method):
    tokens, context = Corpus(GOLDEN / "v1-pack").tokens, multiprocessing.get_context(method)
    assert tokens[0] == TOKENS[0]
    queue = context.Queue()
    worker = context.Process(target=send_all, args=(tokens, queue))
    worker.start()
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(tokens.__getitem__, list(range(len(TOKENS))) * 20)) == TOKENS * 20
    assert queue.get(timeout=60) == TOKENS
    worker.join()
    assert tokens[1] == TOKENS[1]


def test_faults_give_the_binarys_message(tmp_path):
    with pytest.raises(CorpusError, match="check the path"):
        Corpus(tmp_path / "absent")
    with pytest.raises(CorpusError, match="the path is empty"):
        Corpus("")
    with pytest.raises(CorpusError, match="CORPUSPACK_BINARY"):
        Corpus(GOLDEN / "v1", binary=tmp_path / "absent")
    folder = shutil.copytree(GOLDEN / "v1", tmp_path / "damaged")
    shard = min(folder.glob("*.spacy"))
    shard.write_bytes(shard.read_bytes()[:-9])
    corpus = Corpus(folder)
    for read in (lambda: list(corpus.tokens), lambda: corpus.tokens[0], lambda: corpus.tokens[0]):
        with pytest.raises(CorpusError, match=shard.name):
            read()
    with pytest.raises(CorpusError, match="without --token-rows"):
        len(corpus.token_rows)


def test_token_rows_spell_the_tokens(tmp_path):
    corpus = Corpus(job(TESTDATA / "corpus", tmp_path, "--token-rows", "--shard-size", "1KB", "--max-rows", "50"))
    rows = pickle.loads(pickle.dumps(corpus.token_rows))
    assert len(corpus.manifest["shards"]) > 1
    assert (len(rows.words), rows.unknown_row, rows.padding_row) == (50, 50, 51)
    expected = [[rows.words.index(word) if word in rows.words else 50 for word in words] for words in TOKENS]
    assert [document.tolist() for document in rows] == expected
    assert rows.pad([rows[0][:2], rows[1][:1]]).tolist() == [expected[0][:2], [expected[1][0], 51]]


def test_vectors_are_the_means_of_the_rows():
    lines = (TESTDATA / "vectors.txt").read_text(encoding="utf-8").splitlines()
    corpus = Corpus(GOLDEN / "v1-vectors")
    width = corpus.vectors.width
    table = np.array([line.split()[-width:] for line in lines[-corpus.token_rows.unknown_row :]] + [[0] * width], "f")
    for vector, rows in zip(corpus.vectors, corpus.token_rows, strict=True):
        np.testing.assert_allclose(vector, table[rows].sum(axis=0) / max(len(rows), 1), atol=1e-5)


@pytest.mark.parametrize("settings", [{}, {"max_length": 20}, {"gold_preproc": True}, {"limit": 3}])
def test_examples_are_those_of_spacys_reader(tmp_path, settings):
    flags = ["--input", TESTDATA / "labelled.jsonl", "--sentences"]
    docbins = job(TESTDATA / "corpus", tmp_path / "docbins", *flags)
    packs = job(docbins, tmp_path / "packs", "--format", "pack")
    ours = list(create_reader(str(packs), **settings)(spacy.blank("en")))
    theirs = list(SpacyCorpus(docbins, **settings)(spacy.blank("en")))
    assert ours
    assert [describe(example.reference) for example in ours] == [describe(example.reference) for example in theirs]
    assert [example.predicted.text for example in ours] == [example.predicted.text for example in theirs]
    if "gold_preproc" not in settings:  # under which spaCy forgets the norms of special cases
        assert [describe(example.predicted) for example in ours] == [describe(example.predicted) for example in theirs]


def test_a_prediction_starts_without_the_answers():
    examples = list(create_reader(str(GOLDEN / "v1-training" / "train"))(spacy.blank("en")))
    assert any(example.reference.ents for example in examples) and all(example.reference.cats for example in examples)
    assert not any(example.predicted.has_annotation("ENT_IOB") or example.predicted.cats for example in examples)
    with pytest.raises(CorpusError, match="give train or dev"):
        list(create_reader(str(GOLDEN / "v1-training"))(spacy.blank("en")))


def test_spacy_train_finds_the_reader(tmp_path):
    packs = job(TESTDATA / "labelled.jsonl", tmp_path / "packs", "--cats-key", "label", "--format", "pack")
    spacy.cli.init_config(lang="en", pipeline=["textcat"]).to_disk(tmp_path / "config.cfg")
    command = [sys.executable, "-m", "spacy", "train", tmp_path / "config.cfg", "--output", tmp_path]
    for side in ("train", "dev"):
        command += [f"--paths.{side}", packs, f"--corpora.{side}.@readers", "corpuspack.Corpus.v1"]
    subprocess.run([*command, "--training.max_steps", "20", "--training.eval_frequency", "20"], check=True)
    assert json.loads((tmp_path / "model-last" / "meta.json").read_bytes())["performance"]["cats_score"] == 1


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_tables(kind, tmp_path):
    vocab = spacy.blank("en").vocab
    with Corpus(GOLDEN / f"v1-{kind}") as corpus:
        assert len(corpus) == len(TOKENS)
        for read in [lambda: list(corpus.tokens), lambda: corpus.tokens[0], lambda: corpus.docs(vocab).find("bread")]:
            with pytest.raises(CorpusError, match=r"has no tokens.*--attrs ORTH"):
                read()
    with Corpus(job(GOLDEN / f"v1-{kind}", tmp_path / "out", "--format", kind, "--attrs", "ORTH")) as corpus:
        assert list(corpus.tokens) == TOKENS
    with Corpus(GOLDEN / f"v1-{kind}-annotated") as table, Corpus(GOLDEN / "v1-annotated.pack") as pack:
        assert list(map(describe, table.docs(vocab))) == list(map(describe, pack.docs(vocab)))
