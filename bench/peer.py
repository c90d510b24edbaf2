"""Time the peers, and print the figures as JSON. An INPUT is JSON Lines.

Usage: peer.py job INPUT OUTPUT [MODEL]   tokenize, and write a DocBin of ORTH and NORM, and each doc.vector
       peer.py words NAME INPUT           tokenize with blingfire or gensim
       peer.py datatrove INPUT FOLDER     read, tokenize and write JSON Lines with datatrove
       peer.py each INPUT                 tokenize each text, timed alone
       peer.py zstd INPUT FRAMES          compress each text alone with a dictionary, once, and time reading them
       peer.py gensim TABLE WORD...       load a table of word vectors, and find each word's ten neighbours
       peer.py blank FOLDER               time spacy.blank for each rule-based language, and save it
       peer.py lines CODE FILE            tokenize each line of a text
       peer.py merge FOLDER OUTPUT        load, merge and save a folder's DocBins
       peer.py resave FOLDER OUTPUT       save each DocBin of a folder again, as spaCy writes them
       peer.py annotate INPUT OUTPUT MODEL COUNT    make DocBins of some texts, spread over the input

Start-up is not timed. Reading JSON Lines is timed only for datatrove. Both favour the peers.
"""

import json
import multiprocessing
import pickle
import random
import sys
import time
from importlib import import_module
from pathlib import Path

import gensim
import numpy as np
import spacy
import zstandard
from gensim.models import KeyedVectors
from spacy.tokens import DocBin


def read_records(path: str) -> list[dict[str, str]]:
    with Path(path).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def time_job(source: str, output: str, model: str | None = None) -> dict[str, object]:
    records = read_records(source)
    tokenizer = (spacy.load(model) if model else spacy.blank("en")).tokenizer
    vectors = []
    docbin = DocBin(attrs=["ORTH", "NORM"], store_user_data=True)
    tokenizing, tokens = 0.0, 0
    started = time.perf_counter()
    for record in records:
        before = time.perf_counter()
        doc = tokenizer(record["text"])
        tokenizing += time.perf_counter() - before
        tokens += len(doc)
        doc.user_data["id"] = record["id"]
        docbin.add(doc)
        if model:
            vectors.append(doc.vector)
    docbin.to_disk(output)
    if model:
        np.save(output + ".npy", np.array(vectors))
    return {
        "version": spacy.about.__version__,
        "job": time.perf_counter() - started,
        "tokenizer": tokenizing,
        "tokens": tokens,
        "bytes": Path(output).stat().st_size,
    }


def time_words(name: str, source: str) -> float:
    records = read_records(source)
    split = (
        import_module("blingfire").text_to_words
        if name == "blingfire"
        else lambda text: list(gensim.utils.tokenize(text))
    )
    started = time.perf_counter()
    for record in records:
        split(record["text"])
    return time.perf_counter() - started


def time_datatrove(source: str, folder: str) -> float:
    tokenizer = import_module("datatrove.utils.word_tokenizers").load_word_tokenizer("en")
    reader = import_module("datatrove.pipeline.readers").JsonlReader(
        str(Path(source).parent), glob_pattern=Path(source).name, recursive=False
    )
    tokenizer.word_tokenize("This loads spaCy.")
    started = time.perf_counter()
    with import_module("datatrove.pipeline.writers").JsonlWriter(folder, compression=None) as writer:
        for document in reader.run():
            document.metadata["words"] = tokenizer.word_tokenize(document.text)
            writer.write(document)
    return time.perf_counter() - started


def time_each(source: str) -> list[float]:
    tokenizer = spacy.blank("en").tokenizer
    seconds = []
    for record in read_records(source):
        started = time.perf_counter()
        tokenizer(record["text"])
        seconds.append(time.perf_counter() - started)
    return seconds


def time_zstd(source: str, kept: str) -> dict[str, float]:
    if not Path(kept).exists():
        texts = [record["text"].encode() for record in read_records(source)]
        random.Random(0).shuffle(texts)
        trained = zstandard.train_dictionary(112_640, [*texts[:10_000]])  # the size that the zstd command trains
        compressor = zstandard.ZstdCompressor(level=19, dict_data=trained)
        Path(kept).write_bytes(pickle.dumps([trained.as_bytes(), *map(compressor.compress, texts)]))
    dictionary, *frames = pickle.loads(Path(kept).read_bytes())
    decompress = zstandard.ZstdDecompressor(dict_data=zstandard.ZstdCompressionDict(dictionary)).decompress
    rounds = []
    for _ in range(5):
        started = time.perf_counter()
        for frame in frames:
            decompress(frame)
        rounds.append(time.perf_counter() - started)
    return {"bytes": len(dictionary) + sum(map(len, frames)), "seconds": sorted(rounds)[2]}


def time_gensim(path: str, words: list[str]) -> dict[str, object]:
    started = time.perf_counter()
    table = KeyedVectors.load_word2vec_format(path)
    loading = time.perf_counter() - started
    table.fill_norms()
    seconds, neighbors = [], []
    for word in words:
        started = time.perf_counter()
        found = table.most_similar(word)
        seconds.append(time.perf_counter() - started)
        neighbors.append([key for key, _ in found])
    return {"version": gensim.__version__, "load": loading, "search": seconds, "neighbors": neighbors}


def time_blank(folder: str) -> dict[str, float]:
    """Each is timed in a copy of this process, which has imported spaCy and no language."""
    Path(folder).mkdir()
    languages = Path(spacy.__file__).parent / "lang"
    codes = sorted({path.parent.name for path in languages.glob("*/__init__.py")} - {"ja", "ko", "th", "vi", "zh"})
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        return {code: pool.apply(save_blank, (code, folder)) for code in codes}


def save_blank(code: str, folder: str) -> float:
    started = time.perf_counter()
    nlp = spacy.blank(code)
    seconds = time.perf_counter() - started
    nlp.to_disk(Path(folder, code))
    return seconds


def time_lines(code: str, path: str) -> dict[str, float]:
    lines = Path(path).read_text(encoding="utf-8").split("\n")
    tokenizer = spacy.blank(code).tokenizer
    started = time.perf_counter()
    for line in lines:
        tokenizer(line)
    return {"tokenizer": time.perf_counter() - started, "bytes": Path(path).stat().st_size}


def time_merge(folder: str, output: str) -> float:
    started = time.perf_counter()
    first, *others = sorted(Path(folder).glob("*.spacy"))
    merged = DocBin(store_user_data=True).from_disk(first)
    for path in others:
        merged.merge(DocBin(store_user_data=True).from_disk(path))
    merged.to_disk(output)
    return time.perf_counter() - started


def resave(folder: str, output: str) -> int:
    Path(output).mkdir()
    paths = sorted(Path(folder).glob("*.spacy"))
    for number, path in enumerate(paths):
        DocBin(store_user_data=True).from_disk(path).to_disk(Path(output, f"{number:03}.spacy"))
    return len(paths)


def annotate(source: str, output: str, model: str, count: str) -> int:
    records = read_records(source)
    texts = [record["text"][:5000] for record in records[:: max(len(records) // int(count), 1)]]
    docs = list(spacy.load(model).pipe(texts, batch_size=32))
    Path(output).mkdir()
    for part in range(3):
        DocBin(docs=docs[part::3], store_user_data=True).to_disk(Path(output, f"{part}.spacy"))
    return len(docs)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["job", source, output, *model]:
            json.dump(time_job(source, output, *model), sys.stdout)
        case ["words", name, source]:
            json.dump(time_words(name, source), sys.stdout)
        case ["datatrove", source, folder]:
            json.dump(time_datatrove(source, folder), sys.stdout)
        case ["each", source]:
            json.dump(time_each(source), sys.stdout)
        case ["zstd", source, kept]:
            json.dump(time_zstd(source, kept), sys.stdout)
        case ["gensim", table, *words]:
            json.dump(time_gensim(table, words), sys.stdout)
        case ["blank", folder]:
            json.dump(time_blank(folder), sys.stdout)
        case ["lines", code, path]:
            json.dump(time_lines(code, path), sys.stdout)
        case ["merge", folder, output]:
            json.dump(time_merge(folder, output), sys.stdout)
        case ["resave", folder, output]:
            json.dump(resave(folder, output), sys.stdout)
        case ["annotate", source, output, name, count]:
            json.dump(annotate(source, output, name, count), sys.stdout)
        case _:
            sys.exit(__doc__)
