"""Tokenize text exactly as spaCy would, run corpuspack's job, and read its output as records, Docs and arrays.

The work is done by the runpipeline binary, which a wheel carries. NumPy and spaCy are imported only when needed.
"""

import importlib
from typing import TYPE_CHECKING

from corpuspack._corpus import Corpus, Documents
from corpuspack._errors import CorpusError
from corpuspack._job import run
from corpuspack._records import Record, Span
from corpuspack._search import Match
from corpuspack._tokenizer import Tokenizer, Tokens

if TYPE_CHECKING:
    from corpuspack._arrays import TokenRows, Vectors
    from corpuspack._labelled import LabelledRows

__all__ = [
    "Corpus",
    "CorpusError",
    "Documents",
    "LabelledRows",
    "Match",
    "Record",
    "Span",
    "TokenRows",
    "Tokenizer",
    "Tokens",
    "Vectors",
    "run",
]

_NEED_NUMPY = {"LabelledRows": "_labelled", "TokenRows": "_arrays", "Vectors": "_arrays"}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _NEED_NUMPY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_NEED_NUMPY[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
