"""The extension in somebody else's Sphinx project."""

import shutil

import pytest

from cardproof.check.loader import load
from cardproof.prove.verify import verify
from support.rulebooks import DUEL, build, soup, text_of, write_duel


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDPROOF_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "project"
    (folder / "rules").mkdir(parents=True)
    write_duel(folder / "rules")
    return folder


def write_pages(folder, index="", **pages):
    (folder / "index.rst").write_text(f"Games\n=====\n\n{index}\n\n.. toctree::\n   :glob:\n\n   *\n")
    for name, text in pages.items():
        (folder / name.replace("_", ".")).write_text(text)


def page(folder, name):
    return soup(folder / "_build" / "html" / f"{name}.html")


def test_it_builds_in_parallel_from_rst_and_myst_with_links_between(project):
    write_pages(
        project,
        index=":cards:game:`duel` :cards:rule:`duel+encore.after laying` :cards:claim:`this <duel.one_each>` "
        ":any:`duel.dealing`\n\n.. cards:games::",
        duel_rst=".. cards:rulebook:: rules/duel.cards\n",
        encore_md="```{cards:rulebook} /rules/duel\n:with: rules/encore\n```\n",
        one_md="# One\n\n```{cards:rule} follow_suit\n:game: thousand\n```\n",
        **{f"filler{n}_rst": "Filler\n======\n" for n in range(4)},
    )
    assert build(project, jobs=2, extensions=["cardproof.publish", "myst_parser"]).warnings == ""

    links = [(text_of(a), a["href"]) for a in page(project, "index").select("#games > p a")]
    assert [text for text, _ in links] == ["Duel", "After laying", "this", "Dealing"]
    for _, href in links:
        name, anchor = href.split(".html#")
        assert page(project, name).find(id=anchor)
    assert [text_of(a) for a in page(project, "index").select(".cp-catalogue a")] == ["Duel", "Encore"]
    assert "suit led" in text_of(page(project, "one").select_one(".cp-rule > p"))
    assert page(project, "genindex").find("a", href="duel.html#duel-rule-dealing")
    assert '"pojedynek"' in (project / "_build" / "html" / "searchindex.js").read_text()

    for builder, written in (("text", "duel.txt"), ("latex", "*.tex")):
        assert build(project, builder, extensions=["cardproof.publish", "myst_parser"]).warnings == ""
        assert "(2 for three players)" in next((project / "_build" / builder).glob(written)).read_text()


def test_a_page_follows_its_imports_and_its_evidence(project, tmp_path):
    def verdict():
        return text_of(
            page(project, "encore").select_one(".cp-claim:has(#encore-claim-stock-left) .cp-verdict")
        )

    write_pages(project, encore_rst=".. cards:rulebook:: rules/encore.cards\n")
    assert build(project).warnings == ""
    assert verdict() == "not checked"
    assert build(project).read == []

    verify(load(project / "rules" / "encore.cards"), jobs=1)
    assert build(project).read == ["encore"]
    assert verdict() == "proved"

    (project / "rules" / "duel.cards").write_text(
        DUEL.replace("3 if players == 2 else 2", "2"), encoding="utf-8"
    )
    assert build(project).read == ["encore"]
    assert "Deal 2 cards each." in text_of(page(project, "encore"))
    assert verdict() != "proved"

    shutil.rmtree(tmp_path / "cache" / "evidence")
    assert build(project).read == ["encore"]


def test_the_build_can_find_the_evidence_itself(project):
    write_pages(project, duel_rst=".. cards:rulebook:: rules/duel.cards\n")
    assert build(project, cardproof_verify=True).warnings == ""
    assert {text_of(v) for v in page(project, "duel").select(".cp-verdict")} == {"proved", "refuted"}
    assert build(project, cardproof_verify=True).read == []


def test_mistakes_are_reported_with_their_place_until_they_are_mended(project):
    duel = project / "rules" / "duel.cards"
    duel.write_text(DUEL.replace("shuffle stock", "shuffle stok"), encoding="utf-8")
    write_pages(
        project,
        index=":cards:rule:`duel.nothing`",
        duel_rst=".. cards:rulebook:: rules/duel.cards\n",
        one_rst="One\n===\n\n.. cards:rule:: folow_suit\n   :game: thousand\n\n.. cards:rule:: bid\n",
    )
    warnings = build(project).warnings
    for words in (
        "duel.cards:28:13",
        "did you mean `follow_suit`?",
        "the option :game:",
        "the rule duel.nothing",
    ):
        assert words in warnings
    assert "`stok`" in build(project).warnings

    silent = DUEL.replace('    """Everyone lays one card."""\n', "").replace("== 1 and JH", "== 2 and JH")
    duel.write_text(silent, encoding="utf-8")
    warnings = build(project).warnings
    assert "duel.cards:35: WARNING: step `laying` has no prose" in warnings
    assert 'example "A jack is laid" is left out' in warnings
    assert page(project, "duel").select_one("#duel-rule-laying details[open]")
    assert not page(project, "duel").select(".cp-example")
