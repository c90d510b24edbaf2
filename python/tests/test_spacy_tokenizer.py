"""The tokenizer in a spaCy pipeline. One test needs CORPUSPACK_MODELS, as docs/testing.md describes it."""

import copy
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from corpuspack import CorpusError, Tokenizer
from corpuspack.spacy_tokenizer import SpacyTokenizer, replace_tokenizer
from spacy.training import Example

TESTDATA = Path(__file__).parents[2] / "testdata"
TEXTS = [
    *(json.loads(line)["text"] for name in ("topics", "pages") for line in (TESTDATA / f"{name}.jsonl").open("rb")),
    *[
        "",
        " ",
        "x:) Can’t we, y'all?\n\n“It's gonna cost €5 -- or US$6 in N.Y.”",
        ":) cos I'm at http://a.org/b-c, gimme",
    ],
]

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def config(**settings):
    return {"nlp": {"tokenizer": {"@tokenizers": "corpuspack.Tokenizer.v1", **settings}}}


def describe(docs):
    attrs = ["ORTH", "SPACY", "NORM", "LEMMA", "TAG", "POS", "HEAD", "DEP", "ENT_IOB", "ENT_TYPE"]
    # spaCy's tokenizer forgets that the first token starts a sentence if its second pass rewrites that token.
    return [(doc.to_array(attrs).tolist(), doc.to_array("SENT_START").tolist()[1:]) for doc in docs]


def test_a_trained_pipeline_predicts_the_same():
    model = Path(os.environ["CORPUSPACK_MODELS"], "en_core_web_sm", "en_core_web_sm-3.8.0")
    expected = describe(spacy.load(model).pipe(TEXTS))
    nlp = spacy.load(model, config=config())
    assert isinstance(nlp.tokenizer, SpacyTokenizer)
    assert describe(nlp.pipe(TEXTS)) == describe(nlp.pipe(nlp.tokenizer.pipe(TEXTS))) == expected


def test_a_config_needs_no_import():
    script = f"import spacy; print(*spacy.blank('de', config={config()})('z.B. hier.'))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "z.B. hier .\n"


def test_rules_from_a_path_survive_every_kind_of_copy(tmp_path):
    rules = tmp_path / "own.rules"
    rules.write_text("extends en\ncases\n    gim=give me\n")
    nlp = spacy.blank("en", config=config(rules=str(rules)))
    nlp.to_disk(tmp_path / "model")
    rules.unlink()
    expected = describe(nlp.pipe(TEXTS))
    assert [token.norm_ for token in nlp("gimme")] == ["give", "me"]

    plain = shutil.copytree(tmp_path / "model", tmp_path / "plain")
    spacy.blank("en").config.to_disk(plain / "config.cfg")
    for other in [
        spacy.load(tmp_path / "model"),
        spacy.load(plain),
        spacy.blank("en", config=config()).from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
        copy.deepcopy(nlp),
    ]:
        assert describe(other.pipe(TEXTS)) == expected
    assert describe(nlp.pipe(TEXTS, n_process=2, batch_size=20)) == expected
    assert describe(nlp.pipe(TEXTS)) == expected
    assert Tokenizer(tmp_path / "model")("gimme") == ["gim", "me"]


def test_a_customised_tokenizer_is_replaced_with_its_rules(tmp_path):
    nlp = spacy.blank("en")
    nlp.tokenizer.add_special_case("gimme", [{"ORTH": "gim"}, {"ORTH": "me"}])
    nlp.tokenizer.infix_finditer = re.compile("(?i)O").finditer
    expected = describe(nlp.pipe(TEXTS))
    replace_tokenizer(nlp).to_disk(tmp_path)
    for ours in (nlp, spacy.load(tmp_path)):
        assert isinstance(ours.tokenizer, SpacyTokenizer)
        assert describe(ours.pipe(TEXTS)) == expected


@pytest.mark.parametrize("rule", [re.compile("a", re.IGNORECASE).match, re.compile("a").fullmatch, str.isupper])
def test_a_rule_that_would_change_is_refused(rule):
    nlp = spacy.blank("en")
    nlp.tokenizer.token_match = rule
    with pytest.raises(CorpusError, match="token_match cannot be saved"):
        replace_tokenizer(nlp)


def test_mistakes_are_named(tmp_path):
    nlp = spacy.blank("en", config=config())
    (tmp_path / "tokenizer").write_bytes(nlp.tokenizer.to_bytes()[:-50])
    for call, error, message in [
        (lambda: nlp.tokenizer.add_special_case("a", []), AttributeError, "cannot be changed in place"),
        (lambda: setattr(nlp.tokenizer, "infix_finditer", None), AttributeError, "cannot be changed in place"),
        (lambda: nlp.tokenizer.from_disk(tmp_path / "tokenizer"), CorpusError, f"{tmp_path}.tokenizer: .*cut short"),
        (lambda: SpacyTokenizer(nlp), TypeError, "nlp.vocab, not English"),
        (lambda: replace_tokenizer(spacy.blank("zh")), CorpusError, "ChineseTokenizer"),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert len(nlp("Don't")) == 2


def test_tokens_are_scored():
    nlp = spacy.blank("en", config=config())
    example = Example.from_dict(nlp("Don't go"), {"words": ["Don't", "go"], "spaces": [True, False]})
    assert nlp.evaluate([example])["token_r"] == 0.5


def test_words_that_a_memory_zone_has_forgotten():
    nlp = spacy.blank("en", config=config())
    stream = nlp.tokenizer.pipe(["Zyzzyva ain't here"] * 3)
    for _ in range(3):
        with nlp.memory_zone():
            assert [token.norm_ for token in next(stream)] == ["zyzzyva", "ai", "not", "here"]
    assert nlp("Zyzzyva").text == "Zyzzyva"
