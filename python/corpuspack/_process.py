"""The runpipeline binary, as a child process that answers in frames. docs/protocol.md describes them."""

import contextlib
import errno
import json
import os
import subprocess
import tempfile
import threading
import warnings
import weakref
from collections.abc import Iterator
from typing import IO, Any, Protocol

from corpuspack._errors import WARNING, CorpusError, failure

PROTOCOL = 1
_READ_SIZE = 1 << 16


class _Forgetful(Protocol):
    def forget(self) -> None:
        """In a forked process, drop what belongs to its parent."""


# A fork waits while a command is being started. Otherwise it would inherit the command's pipes, and keep them open.
_starting = threading.RLock()
forgotten_in_forks: "weakref.WeakSet[_Forgetful]" = weakref.WeakSet()


def _after_fork_in_child() -> None:
    _starting.release()
    for holder in list(forgotten_in_forks):
        holder.forget()


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(
        before=_starting.acquire, after_in_parent=_starting.release, after_in_child=_after_fork_in_child
    )


def start(
    command: list[str], *, stdin: int | None, stdout: int | IO[bytes], stderr: int | IO[bytes]
) -> "subprocess.Popen[bytes]":
    """Start a command that ends by itself if this process does."""
    environment = os.environ | {"CORPUSPACK_PROTOCOL": str(PROTOCOL), "CORPUSPACK_PARENT": str(os.getpid())}
    try:
        with _starting:
            # In a session of its own, it outlives a Ctrl-C that a notebook or a prompt survives.
            return subprocess.Popen(
                command, bufsize=0, stdin=stdin, stdout=stdout, stderr=stderr, env=environment, start_new_session=True
            )
    except OSError as error:
        raise CorpusError(f"{command[0]}: this program cannot be started: {error.strerror}") from error


def output_of(command: list[str]) -> bytes:
    """Return all that a command prints, and pass on its warnings."""
    with contextlib.closing(Child(command)) as child:
        output = child.read_all()
        child.warn()
    return output


class Child:
    """A command that is running. It ends when it is closed or collected.

    Its files are unbuffered. A buffered file has a lock, which stays locked for ever in a process that is forked
    while a thread reads, and it may hold part of a request, which that process would send again on closing it.
    """

    def __init__(self, command: list[str]) -> None:
        self._owner = os.getpid()
        self._unread = bytearray()
        # Its messages go to a file, since a pipe that nobody reads could fill up and stop it.
        self._messages = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        try:
            self._process = start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._messages)
        except BaseException:
            self._messages.close()
            raise
        assert self._process.stdin and self._process.stdout
        self._requests, self._output = self._process.stdin, self._process.stdout
        self.close = weakref.finalize(
            self, _end, self._process, self._owner, self._requests, self._output, self._messages
        )
        forgotten_in_forks.add(self)

    def forget(self) -> None:
        self.close()

    def ask(self, request: bytes) -> bytes:
        """Send a request, and return the frame that answers it."""
        unsent = memoryview(request)
        try:
            while unsent:
                unsent = unsent[self._requests.write(unsent) :]
        except OSError as error:  # reading says why it has ended
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second
                raise
        if (frame := self.read()) is None:
            raise CorpusError("runpipeline has ended without an answer; ask again")
        return frame

    def messages(self) -> bytes:
        self._messages.seek(0)
        return self._messages.read()

    def warn(self) -> None:
        """Pass on the messages of a command that has succeeded."""
        for line in self.messages().decode(errors="replace").splitlines():
            warnings.warn(line.removeprefix(WARNING), stacklevel=4)

    def lines(self) -> Iterator[bytearray]:
        """Yield each line of a command without --framed."""
        while self._read_more():
            if self._unread.find(b"\n", -_READ_SIZE) >= 0:
                *whole, self._unread = self._unread.split(b"\n")
                yield from whole
                self._check_owner()
        self._wait()

    def read_all(self) -> bytes:
        """Return all the output of a command without --framed."""
        self._requests.close()
        output = self._output.read()
        self._wait()
        return output

    def read(self) -> bytes | None:
        """Return the next frame of a command with --framed, or None after the last."""
        self._check_owner()
        while b"\n" not in self._unread and self._read_more():
            pass
        if body := self._unread.find(b"\n") + 1:
            end = body + self._frame_size(self._unread[:body])
            while len(self._unread) < end and self._read_more():
                pass
            if len(self._unread) >= end:
                frame = bytes(self._unread[body:end])
                del self._unread[:end]
                return frame
        self._wait()
        return None

    def _wait(self) -> None:
        """Wait for the command to end. Raise its error if it has failed, or has stopped within a line or a frame."""
        if (status := self._process.wait()) or self._unread:
            raise failure(self.messages(), status)

    def _frame_size(self, line: bytearray) -> int:
        try:
            return int(line)
        except ValueError:
            shown = bytes(line[:80])
            raise CorpusError(f"the program has printed {shown!r}, and not a frame; is it runpipeline?") from None

    def _check_owner(self) -> None:
        if self._owner != os.getpid():
            raise CorpusError("this iteration began before the process was forked; begin another in this process")

    def _read_more(self) -> bool:
        more = self._output.read(_READ_SIZE)
        self._unread += more
        return bool(more)


def _end(process: "subprocess.Popen[bytes]", owner: int, *files: IO[bytes]) -> None:
    if owner == os.getpid():
        process.kill()
        process.wait()
    else:  # a forked copy must leave its parent's child alone, and not warn that it still runs
        process.returncode = 0
    for file in files:
        file.close()


def frames(command: list[str]) -> Iterator[bytes]:
    """Yield each frame that a command with --framed prints."""
    with contextlib.closing(Child(command)) as child:
        while (frame := child.read()) is not None:
            yield frame


def json_lines(command: list[str]) -> Iterator[Any]:
    """Yield the value on each line that a command prints, as it comes, and then pass on its warnings."""
    with contextlib.closing(Child(command)) as child:
        yield from map(json.loads, child.lines())
        child.warn()


class Server:
    """A long-lived get command. Threads share it, and each forked or unpickled copy starts its own."""

    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._child: Child | None = None
        self._lock = threading.Lock()
        forgotten_in_forks.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Server, (self._command,)

    def forget(self) -> None:
        """In a forked process, drop the parent's command, and the lock that one of its threads may have held."""
        self._lock = threading.Lock()
        self.close()

    def ask(self, request: str) -> bytes:
        """Return the frame that answers a request. It is empty if no document matches."""
        with self._lock:
            child = self._child = self._child or Child(self._command)
            try:
                return child.ask(request.encode() + b"\n")
            except BaseException:
                self.close()  # or an answer that is still to come would pass for the next
                raise

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.close()
