"""The job, as a function."""

import signal
import subprocess
import sys
from pathlib import Path

import corpuspack
import numpy as np
import pytest
from corpuspack import CorpusError
from corpuspack._binary import find_binary
from corpuspack._job import _arguments, _listed_flags

TESTDATA = Path(__file__).parents[2] / "testdata"


def test_keywords_become_flags(tmp_path, capsys):
    source = tmp_path / "a.jsonl"
    source.write_text('{"text": "One. Two.", "label": "a,b"}\n{"text": "Three.", "label": "c"}\n')
    flags = {"cats_key": "label", "labels": ["c", "a,b"], "attrs": ["ORTH", "SENT_START"], "limit": 1e3, "where": None}
    corpus = corpuspack.run([source], tmp_path / "out", sentences=True, shuffle=False, **flags)
    assert [record.cats for record in corpus] == [{"c": 0, "a,b": 1}, {"c": 1, "a,b": 0}]
    assert corpus.manifest["attrs"] == ["ORTH", "SENT_START"]
    assert "2 documents" in capsys.readouterr().err
    assert len(corpuspack.run(source, tmp_path / "out", sentences=True, quiet=True, verbose=False, **flags)) == 2
    assert capsys.readouterr() == ("", "")


def test_lists_dicts_and_a_config(tmp_path):
    (tmp_path / "a.csv").write_text('1,In Oslo,"Yes, now"\n2,At home,No\n')
    (tmp_path / "patterns.jsonl").write_text('{"label": "CITY", "pattern": "Oslo"}\n')
    (tmp_path / "job.yaml").write_text("format: pack\ncats-key: kind\nsentences: true\ndry-run: true\n")
    corpus = corpuspack.run(
        tmp_path / "a.csv",
        tmp_path / "out",
        columns=np.array(["kind", "title, short", "body"]),
        text_keys=("title, short", "body"),
        rename_labels={1: "near, or far", 2: None},
        patterns=tmp_path / "patterns.jsonl",
        config=tmp_path / "job.yaml",
        sentences=False,
    )
    assert [(record.text, record.cats, record.ents) for record in corpus] == [
        ("In Oslo\n\nYes, now", {"near, or far": 1}, [corpuspack.Span(3, 7, "CITY")]),
        ("At home\n\nNo", {"near, or far": 0}, []),
    ]
    assert corpus.manifest["format"] == "pack" and "SENT_START" not in corpus.manifest["attrs"]


def test_the_home_folder_and_a_corpus_as_input(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "job.yaml").write_text("format: pack\n")
    first = corpuspack.run(TESTDATA / "corpus", "~/first")
    second = corpuspack.run(first, "~/second", config="~/job.yaml")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first", "job.yaml", "second"]
    assert list(first) == list(second) and second.manifest["format"] == "pack"


def test_every_flag_in_the_help_is_read():
    listed = _listed_flags(find_binary(None))
    lines = subprocess.run([find_binary(None), "--help-all"], capture_output=True, text=True).stdout.splitlines()
    assert list(listed) == [line.split()[0].removeprefix("--") for line in lines if line.startswith("  --")]
    assert [name for name, flag in listed.items() if flag.is_repeatable] == ["input", "classify", "not-in"]


def test_repeated_flags_and_beams():
    listed = _listed_flags(find_binary(None))
    assert _arguments("not_in", ["a", Path("b")], listed) == ["--not-in=a", "--not-in=b"]
    assert _arguments("classify", {"lang": Path("m")}, listed) == ["--classify=lang=m"]
    assert _arguments("job_name", "-a", listed) + _arguments("disk_size_gb", 9, listed) == [
        "--job_name=-a",
        "--disk_size_gb=9",
    ]


def test_progress_is_drawn_in_a_notebook_and_then_cleared(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    corpuspack.run(TESTDATA / "corpus", tmp_path)
    *_, progress, blank, summary = capsys.readouterr().err.split("\r")
    assert progress.startswith("100") and "14 documents" in progress
    assert blank.isspace() and "14 documents" in summary


def test_a_dry_run_prints_its_plan(tmp_path, capsys):
    assert corpuspack.run(TESTDATA / "corpus", tmp_path / "out", dry_run=True) is None
    assert "lighthouse" in capsys.readouterr().out and not (tmp_path / "out").exists()


def test_failures_and_warnings(tmp_path):
    source = tmp_path / "a.jsonl"
    source.write_text('{"text": "a"}\n{"text": \n')
    with pytest.raises(CorpusError, match=r"a\.jsonl: line 2: the JSON is cut short"):
        corpuspack.run(source, tmp_path / "out")
    with pytest.warns(UserWarning, match="skipped") as caught:
        assert len(corpuspack.run(source, tmp_path / "out", on_error="skip", force=True)) == 1
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("flags", "error", "message"),
    [
        ({"text_kye": "a"}, TypeError, "'text_kye'; did you mean 'text_key'"),
        ({"help": True}, TypeError, "unexpected keyword argument 'help'"),
        ({"shuffle": "no"}, TypeError, "shuffle takes True or False"),
        ({"dedup": True}, TypeError, "dedup takes a value"),
        ({"where": len}, TypeError, "where takes a string"),
        ({"where": ["a > 1", "b > 1"]}, TypeError, "where takes one value, not 2$"),
        ({"text_key": ["title", "body"]}, TypeError, "give several as text_keys"),
        ({"labels": {"a": 0}}, TypeError, "not dict"),
        ({"not_in": []}, ValueError, "not_in is empty"),
        ({"format": "pak"}, CorpusError, "pak"),
        ({"input": []}, CorpusError, "needs an input"),
        ({"input": None}, TypeError, "an input must be a string or a path, not None"),
        ({"output": 3}, TypeError, "output must be a string or a path, not int"),
    ],
)
def test_wrong_arguments_are_named(tmp_path, flags, error, message):
    with pytest.raises(error, match=message):
        corpuspack.run(**{"input": TESTDATA / "corpus", "output": tmp_path / "out"} | flags)
    assert not (tmp_path / "out").exists()


def test_ctrl_c_stops_the_job(tmp_path):
    script = "import sys, corpuspack; corpuspack.run(sys.argv[1], sys.argv[2], watch=True)"
    command = [sys.executable, "-c", script, TESTDATA / "corpus", tmp_path / "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as python:
        try:
            assert python.stderr.readline().startswith("Watching")
            python.send_signal(signal.SIGINT)
            assert python.communicate(timeout=60)[1].endswith("\nKeyboardInterrupt\n")
        finally:
            python.kill()
    assert len(corpuspack.run(TESTDATA / "corpus", tmp_path / "out", append=True)) == 14  # so its lock is free
