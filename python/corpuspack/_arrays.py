"""The NumPy files beside a folder's shards, as sequences that a PyTorch DataLoader can index."""

import json
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, Generic, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray

from corpuspack._errors import CorpusError
from corpuspack._indexes import Several, choose, count, pick
from corpuspack._snapshot import Snapshot

# Each mapped file holds a descriptor, and a process may have as few as 256.
_MAX_MAPPED = 128

Scalar = TypeVar("Scalar", bound=np.generic)


class _Arrays(ABC, Generic[Scalar]):
    """An array for each document. The manifest's "vectors" must have needed_key, which the job's flag puts there."""

    def __init__(self, folder: str, needed_key: str, flag: str) -> None:
        self._folder = Path(folder)
        self._snapshot = Snapshot(folder)
        manifest = self._snapshot.manifest
        if not manifest:
            raise CorpusError(f"{folder}: arrays are mapped from an output folder on a disk; name one, or copy it here")
        if "parts" in manifest:
            raise CorpusError(f"{folder}: this holds a held-out set; open train or dev in it")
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
    def _get(self, number: int) -> NDArray[Scalar]: ...

    def __iter__(self) -> Iterator[NDArray[Scalar]]:
        return map(self._get, range(len(self)))

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_mapped": {}}  # a pickle would copy the files

    def _locate(self, number: int) -> tuple[int, int]:
        """Return a document's shard, and its number within that."""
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
        self._snapshot.check()  # a file that is mapped already keeps what it had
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

    def __repr__(self) -> str:
        return f"<TokenRows of {str(self._folder)!r}: {count(len(self), 'document')}, padding_row {self.padding_row}>"

    @overload
    def __getitem__(self, index: SupportsIndex) -> NDArray[np.int32]: ...
    @overload
    def __getitem__(self, index: Several) -> list[NDArray[np.int32]]: ...
    def __getitem__(self, index: SupportsIndex | Several) -> NDArray[np.int32] | list[NDArray[np.int32]]:
        return pick(index, len(self), self._get)

    def _get(self, number: int) -> NDArray[np.int32]:
        shard, i = self._locate(number)
        start, end = self._array(shard, ".offsets.npy")[i : i + 2]
        return self._array(shard, ".rows.npy")[start:end].copy()  # PyTorch wants memory that it may write to

    @property
    def words(self) -> list[str]:
        """The word of each row, where the rows are not those of a table of vectors."""
        if not self._has_vocabulary:
            raise CorpusError(f"{self._folder}: the rows are those of the job's --vectors; take the words from there")
        if self._words is None:
            self._snapshot.check()
            self._words = [json.loads(line) for line in (self._folder / "vocabulary.jsonl").read_bytes().splitlines()]
        return self._words

    def pad(self, documents: Sequence[NDArray[np.int32]]) -> NDArray[np.int64]:
        """Return some documents as a matrix, filled up with the padding row. It serves as a collate_fn."""
        matrix = np.full((len(documents), max(map(len, documents), default=0)), self.padding_row, dtype=np.int64)
        for line, rows in zip(matrix, documents, strict=True):
            line[: len(rows)] = rows
        return matrix


class Vectors(_Arrays[np.float32], NDArrayOperatorsMixin):
    """For each document, the mean of its tokens' vectors. It serves as a read-only matrix with a row for each.

    An index reads only the rows that it chooses. Anything else that NumPy does with it reads them all into memory.
    """

    ndim, dtype = 2, np.dtype(np.float32)
    __hash__ = object.__hash__  # the operators would take it away

    def __init__(self, folder: str) -> None:
        super().__init__(folder, "width", "--vectors")
        self.width: int = self._layout["width"]

    def __repr__(self) -> str:
        return f"<Vectors of {str(self._folder)!r}: shape {self.shape}, float32>"

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.width

    @property
    def size(self) -> int:
        return len(self) * self.width

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def _get(self, number: int) -> NDArray[np.float32]:
        shard, i = self._locate(number)
        return np.array(self._array(shard, ".vectors.npy")[i])

    def __getitem__(self, index: Any) -> NDArray[np.float32]:  # noqa: ANN401
        first = next(iter(index), None) if isinstance(index, tuple) else index
        # These are not only a choice of rows.
        if first is None or first is Ellipsis or isinstance(first, bool | np.bool_) or getattr(first, "ndim", 0) > 1:
            return np.asarray(self)[index]  # type: ignore[no-any-return]
        chosen = choose(first, len(self))
        rows = self._get(chosen) if isinstance(chosen, int) else self._gather(chosen)
        if not isinstance(index, tuple):
            return rows
        # The rest of the index must meet the same kind of first index as it would in NumPy.
        if isinstance(chosen, int):
            return rows[None][(0, *index[1:])]  # type: ignore[no-any-return]
        same_rows = slice(None) if isinstance(first, slice) else range(len(rows))
        return rows[(same_rows, *index[1:])]

    def _gather(self, chosen: Sequence[int]) -> NDArray[np.float32]:
        numbers = np.asarray(chosen, dtype=np.int64)
        matrix = np.empty((len(numbers), self.width), dtype=np.float32)
        order = np.argsort(numbers, kind="stable")
        edges = np.searchsorted(numbers[order], self._starts)
        for shard in np.flatnonzero(np.diff(edges)).tolist():
            places = order[edges[shard] : edges[shard + 1]]
            matrix[places] = self._array(shard, ".vectors.npy")[numbers[places] - self._starts[shard]]
        return matrix

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("the vectors are in several files, so they cannot be one array without a copy")
        matrix = np.empty(self.shape, dtype=dtype or self.dtype)
        for shard, (start, end) in enumerate(pairwise(self._starts)):
            if start < end:
                matrix[start:end] = self._array(shard, ".vectors.npy")
        return matrix

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:  # noqa: ANN401
        written = inputs[:1] if method == "at" else options.get("out", ())
        if any(isinstance(array, Vectors) for array in written):
            raise TypeError("stored vectors cannot be changed; change a copy, from numpy.asarray(vectors)")
        return getattr(ufunc, method)(*(np.asarray(x) if isinstance(x, Vectors) else x for x in inputs), **options)

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        """Give an array's other attributes, such as T and mean, from a read-only copy: a change would be lost."""
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        matrix = np.asarray(self)
        matrix.flags.writeable = False
        return getattr(matrix, name)
