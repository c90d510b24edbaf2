"""Print what spaCy's tokenizers and vocabularies do, as JSON.

Usage: languages.py every FOLDER SAMPLES     save each language in FOLDER, and tokenize SAMPLES/CODE.txt and more
       languages.py lexicons SAMPLES         each language's stop words, and the attributes of hard words
       languages.py customised FOLDER        the same for tokenizers that are changed as spaCy's manual shows
       languages.py attributes CODE WORDS    the lexical attributes of a JSON list of words
       languages.py sentences FOLDER         how many documents of an output folder differ from the Sentencizer
"""

import importlib
import importlib.util
import json
import random
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType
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
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex, get_lang_class
from spacy.vocab import Vocab, create_vocab
from texts import WORDS, random_strings

LANGUAGES = """af am ar az bg bn bo ca cs da de dsb el en es et eu fa fi fo fr ga gd grc gu he hi hr hsb ht hu
hy id is it kmr kn ky la lb lg lij lt lv mk ml mr ms nb ne nl nn pl pt ro ru sa si sk sl sq sr sv ta te ti tl
tn tr tt uk ur xx yo""".split()
# Every language that corpuspack tokenizes, and those for which it has only a lexicon.
TOKENIZED = [*LANGUAGES, "ko", "zh"]
SEGMENTED = ["ja", "th", "vi"]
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


def blank(code: str) -> Language:
    """Return spacy.blank, except that Korean has the rule-based tokenizer of spaCy's trained pipelines."""
    rule_based = {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}
    return spacy.blank(code, config=rule_based if code == "ko" else {})


def prose_of(code: str, samples: str) -> str:
    """Return a language's sample, if there is one, and spaCy's example sentences."""
    sample, module = Path(samples, f"{code}.txt"), f"spacy.lang.{code}.examples"
    sentences = getattr(importlib.import_module(module), "sentences", []) if importlib.util.find_spec(module) else []
    return (sample.read_text(encoding="utf-8") if sample.exists() else "") + " ".join(sentences)


def hard_texts(nlp: Language, prose: str, count: int) -> list[str]:
    # Chinese has no rules, so its texts come from rules that it must not apply.
    tokenizer: Any = (nlp if isinstance(nlp.tokenizer, Tokenizer) else spacy.blank("xx")).tokenizer
    affixes = list(own_affixes(tokenizer, count // 4))
    words = WORDS + [word[:20] for word in prose.split()[:50]]
    texts = [prose, "xx<ab>yy <br/>a", " ".join(tokenizer.rules), *affixes]
    return [*texts, *random_strings(tokenizer, count, words), *random_strings(tokenizer, count, words + affixes)]


def describe(nlp: Language, path: Path, prose: str, count: int) -> dict[str, object]:
    """Save a pipeline, and tokenize some texts with it. The first is the prose."""
    nlp.to_disk(path)
    tokenizer: Any = nlp.tokenizer
    texts = hard_texts(nlp, prose, count)
    docs = [tokenizer(text) for text in texts]
    # A norm counts where it is the token's own, and not its word's.
    tokens = [[f"{t.text}|{t.norm_ * (t.norm != t.lex.norm)}|{t.whitespace_}" for t in doc] for doc in docs]
    cases = getattr(tokenizer, "rules", {}).values()
    plain = {word: nlp.vocab[word].norm_ for case in cases for token in case if (word := token.get(ORTH))}
    starts = [sentence.start for sentence in Sentencizer()(docs[0]).sents]
    return {"Texts": texts, "Tokens": tokens, "Norms": plain, "SentenceStarts": starts}


def reloaded(nlp: Language) -> Language:
    """Return a pipeline with the tokenizer that spaCy has once it has saved and loaded it."""
    fresh: Any = spacy.blank(nlp.lang or "")
    tokenizer: Any = nlp.tokenizer
    fresh.tokenizer.from_bytes(tokenizer.to_bytes())
    loaded: Language = fresh
    return loaded


def every(folder: str, samples: str) -> dict[str, object]:
    def count(code: str) -> int:
        own, neutral = get_lang_class(code).Defaults, get_lang_class("xx").Defaults
        parts = ["prefixes", "suffixes", "infixes", "token_match"]
        has_patterns = code == "xx" or any(getattr(own, part) != getattr(neutral, part) for part in parts)
        return 10_000 if code in ["xx", "de", "es", "it", "pt"] else 2000 if has_patterns else 400

    return {code: describe(blank(code), Path(folder, code), prose_of(code, samples), count(code)) for code in TOKENIZED}


def strings_in(value: object) -> Iterator[str]:
    """Yield the texts of a module's variable, or those written in its function."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in(list(value.items()))
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from strings_in(item)
    elif isinstance(value, FunctionType):
        yield from strings_in(value.__code__.co_consts)


def hard_words(code: str) -> Iterator[str]:
    """Yield every text in a language's code for lexical attributes, alone and run together with parts of numbers."""
    module = f"spacy.lang.{code}.lex_attrs"
    variables = vars(importlib.import_module(module)) if importlib.util.find_spec(module) else {}
    pools = [sorted(set(strings_in(value))) for name, value in variables.items() if not name.startswith("__")]
    own = [pool for pool in pools if pool]
    for word in (word for pool in own for word in pool):
        yield from (word, word.upper(), unicodedata.normalize("NFD", word), f"-{word}.", f"12{word}", f"1x{word}")
    digits, signs = [*"12٣²①", "10", "2024"], [*"+-±~,./^%º،٫，。 \n", ", "]
    letters = [*"aeIVXLCDMiıſक", "IV", "CM", "th", "ke"]
    rng = random.Random(code)
    for _ in range(3000):
        chosen = rng.choices(
            [digits, signs, letters, *own], [3, 3, 1, *(5 / len(own) for _ in own)], k=rng.randint(1, 4)
        )
        yield "".join(rng.choice(pool) for pool in chosen)


def lexicons(samples: str) -> dict[str, object]:
    answers: dict[str, object] = {}
    for code in TOKENIZED + SEGMENTED:
        defaults, prose = get_lang_class(code).Defaults, prose_of(code, samples)
        words = {*hard_words(code), *defaults.stop_words, *(word.upper() for word in defaults.stop_words)}
        if code in TOKENIZED:
            nlp = blank(code)
            words |= {token.text for text in hard_texts(nlp, prose, 200) for token in nlp.tokenizer(text)}
        vocab = create_vocab(code, defaults)
        described = {word: describe_word(vocab, word) for word in sorted(words) if word and is_settled(word)}
        answers[code] = {"StopWords": sorted(defaults.stop_words), "Words": described}
    return answers


def is_settled(word: str) -> bool:
    """Report whether this Python and Unicode 15.0 agree on the word's characters."""
    return not any(unicodedata.category(c) == "Cn" or c in "\u10fc\ua7f2\ua7f3\ua7f4\uab69" for c in word)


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
    return {name: describe(reloaded(nlp), Path(folder, name), prose, 4000) for name, nlp in pipelines.items()}


def describe_word(vocab: Vocab, word: str) -> str:
    lex: Any = vocab[word]
    flags = [NAMES[flag] for flag in FLAGS if lex.check_flag(flag)]
    strings = [lex.lower_, lex.norm_, lex.shape_, lex.prefix_, lex.suffix_]
    return " ".join([str(lex.orth), *strings, str(len(word)), *flags])


def attributes(code: str, words: str) -> list[str]:
    vocab = spacy.blank(code).vocab
    return [describe_word(vocab, word) for word in json.loads(Path(words).read_text(encoding="utf-8"))]


def sentences(folder: str) -> dict[str, int]:
    sentencizer, documents, differing = Sentencizer(), 0, 0
    for doc in stored_docs(Path(folder)):
        fresh = sentencizer(Doc(doc.vocab, words=doc.to_array("ORTH").tolist()))
        documents += 1
        differing += not np.array_equal(doc.to_array("SENT_START"), fresh.to_array("SENT_START"))
    return {"documents": documents, "differing": differing}


if __name__ == "__main__":
    commands: list[Callable[..., object]] = [every, lexicons, customised, attributes, sentences]
    json.dump({command.__name__: command for command in commands}[sys.argv[1]](*sys.argv[2:]), sys.stdout)
