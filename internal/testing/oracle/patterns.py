"""Print seeded random patterns and texts, with what Python's re makes of them, as JSON."""

import json
import random
import re
import sys
import warnings

ALPHABET = "aabbc.-_1 \nÉéiİıſsKkß日😀٣\x1c"
ATOMS = [
    *"aabbc.éKſi日😀1-]}{",
    *r"\. \n \w \W \d \D \s \S \x61 \u00e9 \U0001F600 \141 \0 \- {1 {a} {}".split(),
    *r"[ab] [^a] [a-c] []a] [^]a] [a-] [-a] [\w.] [^\s\d] [h-t] [\u00a1-\uffff] [\b\n] [.-1] [É]".split(),
]
ANCHORS = r"^ $ \A \Z \b \B".split()
REPEATS = "* + ? {2} {1,2} {,2} {2,} {0} *? +? ?? {1,3}?".split()
FLAGS = ["", "", "", "", "(?i)", "(?iu)", "(?m)", "(?s)", "(?x) "]


def item(rng: random.Random, depth: int) -> str:
    kind = rng.random()
    if kind < 0.1:
        return rng.choice(ANCHORS)
    if kind < 0.2:
        width = rng.randint(1, 2)
        branches = ["".join(rng.choices(ATOMS[:9], k=width)) for _ in range(rng.randint(1, 2))]
        return f"(?<{rng.choice('=!')}{rng.choice(['', '', '^'])}{'|'.join(branches)})"
    if kind < 0.3 and depth:
        return f"(?{rng.choice('=!')}{pattern(rng, depth - 1)})"
    opening = rng.choice(["(", "(?:", "(?:", "(?i:", "(?-i:"])
    atom = f"{opening}{pattern(rng, depth - 1)})" if kind < 0.55 and depth else rng.choice(ATOMS)
    return atom + (rng.choice(REPEATS) if rng.random() < 0.45 else "")


def pattern(rng: random.Random, depth: int) -> str:
    return "|".join("".join(item(rng, depth) for _ in range(rng.randint(0, 3))) for _ in range(rng.randint(1, 3)))


def outcome(compiled: re.Pattern[str], text: str) -> dict[str, object]:
    spans = [[len(text[:at].encode()) for at in found.span()] for found in compiled.finditer(text)]
    return {
        "Text": text,
        "Match": compiled.match(text) is not None,
        "All": [{"Start": start, "End": end} for start, end in spans],
    }


def cases(count: int) -> list[dict[str, object]]:
    rng = random.Random(19700101)
    made: list[dict[str, object]] = []
    for _ in range(count):
        source = rng.choice(FLAGS) + rng.choice(["{}", "{}", "^(?:{})", "(?:{})$"]).format(pattern(rng, 2))
        try:
            compiled = re.compile(source)
        except re.error:
            continue
        alphabets = rng.choices([ALPHABET, "ab", "abc\n"], k=12)
        texts = ["".join(rng.choices(alphabet, k=rng.randint(0, 7))) for alphabet in alphabets]
        made.append({"Pattern": source, "Outcomes": [outcome(compiled, text) for text in texts]})
    return made


if __name__ == "__main__":
    warnings.simplefilter("ignore", FutureWarning)
    json.dump(cases(int(sys.argv[1])), sys.stdout)
