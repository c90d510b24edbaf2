"""Blocks, in which the binary sends documents: each word once, and then tokens as numbers. See docs/protocol.md."""

import struct
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import TypeVar

from corpuspack._errors import CorpusError
from corpuspack._process import PROTOCOL

T = TypeVar("T")

# UTF-8 never has this byte. Decoded with surrogateescape, it becomes a character that no word has.
SEPARATOR = b"\xff"
_DECODED_SEPARATOR = "\udcff"

_HEADER = struct.Struct("<7I")


class Block:
    """Some documents. Its table has the text of each word by number, and is only ever added to."""

    __slots__ = ("_ends", "_norm_ends", "_norm_places", "_norm_words", "_spaces", "_words", "records", "size", "table")

    def __init__(self, data: memoryview, table: list[str]) -> None:
        """Read the block at the start of the data, given the table of the block before it."""
        version, known, documents, tokens, norms, spelled, recorded = _HEADER.unpack_from(data)
        if version != PROTOCOL or known not in (1, len(table)):
            raise CorpusError("runpipeline's answer cannot be read; install it and the package from one release")
        spaces_at = _HEADER.size + 4 * (2 * documents + tokens + 2 * norms)
        numbers = data[_HEADER.size : spaces_at].cast("I")  # the binary runs only where these are little-endian
        words_at = 2 * documents
        norms_at = words_at + tokens
        self._ends, self._norm_ends = numbers[:documents], numbers[documents:words_at]
        self._words = numbers[words_at:norms_at]
        self._norm_places, self._norm_words = numbers[norms_at : norms_at + norms], numbers[norms_at + norms :]
        spellings_at = spaces_at + tokens
        records_at = spellings_at + spelled
        self.size: int = records_at + recorded
        self._spaces = data[spaces_at:spellings_at]
        self.records = data[records_at : self.size]
        self.table = table if known > 1 else [""]
        if spelled:
            self.table += str(data[spellings_at : records_at - 1], "utf-8", "surrogateescape").split(_DECODED_SEPARATOR)

    def __len__(self) -> int:
        """Return the number of documents, or 0 if they have no tokens."""
        return len(self._ends)

    def documents(self) -> Iterator[tuple[memoryview, bytes, dict[int, str] | None]]:
        """Yield each document's word numbers, a byte for each token's space, and the norms of some tokens by place."""
        start = first_norm = 0
        for end, last_norm in zip(self._ends, self._norm_ends, strict=True):
            norms = None
            if first_norm < last_norm:
                texts = look_up(self.table, self._norm_words[first_norm:last_norm])
                norms = dict(zip(self._norm_places[first_norm:last_norm], texts, strict=True))
            yield self._words[start:end], self._spaces[start:end].tobytes(), norms
            start, first_norm = end, last_norm


def look_up(table: Sequence[T], numbers: memoryview) -> tuple[T, ...]:
    """Return the entries of a table that have these numbers, without a loop in Python."""
    if len(numbers) < 2:  # an itemgetter gives a tuple only of two or more
        return tuple(table[number] for number in numbers)
    getter: Callable[[Sequence[T]], tuple[T, ...]] = itemgetter(*numbers.tolist())
    return getter(table)


def is_block(frame: bytes) -> bool:
    """Tell a frame of blocks from one of JSON Lines, which is what a binary from before the protocol prints."""
    return not frame.startswith(b"{")


def read_blocks(frames: Iterator[bytes]) -> Iterator[Block]:
    """Yield the blocks in the frames of one command."""
    table = [""]
    for frame in frames:
        rest = memoryview(frame)
        while rest:
            block = Block(rest, table)
            table, rest = block.table, rest[block.size :]
            yield block
