"""An output folder, and its documents in one form."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, SupportsIndex, TypeVar, overload

from corpuspack._binary import AnyPath, find_binary, path_text
from corpuspack._blocks import is_block, read_blocks
from corpuspack._errors import CorpusError, type_name
from corpuspack._indexes import Several, count, pick
from corpuspack._process import Server, frames, output_of
from corpuspack._records import Record, decode_records
from corpuspack._search import Match, Patterns, search
from corpuspack._snapshot import Snapshot

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    from corpuspack._arrays import TokenRows, Vectors
    from corpuspack._labelled import LabelledRows

T = TypeVar("T")

# The flags that have cat and get print each form.
_FORMS = {
    "records": ("--as", "jsonl", "--with-labels"),
    "token lists": ("--as", "tokens"),
    "Docs": ("--as", "docbin"),
}


class Corpus:
    """An output folder, a folder of DocBins or one shard: on a disk, or under gs:// or s3://.

    It is a sequence of Records, and takes indexes, slices and lists of indexes.
    """

    def __init__(self, path: AnyPath, *, binary: AnyPath | None = None) -> None:
        self.path = path_text(path, "the path of a corpus")
        if not self.path:  # as from a variable that is not set; it would open the working folder
            raise CorpusError("the path is empty; name an output folder")
        if "://" not in self.path:
            self.path = os.path.abspath(self.path)  # noqa: PTH100
        self._binary = find_binary(binary)
        self._servers: dict[tuple[str, str], Server] = {}
        # These are not cached_property, whose lock in Python 3.11 a forked process may find held for ever.
        self._token_rows: TokenRows | None = None
        self._vectors: Vectors | None = None
        self._parts: dict[str, Corpus] = {}
        self.manifest: dict[str, Any] = json.loads(output_of([self._binary, "inspect", "--json", self.path]))
        self._snapshot = Snapshot(self.path)

    def __repr__(self) -> str:
        manifest = self.manifest
        facts = [count(len(self), "document")]
        if manifest.get("tokens"):
            facts.append(count(manifest["tokens"], "token"))
        facts += [manifest["format"]] if "format" in manifest else []
        arrays, labels = manifest.get("vectors", {}), manifest.get("labels", {})
        has = {"cats": labels.get("cats"), "ents": labels.get("entities")}
        has |= {"vectors": arrays.get("width"), "token_rows": arrays.get("token_rows")}
        extras = [name for name, present in has.items() if present]
        extras += [f"{part['name']} ({part['documents']:,})" for part in manifest.get("parts", ())]
        return f"<Corpus {self.path!r}: {', '.join(facts)}{'; with ' + ', '.join(extras) if extras else ''}>"

    def __len__(self) -> int:
        return int(self.manifest["documents"])

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Record: ...
    @overload
    def __getitem__(self, index: Several) -> list[Record]: ...
    def __getitem__(self, index: SupportsIndex | Several) -> Record | list[Record]:
        return self._records[index]

    def __contains__(self, record: object) -> bool:
        if not isinstance(record, Record):
            raise TypeError(f"a corpus holds Records, not {type_name(record)}; use find() for an id")
        return record in self.find(record.id)

    def find(self, id: str | int) -> list[Record]:
        """Return every record that has an id, such as all the pieces of a long document. There may be none."""
        return self._records.find(id)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the processes that answer look-ups. Another look-up starts one again."""
        for server in list(self._servers.values()):
            server.close()
        for part in list(self._parts.values()):
            part.close()

    @property
    def train(self) -> "Corpus":
        """The documents to train on, of a folder that was made with --holdout."""
        return self._part("train")

    @property
    def dev(self) -> "Corpus":
        """The documents that were held out, of a folder that was made with --holdout."""
        return self._part("dev")

    def _part(self, name: str) -> "Corpus":
        if "parts" not in self.manifest:
            raise _NoSuchPart(f"{self.path}: the folder has no {name}; run the job with --holdout")
        self._snapshot.check()
        if name not in self._parts:
            self._parts[name] = Corpus(f"{self.path.rstrip('/')}/{name}", binary=self._binary)
        return self._parts[name]

    @property
    def _records(self) -> "Documents[Record]":
        return Documents(self, "records", decode_records)

    @property
    def tokens(self) -> "Documents[list[str]]":
        """Each document as the texts of its tokens."""
        return Documents(self, "token lists", _decode_tokens)

    def docs(self, vocab: "Vocab") -> "Documents[Doc]":
        """Each document as a spaCy Doc, with all its annotations, and its id and metadata in user_data."""
        if not hasattr(vocab, "strings"):
            raise TypeError(f"docs takes a spaCy Vocab, such as nlp.vocab, not {type_name(vocab)}")
        return Documents(self, "Docs", partial(_decode_docs, vocab))

    @property
    def token_rows(self) -> "TokenRows":
        """Each document as the rows of its tokens, for a local folder that was made with --token-rows."""
        from corpuspack._arrays import TokenRows

        self._snapshot.check()
        if self._token_rows is None:
            self._token_rows = TokenRows(self.path)
        return self._token_rows

    def labelled_rows(
        self, kind: Literal["cats", "ents"] = "cats", labels: Sequence[str] | None = None
    ) -> "LabelledRows":
        """Each document's token rows, with its scores for the categories or with its tokens' entity tags.

        This reads the corpus once. Give labels to choose their order, or to number them as in another corpus.
        """
        from corpuspack._labelled import LabelledRows

        return LabelledRows(self, kind, labels)

    @property
    def vectors(self) -> "Vectors":
        """Each document's vector, for a local folder that was made with --vectors."""
        from corpuspack._arrays import Vectors

        self._snapshot.check()
        if self._vectors is None:
            self._vectors = Vectors(self.path)
        return self._vectors

    def search(
        self,
        phrase: str | None = None,
        *,
        patterns: Patterns | None = None,
        lower: bool = False,
        context: int = 5,
        limit: int | None = None,
        tokenizer: AnyPath | None = None,
    ) -> Iterator[Match]:
        """Yield the matches of a phrase, or of an EntityRuler's patterns: a file of them, or a list of dicts.

        The keywords are the flags of the search command. Leaving the loop ends the search.
        """
        self._snapshot.check()
        command = [self._binary, "search", "--as=jsonl", f"--lower={bool(lower)}", f"--context={context}"]
        command += [] if limit is None else [f"--limit={limit}"]
        command += [] if tokenizer is None else [f"--tokenizer={path_text(tokenizer, 'tokenizer')}"]
        return search(command, self.path, phrase, patterns)

    def _command(self, name: str, form: str, *flags: str) -> list[str]:
        self._snapshot.check()
        return [self._binary, name, "--framed", *_FORMS[form], *flags, self.path]

    def _ask(self, form: str, flag: str, request: str) -> bytes:
        self._snapshot.check()
        # A Server starts no process until it is asked, and with setdefault all threads get the same one.
        server = self._servers.get((form, flag))
        server = server or self._servers.setdefault((form, flag), Server(self._command("get", form, flag, "-")))
        return server.ask(request)


class _NoSuchPart(CorpusError, AttributeError):
    """It is also an AttributeError, so that hasattr(corpus, "train") is False."""


class Documents(Generic[T]):
    """The documents of a corpus: in order, by index or by id. Packs are the quickest to read out of order."""

    def __init__(self, corpus: Corpus, form: str, decode: Callable[[Iterator[bytes]], Iterator[T]]) -> None:
        self._corpus, self._form, self._decode = corpus, form, decode

    def __repr__(self) -> str:
        return f"<{count(len(self), 'document')} of {self._corpus.path!r}, as {self._form}>"

    def __len__(self) -> int:
        return len(self._corpus)

    def __iter__(self) -> Iterator[T]:
        return self._decode(frames(self._corpus._command("cat", self._form)))

    @overload
    def __getitem__(self, index: SupportsIndex) -> T: ...
    @overload
    def __getitem__(self, index: Several) -> list[T]: ...
    def __getitem__(self, index: SupportsIndex | Several) -> T | list[T]:
        return pick(index, len(self), self._get)

    def _get(self, number: int) -> T:
        for document in self._look_up("--indexes", str(number)):
            return document
        raise IndexError(f"document {number} is gone from {self._corpus.path}; open it again")

    def _look_up(self, flag: str, request: str) -> Iterator[T]:
        return self._decode(iter([self._corpus._ask(self._form, flag, request)]))

    def find(self, id: str | int) -> list[T]:
        """Return every document that has an id, such as all the pieces of a long one. There may be none."""
        if id is None or isinstance(id, Record | Iterable) and not isinstance(id, str):
            raise TypeError(f"find takes one id, as a string or a number, not {type_name(id)}")
        request = str(id)
        # A server reads its requests as lines, which cannot carry such an id. It gets a process of its own.
        if "\n" in request or request.endswith("\r") or request.startswith("\ufeff"):
            return list(self._decode(frames(self._corpus._command("get", self._form, f"--id={request}"))))
        return list(self._look_up("--ids", request))


# random.sample takes only a registered Sequence.
Sequence.register(Corpus)
Sequence.register(Documents)


def _decode_tokens(frames: Iterator[bytes]) -> Iterator[list[str]]:
    first = next(filter(None, frames), b"")
    frames = chain([first], frames)
    if is_block(first):
        for block in read_blocks(frames):
            yield from (block.table.look_up(numbers) for numbers, _, _ in block.documents())
    else:  # the binary is from before the protocol
        yield from (json.loads(line)["tokens"] for frame in frames for line in frame.splitlines())


def _decode_docs(vocab: "Vocab", frames: Iterator[bytes]) -> Iterator["Doc"]:
    from spacy.tokens import DocBin

    for frame in filter(None, frames):
        docbin: Any = DocBin().from_bytes(frame)
        # spaCy would make a NumPy array of each token's one flag.
        docbin.spaces = [spaces.ravel().tolist() for spaces in docbin.spaces]
        yield from docbin.get_docs(vocab)
