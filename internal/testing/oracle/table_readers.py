"""Read a folder of jsonl or parquet shards as one table, and print the rows that each reader finds, as JSON.

Usage: table_readers.py FOLDER VERSION

VERSION is that of datasets, which this script checks. As an argument it is part of the key
of this script's answers, and not of every other oracle's, as it would be in requirements.txt.
"""

import json
import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.json as pa_json  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]


def with_pyarrow(shards: list[str], kind: str) -> list[dict[str, Any]]:
    """Fail unless all the shards have one schema."""
    read = pa_json.read_json if kind == "json" else partial(pq.read_table, page_checksum_verification=True)
    rows: list[dict[str, Any]] = pa.concat_tables(map(read, shards)).to_pylist()
    return rows


def with_datasets(shards: list[str], kind: str, version: str) -> dict[str, list[dict[str, Any]]]:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HF_HOME=home, HF_HUB_OFFLINE="1", HF_DATASETS_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1")
        import datasets  # it reads those settings when it is imported

        if datasets.__version__ != version:
            sys.exit(f"datasets is {datasets.__version__}, and not {version}; install .ci/requirements.txt")
        return {
            name: list(datasets.load_dataset(kind, data_files=shards, split="train", streaming=streaming))
            for name, streaming in [("datasets", False), ("datasets, streaming", True)]
        }


if __name__ == "__main__":
    paths = [str(path) for path in sorted(Path(sys.argv[1]).glob("part-*")) if path.suffix in (".zst", ".parquet")]
    reader = "parquet" if paths[0].endswith(".parquet") else "json"
    json.dump({"pyarrow": with_pyarrow(paths, reader), **with_datasets(paths, reader, sys.argv[2])}, sys.stdout)
