"""The runpipeline binary, as a child process that answers in frames."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import threading
import warnings
import weakref
from collections.abc import Iterator
from typing import IO, Any


class CorpusError(Exception):
    """A folder cannot be read. The message gives the cause and the remedy."""


def find_binary(given: str | os.PathLike[str] | None) -> str:
    name = os.fspath(given or os.environ.get("CORPUSPACK_BINARY") or "runpipeline")
    if found := shutil.which(name):
        return os.path.abspath(found)  # noqa: PTH100
    raise CorpusError(f"{name}: there is no such program; put runpipeline on the PATH, or name it in CORPUSPACK_BINARY")


def _failure(messages: bytes, status: int) -> CorpusError:
    lines = messages.decode(errors="replace").strip().splitlines()
    return CorpusError(lines[-1].removeprefix("runpipeline: ") if lines else f"runpipeline ended with status {status}")


def run(command: list[str]) -> bytes:
    """Return all that a command prints, and pass on its warnings."""
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        raise _failure(done.stderr, done.returncode)
    for line in done.stderr.decode(errors="replace").splitlines():
        warnings.warn(line.removeprefix("runpipeline: warning: "), stacklevel=3)
    return done.stdout


class _Child:
    """A command with --framed. It ends when it is closed or collected."""

    def __init__(self, command: list[str]) -> None:
        self.owner = os.getpid()
        # Its messages go to a file, since a pipe that nobody reads could fill up and stop it.
        self._messages = tempfile.TemporaryFile()  # noqa: SIM115
        # In a session of its own, it outlives a Ctrl-C that a notebook or a prompt survives.
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._messages, start_new_session=True
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._frames = self._process.stdin, self._process.stdout
        self.close = weakref.finalize(
            self, _end, self._process, self.owner, self._requests, self._frames, self._messages
        )

    def send(self, line: bytes) -> None:
        with contextlib.suppress(BrokenPipeError):  # reading says why it has ended
            self._requests.write(line + b"\n")
            self._requests.flush()

    def read(self) -> bytes | None:
        """Return the next frame, or None after the last."""
        if size := self._frames.readline():
            frame = self._frames.read(int(size))
            if len(frame) == int(size):
                return frame
        if (status := self._process.wait()) or size:
            self._messages.seek(0)
            raise _failure(self._messages.read(), status)
        return None


def _end(process: "subprocess.Popen[bytes]", owner: int, *files: IO[bytes]) -> None:
    if owner == os.getpid():  # a forked copy must leave its parent's child alone
        process.kill()
        process.wait()
    for file in files:
        with contextlib.suppress(BrokenPipeError):
            file.close()


def frames(command: list[str]) -> Iterator[bytes]:
    """Yield each frame that a command with --framed prints."""
    child = _Child(command)
    try:
        while (frame := child.read()) is not None:
            yield frame
    finally:
        child.close()


class Server:
    """A long-lived get command. Threads share it, and each forked or unpickled copy starts its own."""

    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._child: _Child | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Server, (self._command,)

    def ask(self, request: str) -> bytes:
        """Return the frame that answers a request. It is empty if no document matches."""
        if self._child and self._child.owner != os.getpid():
            self._child, self._lock = None, threading.Lock()
        with self._lock:
            child = self._child = self._child or _Child(self._command)
            try:
                child.send(request.encode())
                if (frame := child.read()) is None:
                    raise CorpusError("runpipeline has ended without an answer; ask again")
            except BaseException:
                self.close()  # or an answer that is still to come would pass for the next
                raise
            return frame

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child = None
