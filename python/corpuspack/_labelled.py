"""Token rows with their labels, as a dataset for a PyTorch DataLoader."""

from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from operator import add
from pathlib import Path
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from corpuspack._corpus import Corpus, Documents
from corpuspack._errors import CorpusError
from corpuspack._indexes import Several, count, pick
from corpuspack._records import Record, decode_with_unannotated
from corpuspack._snapshot import read_manifest

# The tag of padding, and of tokens that are not annotated. PyTorch's losses skip it by default.
IGNORED = -100

Example = tuple[NDArray[np.int32], NDArray[Any]]


class LabelledRows:
    """For each document, the rows of its tokens and its targets. Corpus.labelled_rows makes one.

    For cats, the targets are a float32 score for each of the labels, which is NaN where the document has none.
    For ents, they are each token's index in the labels, which are O and then B- and I- of each type.
    """

    def __init__(self, corpus: Corpus, kind: str, labels: Sequence[str] | None) -> None:
        if kind not in ("cats", "ents"):
            raise ValueError(f"the kind of labels must be 'cats' or 'ents', not {kind!r}")
        if isinstance(labels, str) or labels is not None and len(set(labels)) < len(labels):
            raise ValueError(f"labels must be a list of different strings, not {labels!r}")
        self.rows, self._kind = corpus.token_rows, kind
        names = list(labels) if labels is not None else _find_labels(corpus, kind)
        if not names:
            flag = f"--{kind}-key"
            raise CorpusError(
                f"{corpus.path}: no document has {kind}; run the job with {flag}, or ask for the other kind"
            )
        numbers = {name: number for number, name in enumerate(names)}
        flat: array[Any] = array("f" if kind == "cats" else "i")
        self._ends = array("q", [0])
        for record, unannotated in Documents(corpus, "records", decode_with_unannotated):
            if unknown := [label for label in _labels_of(record, kind) if label not in numbers]:
                raise CorpusError(f"document {record.id!r} has the label {unknown[0]!r}; give labels that include it")
            flat.extend(_scores(record, numbers) if kind == "cats" else _tags(record, unannotated, numbers))
            self._ends.append(len(flat))
        if len(self._ends) - 1 != len(self.rows):
            raise CorpusError(f"{corpus.path}: the folder has changed; open it again")
        self._targets = np.asarray(flat)
        self.labels: list[str] = names if kind == "cats" else ["O", *(f"{at}-{name}" for name in names for at in "BI")]

    def __repr__(self) -> str:
        return (
            f"<LabelledRows: {count(len(self), 'document')}, with {self._kind} of {count(len(self.labels), 'label')}>"
        )

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Example]:
        return map(self._get, range(len(self)))

    @overload
    def __getitem__(self, index: SupportsIndex) -> Example: ...
    @overload
    def __getitem__(self, index: Several) -> list[Example]: ...
    def __getitem__(self, index: SupportsIndex | Several) -> Example | list[Example]:
        return pick(index, len(self), self._get)

    def _get(self, number: int) -> Example:
        targets = self._targets[self._ends[number] : self._ends[number + 1]]
        return self.rows[number], targets.astype(np.float32 if self._kind == "cats" else np.int64)

    def pad(self, examples: Sequence[Example]) -> tuple[NDArray[np.int64], NDArray[Any]]:
        """Return some documents as a matrix of rows and a matrix of targets. It serves as a collate_fn."""
        rows = self.rows.pad([document for document, _ in examples])
        if self._kind == "cats":
            return rows, np.array([scores for _, scores in examples], np.float32).reshape(-1, len(self.labels))
        matrix = np.full(rows.shape, IGNORED, dtype=np.int64)
        for line, (_, tags) in zip(matrix, examples, strict=True):
            line[: len(tags)] = tags
        return rows, matrix


def _find_labels(corpus: Corpus, kind: str) -> list[str]:
    """Return the job's list of categories, or else the labels that the documents have, in order."""
    if kind == "cats" and (listed := corpus.manifest.get("options", {}).get("labels")):
        return list(listed)
    return sorted({label for record in _whole(corpus) for label in _labels_of(record, kind)})


def _whole(corpus: Corpus) -> Corpus:
    """Return the folder above train or dev, so that the two number their labels alike, or else the corpus itself."""
    folder = Path(corpus.path)
    is_side = folder.name in ("train", "dev") and "parts" in read_manifest(folder.parent)
    return Corpus(folder.parent, binary=corpus._binary) if is_side else corpus


def _labels_of(record: Record, kind: str) -> Collection[str]:
    return record.cats if kind == "cats" else [entity.label for entity in record.ents or ()]


def _scores(record: Record, numbers: dict[str, int]) -> list[float]:
    return [record.cats.get(label, np.nan) for label in numbers]


def _tags(record: Record, unannotated: list[int], numbers: dict[str, int]) -> list[int]:
    tokens, spaces = record.tokens or [], record.spaces or []
    tags = [IGNORED if record.ents is None else 0] * len(tokens)
    for place in unannotated:
        tags[place] = IGNORED
    starts = [0, *accumulate(map(add, map(len, tokens), spaces))]
    for entity in record.ents or ():
        first, end = bisect_left(starts, entity.start), bisect_left(starts, entity.end)
        begin = 1 + 2 * numbers[entity.label]
        tags[first:end] = [begin] + [begin + 1] * (end - first - 1)
    return tags
