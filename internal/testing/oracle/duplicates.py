"""Run datatrove's MinHash deduplication and decontamination. TEXTS is a file with a JSON string on each line.

Usage: duplicates.py minhash TEXTS LANGUAGE NGRAM BANDS BAND_SIZE
       duplicates.py normalize TEXTS
       duplicates.py overlap TEXTS TEST_TEXTS
"""

import hashlib
import json
import struct
import sys
import tempfile
from pathlib import Path

import numpy as np
from datatrove.data import Document
from datatrove.pipeline.decont.n_grams import NGramsDecontFilter, NGramsDecontIndexer
from datatrove.pipeline.dedup import minhash
from datatrove.utils.text import simplify_text


def read_texts(path: str) -> list[str]:
    with Path(path).open(encoding="utf-8", newline="\n") as lines:
        return [json.loads(line) for line in lines]


def documents(texts: list[str]) -> list[Document]:
    return [Document(text=text, id=str(number)) for number, text in enumerate(texts)]


def signature_digests(folder: Path, config: minhash.MinhashConfig, count: int) -> list[str]:
    """Return the start of the SHA-256 of each document's little-endian signature, or "" if it has none."""
    signatures = [b""] * count
    for band in range(config.num_buckets):
        stored = (folder / f"bucket_{band:03d}" / "00000.minhash.sig").read_bytes()
        for values, number in struct.iter_unpack(f"<{8 * config.hashes_per_bucket}sI", stored):
            signatures[number] += values
    return [hashlib.sha256(signature).hexdigest()[:16] if signature else "" for signature in signatures]


def run_minhash(texts: list[str], language: str, config: minhash.MinhashConfig) -> dict[str, object]:
    """Run the first three stages. The fourth only leaves out all but one document of each cluster."""
    with tempfile.TemporaryDirectory() as work:
        signatures, pairs, clusters = (f"{work}/{name}" for name in ("signatures", "pairs", "clusters"))
        minhash.MinhashDedupSignature(signatures, config, language).run(documents(texts))
        for band in range(config.num_buckets):
            minhash.MinhashDedupBuckets(signatures, pairs, config=config).run(None, band, config.num_buckets)
        minhash.MinhashDedupCluster(pairs, clusters, config, save_cluster_id=True).run()
        earliest = list(range(len(texts)))
        first_of_cluster: dict[int, int] = {}
        for path in Path(clusters).glob("*.clusters"):
            for number, cluster in sorted(struct.iter_unpack("<II", path.read_bytes())):
                earliest[number] = first_of_cluster.setdefault(cluster, number)
        return {"Signatures": signature_digests(Path(signatures), config, len(texts)), "Earliest": earliest}


def overlaps(texts: list[str], test_texts: list[str]) -> list[bool]:
    with tempfile.TemporaryDirectory() as work:
        step = NGramsDecontFilter(work)
        # An indexer cannot be made without lighteval, and this method needs only what the filter has too.
        hashes = [value for text in test_texts for value in NGramsDecontIndexer.compute_hashes(step, text)]
        np.array(hashes, dtype="<u8").tofile(f"{work}/test.index.hashes")
        return [step.filter(document) is not True for document in documents(texts)]


if __name__ == "__main__":
    answer: object
    match sys.argv[1:]:
        case ["minhash", path, language, ngram, bands, band_size]:
            answer = run_minhash(
                read_texts(path), language, minhash.MinhashConfig(int(ngram), int(bands), int(band_size))
            )
        case ["normalize", path]:
            answer = [simplify_text(text) for text in read_texts(path)]
        case ["overlap", path, test_path]:
            answer = overlaps(read_texts(path), read_texts(test_path))
        case _:
            sys.exit(__doc__)
    json.dump(answer, sys.stdout)
