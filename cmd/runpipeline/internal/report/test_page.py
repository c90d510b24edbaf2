"""The report as Chromium shows it. CORPUSPACK_BINARY names runpipeline, and chromium is on the path."""

import json
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

TESTDATA = Path(__file__).parents[4] / "testdata"
MARKUP = '</title></style><script>alert(1)</script><img/src="x.png"/onerror=alert(1)>&lt;'
FOLDER = "<b>&amp;"


def run(*args):
    return subprocess.run([os.environ["CORPUSPACK_BINARY"], *args], check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "install Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Output folders that between them fill every section. Each has its report beside it."""
    root = tmp_path_factory.mktemp("folders")
    texts = [MARKUP, "a\u202eb \x00 \x1b[31m", "long" * 500, "אני גר ב New York כבר", "Z" + "\u0301" * 30]
    records = [{"id": MARKUP, "text": t, "label": MARKUP, "spans": [[0, len(t), MARKUP]]} for t in texts]
    (root / f"{FOLDER}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in [*records, {MARKUP: 1}]))
    labels, table = ["--cats-key", "label", "--ents-key", "spans"], ["--vectors", TESTDATA / "vectors.txt"]
    (root / "copies.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records * 3 + records[:1]))
    cleaning = ["--input", TESTDATA / "pages.jsonl", "--filter", "gopher-quality,c4", "--dedup", "near"]
    jobs = {
        "cleaned": cleaning,
        "table": [*cleaning, "--format", "parquet"],
        "copies": ["--input", root / "copies.jsonl", "--spans-key", "spans"],
        "plain": ["--input", TESTDATA / "corpus", *table],
        "packs": ["--input", TESTDATA / "corpus", "--format", "pack"],
        "sets": ["--input", TESTDATA / "labelled.jsonl", *labels, "--holdout", "0.3", "--token-rows"],
        FOLDER: ["--input", root / f"{FOLDER}.jsonl", *labels, *table, "--on-error", "skip"],
    }
    for name, flags in jobs.items():
        run(*flags, "--output", root / name)
        run("report", root / name, "--output", root / f"{name}.html")
    return {name: root / name for name in jobs}


@pytest.fixture
def show(browser):
    """Open a folder's report, and fail if it asks for anything, opens a dialog or logs a fault."""
    events, pages = [], []

    def open_report(folder, width=1200, scheme="light"):
        page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
        pages.append(page)
        page.on("request", lambda request: request.is_navigation_request() or events.append(request.url))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: events.append(message.text))
        page.goto(Path(f"{folder}.html").as_uri())
        return page

    yield open_report
    for page in pages:
        page.close()
    assert events == []


def rows(page, selector):
    cells = "rows => rows.map(row => [...row.querySelectorAll('th, td:not(.bar)')].map(cell => cell.textContent))"
    return page.locator(f"{selector} tbody tr").evaluate_all(cells)


@pytest.mark.parametrize("name", ["plain", "packs", "sets"])
def test_figures_are_those_of_inspect_and_vocab(folders, show, name):
    page, described = show(folders[name]), run("inspect", folders[name])
    manifest = json.loads(run("inspect", folders[name], "--json"))
    words = [line.split("\t") for line in run("vocab", folders[name]).splitlines()[1:]]

    documents, tokens, types, text, skipped = page.locator("#totals dd").all_inner_texts()
    assert f"{documents} documents, {tokens} tokens, {text} of text" in described
    assert (int(types), int(skipped)) == (len(words), manifest["skipped"])

    shown = [[word.replace("␣", " "), count, docs] for word, count, _, docs in rows(page, "#words")]
    assert shown == [[word.replace('\\"', '"'), count, docs] for word, count, docs, *_ in words[:25]]
    for rank, count, _ in rows(page, "#ranks"):
        assert count == words[int(rank) - 1][1]
    assert rows(page, "#growth")[-1] == [tokens, types]
    assert sum(int(count) for _, count, _ in rows(page, "#lengths")) == manifest["documents"]

    labels = manifest.get("labels", {})
    shown = {label: int(count) for label, count, *_ in rows(page, ".labels")}
    assert shown == labels.get("cats", {}) | labels.get("entities", {})
    if name != "sets":
        _, size, ratio = next(row for row in rows(page, "#sizes") if row[0].startswith("Shards"))
        assert f"{size} in " in described and f", {ratio} of the text" in described
    if name == "plain":
        (_, _, of_tokens), (_, _, of_types) = rows(page, ".known")
        assert f"{of_tokens} of the tokens, {of_types} of {types} word types" in described
        unknown = manifest["vectors"]["coverage"]["commonest_unknown"]
        assert [row[:2] for row in rows(page, ".unknown")] == [[w["word"], str(w["count"])] for w in unknown]


@pytest.mark.parametrize("name", ["cleaned", "table"])
def test_funnel_and_reasons_are_those_of_dropped(folders, show, name):
    page = show(folders[name])
    drops = [json.loads(line) for line in run("dropped", folders[name]).splitlines()]
    shown, step = {}, None
    for name_in_row, *count in rows(page, "#drops"):
        if count:
            shown[step, name_in_row] = int(count[0])
        else:
            step = name_in_row
    assert shown == Counter((drop["step"], drop["reason"]) for drop in drops)

    (_, _, left, _), *steps = rows(page, "#funnel")
    assert int(left) == len((TESTDATA / "pages.jsonl").read_bytes().splitlines())
    assert [step for step, *_ in steps] == ["gopher-quality", "c4", "dedup"]
    for step, left_out, after, _ in steps:
        assert int(left_out) == sum(drop["step"] == step for drop in drops) == int(left) - int(after) > 0
        left = after
    assert int(left) == json.loads(run("inspect", folders[name], "--json"))["documents"]


def test_copies_are_grouped_and_spans_are_counted(folders, show):
    page = show(folders["copies"])
    groups = rows(page, "#duplicates")
    assert [count for count, _ in groups] == ["4", "3", "3", "3", "3"]
    assert groups[0][1].startswith(MARKUP)
    assert [row[:2] for row in rows(page, ".labels")] == [[MARKUP, "16"]]
    assert page.locator("script, img").count() == 0


def test_corpus_text_stays_text(folders, show):
    page = show(folders[FOLDER])
    assert page.locator("script, img, b, a, iframe, [src], [onerror]").count() == 0
    assert page.title() == f"{FOLDER}: corpus report"
    assert page.locator("h1").text_content() == FOLDER
    assert [row[0] for row in rows(page, ".labels")] == [MARKUP, MARKUP]
    assert "<script>alert(1)</script>" in page.locator("#skips").text_content()
    assert MARKUP in page.locator("article h3").first.text_content()
    assert "".join(page.locator("article").first.locator(".token").all_text_contents()) == MARKUP
    assert not set("\u202e\x00\x1b") & set(page.locator("body").text_content())


def test_mixed_directions_keep_their_order(folders, show):
    sample = show(folders[FOLDER]).locator("article", has_text="York")
    left = {
        word: sample.get_by_text(word, exact=True).bounding_box()["x"] for word in ["כבר", "New", "York", "גר", "אני"]
    }
    assert sorted(left, key=left.get) == list(left)


@pytest.mark.parametrize("width", [320, 768, 1400])
def test_nothing_needs_scrolling_sideways(folders, show, width):
    wide = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.id || e.className || e.tagName)"
    for name, folder in folders.items():
        page = show(folder, width)
        page.locator("details").evaluate_all("all => all.forEach(e => e.open = true)")
        assert page.locator("html, section").evaluate_all(wide) == [], name


COLOURS = """all => all.filter(e => [...e.childNodes].some(n => n.data?.trim())).map(e => {
    let behind = e
    while (getComputedStyle(behind).backgroundColor == 'rgba(0, 0, 0, 0)') behind = behind.parentElement
    const style = getComputedStyle(e)
    return [e instanceof SVGElement ? style.fill : style.color, getComputedStyle(behind).backgroundColor]
})"""


def luminance(colour):
    channels = [int(value) / 255 for value in colour.removeprefix("rgb(").removesuffix(")").split(",")]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_the_contrast_of_wcag_aa(folders, show, scheme):
    for name, folder in folders.items():
        pairs = show(folder, scheme=scheme).locator("body *:not(title)").evaluate_all(COLOURS)
        assert len(pairs) > (50 if name == "table" else 100)  # a folder without tokens has a short page
        for ink, paper in {tuple(pair) for pair in pairs}:
            darker, lighter = (ink, paper) if scheme == "light" else (paper, ink)
            assert (luminance(lighter) + 0.05) / (luminance(darker) + 0.05) >= 4.5, (ink, paper)
