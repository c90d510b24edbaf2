"""Processes that die, are interrupted or lose their parent, and binaries from another release."""

import contextlib
import gc
import os
import signal
import subprocess
import sys
import threading
import time
from itertools import count
from pathlib import Path

import pytest
from corpuspack import Corpus, CorpusError, Tokenizer, _process

GOLDEN = Path(__file__).parents[2] / "testdata" / "golden"

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="it finds processes in /proc"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]


def process_of(tokenizer):
    return tokenizer._client._connection.child._process.pid


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def stand_in(folder, script):
    (folder / "stand-in").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "stand-in").chmod(0o755)
    return folder / "stand-in"


@pytest.mark.parametrize(
    ("number", "message"),
    [
        (signal.SIGKILL, "killed by SIGKILL"),
        (signal.SIGTERM, "^interrupted"),
        (signal.SIGQUIT, "status 2: SIGQUIT: quit$"),
    ],
)
@pytest.mark.parametrize("words", [1, 100_000])  # the larger request does not fit in a pipe
def test_a_process_that_dies_in_a_stream(number, message, words):
    tokenizer = Tokenizer()
    stream = tokenizer.pipe("a " * words for _ in count())
    next(stream)
    os.kill(process_of(tokenizer), number)
    with pytest.raises(CorpusError, match=message):
        for _ in stream:
            pass
    assert tokenizer("a b") == ["a", "b"]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("printf '9\\n+en'; echo 'runpipeline: the disk is full' >&2; exit 1", "^the disk is full$"),
        ("echo 'runpipeline: warning: not the cause' >&2; exit 3", "status 3$"),
        ("echo 'runpipeline: unknown flag: --serve (see runpipeline tokenize --help)' >&2; exit 2", "too old"),
        ("echo Hello", "is it runpipeline"),
        ("exit 0", "without an answer"),
    ],
)
def test_a_binary_that_does_not_answer(tmp_path, script, message):
    with pytest.raises(CorpusError, match=message):
        Tokenizer(binary=stand_in(tmp_path, script))


def test_a_package_that_is_newer_than_the_binary(monkeypatch):
    monkeypatch.setattr(_process, "PROTOCOL", 2)
    for call in (Tokenizer, lambda: Corpus(GOLDEN / "v1")[0], lambda: list(Corpus(GOLDEN / "v1").tokens)):
        with pytest.raises(CorpusError, match='speaks protocol "2", and this runpipeline only "1"'):
            call()


def test_a_binary_from_before_the_protocol(tmp_path):
    new = Corpus(GOLDEN / "v1")
    old = Corpus(GOLDEN / "v1", binary=stand_in(tmp_path, f'unset CORPUSPACK_PROTOCOL; exec "{new._binary}" "$@"'))
    assert list(old.tokens) == old.tokens[:] == list(new.tokens)
    with pytest.raises(CorpusError, match="too old for records"):
        old[0]


def test_an_answer_that_was_interrupted_is_not_taken_for_the_next():
    tokenizer = Tokenizer()
    pid = process_of(tokenizer)
    os.kill(pid, signal.SIGSTOP)
    os.waitid(os.P_PID, pid, os.WSTOPPED | os.WNOWAIT)  # until all its threads have stopped
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT]).start()
        tokenizer("first")
    assert not is_running(pid)
    assert tokenizer("second") == ["second"]


def test_a_process_outlives_its_thread_but_not_its_tokenizer():
    made = []
    thread = threading.Thread(target=lambda: made.append(Tokenizer()))
    thread.start()
    thread.join()
    pid = process_of(made[0])
    time.sleep(0.5)
    assert made[0]("a") == ["a"] and process_of(made[0]) == pid
    made.clear()
    gc.collect()
    assert not is_running(pid)


def test_a_fork_while_a_thread_waits_for_an_answer():
    tokenizer, answers = Tokenizer(), []
    pid = process_of(tokenizer)
    os.kill(pid, signal.SIGSTOP)
    os.waitid(os.P_PID, pid, os.WSTOPPED | os.WNOWAIT)  # until all its threads have stopped
    thread = threading.Thread(target=lambda: answers.append(tokenizer("parent")))
    thread.start()
    wait_until(lambda: tokenizer._client._connection is None)
    if (child := os.fork()) == 0:
        try:
            signal.alarm(30)
            os._exit(tokenizer("child") != ["child"])
        finally:
            os._exit(1)
    status = os.waitpid(child, 0)[1]
    os.kill(pid, signal.SIGCONT)
    thread.join()
    assert (status, answers, process_of(tokenizer)) == (0, [["parent"]], pid)


# It starts one process of each kind, and then a program that inherits their pipes and outlives it.
PARENT = """
import os, subprocess, sys, threading, time, corpuspack

started, start = [], subprocess.Popen
subprocess.Popen = lambda *args, **options: started.append(start(*args, **options)) or started[-1]
tokenizer, corpus = corpuspack.Tokenizer(), corpuspack.Corpus(sys.argv[1])
corpus[0]
threading.Thread(target=corpuspack.run, args=("-", sys.argv[2])).start()
while "--input=-" not in started[-1].args:
    time.sleep(0.02)
time.sleep(0.5)
ours = [process.pid for process in started if process.poll() is None]
pipes = [int(fd) for fd in os.listdir("/proc/self/fd") if int(fd) > 2 and os.path.exists(f"/proc/self/fd/{fd}")]
print(subprocess.Popen(["sleep", "120"], pass_fds=pipes).pid, *ours, flush=True)
time.sleep(120)
"""


def test_no_process_outlives_a_parent_that_is_killed(tmp_path):
    command = [sys.executable, "-c", PARENT, GOLDEN / "v1-pack", tmp_path / "out"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        holder, *processes = map(int, parent.stdout.readline().split())
        try:
            assert len(processes) == 3 and all(map(is_running, processes))
            parent.kill()
            wait_until(lambda: not any(map(is_running, processes)))
            assert is_running(holder)
        finally:
            parent.kill()
            for pid in filter(is_running, [holder, *processes]):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
