"""Time the four stages of datatrove's MinHash, from compressed JSON Lines to the same. Print the figures as JSON.

Usage: dedup_peer.py INPUT WORK

Both are folders. The seconds are the processor's.
Python's start-up, its imports and the loading of spaCy are not timed.
"""

import json
import sys
import time
from importlib import import_module


def time_minhash(source: str, work: str) -> dict[str, float]:
    dedup = import_module("datatrove.pipeline.dedup.minhash")
    reader = import_module("datatrove.pipeline.readers").JsonlReader(source, glob_pattern="*.jsonl*")
    signatures, pairs, clusters, output = (f"{work}/{name}" for name in ("signatures", "pairs", "clusters", "output"))
    signing = dedup.MinhashDedupSignature(signatures)
    signing.get_shingles("This loads spaCy.")
    bands = signing.config.num_buckets
    kept = 0
    started = time.process_time()
    signing.run(reader.run())
    for band in range(bands):
        dedup.MinhashDedupBuckets(signatures, pairs).run(None, band, bands)
    dedup.MinhashDedupCluster(pairs, clusters).run()
    with import_module("datatrove.pipeline.writers").JsonlWriter(output, compression="zstd") as writer:
        for document in dedup.MinhashDedupFilter(clusters).run(reader.run()):
            writer.write(document)
            kept += 1
    return {"seconds": time.process_time() - started, "documents": kept}


if __name__ == "__main__":
    match sys.argv[1:]:
        case [source, work]:
            json.dump(time_minhash(source, work), sys.stdout)
        case _:
            sys.exit(__doc__)
