"""Make the second corpus from the NLTK data: tweets, chat, and the pros and cons of products.

Usage: noisy.py NLTK_DATA FOLDER
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree


def tweets(corpora: Path) -> Iterator[str]:
    for path in sorted(corpora.glob("twitter_samples/*.json")):
        with path.open(encoding="utf-8") as lines:
            yield from (json.loads(line)["text"] for line in lines)


def chat(corpora: Path) -> Iterator[str]:
    for path in sorted(corpora.glob("nps_chat/*.xml")):
        yield from (post.text for post in ElementTree.parse(path).iter("Post") if post.text)


def reviews(corpora: Path) -> Iterator[str]:
    for path in sorted(corpora.glob("pros_cons/Integrated*.txt")):
        yield from re.findall(r"<(?:Pros|Cons)>(.+)</", path.read_text(encoding="latin-1"))


if __name__ == "__main__":
    match sys.argv[1:]:
        case [data, folder]:
            Path(folder).mkdir()
            for source in tweets, chat, reviews:
                texts = enumerate(source(Path(data, "corpora")))
                lines = (json.dumps({"id": f"{source.__name__}-{n}", "text": text}) + "\n" for n, text in texts)
                Path(folder, f"{source.__name__}.jsonl").write_text("".join(lines), encoding="utf-8")
        case _:
            sys.exit(__doc__)
