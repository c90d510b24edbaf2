"""Write the long word lists of the built-in languages, from the spaCy that is installed.

Usage: python scripts/wordlists/make.py

Each list goes into its language's folder under internal/lang, as a sorted, gzipped text file
that a rule file names with "from". The shorter lists stand in the rule files themselves.
"""

import gzip
import importlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.lang.char_classes import CONCAT_ICONS
from spacy.symbols import NORM, ORTH
from spacy.util import get_lang_class

LANGUAGES = Path(__file__).resolve().parents[2] / "internal" / "lang"

# The lists of over 500 entries, and Gaelic's stop words, some of which a rule file would take for comments.
STOP_WORDS = "de el es fi fr gd grc it lt mk ru th tr tt vi zh".split()
NUMBER_WORDS = "lt ru".split()
WHOLE_WORDS = "gd hu id ms nl sl".split()


def special_cases(code: str) -> dict[str, list[dict[Any, str]]]:
    return get_lang_class(code).Defaults.tokenizer_exceptions


def stop_words(code: str) -> set[str]:
    return get_lang_class(code).Defaults.stop_words


def quoted(word: str) -> str:
    """Spell a word as a rule file does."""
    return json.dumps(word, ensure_ascii=False) if any(c.isspace() for c in word) else word


def number_words(code: str) -> Iterable[str]:
    words: Iterable[str] = importlib.import_module(f"spacy.lang.{code}.lex_attrs")._num_words
    return words


def whole_words(code: str) -> set[str]:
    """Return a language's own special cases of one token and no norm, except those that `respell` makes."""
    cases, neutral = special_cases(code), special_cases("xx")
    words = {text for text, tokens in cases.items() if tokens == [{ORTH: text}]}
    respelled = {word.replace("'", "’") for word in words if "'" in word}
    return {word for word in words - respelled if neutral.get(word) != cases[word]}


def case_lines(code: str) -> Iterable[str]:
    """Return all of a language's special cases, as lines for a `cases` section."""
    for tokens in special_cases(code).values():
        yield " ".join("=".join(quoted(token[key]) for key in (ORTH, NORM) if key in token) for token in tokens)


def write(folder: str, name: str, lines: Iterable[str]) -> None:
    path = LANGUAGES / folder / f"{name}.txt.gz"
    text = "".join(f"{line}\n" for line in sorted(set(lines))).encode()
    # Another zlib gives other bytes, so a list that has not changed is left alone.
    if not path.exists() or gzip.decompress(path.read_bytes()) != text:
        path.write_bytes(gzip.compress(text, mtime=0))
        print("wrote", path)


def main() -> None:
    for code in STOP_WORDS:
        write(code, "stop-words", map(quoted, stop_words(code)))
    write("malayic", "stop-words", map(quoted, stop_words("id")))
    for code in NUMBER_WORDS:
        write(code, "number-words", map(quoted, number_words(code)))
    for code in WHOLE_WORDS:
        write(code, "whole-words", map(quoted, whole_words(code)))
    write("fa", "cases", case_lines("fa"))
    write("hu", "all-icons", [CONCAT_ICONS.encode().decode("unicode_escape")])


if __name__ == "__main__":
    main()
