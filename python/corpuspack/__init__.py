"""Read corpuspack's output folders as spaCy Docs, token lists and arrays.

The decoding is done by the runpipeline binary, which has to be on the PATH or named by CORPUSPACK_BINARY.
"""

from corpuspack._arrays import TokenRows, Vectors
from corpuspack._corpus import Corpus, Documents
from corpuspack._process import CorpusError

__all__ = ["Corpus", "CorpusError", "Documents", "TokenRows", "Vectors"]
