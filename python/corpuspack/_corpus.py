"""An output folder, and its documents in one form."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Self, SupportsIndex, TypeVar

from corpuspack._arrays import TokenRows, Vectors, document_number
from corpuspack._process import CorpusError, Server, find_binary, frames, run

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

T = TypeVar("T")


class Corpus:
    """An output folder, a folder of DocBins or one shard: on a disk, or under gs:// or s3://."""

    def __init__(self, path: str | os.PathLike[str], *, binary: str | os.PathLike[str] | None = None) -> None:
        self.path = os.fspath(path)
        if not self.path:  # as from a variable that is not set; it would open the working folder
            raise CorpusError("the path is empty; name an output folder")
        if "://" not in self.path:
            self.path = os.path.abspath(self.path)  # noqa: PTH100
        self._binary = find_binary(binary)
        self._servers: dict[tuple[str, str], Server] = {}
        # These are not cached_property, whose lock in Python 3.11 a forked process may find held for ever.
        self._token_rows: TokenRows | None = None
        self._vectors: Vectors | None = None
        self.manifest: dict[str, Any] = json.loads(run([self._binary, "inspect", "--json", self.path]))

    def __len__(self) -> int:
        return int(self.manifest["documents"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the processes that answer look-ups. Another look-up starts one again."""
        for server in list(self._servers.values()):
            server.close()

    @property
    def tokens(self) -> "Documents[list[str]]":
        """Each document as the texts of its tokens."""
        return Documents(self, "tokens", _decode_tokens)

    def docs(self, vocab: "Vocab") -> "Documents[Doc]":
        """Each document as a spaCy Doc, with all its annotations, and its id and metadata in user_data."""
        return Documents(self, "docbin", partial(_decode_docs, vocab))

    @property
    def token_rows(self) -> TokenRows:
        """Each document as the rows of its tokens, for a local folder that was made with --token-rows."""
        if self._token_rows is None:
            self._token_rows = TokenRows(self.path)
        return self._token_rows

    @property
    def vectors(self) -> Vectors:
        """Each document's vector, for a local folder that was made with --vectors."""
        if self._vectors is None:
            self._vectors = Vectors(self.path)
        return self._vectors

    def _command(self, name: str, form: str, *flags: str) -> list[str]:
        return [self._binary, name, "--framed", "--as", form, *flags, self.path]

    def _ask(self, form: str, flag: str, request: str) -> bytes:
        # A Server starts no process until it is asked, and with setdefault all threads get the same one.
        return self._servers.setdefault((form, flag), Server(self._command("get", form, flag, "-"))).ask(request)


class Documents(Generic[T]):
    """The documents of a corpus: in order, by index or by id. Packs are the quickest to read out of order."""

    def __init__(self, corpus: Corpus, form: str, decode: Callable[[bytes], Iterable[T]]) -> None:
        self._corpus, self._form, self._decode = corpus, form, decode

    def __len__(self) -> int:
        return len(self._corpus)

    def __iter__(self) -> Iterator[T]:
        for frame in frames(self._corpus._command("cat", self._form)):
            yield from self._decode(frame)

    def __getitem__(self, index: SupportsIndex) -> T:
        number = document_number(index, len(self))
        for document in self._decode(self._corpus._ask(self._form, "--indexes", str(number))):
            return document
        raise IndexError(f"document {number} is gone from {self._corpus.path}; open it again")

    def find(self, id: str | int) -> list[T]:
        """Return every document that has an id, such as all the pieces of a long one. There may be none."""
        request = str(id)
        # A server reads its requests as lines, which cannot carry such an id. It gets a process of its own.
        if "\n" in request or request.endswith("\r") or request.startswith("\ufeff"):
            return list(self._decode(b"".join(frames(self._corpus._command("get", self._form, f"--id={request}")))))
        return list(self._decode(self._corpus._ask(self._form, "--ids", request)))


def _decode_tokens(frame: bytes) -> Iterator[list[str]]:
    for line in frame.splitlines():
        # The spaces come last. They are cut off, since they would take a third of the time to parse.
        yield json.loads(line[: line.rindex(b', "spaces": [')] + b"}")["tokens"]


def _decode_docs(vocab: "Vocab", frame: bytes) -> Iterable["Doc"]:
    from spacy.tokens import DocBin

    if not frame:
        return ()
    docbin: Any = DocBin().from_bytes(frame)
    # spaCy would make a NumPy array of each token's one flag.
    docbin.spaces = [spaces.ravel().tolist() for spaces in docbin.spaces]
    docs: Iterable[Doc] = docbin.get_docs(vocab)
    return docs
