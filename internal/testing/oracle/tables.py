"""Write Parquet files with pyarrow, and print the rows that it reads from each, as JSON.

Usage: tables.py write FOLDER       files and partitioned folders
       tables.py encrypt FOLDER     files that need a key; it prints only their paths
       tables.py arrow FOLDER       one table as Parquet and in Arrow's formats; it prints only the Arrow files' names
       tables.py read FOLDER        the files that are there
"""

import base64
import datetime
import decimal
import json
import math
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]
from pyarrow.parquet import encryption

ROWS = 300
WORDS = ["the", "Café", "日本語", "😀", '"quoted"', "back\\slash", "line\r\nbreak", "\x00\t", ""]
WAYS: dict[str, dict[str, Any]] = {
    **{codec: {"compression": codec} for codec in ["none", "snappy", "gzip", "zstd", "lz4", "brotli"]},
    **{f"{codec}-v2": {"compression": codec, "data_page_version": "2.0"} for codec in ["none", "zstd", "lz4"]},
    "plain": {"use_dictionary": False, "write_page_checksum": True, "write_page_index": True},
    "full-dictionary": {"dictionary_pagesize_limit": 100},
    "delta": {
        "use_dictionary": False,
        "column_encoding": {
            "text": "DELTA_LENGTH_BYTE_ARRAY",
            "id": "DELTA_BYTE_ARRAY",
            "long": "DELTA_BINARY_PACKED",
            "double": "BYTE_STREAM_SPLIT",
        },
    },
    "split": {
        "use_dictionary": False,
        "data_page_version": "2.0",
        "column_encoding": {
            **dict.fromkeys(["byte", "long", "half", "float", "decimal"], "BYTE_STREAM_SPLIT"),
            **dict.fromkeys(["fixed", "wide"], "DELTA_BYTE_ARRAY"),
            "flag": "RLE",
        },
    },
    "old": {"version": "1.0", "write_statistics": False, "store_schema": False},
    "mixed": {"compression": {"text": "zstd", "id": "lz4", "long": "gzip"}, "use_content_defined_chunking": True},
    "spark": {"flavor": "spark", "use_compliant_nested_type": False, "store_decimal_as_integer": True},
}


def table() -> pa.Table:
    rng = random.Random(1)

    def text() -> str:
        return " ".join(rng.choices(WORDS, k=rng.randrange(30)))

    def maybe(make: Callable[[], object]) -> object:
        return None if rng.random() < 0.2 else make()

    def some(make: Callable[[], object]) -> list[object]:
        return [maybe(make) for _ in range(rng.randrange(4))]

    def number() -> int:
        return rng.randrange(-100, 100)

    def moment() -> datetime.datetime:
        return datetime.datetime.fromtimestamp(rng.randrange(-(10**12), 10**12) / 1000, datetime.UTC)

    def span() -> dict[str, object]:
        return {"start": maybe(number), "labels": maybe(lambda: some(text))}

    span_type = pa.struct([("start", pa.int32()), ("labels", pa.list_(pa.string()))])
    columns: dict[str, tuple[Any, Callable[[], object]]] = {
        "label": (pa.dictionary(pa.int8(), pa.string()), lambda: rng.choice(WORDS)),
        "large": (pa.large_string(), text),
        "flag": (pa.bool_(), lambda: rng.random() < 0.5),
        "byte": (pa.int8(), number),
        "long": (pa.int64(), lambda: rng.randrange(-(2**63), 2**63)),
        "unsigned": (pa.uint64(), lambda: rng.randrange(2**64)),
        "unsigned32": (pa.uint32(), lambda: rng.randrange(2**32)),
        "half": (pa.float16(), lambda: number() / 8),
        "float": (pa.float32(), rng.random),
        "double": (pa.float64(), lambda: rng.choice([rng.random(), 2.0, 1e300, math.nan, math.inf])),
        "decimal": (pa.decimal128(12, 3), lambda: decimal.Decimal(number() * 12345).scaleb(-3)),
        "bytes": (pa.binary(), lambda: b"\xff" + rng.randbytes(5)),
        "wide": (pa.decimal256(50, 2), lambda: decimal.Decimal(number() * 10**20).scaleb(-2)),
        "fixed": (pa.binary(3), lambda: b"\xff" + rng.randbytes(2)),
        "json": (pa.json_(), lambda: f"[{number()}]"),
        "pair": (pa.list_(pa.int16(), 2), lambda: [number(), number()]),
        "seconds": (pa.time32("s"), lambda: moment().time().replace(microsecond=0)),
        "date": (pa.date32(), lambda: moment().date()),
        "time": (pa.time64("us"), lambda: moment().time()),
        "local": (pa.timestamp("us"), lambda: moment().replace(tzinfo=None)),
        "utc": (pa.timestamp("ms", "UTC"), moment),
        "nothing": (pa.null(), lambda: None),
        "empty": (pa.list_(pa.null()), lambda: some(lambda: None)),
        "lists": (pa.list_(pa.list_(pa.int64())), lambda: some(lambda: some(number))),
        "span": (span_type, span),
        "spans": (pa.list_(span_type), lambda: some(span)),
        "single": (pa.list_(pa.struct([("n", pa.int64())])), lambda: some(lambda: {"n": maybe(number)})),
        "map": (pa.map_(pa.string(), span_type), lambda: {w: maybe(span) for w in rng.sample(WORDS, rng.randrange(3))}),
        "numbered": (pa.map_(pa.int32(), pa.string()), lambda: {number(): maybe(text)}),
    }
    return pa.table(
        {
            "text": [text() for _ in range(ROWS)],
            "id": [f"row-{i}" for i in range(ROWS)],
            **{name: pa.array([maybe(make) for _ in range(ROWS)], kind) for name, (kind, make) in columns.items()},
        }
    )


def as_json(value: object) -> object:
    """Spell what JSON lacks as the metadata does."""
    match value:
        case dict():
            return {str(key): as_json(member) for key, member in value.items()}
        case list():
            return [as_json(element) for element in value]
        case float() if not math.isfinite(value):
            return None
        case bytes():
            try:
                return value.decode()
            except UnicodeDecodeError:
                return {"base64": base64.b64encode(value).decode()}
        case datetime.datetime() | datetime.time():
            local = value.replace(tzinfo=None).isoformat(timespec="microseconds").rstrip("0").rstrip(".")
            return local + ("Z" if value.tzinfo else "")
        case datetime.date() | decimal.Decimal():
            return str(value)
    return value


def rows_of(path: Path) -> object:
    return as_json(pq.read_table(path).to_pylist(maps_as_pydicts="strict"))


def write_partitioned(folder: Path) -> None:
    """Write a table in folders, with the summaries that Dask adds."""
    labels = ["pos", "7", "a/b c%", "é=+", None]
    rows = pa.table(
        {
            "text": [f"text {i}" for i in range(30)],
            "id": [f"row-{i}" for i in range(30)],
            "label": [labels[i % 5] for i in range(30)],
            "year": [2020 - 2021 * (i % 2) for i in range(30)],
            "large": [2**31 - i % 3 for i in range(30)],
        }
    )
    footers: list[Any] = []
    pq.write_to_dataset(rows, folder, partition_cols=["label", "year", "large"], metadata_collector=footers)
    schema = rows.select(["text", "id"]).schema
    pq.write_metadata(schema, folder / "_common_metadata")
    pq.write_metadata(schema, folder / "_metadata", metadata_collector=footers)


class PlainKeys(encryption.KmsClient):  # type: ignore[misc]
    """Stands in for a key service."""

    def wrap_key(self, key: bytes, _master_key: str) -> bytes:
        return base64.b64encode(key)


def encrypt(folder: Path) -> list[str]:
    factory, paths = encryption.CryptoFactory(lambda _: PlainKeys()), []
    for plain_footer in [False, True]:
        keys = encryption.EncryptionConfiguration(
            "footer", column_keys={"key": ["text"]}, plaintext_footer=plain_footer
        )
        properties = factory.file_encryption_properties(encryption.KmsConnectionConfig(), keys)
        paths.append(str(folder / f"{plain_footer}.parquet"))
        pq.write_table(pa.table({"text": ["a"]}), paths[-1], encryption_properties=properties)
    return paths


def arrow(folder: Path) -> list[str]:
    moment = datetime.datetime(2020, 2, 29, 1, 2, 3, 456, tzinfo=datetime.UTC)
    values: list[tuple[Any, Any]] = [
        (True, pa.bool_()),
        (-3, pa.int8()),
        (2**64 - 1, pa.uint64()),
        (0.1, pa.float32()),
        (2.0, pa.float64()),
        (float("nan"), pa.float64()),
        ('é"\n', pa.large_string()),
        (b"\xff\x00", pa.binary()),
        (b"ab", pa.binary(2)),
        (moment, pa.timestamp("us", "UTC")),
        (moment, pa.timestamp("ns")),
        (moment.date(), pa.date32()),
        (moment.time(), pa.time64("us")),
        (datetime.timedelta(seconds=3), pa.duration("ms")),
        (decimal.Decimal("-12.50"), pa.decimal128(9, 2)),
        ([[1], [], None], pa.list_(pa.large_list(pa.int32()))),
        ({"a": "x", "b": [1.5]}, pa.struct([("a", pa.string()), ("b", pa.list_(pa.float64()))])),
        ([(1, "one"), (2, None)], pa.map_(pa.int32(), pa.string())),
        ("pos", pa.dictionary(pa.int8(), pa.string())),
        (None, pa.null()),
    ]
    columns = {f"c{i}": pa.array([value, None, value], kind) for i, (value, kind) in enumerate(values)}
    rows = pa.table({"id": ["a", "b", "c"], "text": pa.array(["one", "", "Zoë 🦉"], pa.string_view())} | columns)
    folder.mkdir()
    pq.write_table(rows, folder / "table.parquet")
    names = []
    for kind, writer in [("stream", pa.ipc.new_stream), ("file", pa.ipc.new_file)]:
        for codec in [None, "lz4", "zstd"]:
            names.append(f"{kind}-{codec}")
            options = pa.ipc.IpcWriteOptions(compression=codec)
            with writer(str(folder / names[-1]), rows.schema, options=options) as file:
                file.write_table(rows, max_chunksize=2)
    return names


def read(folder: Path) -> dict[str, object]:
    return {str(path): rows_of(path) for path in sorted(folder.glob("*.parquet"))}


def write(folder: Path) -> dict[str, object]:
    rows = table()
    for name, way in WAYS.items():
        path = folder / f"{name}.parquet"
        pq.write_table(rows, path, row_group_size=130, data_page_size=200, write_batch_size=17, **way)
    pq.write_table(rows.slice(0, 0), folder / "empty.parquet")
    write_partitioned(folder / "partitioned")
    return {**read(folder), str(folder / "partitioned"): rows_of(folder / "partitioned")}


if __name__ == "__main__":
    commands: dict[str, Callable[[Path], object]] = {"write": write, "encrypt": encrypt, "arrow": arrow, "read": read}
    json.dump(commands[sys.argv[1]](Path(sys.argv[2])), sys.stdout)
