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


# A fork waits while a process is started. Its copy of that process's own ends of the pipes would keep them open.
_starting = threading.RLock()
_servers: "weakref.WeakSet[Server]" = weakref.WeakSet()


def _after_fork_in_child() -> None:
    _starting.release()
    for server in _servers:
        server.forget()


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(
        before=_starting.acquire, after_in_parent=_starting.release, after_in_child=_after_fork_in_child
    )


def run(command: list[str]) -> bytes:
    """Return all that a command prints, and pass on its warnings."""
    with contextlib.closing(_Child(command)) as child:
        output = child.read_all()
        for line in child.messages().decode(errors="replace").splitlines():
            warnings.warn(line.removeprefix("runpipeline: warning: "), stacklevel=3)
    return output


class _Child:
    """A command that is running. It ends when it is closed or collected.

    Its files are unbuffered. A buffered file has a lock, which stays locked for ever in a process that is forked
    while a thread reads, and it may hold part of a request, which that process would send again on closing it.
    """

    def __init__(self, command: list[str]) -> None:
        self._owner = os.getpid()
        self._unread = bytearray()
        with _starting:
            # Its messages go to a file, since a pipe that nobody reads could fill up and stop it.
            self._messages = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            # In a session of its own, it outlives a Ctrl-C that a notebook or a prompt survives.
            self._process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._messages,
                start_new_session=True,
            )
        assert self._process.stdin and self._process.stdout
        self._requests, self._output = self._process.stdin, self._process.stdout
        self.close = weakref.finalize(
            self, _end, self._process, self._owner, self._requests, self._output, self._messages
        )

    def send(self, line: bytes) -> None:
        unsent = line + b"\n"
        with contextlib.suppress(BrokenPipeError):  # reading says why it has ended
            while unsent:
                unsent = unsent[self._requests.write(unsent) :]

    def messages(self) -> bytes:
        self._messages.seek(0)
        return self._messages.read()

    def read_all(self) -> bytes:
        """Return all the output of a command without --framed."""
        self._requests.close()
        output = self._output.read()
        if status := self._process.wait():
            raise _failure(self.messages(), status)
        return output

    def read(self) -> bytes | None:
        """Return the next frame of a command with --framed, or None after the last."""
        if self._owner != os.getpid():
            raise CorpusError("this iteration began before the process was forked; begin another in this process")
        while b"\n" not in self._unread and self._read_more():
            pass
        if start := self._unread.find(b"\n") + 1:
            end = start + int(self._unread[:start])
            while len(self._unread) < end and self._read_more():
                pass
            if len(self._unread) >= end:
                frame = bytes(self._unread[start:end])
                del self._unread[:end]
                return frame
        if (status := self._process.wait()) or self._unread:
            raise _failure(self.messages(), status)
        return None

    def _read_more(self) -> bool:
        more = self._output.read(1 << 16)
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
    with contextlib.closing(_Child(command)) as child:
        while (frame := child.read()) is not None:
            yield frame


class Server:
    """A long-lived get command. Threads share it, and each forked or unpickled copy starts its own."""

    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._child: _Child | None = None
        self._lock = threading.Lock()
        _servers.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Server, (self._command,)

    def forget(self) -> None:
        """In a forked process, drop the parent's command, and the lock that one of its threads may have held."""
        self._lock = threading.Lock()
        self.close()

    def ask(self, request: str) -> bytes:
        """Return the frame that answers a request. It is empty if no document matches."""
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
        child, self._child = self._child, None
        if child:
            child.close()
