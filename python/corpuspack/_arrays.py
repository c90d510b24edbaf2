"""The NumPy files beside a folder's shards, as sequences that a PyTorch DataLoader can index."""

import json
import operator
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, Generic, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import NDArray

from corpuspack._process import CorpusError

# Each mapped file holds a descriptor, and a process may have as few as 256.
_MAX_MAPPED = 128

Scalar = TypeVar("Scalar", bound=np.generic)


def document_number(index: SupportsIndex, length: int) -> int:
    """Return the number from 0 that an index stands for. A negative index counts from the end."""
    number = operator.index(index)
    if not -length <= number < length:
        raise IndexError(f"there is no document {number}; there are {length}, counted from 0")
    return number % length


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / "manifest.json").read_bytes())
    except OSError as error:
        raise CorpusError(
            f"{folder}: arrays are mapped from an output folder on a disk; name one, or copy it here"
        ) from error
    if "parts" in manifest:
        raise CorpusError(f"{folder}: this holds a held-out set; open train or dev in it")
    return manifest


class _Arrays(ABC, Generic[Scalar]):
    """An array for each document. The manifest's "vectors" must have needed_key, which the job's flag puts there."""

    def __init__(self, folder: str, needed_key: str, flag: str) -> None:
        self._folder = Path(folder)
        manifest = _read_manifest(self._folder)
        self._layout: dict[str, Any] = manifest.get("vectors", {})
        if not self._layout.get(needed_key):
            raise CorpusError(f"{folder}: the folder was made without {flag}; run the job again with that")
        self._has_vocabulary = "vocabulary" in manifest
        self._shards = manifest["shards"]
        self._starts = [0, *accumulate(shard["documents"] for shard in self._shards)]
        self._mapped: dict[tuple[int, str], NDArray[Any]] = {}

    def __len__(self) -> int:
        return self._starts[-1]

    @abstractmethod
    def __getitem__(self, index: SupportsIndex) -> NDArray[Scalar]: ...

    def __iter__(self) -> Iterator[NDArray[Scalar]]:
        return (self[i] for i in range(len(self)))

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_mapped": {}}  # a pickle would copy the files

    def _locate(self, index: SupportsIndex) -> tuple[int, int]:
        """Return a document's shard, and its number within that."""
        number = document_number(index, len(self))
        shard = bisect_right(self._starts, number) - 1
        return shard, number - self._starts[shard]

    def _array(self, shard: int, ending: str) -> NDArray[Any]:
        array = self._mapped.get((shard, ending))
        if array is None:
            if len(self._mapped) >= _MAX_MAPPED:
                self._mapped.clear()
            array = self._mapped[shard, ending] = self._map(self._shards[shard], ending)
        return array

    def _map(self, shard: dict[str, Any], ending: str) -> NDArray[Any]:
        listed = next(file for file in shard["files"] if file["name"].endswith(ending))
        path = self._folder / listed["name"]
        if not path.is_file() or path.stat().st_size != listed["bytes"]:
            raise CorpusError(
                f"{path}: the file is missing or has another size; restore it, or run the job with --force"
            )
        return np.asarray(np.load(path, mmap_mode="r"))


class TokenRows(_Arrays[np.int32]):
    """For each document, the row of each of its tokens. An embedding needs padding_row + 1 rows."""

    def __init__(self, folder: str) -> None:
        super().__init__(folder, "token_rows", "--token-rows")
        if "unknown_row" not in self._layout:
            raise CorpusError(f"{folder}: nothing says which table the rows are of; run a job on it with --token-rows")
        self.unknown_row: int = self._layout["unknown_row"]
        self.padding_row: int = self._layout["padding_row"]
        self._words: list[str] | None = None

    def __getitem__(self, index: SupportsIndex) -> NDArray[np.int32]:
        shard, i = self._locate(index)
        start, end = self._array(shard, ".offsets.npy")[i : i + 2]
        return self._array(shard, ".rows.npy")[start:end].copy()  # PyTorch wants memory that it may write to

    @property
    def words(self) -> list[str]:
        """The word of each row, where the rows are not those of a table of vectors."""
        if not self._has_vocabulary:
            raise CorpusError(f"{self._folder}: the rows are those of the job's --vectors; take the words from there")
        if self._words is None:
            self._words = [json.loads(line) for line in (self._folder / "vocabulary.jsonl").read_bytes().splitlines()]
        return self._words

    def pad(self, documents: Sequence[NDArray[np.int32]]) -> NDArray[np.int64]:
        """Return some documents as a matrix, filled up with the padding row. It serves as a collate_fn."""
        matrix = np.full((len(documents), max(map(len, documents), default=0)), self.padding_row, dtype=np.int64)
        for line, rows in zip(matrix, documents, strict=True):
            line[: len(rows)] = rows
        return matrix


class Vectors(_Arrays[np.float32]):
    """For each document, the mean of its tokens' vectors."""

    def __init__(self, folder: str) -> None:
        super().__init__(folder, "width", "--vectors")
        self.width: int = self._layout["width"]

    def __getitem__(self, index: SupportsIndex) -> NDArray[np.float32]:
        shard, i = self._locate(index)
        return np.array(self._array(shard, ".vectors.npy")[i])
