"""Blocks, in which the binary sends documents: each word once, and then tokens as numbers. See docs/protocol.md."""

import struct
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from corpuspack._errors import CorpusError
from corpuspack._process import PROTOCOL

if TYPE_CHECKING:
    from numpy.typing import NDArray

T = TypeVar("T")

# UTF-8 never has this byte. Decoded with surrogateescape, it becomes a character that no word has.
SEPARATOR = b"\xff"
_DECODED_SEPARATOR = "\udcff"

_HEADER = struct.Struct("<7I")


# NumPy looks up many values twice as fast as a list does, but calling it costs more than a sentence's look-ups.
_MANY = 100


class Table(Generic[T]):
    """Values by number, which are only ever added to."""

    __slots__ = ("_copy", "values")

    def __init__(self, first: T) -> None:
        self.values = [first]
        self._copy: tuple[Any, int] = (), 0  # an array of the first values, and their count

    def look_up(self, numbers: memoryview) -> list[T]:
        values = self.values
        if len(numbers) < _MANY:
            return [values[number] for number in numbers]
        found: list[T] = self._array().take(numbers).tolist()  # type: ignore[call-overload]
        return found

    def _array(self) -> "NDArray[Any]":
        """Return the values as the start of an array. Threads may race here, since they all write the same values."""
        array: NDArray[Any]
        (array, copied), size = self._copy, len(self.values)
        if size > len(array):
            import numpy as np

            array, copied = np.empty(2 * size, dtype=object), 0
        if copied < size:
            array[copied:size] = self.values[copied:size]
            self._copy = array, size
        return array


class Block:
    """Some documents, and the table that has the text of each of their words."""

    __slots__ = ("_counts", "_numbers", "_spaces", "records", "size", "table")

    def __init__(self, data: memoryview, table: Table[str] | None) -> None:
        """Read the block at the start of the data, given the table of the block before it."""
        version, known, documents, tokens, norms, spelled, recorded = _HEADER.unpack_from(data)
        self.table: Table[str] = table if table and known > 1 else Table("")
        if version != PROTOCOL or known != len(self.table.values):
            raise CorpusError("runpipeline's answer cannot be read; install it and the package from one release")
        spaces_at = _HEADER.size + 4 * (2 * documents + tokens + 2 * norms)
        spellings_at = spaces_at + tokens
        records_at = spellings_at + spelled
        self.size: int = records_at + recorded
        self._counts = documents, tokens, norms
        self._numbers = data[_HEADER.size : spaces_at].cast("I")  # the binary runs only where these are little-endian
        self._spaces = bytes(data[spaces_at:spellings_at])
        self.records = data[records_at : self.size]
        if spelled:
            spellings = str(data[spellings_at : records_at - 1], "utf-8", "surrogateescape")
            self.table.values += spellings.split(_DECODED_SEPARATOR)

    def documents(self) -> Iterator[tuple[memoryview, bytes, dict[int, str] | None]]:
        """Yield each document's word numbers, a byte for each token's space, and the norms of some tokens by place.

        It yields nothing if the documents have no tokens.
        """
        numbers, (documents, tokens, norms) = self._numbers, self._counts
        words_at = 2 * documents
        places_at = words_at + tokens
        norm_texts = self.table.look_up(numbers[places_at + norms :]) if norms else []
        start = first_norm = 0
        for document in range(documents):
            end, last_norm = numbers[document], numbers[documents + document]
            own_norms = None
            if first_norm < last_norm:
                places = numbers[places_at + first_norm : places_at + last_norm]
                own_norms = dict(zip(places, norm_texts[first_norm:last_norm], strict=True))
            yield numbers[words_at + start : words_at + end], self._spaces[start:end], own_norms
            start, first_norm = end, last_norm


def is_block(frame: bytes) -> bool:
    """Tell a frame of blocks from one of JSON Lines, which is what a binary from before the protocol prints."""
    return not frame.startswith(b"{")


def read_blocks(frames: Iterator[bytes]) -> Iterator[Block]:
    """Yield the blocks in the frames of one command."""
    table = None
    for frame in frames:
        rest = memoryview(frame)
        while rest:
            block = Block(rest, table)
            table, rest = block.table, rest[block.size :]
            yield block
