"""The search command, as a function."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from corpuspack._binary import AnyPath, path_text
from corpuspack._errors import type_name
from corpuspack._process import json_lines

Patterns = AnyPath | Iterable[Mapping[str, Any]]


class Match(NamedTuple):
    """Where a phrase or a pattern was found. It is tokens[start:end] of the document that has this index."""

    id: str
    index: int  # type: ignore[assignment]  # it hides a tuple's method, to have the name that the command gives it
    start: int
    end: int
    label: str
    left: str
    match: str
    right: str
    pattern_id: str = ""


def search(command: list[str], path: str, phrase: str | None, patterns: Patterns | None) -> Iterator[Match]:
    """Check the query at once, and return its matches as they come. The command has all its other flags."""
    if (phrase is None) == (patterns is None):
        raise TypeError("search takes either a phrase or patterns=")
    if phrase is not None:
        if not isinstance(phrase, str):
            raise TypeError(f"a phrase is a string, not {type_name(phrase)}; pass several as patterns=")
        return _matches([*command, "--", path, phrase])
    if isinstance(patterns, str | bytes | os.PathLike):
        return _matches([*command, f"--patterns={path_text(patterns, 'patterns')}", "--", path])
    entries = list(patterns) if isinstance(patterns, Iterable) and not isinstance(patterns, Mapping) else [None]
    if not all(isinstance(entry, Mapping) and "pattern" in entry for entry in entries):
        raise TypeError('patterns takes a path, or a list of dicts such as {"label": "CITY", "pattern": "New York"}')
    return _matches_of_lines(command, path, "\n".join(map(json.dumps, entries)))


def _matches(command: list[str]) -> Iterator[Match]:
    return (Match(**fields) for fields in json_lines(command))


def _matches_of_lines(command: list[str], path: str, lines: str) -> Iterator[Match]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "patterns")
        file.write_text(lines, encoding="ascii")
        yield from _matches([*command, f"--patterns={file}", "--", path])
