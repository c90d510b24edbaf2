"""Make texts that are hard to tokenize, from spaCy's own rules.

Usage: texts.py KIND OUTPUT [ARGUMENT]    write JSON Lines, and print how many
"""

import json
import random
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import spacy
import zstandard
from spacy.lang import char_classes
from spacy.symbols import IDS
from spacy.tokenizer import Tokenizer

WHITESPACE = [chr(c) for c in range(0x3001) if chr(c).isspace()]
LOOKS_LIKE_WHITESPACE = ["\u200b", "\ufeff", "\x00", "\u180e", "\x7f"]
WORDS = "a I x A US Of the NATO é Éa ß Ω я Ян 日本 ש 😀 ★ ° °C °f 0 1 5 10 2.5 1,000 ٣ ²".split()
URL_PARTS = (
    "http:// https:// ftp:// a+b:// www. example .com .co.uk .Org .рф user@ u:p@ :80 :123456 /a-b ?q=1 #top"
    " 10.0.0.1 127.0.0.1 8.8.8.8 172.16.0.1 172.32.0.1 192.168.1.1 169.254.1.1 224.1.1.1 1.2.3.255 a-b a_b"
).split()


def affixes() -> list[str]:
    escaped = char_classes.LIST_PUNCT + char_classes.LIST_QUOTES + char_classes.LIST_CURRENCY
    literal = [item.replace("\\", "") for item in escaped if item]
    return literal + char_classes.LIST_HYPHENS + ". .. ... … 's 'S ’s + - * ^ / = % § | \\ @".split()


def random_strings(tokenizer: Tokenizer, count: int, words: list[str]) -> Iterator[str]:
    """Run special cases, affixes and whitespace together, which is what tries the second pass."""
    rng = random.Random(20240229)
    cases = sorted(tokenizer.rules or {})
    symbolic = [case for case in cases if not any(c.isalpha() for c in case)]
    pools = [
        (cases, 4),
        (symbolic, 3),
        (sorted({c for case in symbolic for c in case}), 4),
        (affixes(), 4),
        (words, 4),
        (char_classes.LIST_UNITS, 1),
        (URL_PARTS, 2),
        ([" "], 4),
        (WHITESPACE + LOOKS_LIKE_WHITESPACE + ["\n", "  ", " \n"], 1),
    ]
    for _ in range(count):
        # Each string favours a few pools, so that like meets like.
        weights = [weight * rng.random() ** 3 if pool else 0 for pool, weight in pools]
        chosen = rng.choices([pool for pool, _ in pools], weights, k=rng.randint(1, 12))
        yield "".join(rng.choice(pool) for pool in chosen)


def english_strings(count: str) -> Iterator[str]:
    return random_strings(spacy.blank("en").tokenizer, int(count), WORDS)


def vocabulary() -> Iterator[str]:
    """Every special case, reserved symbol and unit, alone and among affixes."""
    units = [f"5{unit}" for unit in [*char_classes.LIST_UNITS, "тб", "كم"]]
    tokenizer: Tokenizer = spacy.blank("en").tokenizer
    for word in [*tokenizer.rules, *IDS, *units]:
        yield word
        yield f'({word}), "{word}. a-{word} {word}{word}'


def code_points(every: str) -> Iterator[str]:
    """Characters at the edges of spaCy's classes, and a sample of the rest, wherever a rule looks at one."""
    if tuple(map(int, unicodedata.unidata_version.split("."))) > (15, 0, 0):
        sys.exit("the rules follow Unicode 15.0; use Python 3.11 or 3.12")
    sets = [char_classes.ALPHA, char_classes.ALPHA_LOWER, char_classes.ALPHA_UPPER, char_classes.ICONS, r"\w", r"\d"]
    runs = [re.compile(f"[{members}]+") for members in [*sets, re.escape("".join(affixes()))]]
    everything = "".join(map(chr, range(0x30000)))
    edges = {at + side for run in runs for found in run.finditer(everything) for at in found.span() for side in (-1, 0)}
    for code in sorted({*edges, *range(0x250), *range(0, len(everything), int(every))}):
        c, category = chr(code), unicodedata.category(chr(code))
        if category != "Cs":
            yield f"{c}a{c}. {c}.A a.{c} {c},{c} 1{c} A{c}. 1{c}1 a{c}a a-b.a{c} {c}-a.com"
        # A character that is newer than this Python may be a letter or a digit to us.
        if category not in ("Cs", "Cn"):
            yield f"a{c}://a-b.com a-b.com:8{c}"


def urls() -> Iterator[str]:
    """Addresses and host names on both sides of each limit of the URL pattern."""
    octets = [0, 1, 9, 10, 15, 16, 31, 32, 99, 126, 127, 168, 169, 172, 192, 199, 223, 224, 249, 254, 255, 256, "01"]
    for a, b in product(octets, repeat=2):
        yield f"{a}.{b}.1.1/x 8.8.{a}.{b}/x 8.{a}.{b}.8:80/x"
    for n in [1, 2, 5, 6, 62, 63, 64, 65, 66]:
        yield f"a-{'b' * n}.com a-b.{'c' * n} a-b.com:{'1' * n} {'s' * n}://a-b.com {'é' * n}.a-b.com"
    rng = random.Random(80)
    for _ in range(10_000):
        yield "".join(rng.choices([*URL_PARTS, *"aA1-_.:@/?#é😀"], k=rng.randint(2, 7)))


def stalls() -> Iterator[str]:
    """What takes spaCy quadratic time, at lengths that it can bear."""
    yield "wow" + "!" * 2000
    yield "http://example.com/" + "★" * 1500
    yield "k:" * 4000
    yield "a" + ")" * 1500
    yield "(" * 1000 + "don't" + ")" * 1000
    yield ":)" * 1000 + " " + ":) " * 1000 + "''" * 500
    yield "." * 5000 + "a" + "." * 5000
    yield "a." * 3000 + "a-b.com"
    yield " " * 5000 + "\n" * 5000
    yield "word " * 200_001


def treebanks(folder: str) -> Iterator[str]:
    """Each sentence alone, and each fifty together."""
    for path in sorted(Path(folder).glob("*.conllu.zst")):
        with zstandard.open(path, "rt", encoding="utf-8") as file:
            sentences = re.findall(r"^# text = (.*)$", file.read(), re.MULTILINE)
        yield from sentences
        yield from (" ".join(sentences[i : i + 50]) for i in range(0, len(sentences), 50))


def files(folder: str) -> Iterator[str]:
    return (path.read_text(encoding="utf-8") for path in sorted(Path(folder).glob("*.txt")))


KINDS: dict[str, Callable[..., Iterator[str]]] = {
    "random": english_strings,
    "vocabulary": vocabulary,
    "code-points": code_points,
    "urls": urls,
    "stalls": stalls,
    "treebanks": treebanks,
    "files": files,
}

if __name__ == "__main__":
    kind, output, *arguments = sys.argv[1:]
    lines = [json.dumps({"id": str(i), "text": text}) + "\n" for i, text in enumerate(KINDS[kind](*arguments))]
    Path(output).write_text("".join(lines), encoding="utf-8")
    print(len(lines))
