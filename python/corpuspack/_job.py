"""The job, as a function."""

import contextlib
import csv
import difflib
import io
import os
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import IO, Any, Literal, NamedTuple, overload

from corpuspack._binary import AnyPath, find_binary, path_text, with_home
from corpuspack._corpus import Corpus
from corpuspack._errors import PREFIX, PROGRESS, WARNING, CorpusError, failure, type_name
from corpuspack._process import output_of, start

Inputs = AnyPath | Iterable[AnyPath] | Corpus

# An entry of --help-all: the flag, the word for its value unless it is a switch, and the lines that explain it.
_FLAG = re.compile(r"^  --([\w-]+)(?: (\S+))?  (.*(?:\n   .*)*)", re.MULTILINE)
_REPEAT = "; repeat it for more than one "  # in the entry of a flag that adds a value with every use
_SECONDS_BETWEEN_LOG_LINES = 10


@overload
def run(
    input: Inputs, output: AnyPath, *, binary: AnyPath | None = None, dry_run: Literal[False] = False, **flags: object
) -> Corpus: ...
@overload
def run(
    input: Inputs, output: AnyPath, *, binary: AnyPath | None = None, dry_run: bool, **flags: object
) -> Corpus | None: ...
def run(
    input: Inputs, output: AnyPath, *, binary: AnyPath | None = None, dry_run: bool = False, **flags: object
) -> Corpus | None:
    """Run the job on one or more files, folders or globs, show its progress, and return its output folder.

    Each keyword is a flag of runpipeline, with _ for -. A switch takes True or False, a flag that is repeated
    or that takes a list takes a list, classify and rename_labels take a dict, and None leaves a flag out.
    A dry run prints its plan and returns None.
    """
    if isinstance(input, Corpus):
        input = input.path
    is_one = isinstance(input, str | bytes | os.PathLike) or not isinstance(input, Iterable)
    inputs = [path_text(path, "an input") for path in ([input] if is_one else input)]  # type: ignore[union-attr]
    folder = path_text(output, "output")
    if not inputs or not folder:
        raise CorpusError("the job needs an input and an output; name a file or a folder, and a folder to write")
    program = find_binary(binary)
    listed = _listed_flags(program)
    command = [program, *(f"--input={path}" for path in inputs), f"--output={folder}"]
    for keyword, value in (flags | {"dry_run": dry_run}).items():
        command += _arguments(keyword, value, listed)
    try:
        _follow(command, reads_stdin="-" in inputs)
    except CorpusError as error:
        if unknown := re.match(r"unknown flag: --([\w-]+)", str(error)):
            raise _unknown_keyword(unknown[1], listed) from None
        raise
    return None if dry_run else Corpus(folder, binary=program)


class _Flag(NamedTuple):
    placeholder: str  # the help's word for the value, such as PATH or LIST; empty for a switch
    is_repeatable: bool


def _listed_flags(program: str) -> dict[str, _Flag]:
    entries = _FLAG.findall(output_of([program, "--help-all"]).decode())
    return {name: _Flag(placeholder, _REPEAT in " ".join(usage.split())) for name, placeholder, usage in entries}


def _unknown_keyword(keyword: str, listed: Mapping[str, _Flag]) -> TypeError:
    close = difflib.get_close_matches(keyword, [name.replace("-", "_") for name in listed], n=1)
    remedy = f"did you mean {close[0]!r}?" if close else "runpipeline --help-all lists the flags"
    return TypeError(f"run() got an unexpected keyword argument {keyword!r}; {remedy}")


def _arguments(keyword: str, value: object, listed: Mapping[str, _Flag]) -> list[str]:
    """Return the arguments for a keyword. Beam's flags have underscores of their own, and most are not listed."""
    if keyword in ("help", "help_all", "version"):
        raise _unknown_keyword(keyword, listed)
    if value is None:
        return []
    dashed = keyword.replace("_", "-")
    name = dashed if dashed in listed or dashed == "job-labels" else keyword
    flag = listed.get(name)
    if isinstance(value, bool):
        if flag and flag.placeholder:
            raise TypeError(f"{keyword} takes a value ({flag.placeholder}), not {value}; leave it out, or pass None")
        # False is spelled out, or an append would take the folder's value. But these two may not both be given.
        return [f"--{name}={value}"] if value or name not in ("quiet", "verbose") else []
    if flag and not flag.placeholder:
        raise TypeError(f"{keyword} takes True or False, not {value!r}")
    texts = _texts(keyword, value)
    if not texts:  # as from a glob that matches nothing, which must not turn a step off in silence
        raise ValueError(f"{keyword} is empty; give at least one value, or pass None")
    if flag and flag.placeholder in ("PATH", "FILE", "DIR", "RULES"):
        texts = list(map(with_home, texts))
    if flag and flag.placeholder == "LIST" and not isinstance(value, str):
        row = io.StringIO()
        csv.writer(row).writerow(texts)
        texts = [row.getvalue().removesuffix("\r\n")]
    if flag and len(texts) > 1 and not flag.is_repeatable:
        remedy = f"; give several as {keyword}s" if f"{name}s" in listed else ""
        raise TypeError(f"{keyword} takes one value, not {len(texts)}{remedy}")
    return [f"--{name}={text}" for text in texts]


def _texts(keyword: str, value: Any) -> list[str]:  # noqa: ANN401
    """Return the text of one value, or of each item of a list, an array, a column or a dict."""
    if isinstance(value, Mapping) and keyword == "classify":
        return [f"{name}={path_text(model, 'a classifier')}" for name, model in value.items()]
    if isinstance(value, Mapping) and keyword == "rename_labels":
        return [f"{old}={'' if new is None else _text(keyword, new)}" for old, new in value.items()]
    is_several = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1
    return [_text(keyword, item) for item in (value if is_several else [value])]


def _text(keyword: str, value: object) -> str:
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # so that 1e6 serves as a count
    if isinstance(value, Real):
        return str(value)
    raise TypeError(f"{keyword} takes a string, a path, a number or a list of them, not {type_name(value)}")


def _follow(command: list[str], *, reads_stdin: bool) -> None:
    """Run a job to its end, and pass on what it prints."""
    display = _Display()
    with tempfile.TemporaryFile() as printed:
        job = start(command, stdin=None if reads_stdin else subprocess.DEVNULL, stdout=printed, stderr=subprocess.PIPE)
        assert job.stderr
        try:
            display.follow(job.stderr)
            status = job.wait()
        except KeyboardInterrupt as interrupt:
            job.terminate()  # it clears up, and cancels a job on a cluster; another Ctrl-C does not wait for that
            display.follow(job.stderr)
            if status := job.wait():  # its message says how to go on
                interrupt.add_note(str(failure(display.messages(), status)))
            raise
        finally:
            job.kill()
            job.wait()
            job.stderr.close()
            display.clear()
        printed.seek(0)
        print(printed.read().decode(errors="replace"), end="")
    for warning in display.warnings:
        warnings.warn(warning, stacklevel=3)
    if status:
        raise failure(display.messages(), status)


class _Display:
    """Shows a job's messages. Progress is one line that is drawn again, or in a log, a line now and then."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._others: list[bytes] = []
        self._redraws = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._showing = ""  # the line of progress
        self._started = self._logged = time.monotonic()

    def messages(self) -> bytes:
        return b"".join(self._others)

    def follow(self, messages: IO[bytes]) -> None:
        for raw in messages:
            line = raw.decode(errors="replace").rstrip("\r\n")
            if line.startswith(PROGRESS):
                self._show_progress(line.removeprefix(PROGRESS))
            elif line.startswith(WARNING):
                self.warnings.append(line.removeprefix(WARNING))
            else:
                self._others.append(raw)
                if not line.startswith(PREFIX):  # an error is raised instead
                    self.clear()
                    _write(line + "\n")

    def _show_progress(self, progress: str) -> None:
        now = time.monotonic()
        line = f"{progress}, {now - self._started:.0f} s"
        if self._redraws:
            if line != self._showing:  # a notebook stores every write
                _write("\r" + line.ljust(len(self._showing)))
            self._showing = line
        elif now - self._logged >= _SECONDS_BETWEEN_LOG_LINES:
            _write(line + "\n")
            self._logged = now

    def clear(self) -> None:
        if self._showing:
            _write("\r" + " " * len(self._showing) + "\r")
            self._showing = ""


def _write(text: str) -> None:
    with contextlib.suppress(OSError):  # a closed terminal is no reason to stop a job
        print(text, end="", file=sys.stderr, flush=True)
