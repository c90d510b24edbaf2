"""The tokenizer as a part of a spaCy pipeline, which a config calls corpuspack.Tokenizer.v1."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import spacy.tokenizer
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.util import registry
from spacy.vocab import Vocab

from corpuspack._binary import AnyPath
from corpuspack._blocks import Block, Table
from corpuspack._client import FOR_DOCS, Client, Rules
from corpuspack._errors import CorpusError, type_name
from corpuspack._process import forgotten_in_forks

_NAME = "corpuspack.Tokenizer.v1"
_SAVED = "the saved tokenizer"

# spaCy saves only the text of each pattern, and calls this method of it after loading.
_PATTERNS = {
    "prefix_search": "search",
    "suffix_search": "search",
    "infix_finditer": "finditer",
    "token_match": "match",
    "url_match": "match",
}
_FIXED_RULES = (
    "corpuspack's rules cannot be changed in place; change spaCy's tokenizer, and then call replace_tokenizer"
)


class SpacyTokenizer:
    """Makes the Docs that spaCy's Tokenizer would. It saves and loads its rules in that tokenizer's own format.

    The rules are as for corpuspack.Tokenizer. They are read when the first text comes, since spaCy makes a
    tokenizer from the config before it loads the saved rules, and the config's path may be gone by then.
    """

    def __init__(self, vocab: Vocab, language_or_path: AnyPath | None = None, *, binary: AnyPath | None = None) -> None:
        if not isinstance(vocab, Vocab):
            raise TypeError(f"the first argument must be a Vocab, such as nlp.vocab, not {type_name(vocab)}")
        self.vocab = vocab
        self._client = Client(
            Rules.named(vocab.lang if language_or_path is None else language_or_path), binary, FOR_DOCS
        )
        self._ids = _WordIds()

    def __repr__(self) -> str:
        return f"<SpacyTokenizer with the rules of {self._client.rules.name}>"

    def __setattr__(self, name: str, value: object) -> None:
        if name in _PATTERNS or name in ("rules", "faster_heuristics"):  # it would have no effect
            raise AttributeError(_FIXED_RULES)
        super().__setattr__(name, value)

    def __getattr__(self, name: str) -> object:
        if name in _PATTERNS or name in ("rules", "add_special_case"):
            raise AttributeError(_FIXED_RULES)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __call__(self, text: str) -> Doc:
        """Return the Doc of one text."""
        (doc,) = self._docs(self._client.tokenize(text))
        return doc

    def pipe(self, texts: Iterable[str], batch_size: int | None = None) -> Iterator[Doc]:
        """Yield the Doc of each text. It reads ahead as corpuspack.Tokenizer.pipe does."""
        return self._client.stream(texts, batch_size, self._docs)

    def _docs(self, block: Block) -> Iterator[Doc]:
        ids = self._ids.of(block.table, self.vocab)
        make_doc: Callable[..., Doc] = Doc  # its stubs do not know that it takes ids, and any sequence
        for numbers, spaces, norms in block.documents():
            try:
                doc = make_doc(self.vocab, words=ids.look_up(numbers), spaces=spaces)
            except KeyError:  # the vocab has forgotten a string, as it does at the end of a memory zone
                doc = make_doc(self.vocab, words=block.table.look_up(numbers), spaces=spaces)
            for place, norm in (norms or {}).items():
                doc[place].norm_ = norm
            yield doc

    def score(self, examples: Iterable[Example], **_: object) -> dict[str, Any]:
        """Return token_acc, token_p, token_r and token_f, for nlp.evaluate."""
        examples = list(examples)
        validate_examples(examples, "SpacyTokenizer.score")
        return Scorer.score_tokenization(examples)

    def close(self) -> None:
        """End the process. Another text starts one again."""
        self._client.close()

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return the rules. The vocab is never among them, so there is nothing to exclude."""
        return self._client.saved_rules()

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Take the rules that this class or spaCy's Tokenizer has saved."""
        client = Client(Rules(_SAVED, bytes(bytes_data)), self._client.binary, FOR_DOCS)
        client.start()
        self._client.close()
        self._client = client
        return self

    def to_disk(self, path: AnyPath, *, exclude: Iterable[str] = ()) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: AnyPath, *, exclude: Iterable[str] = ()) -> Self:
        if Path(path).is_dir():
            raise CorpusError(f"{path}: this tokenizer is a segmenter, and has no rules; keep the pipeline's own")
        try:
            return self.from_bytes(Path(path).read_bytes())
        except CorpusError as error:
            raise CorpusError(str(error).replace(_SAVED, str(path), 1)) from None


class _WordIds:
    """spaCy's id for each word of a table. A Doc is made four times as fast from ids as from strings."""

    def __init__(self) -> None:
        self.forget()
        forgotten_in_forks.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _WordIds, ()

    def forget(self) -> None:
        self._lock = threading.Lock()
        self._known = Table(""), Table(0)

    def of(self, table: Table[str], vocab: Vocab) -> Table[int]:
        with self._lock:
            if table is not self._known[0]:
                self._known = table, Table(0)
            ids = self._known[1]
            ids.values += map(vocab.strings.add, table.values[len(ids.values) :])
            return ids


def create_tokenizer(rules: str | None = None) -> Callable[[Language], SpacyTokenizer]:
    """Return what makes a pipeline's tokenizer. Without rules, it takes those of the pipeline's language."""
    return lambda nlp: SpacyTokenizer(nlp.vocab, nlp.lang if rules is None else rules)


registry.tokenizers.register(_NAME, func=create_tokenizer)


def replace_tokenizer(nlp: Language, *, binary: AnyPath | None = None) -> Language:
    """Give a pipeline corpuspack's tokenizer, with the rules that its own has now, and name that in its config."""
    own: Any = nlp.tokenizer
    if isinstance(own, SpacyTokenizer):
        return nlp
    if type(own) is not spacy.tokenizer.Tokenizer:
        raise CorpusError(f"the pipeline has a {type_name(own)}, and only spaCy's Tokenizer has rules; keep its own")
    for name, method in _PATTERNS.items():
        _check_pattern(name, getattr(own, name), method)
    nlp.tokenizer = SpacyTokenizer(nlp.vocab, _SAVED, binary=binary).from_bytes(own.to_bytes(exclude=["vocab"]))
    nlp.config["nlp"]["tokenizer"] = {"@tokenizers": _NAME, "rules": None}
    return nlp


def _check_pattern(name: str, function: object, method: str) -> None:
    """Refuse a rule that would mean something else once it has been saved."""
    if function is None:
        return
    pattern = getattr(function, "__self__", None)
    if not isinstance(pattern, re.Pattern) or getattr(function, "__name__", None) != method:
        raise CorpusError(f"the tokenizer's {name} cannot be saved; make it re.compile(...).{method}")
    if pattern.flags != re.compile(pattern.pattern).flags:
        raise CorpusError(f"the flags of the tokenizer's {name} cannot be saved; write them in the pattern, as in (?i)")
