"""A process that is forked while a thread waits for an answer."""

import gc
import multiprocessing
import sys
import threading
import time
from pathlib import Path

import pytest
from corpuspack import Corpus, CorpusError

# It stands in for runpipeline. It gives an answer to request 0, or a second frame, only once the file "go" is there.
STAND_IN = """#!{python}
import pathlib, sys, time

folder = pathlib.Path(sys.argv[-1])

def answer(word, wait):
    if wait:
        (folder / "asked").touch()
        while not (folder / "go").exists():
            time.sleep(0.01)
    line = '{{"tokens": ["%s"], "spaces": [false]}}' % word
    print(len(line), line, sep="\\n", end="", flush=True)

if sys.argv[1] == "inspect":
    print('{{"documents": 2}}')
elif sys.argv[1] == "cat":
    answer("first", False)
    answer("second", True)
else:
    for request in sys.stdin:
        answer(request.strip(), request == "0\\n")
"""

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture
def corpus(tmp_path):
    binary = tmp_path / "stand-in"
    binary.write_text(STAND_IN.format(python=sys.executable))
    binary.chmod(0o755)
    with Corpus(tmp_path, binary=binary) as opened:
        yield opened
        (tmp_path / "go").touch()


def succeeds_in_a_fork(use):
    worker = multiprocessing.get_context("fork").Process(target=use)
    worker.start()
    worker.join(60)
    status = worker.exitcode
    worker.kill()
    return status == 0


def close(corpus):
    corpus.close()


def look_up(corpus):
    assert corpus.tokens[1] == ["1"]


def collect(corpus):
    vars(corpus).clear()
    gc.collect()


@pytest.mark.parametrize("use", [close, look_up, collect])
def test_a_fork_during_a_look_up(corpus, use):
    answers = []
    reader = threading.Thread(target=lambda: answers.append(corpus.tokens[0]), daemon=True)
    reader.start()
    while not Path(corpus.path, "asked").exists():
        time.sleep(0.01)
    assert succeeds_in_a_fork(lambda: use(corpus))
    Path(corpus.path, "go").touch()
    reader.join()
    assert [*answers, corpus.tokens[1]] == [["0"], ["1"]]


def test_a_fork_cannot_take_the_frames_of_its_parent(corpus):
    documents = iter(corpus.tokens)
    assert next(documents) == ["first"]
    Path(corpus.path, "go").touch()

    def go_on():
        with pytest.raises(CorpusError, match="forked"):
            next(documents)

    assert succeeds_in_a_fork(go_on)
    assert list(documents) == [["second"]]
