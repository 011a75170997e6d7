"""Runs the commands and snippets of the manual, each page from top to bottom in a folder of its own."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path
from textwrap import indent

import pytest
from markdown_it import MarkdownIt

from cardproof.syntax.files import source_of
from cardproof.syntax.parser import parse_declarations
from support.command import ROOT, cardproof

PAGES = sorted((ROOT / "docs").glob("*.md"))


def blocks(page):
    """The language, the text and the place of each block that can be run."""
    fences = (
        token for token in MarkdownIt().parse(page.read_text(encoding="utf-8")) if token.type == "fence"
    )
    return [(f.info, f.content, f"{page.name}:{f.map[0] + 1}") for f in fences if f.info in RUNNERS]


def shows(output, expected):
    """Whether the lines are there in order, whatever the spacing. `...` stands for anything."""
    rest = " ".join(output.split())
    for piece in (" ".join(piece.split()) for line in expected.splitlines() for piece in line.split("...")):
        if piece not in rest:
            return False
        rest = rest[rest.index(piece) + len(piece) :]
    return True


def run_console(text, place, _names):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    before, *commands = re.split(r"(?m)^\$ ", text.replace("\\\n", ""))
    assert commands and not before, f"{place}: a console block starts with `$ `"
    for command, _, expected in (entry.partition("\n") for entry in commands):
        status = re.search(r"# exit (\d+)$", command)
        done = subprocess.run(
            command,
            shell=True,
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert done.returncode == (int(status[1]) if status else 0), f"{place}: {command}\n{done.stdout}"
        assert shows(done.stdout, expected), f"{place}: {command}\n{done.stdout}"


def run_python(text, place, names):
    if ">>>" not in text:
        exec(compile(text, place, "exec"), names)
        return
    session, report = doctest.DocTestParser().get_doctest(text, names, place, place, 0), []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(session, out=report.append, clear_globs=False).failed, "".join(report)
    names.update(session.globs)


def run_cards(text, place, _names):
    named = re.match(r"# (\S+\.cards)\n", text)
    if named or re.search(r'(?m)^(game|variant|library) "', text):
        path = Path(named[1] if named else "snippet.cards")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        checked = cardproof("check", path)
        assert checked.status == 0, f"{place}\n{checked.stderr}"
        return
    readings = (text, f"main:\n{indent(text, '    ')}")
    problems = [parse_declarations(source_of(place, reading))[1] for reading in readings]
    assert not all(problems), problems[0][0]


RUNNERS = {"console": run_console, "python": run_python, "cards": run_cards}


@pytest.mark.parametrize(
    "page", [page for page in (ROOT / "README.md", *PAGES) if blocks(page)], ids=lambda page: page.stem
)
def test_the_page_does_what_it_says(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, text, place in blocks(page):
        RUNNERS[language](text, place, names)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("console", "$ echo one two\ntwo\none\n"),
        ("console", "$ false\n"),
        ("console", "$ true # exit 1\n"),
        ("python", ">>> 1 + 1\n3\n"),
        ("cards", "step broken(:\n"),
        ("cards", 'game "No table"\n'),
    ],
)
def test_a_wrong_block_is_caught(language, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError):
        RUNNERS[language](text, "a page", {})


def test_the_front_page_leads_to_every_page():
    index = (ROOT / "docs" / "index.md").read_text(encoding="utf-8")
    linked = set(re.findall(r"\]\(([\w-]+)\.md\)", index))
    assert linked == {page.stem for page in PAGES} - {"index"}
    assert linked <= set(index.splitlines())
