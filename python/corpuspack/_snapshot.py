"""Noticing that a job has replaced a folder that is open."""

import json
import os
from pathlib import Path
from typing import Any

from corpuspack._errors import CorpusError


class Snapshot:
    """The shards that a local output folder had when it was opened. Any other path has none, and always passes."""

    def __init__(self, folder: str) -> None:
        self._folder, self._manifest_path = Path(folder), str(Path(folder, "manifest.json"))
        self._stamp = _stamp(self._manifest_path)
        self.manifest = read_manifest(self._folder)
        self._shards = _shards(self._folder, self.manifest)

    def check(self) -> None:
        """Raise an error unless each document still has its index, as it has after an append."""
        if (stamp := _stamp(self._manifest_path)) == self._stamp:
            return
        if _shards(self._folder, read_manifest(self._folder))[: len(self._shards)] != self._shards:
            raise CorpusError(f"{self._folder}: the folder has changed since it was opened; open it again")
        self._stamp = stamp


def read_manifest(folder: Path) -> dict[str, Any]:
    """Return a local folder's manifest, or an empty one if it has none that can be read."""
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
    except (OSError, ValueError):
        return {}
    return manifest if isinstance(manifest, dict) else {}


def _stamp(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _shards(folder: Path, manifest: dict[str, Any]) -> list[Any]:
    """Return the manifest's entry for each shard, in the order of the documents."""
    try:
        shards = list(manifest.get("shards") or ())
        for part in (folder / listed["name"] for listed in manifest.get("parts", ())):
            shards += _shards(part, read_manifest(part))
    except (KeyError, TypeError):  # the manifest is another program's
        return []
    return shards
