"""Time datatrove from compressed JSON Lines, through some filters, to compressed JSON Lines. Print the figures as JSON.

Usage: filters_peer.py INPUT OUTPUT CONFIG NAMES

INPUT and OUTPUT are folders. CONFIG is JSON, with parameters by filter, and NAMES are separated by commas.
The seconds are the processor's. Python's start-up, its imports and the loading of spaCy are not timed.
"""

import json
import sys
import time
from importlib import import_module

CLASSES = {
    "gopher-repetition": "GopherRepetitionFilter",
    "gopher-quality": "GopherQualityFilter",
    "c4": "C4QualityFilter",
    "fineweb": "FineWebQualityFilter",
}


def time_filters(source: str, folder: str, config: dict[str, dict[str, object]], names: list[str]) -> dict[str, float]:
    filters = import_module("datatrove.pipeline.filters")
    reader = import_module("datatrove.pipeline.readers").JsonlReader(source, glob_pattern="*.jsonl*")
    documents = reader.run()
    for name in names:
        documents = getattr(filters, CLASSES[name])(**config.get(name, {})).run(documents)
    import_module("datatrove.utils.text").split_into_words("This loads spaCy.")
    kept = text_bytes = 0
    started = time.process_time()
    with import_module("datatrove.pipeline.writers").JsonlWriter(folder, compression="zstd") as writer:
        for document in documents:
            writer.write(document)
            kept += 1
            text_bytes += len(document.text.encode())
    return {"seconds": time.process_time() - started, "documents": kept, "bytes": text_bytes}


if __name__ == "__main__":
    match sys.argv[1:]:
        case [source, folder, config, names]:
            json.dump(time_filters(source, folder, json.loads(config), names.split(",")), sys.stdout)
        case _:
            sys.exit(__doc__)
