"""The package's error, and what the binary's messages say of a failure."""

import re
import signal

PREFIX = "runpipeline: "
WARNING = PREFIX + "warning: "
PROGRESS = PREFIX + "progress: "

# What Go prints above the stack when a program crashes.
_CRASH = ("panic: ", "fatal error: ", "SIG")


class CorpusError(Exception):
    """The binary has failed, or a folder cannot be read. The message gives the cause and the remedy."""


def failure(messages: bytes, status: int) -> CorpusError:
    """Return the error of a command that has ended with a status, after printing these messages."""
    lines = [line.rstrip("\r") for line in messages.decode(errors="replace").strip().split("\n")]
    lines = [line for line in lines if line and not line.startswith((WARNING, PROGRESS))]
    if status > 0 and lines and lines[-1].startswith(PREFIX):
        if "unknown flag: --serve" in lines[-1]:
            return too_old("the tokenizer")
        if "unknown flag: --help-all" in lines[-1]:
            return too_old("run()")
        return CorpusError(re.sub(r" \(see [a-z ]+ --help\)$", "", lines[-1].removeprefix(PREFIX)))
    ending = f"runpipeline ended with status {status}" if status >= 0 else f"runpipeline was killed by {_name(-status)}"
    if status == -9:
        ending += ", as happens when memory runs out"
    last_words = [line for line in lines if line.startswith(_CRASH)][:1] or lines[-1:]
    return CorpusError(": ".join([ending, *last_words]))


def too_old(purpose: str) -> CorpusError:
    return CorpusError(
        f"this runpipeline is too old for {purpose}; install the binary and the package from one release"
    )


def _name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"


def type_name(value: object) -> str:
    return "None" if value is None else type(value).__name__
