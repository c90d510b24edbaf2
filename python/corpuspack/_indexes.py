"""What may stand in square brackets after a corpus or an array."""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, SupportsIndex, TypeVar

from corpuspack._errors import type_name

T = TypeVar("T")

Several = slice | Iterable[SupportsIndex]


def document_number(index: SupportsIndex, length: int) -> int:
    """Return the number from 0 that an index stands for. A negative index counts from the end."""
    try:
        number = operator.index(index)
    except TypeError:
        remedy = "; use find() for an id" if isinstance(index, str) else ""
        raise TypeError(
            f"an index must be a whole number, a slice or a list of whole numbers, not {type_name(index)}{remedy}"
        ) from None
    if not -length <= number < length:
        raise IndexError(f"there is no document {number}; there are {length}, counted from 0")
    return number % length


def choose(index: Any, length: int) -> int | Sequence[int]:  # noqa: ANN401
    """Return the number of one document, or those that a slice, a list, an array or a mask stands for."""
    if isinstance(index, slice):
        return range(length)[index]
    if hasattr(index, "tolist"):  # an array, a tensor, a column, or one value from them
        index = index.tolist()
    if isinstance(index, tuple):
        raise TypeError("documents have one index, not several; put those of several documents in a list")
    if isinstance(index, str | bytes) or not isinstance(index, Iterable):
        return document_number(index, length)  # type: ignore[arg-type]
    items = [item.tolist() if hasattr(item, "ndim") else item for item in index]
    if not items or not all(isinstance(item, bool) for item in items):
        return [document_number(item, length) for item in items]
    if len(items) != length:
        raise IndexError(f"the mask has {len(items)} values, and there are {length} documents")
    return [number for number, chosen in enumerate(items) if chosen]


def pick(index: SupportsIndex | Several, length: int, get: Callable[[int], T]) -> T | list[T]:
    """Return the document that an index stands for, or a list of them, given a function that gets one by number."""
    chosen = choose(index, length)
    return get(chosen) if isinstance(chosen, int) else [get(number) for number in chosen]


def count(number: int, noun: str) -> str:
    """Return a count with its noun, as in "1,234 tokens"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
