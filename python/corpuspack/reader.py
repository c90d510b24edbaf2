"""A corpus reader for spacy train that takes the stored tokens, and does not tokenize again."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from corpuspack._corpus import Corpus
from corpuspack._errors import CorpusError

Augmenter = Callable[[Language, Example], Iterable[Example]]


def create_reader(
    path: str | None,  # a Path would turn gs:// into gs:/
    gold_preproc: bool = False,
    max_length: int = 0,
    limit: int = 0,
    augmenter: Augmenter | None = None,
) -> Callable[[Language], Iterator[Example]]:
    """Return a reader with the settings of spacy.Corpus.v1, for any output folder."""
    if path is None:
        raise CorpusError("the corpus has no path; give --paths.train and --paths.dev")

    def read(nlp: Language) -> Iterator[Example]:
        corpus = Corpus(path)
        if "parts" in corpus.manifest:
            raise CorpusError(f"{path}: this holds both sides of a held-out set; give train or dev in it")
        for doc in islice(filter(len, corpus.docs(nlp.vocab)), limit if limit > 0 else None):
            for reference in _references(doc, gold_preproc, max_length):
                example = Example(_unannotated(reference), reference)
                yield from augmenter(nlp, example) if augmenter else [example]

    return read


registry.readers.register("corpuspack.Corpus.v1", func=create_reader)


def _references(doc: Doc, gold_preproc: bool, max_length: int) -> Iterable[Doc]:
    """Divide a document, or leave it out, where spacy.Corpus would."""
    if gold_preproc:
        return [sentence.as_doc() for sentence in doc.sents] if doc.has_annotation("SENT_START") else [doc]
    if max_length == 0 or len(doc) < max_length:
        return [doc]
    if doc.has_annotation("SENT_START"):
        return [sentence.as_doc() for sentence in doc.sents if len(sentence) < max_length]
    return []


def _unannotated(reference: Doc) -> Doc:
    """Return what the tokenizer would: the words, their spaces, and the norms of special cases."""
    words, spaces, norms = reference.to_array(["ORTH", "SPACY", "NORM"]).T
    return Doc(reference.vocab, words=words.tolist(), spaces=spaces.astype(bool).tolist()).from_array(["NORM"], norms)
