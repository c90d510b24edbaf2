"""Noticing that a job has replaced a folder that is open."""

import json
import os
from pathlib import Path
from typing import Any

from corpuspack._errors import CorpusError


class Snapshot:
    """The shards that a local output folder had when it was opened. Any other path has none, and always passes."""

    def __init__(self, folder: str) -> None:
        self._folder, self._manifest = folder, str(Path(folder, "manifest.json"))
        self._stamp = _stamp(self._manifest)
        self._shards = _shards(Path(folder))

    def check(self) -> None:
        """Raise an error unless each document still has its index, as it has after an append."""
        if (stamp := _stamp(self._manifest)) == self._stamp:
            return
        if _shards(Path(self._folder))[: len(self._shards)] != self._shards:
            raise CorpusError(f"{self._folder}: the folder has changed since it was opened; open it again")
        self._stamp = stamp


def _stamp(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _shards(folder: Path) -> list[Any]:
    """Return the manifest's entry for each shard, in the order of the documents."""
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        sides = [shard for part in manifest.get("parts", ()) for shard in _shards(folder / part["name"])]
        return [*(manifest.get("shards") or ()), *sides]
    except (OSError, ValueError, AttributeError, KeyError, TypeError):  # there is none, or it is another program's
        return []
