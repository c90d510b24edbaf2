"""Print what spaCy's tokenizers and vocabularies do, as JSON.

Usage: languages.py every FOLDER SAMPLES     save each language in FOLDER, and tokenize SAMPLES/CODE.txt and more
       languages.py customised FOLDER        the same for tokenizers that are changed as spaCy's manual shows
       languages.py attributes CODE WORDS    the lexical attributes of a JSON list of words
       languages.py sentences FOLDER         how many documents of an output folder differ from the Sentencizer
"""

import json
import random
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from compare import stored_docs
from spacy.lang import char_classes as classes
from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.symbols import NAMES, NORM, ORTH
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex
from texts import WORDS, random_strings

LANGUAGES = """af am ar az bg bn bo ca cs da de dsb el en es et eu fa fi fo fr ga gd grc gu he hi hr hsb ht hu
hy id is it kmr kn ky la lb lg lij lt lv mk ml mr ms nb ne nl nn pl pt ro ru sa si sk sl sq sr sv ta te ti tl
tn tr tt uk ur xx yo""".split()
BUILT_IN = ["xx", "de", "es", "it", "pt"]
FLAGS = [flag for flag in range(1, 19) if flag != 13]


def example(node: tuple[object, object], rng: random.Random) -> str:
    """Return a text that part of a parsed pattern is likely to match, with what it looks for around it."""
    operator: str = str(node[0])
    value: Any = node[1]
    match operator:
        case "LITERAL":
            return chr(value)
        case "RANGE":
            return chr(rng.choice([*value, rng.randint(*value)])).encode(errors="replace").decode()
        case "IN":
            return example(rng.choice(value[: rng.choice([3, 1000])]), rng)
        case "BRANCH":
            return examples(rng.choice(value[1]), rng)
        case "SUBPATTERN" | "ASSERT" | "ASSERT_NOT":
            return examples(value[-1], rng)
        case "MAX_REPEAT" | "MIN_REPEAT":
            return "".join(examples(value[2], rng) for _ in range(min(value[0] + rng.randint(0, 2), value[1])))
        case "AT":
            return ""
        case _:
            return rng.choice("a1é_")


def examples(nodes: list[tuple[object, object]], rng: random.Random) -> str:
    return "".join(example(node, rng) for node in nodes)


def own_affixes(tokenizer: Tokenizer, count: int) -> Iterator[str]:
    rng = random.Random(1)
    parser: Any = sys.modules["re._parser"]
    for name in ["prefix_search", "suffix_search", "infix_finditer", "token_match"]:
        if method := getattr(tokenizer, name):
            parsed = parser.parse(method.__self__.pattern)
            yield from (examples(parsed, rng) for _ in range(count))


def describe(nlp: Language, path: Path, prose: str, count: int) -> dict[str, object]:
    """Save a pipeline, and tokenize as it does once it is loaded again."""
    nlp.to_disk(path)
    tokenizer: Any = spacy.blank(nlp.lang or "").tokenizer
    tokenizer.from_disk(path / "tokenizer")
    affixes = list(own_affixes(tokenizer, count // 4))
    words = WORDS + prose.split()[:50]
    texts = [prose, "xx<ab>yy <br/>a", " ".join(tokenizer.rules), *affixes]
    texts += [*random_strings(tokenizer, count, words), *random_strings(tokenizer, count, words + affixes)]
    # A norm counts where it is the token's own, and not its word's.
    tokens = [[f"{t.text}|{t.norm_ * (t.norm != t.lex.norm)}|{t.whitespace_}" for t in tokenizer(x)] for x in texts]
    plain = {t.text: t.lex.norm_ for case in tokenizer.rules for t in tokenizer(case)}
    return {"Texts": texts, "Tokens": tokens, "Norms": plain}


def every(folder: str, samples: str) -> dict[str, object]:
    def prose(code: str) -> str:
        sample = Path(samples, f"{code}.txt")
        return sample.read_text(encoding="utf-8") if sample.exists() else ""

    return {
        code: describe(spacy.blank(code), Path(folder, code), prose(code), 10_000 if code in BUILT_IN else 400)
        for code in LANGUAGES
    }


def customised(folder: str) -> dict[str, object]:
    extended: Any = spacy.blank("en")
    extended.tokenizer.add_special_case("gimme", [{ORTH: "gim", NORM: "give"}, {ORTH: "me"}])
    extended.tokenizer.add_special_case("...gimme...?", [{"orth": "...gimme...?", "NORM": "please"}])
    extended.tokenizer.add_special_case("New York", [{"ORTH": "New York"}])
    extended.tokenizer.suffix_search = compile_suffix_regex([*extended.Defaults.suffixes, r"-+$"]).search
    extended.tokenizer.prefix_search = compile_prefix_regex(extended.Defaults.prefixes[1:]).search
    extended.tokenizer.token_match = re.compile(r"(?i)^[#@]\w+$").match

    hyphens: Any = spacy.blank("en")
    infixes = [infix for infix in hyphens.Defaults.infixes if classes.HYPHENS not in infix]
    hyphens.tokenizer.infix_finditer = compile_infix_regex([*infixes, r"\B_\b"]).finditer
    hyphens.tokenizer.faster_heuristics = False
    hyphens.tokenizer.rules = {text: case for text, case in hyphens.tokenizer.rules.items() if "'" not in text}

    fresh: Any = spacy.blank("xx")
    fresh.tokenizer = Tokenizer(
        fresh.vocab,
        rules={":)": [{ORTH: ":)"}], "a~b": [{ORTH: "a"}, {ORTH: "~b"}]},
        prefix_search=re.compile(r"^[\[(\"']").search,
        suffix_search=re.compile(r"[\])\"']$").search,
        infix_finditer=re.compile(r"[-~]").finditer,
        url_match=re.compile(r"^https?://").match,
    )
    prose = "gimme New York's (gimme) ...gimme...? mother-in-law-- #Tag, @me http://a-b a~b"
    pipelines = {"extended": extended, "hyphens": hyphens, "fresh": fresh}
    return {name: describe(nlp, Path(folder, name), prose, 4000) for name, nlp in pipelines.items()}


def attributes(code: str, words: str) -> list[str]:
    vocab = spacy.blank(code).vocab
    described = []
    for word in json.loads(Path(words).read_text(encoding="utf-8")):
        lex: Any = vocab[word]
        flags = [NAMES[flag] for flag in FLAGS if lex.check_flag(flag)]
        strings = [lex.lower_, lex.norm_, lex.shape_, lex.prefix_, lex.suffix_]
        described.append(" ".join([str(lex.orth), *strings, str(len(word)), *flags]))
    return described


def sentences(folder: str) -> dict[str, int]:
    sentencizer, documents, differing = Sentencizer(), 0, 0
    for doc in stored_docs(Path(folder)):
        fresh = sentencizer(Doc(doc.vocab, words=doc.to_array("ORTH").tolist()))
        documents += 1
        differing += not np.array_equal(doc.to_array("SENT_START"), fresh.to_array("SENT_START"))
    return {"documents": documents, "differing": differing}


if __name__ == "__main__":
    commands: list[Callable[..., object]] = [every, customised, attributes, sentences]
    json.dump({command.__name__: command for command in commands}[sys.argv[1]](*sys.argv[2:]), sys.stdout)
