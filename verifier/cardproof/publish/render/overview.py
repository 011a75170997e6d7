"""The game in five lines, and the table of reference."""

from collections.abc import Iterator

from docutils import nodes

from cardproof.publish.content import wording
from cardproof.publish.content.overview import LINES
from cardproof.publish.content.rulebook import Row, Words
from cardproof.publish.render import elements as e
from cardproof.publish.render import marks
from cardproof.publish.render.page import Page, legends, only
from cardproof.publish.render.prose import Prose


def summary(page: Page) -> e.Box:
    told = page.rules.summary
    length = "five lines" if len(told.lines) == LINES else "short"
    label = (
        f"{told.written_for} in {length}, before the changes below"
        if told.written_for
        else f"The game in {length}"
    )
    lines = (e.box("", *page.prose.paragraphs(line), tag="li") for line in told.lines)
    found = e.box("summary", e.line("label", label), e.box("", *lines, tag="ol"))
    found["ids"] = [page.anchor("summary")]
    return found


def reference(page: Page) -> nodes.section:
    rules = page.rules
    rows = [
        _row("Aim", *Prose().paragraphs(rules.aim[:1])) if rules.aim else None,
        _row("Players", e.line("", wording.table_sizes(rules.table_sizes))),
        _row("Cards", *_packs(page)),
        *(
            _row(rule.title, *legends(rule), **only(rule))
            for chapter in (rules.values, *rules.chapters)
            for rule in chapter.rules
            if rule.legends
        ),
        *(_row(row.label, *_cells(row)) for row in rules.reference),
        _row("Changes", *Prose().paragraphs(rules.novelty), e.line("", "These prevail over the rows above."))
        if rules.novelty
        else None,
    ]
    caption = e.line("label", f"{rules.title}, to keep beside the table", tag="caption")
    found = page.section("Reference", e.box("reference", caption, *rows, tag="table"))
    found["classes"] += ["cp-sheet", "no-search"]
    return found


def _packs(page: Page) -> Iterator[e.Line]:
    for pack in (*page.rules.packs, *page.rules.other_packs):
        styles = "" if pack in page.rules.packs else "other-table"
        lead = e.word("condition", f"{pack.rule.condition}: ") if pack.rule.condition else None
        yield e.line(styles, lead, f"{pack.size} cards. {pack.ranking}".rstrip(), **only(pack.rule))


def _cells(row: Row) -> Iterator[e.Line]:
    for words, when in row.cells:
        yield e.line("", *_run_together(words), **marks.only(when))


def _run_together(words: Words) -> Iterator[e.Content]:
    for paragraph in words:
        yield from (*Prose().runs(paragraph, [""], set()), " ")


def _row(label: str, *content: nodes.Node, **html: str) -> e.Box:
    return e.box(
        "", e.line("", label, tag="th", scope="row"), e.box("", *content, tag="td"), tag="tr", **html
    )
