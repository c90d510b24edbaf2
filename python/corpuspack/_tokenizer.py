"""The tokenizer, without spaCy."""

from collections.abc import Iterable, Iterator
from typing import Self

from corpuspack._binary import AnyPath
from corpuspack._blocks import Block
from corpuspack._client import FOR_LISTS, Client, Rules


class Tokens(list[str]):
    """The tokens of a text, as a list of strings.

    Its spaces, offsets and norms are those of the tokens as they were made, whatever is done to the list.
    """

    __slots__ = ("_norms", "_spaces", "_words")
    _words: list[str]
    _spaces: bytes
    _norms: dict[int, str] | None

    @property
    def spaces(self) -> list[bool]:
        """Whether one space follows each token. Any other white space is a token of its own."""
        return list(map(bool, self._spaces))

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """The start and end of each token, in code points, so that text[start:end] is the token."""
        offsets, start = [], 0
        for word, space in zip(self._words, self._spaces, strict=True):
            end = start + len(word)
            offsets.append((start, end))
            start = end + space
        return offsets

    @property
    def norms(self) -> list[str]:
        """Each token's norm, as token.norm_ gives it in a blank spaCy pipeline."""
        norms = list(map(str.lower, self._words))
        for place, norm in (self._norms or {}).items():
            norms[place] = norm
        return norms


class Tokenizer:
    """Cuts texts into the tokens that spaCy would make, through one long-lived runpipeline process.

    The rules are a language's code, or the path of a spaCy model, of its file named tokenizer or of rule files.
    Threads may share a tokenizer. A forked or unpickled one starts a process of its own.
    """

    def __init__(self, language_or_path: AnyPath = "en", *, binary: AnyPath | None = None) -> None:
        self._client = Client(Rules.named(language_or_path), binary, FOR_LISTS)
        self._client.start()

    def __repr__(self) -> str:
        return f"Tokenizer({self._client.rules.name!r})"

    def __call__(self, text: str) -> Tokens:
        """Return the tokens of one text."""
        (tokens,) = _token_lists(self._client.tokenize(text))
        return tokens

    def pipe(self, texts: Iterable[str], batch_size: int | None = None) -> Iterator[Tokens]:
        """Yield the tokens of each text.

        The texts of a list, a column or a file are sent in batches. Each text of a generator is answered before the
        next is taken, unless batch_size allows reading so many ahead, which is faster for short texts.
        """
        return self._client.stream(texts, batch_size, _token_lists)

    def close(self) -> None:
        """End the process. Another text starts one again."""
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _token_lists(block: Block) -> Iterator[Tokens]:
    for numbers, spaces, norms in block.documents():
        words = block.table.look_up(numbers)
        tokens = Tokens(words)
        tokens._words, tokens._spaces, tokens._norms = words, spaces, norms
        yield tokens
