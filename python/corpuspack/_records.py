"""A document as plain Python values."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import chain, repeat
from typing import Any, NamedTuple

from corpuspack._blocks import is_block, read_blocks
from corpuspack._errors import too_old

_SHOWN_CHARACTERS = 200


class Span(NamedTuple):
    """A labelled part of a text. Its offsets count code points, so that text[start:end] is its text."""

    start: int
    end: int
    label: str
    kb_id: str = ""
    id: str = ""


@dataclass(slots=True)
class Record:
    """A document with its tokens, metadata and labels."""

    id: str
    text: str
    tokens: list[str] | None
    """None if the shards store no tokens, as JSON Lines and Parquet do not without --attrs."""
    spaces: list[bool] | None
    meta: dict[str, Any]
    cats: dict[str, float]
    ents: list[Span] | None
    """None if the document is not annotated, and empty if it is known to have no entities."""
    spans: dict[str, list[Span]]

    def __repr__(self) -> str:
        """Show the fields that have a value, but for the spaces, and only the start of a long one."""
        values = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "spaces"}
        shown = [f"{name}={_shorten(value)}" for name, value in values.items() if value or name in ("id", "text")]
        return f"Record({', '.join(shown)})"


def _shorten(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}...{text[-1]}"


def decode_records(frames: Iterator[bytes]) -> Iterator[Record]:
    return (record for record, _ in decode_with_unannotated(frames))


def decode_with_unannotated(frames: Iterator[bytes]) -> Iterator[tuple[Record, list[int]]]:
    """Yield each record, and the indexes of the tokens that its entities leave open: neither in one, nor outside."""
    for block in read_blocks(map(_require_block, frames)):
        tokenized = chain(block.documents(), repeat(None))
        for row, tokens in zip(json.loads(bytes(block.records)), tokenized, strict=False):
            record = Record(
                id=row["id"],
                text=row["text"],
                tokens=block.table.look_up(tokens[0]) if tokens else None,
                spaces=list(map(bool, tokens[1])) if tokens else None,
                meta=row.get("meta", {}),
                cats=row["cats"] or {},
                ents=None if row["ents"] is None else _spans(row["ents"]),
                spans={group["name"]: _spans(group["spans"]) for group in row["spans"] or ()},
            )
            yield record, row.get("unannotated", [])


def _require_block(frame: bytes) -> bytes:
    if not is_block(frame):
        raise too_old("records")
    return frame


def _spans(spans: list[dict[str, Any]]) -> list[Span]:
    return [Span(span["start"], span["end"], span["label"], span["kb_id"], span["id"]) for span in spans]
