"""The long-lived process behind a tokenizer."""

import io
import operator
import os
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from corpuspack._binary import AnyPath, find_binary, path_text
from corpuspack._blocks import SEPARATOR, Block, Table
from corpuspack._errors import CorpusError, type_name
from corpuspack._process import Child, forgotten_in_forks

T = TypeVar("T")

# The first byte of a request.
_LOAD_NAMED, _LOAD_SAVED, _SAVE_RULES = b"N", b"S", b"R"
FOR_LISTS, FOR_DOCS = b"T", b"D"

_MAX_REQUEST_BYTES = 1 << 30
# A batch is large enough to hide the cost of a request, and small enough to stay in the processor's cache.
_BATCH_CHARACTERS, _BATCH_TEXTS = 500_000, 4096


@dataclass(frozen=True)
class Rules:
    """A tokenizer's rules: a language's code or a path, and the rules themselves once a path has been read."""

    name: str
    saved: bytes | None = field(default=None, repr=False)  # in spaCy's format
    language: str = ""

    @staticmethod
    def named(rules: object) -> "Rules":
        name = path_text(rules, "the language or path of the rules")
        if not name:
            raise CorpusError("the name of the rules is empty; give a language's code such as en, or a path")
        is_path = not isinstance(rules, str) or not ("://" in name or _is_language(name))
        return Rules(os.path.abspath(name) if is_path else name)  # noqa: PTH100


def _is_language(name: str) -> bool:
    return re.fullmatch("[a-z]{2,3}", name) is not None


class _Refusal(CorpusError):
    """The process has refused a request, and can take the next."""


class _Connection:
    """One process, and the words that it has sent."""

    def __init__(self, binary: str) -> None:
        self.child = Child([binary, "tokenize", "--serve"])
        self.table = Table("")

    def ask(self, kind: bytes, body: bytes = b"") -> memoryview:
        if len(body) >= _MAX_REQUEST_BYTES:
            raise _Refusal(f"the text has {len(body):,} bytes, and the limit is {_MAX_REQUEST_BYTES - 1:,}; divide it")
        answer = self.child.ask(b"%d\n%b%b" % (len(body) + 1, kind, body))
        if not answer.startswith(b"+"):
            raise _Refusal(answer[1:].decode(errors="replace"))
        return memoryview(answer)[1:]


class Client:
    """Starts the process when it is first needed, and again after a failure, a fork or unpickling.

    Each request is answered before the next is sent, under a lock. So nothing is ever under way between
    two calls, and streams may be abandoned, nested and interleaved, in any number of threads.
    """

    def __init__(self, rules: Rules, binary: AnyPath | None, kind: bytes) -> None:
        self.rules, self.binary, self._kind = rules, binary, kind
        self._connection: _Connection | None = None
        self._lock = threading.RLock()
        forgotten_in_forks.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Client, (self.rules, self.binary, self._kind)

    def forget(self) -> None:
        self._lock, self._connection = threading.RLock(), None

    def close(self) -> None:
        with self._lock:
            connection, self._connection = self._connection, None
        if connection:
            connection.child.close()

    def start(self) -> None:
        """Start the process now, so that wrong rules are reported at once."""
        with self._lock:
            self._connection = self._connection or self._connect()

    def _connect(self) -> _Connection:
        connection, rules = _Connection(find_binary(self.binary)), self.rules
        try:
            if rules.saved is not None:
                connection.ask(_LOAD_SAVED, rules.language.encode() + SEPARATOR + rules.saved)
                return connection
            language = str(connection.ask(_LOAD_NAMED, os.fsencode(rules.name)), "utf-8")
            if not _is_language(rules.name):  # every later process must have these rules, whatever becomes of the files
                self.rules = Rules(rules.name, bytes(connection.ask(_SAVE_RULES)), language)
            return connection
        except BaseException as error:
            connection.child.close()
            if isinstance(error, _Refusal):
                raise CorpusError(str(error)) from None
            raise

    def saved_rules(self) -> bytes:
        """Return the rules in spaCy's format."""
        connection = self._connect()
        try:
            return self.rules.saved or bytes(connection.ask(_SAVE_RULES))
        finally:
            connection.child.close()

    def _exchange(self, texts: bytes) -> Block:
        with self._lock:
            # The connection is put back only when it is known to be in step. If this is interrupted at any
            # point, an answer that is still to come therefore cannot pass for that of the next request.
            connection, self._connection = self._connection, None
            connection = connection or self._connect()
            try:
                block = Block(connection.ask(self._kind, texts), connection.table)
            except _Refusal:
                self._connection = connection
                raise
            except BaseException:
                connection.child.close()
                raise
            connection.table = block.table
            self._connection = connection
            return block

    def tokenize(self, text: str, subject: str = "the text") -> Block:
        """Return the block of one text."""
        if not isinstance(text, str):
            raise TypeError(f"{subject} must be a str, not {type_name(text)}{_remedy(text)}")
        try:
            return self._exchange(str.encode(text))
        except UnicodeEncodeError as error:  # as from spaCy
            error.reason = f"{subject} has a lone surrogate; replace it, as text.encode(errors='replace').decode() does"
            raise
        except _Refusal as refusal:
            raise CorpusError(f"{subject}: {refusal}") from None

    def stream(
        self, texts: Iterable[str], batch_size: int | None, decode: Callable[[Block], Iterator[T]]
    ) -> Iterator[T]:
        """Return a result for each text. A bad text raises its error after those before it have been answered."""
        if isinstance(texts, str):
            raise TypeError("pipe takes several texts, not one str; call the tokenizer itself, or pass [text]")
        is_table = isinstance(texts, Mapping) or getattr(texts, "ndim", 1) != 1
        if is_table or isinstance(texts, bytes | os.PathLike):
            raise TypeError(f"pipe takes a list, a column or an iterator of texts, not a {type_name(texts)}")
        if batch_size is not None and (not hasattr(batch_size, "__index__") or batch_size < 1):
            raise ValueError(f"batch_size must be a whole number from 1, not {batch_size!r}")
        return self._answer(_batches(texts, iter(texts), batch_size), decode)

    def _answer(self, batches: Iterator[list[str]], decode: Callable[[Block], Iterator[T]]) -> Iterator[T]:
        """Yield the results. An exception ends a generator, where itertools.chain would skip to the next batch."""
        done = 0
        for batch in batches:
            if block := self._try_together(batch):
                yield from decode(block)
            else:
                for number, text in enumerate(batch, done):
                    yield from decode(self.tokenize(text, f"text {number}"))
            done += len(batch)

    def _try_together(self, batch: list[str]) -> Block | None:
        """Return the block of a batch, or None if any of its texts is bad."""
        try:
            texts = SEPARATOR.join(map(str.encode, batch))
        except (TypeError, UnicodeEncodeError):
            return None
        try:
            return self._exchange(texts)
        except _Refusal:
            return None


def _remedy(text: object) -> str:
    if isinstance(text, bytes | bytearray):
        return "; decode it first"
    if text is None or isinstance(text, float) or type_name(text) == "NAType":  # pandas has both kinds
        return "; leave out or fill in the missing values"
    if isinstance(text, Mapping):
        return "; pass the field that has the text"
    if hasattr(text, "text"):
        return "; pass its .text"
    return "; give several texts to pipe, as a flat list" if isinstance(text, Iterable) else ""


def _batches(texts: Any, iterator: Iterator[str], batch_size: int | None) -> Iterator[list[str]]:  # noqa: ANN401
    """Yield texts in batches. Without a batch_size, read ahead only where the next text is known to be there.

    A generator may be waiting for the answer to the text before, or for a user, so it gives batches of one.
    """
    is_sequence = hasattr(texts, "__len__") and hasattr(texts, "__getitem__")
    may_read_ahead = batch_size is not None or isinstance(texts, io.IOBase) and texts.seekable()
    most = batch_size or _BATCH_TEXTS
    batch: list[str] = []
    characters = 0
    try:
        for taken, text in enumerate(iterator, 1):
            batch.append(text)
            characters += len(text) if isinstance(text, str) else 0
            has_next = may_read_ahead or operator.length_hint(iterator) or is_sequence and taken < len(texts)
            if not has_next or len(batch) >= most or characters >= _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
    except Exception:
        if batch:  # the texts that came before the error are not lost
            yield batch
        raise
    if batch:
        yield batch
