"""Prose as nodes, with each term linked to where it is explained."""

from collections.abc import Iterator, Sequence

from docutils import nodes

from cardproof.publish.content.rulebook import Aside, Paragraph, Term, Varying, Words
from cardproof.publish.render import elements as e
from cardproof.publish.render import marks
from cardproof.syntax.diagnostics import printable


class Prose:
    """`prefix` is that of the page's anchors."""

    def __init__(self, terms: Sequence[Term] = (), prefix: str = "") -> None:
        self._terms, self._prefix = terms, prefix

    def paragraphs(
        self, words: Words, styles: str = "", lead: Sequence[e.Content] = (), anchor: str = ""
    ) -> list[e.Line]:
        """`lead` runs into the first. A term that is explained at `anchor` stands out, and is no link."""
        first, *rest = [self.runs(paragraph, [anchor], set()) for paragraph in words] or [[]]
        return [e.line(styles, *parts) for parts in ([*lead, *first], *rest) if parts]

    def runs(self, paragraph: Paragraph, anchors: Sequence[str], met: set[Term]) -> list[e.Content]:
        """The first of `anchors` is its own, and the rest are read with it. A term `met` is left plain."""
        found: list[e.Content] = []
        for run in paragraph:
            if isinstance(run, Varying):
                found.append(e.word("varying", run.text, **marks.cases(run.texts)))
            elif isinstance(run, Aside):
                found.append(e.word("aside condition", f" ({run.text})"))
            else:
                found += self._linked(run, anchors, met)
        return found

    def _linked(self, text: str, anchors: Sequence[str], met: set[Term]) -> Iterator[e.Content]:
        uses = [(*use.span(1), term) for term in self._terms for use in term.pattern.finditer(text)]
        written = taken = 0
        # Of "red nine" and "nine", the longer.
        for start, end, term in sorted(uses, key=lambda use: (use[0], -use[1])):
            is_free, taken = start >= taken, max(taken, end)
            if is_free and term not in met and (term.anchor == anchors[0] or term.anchor not in anchors):
                met.add(term)
                yield text[written:start]
                yield self._mention(text[start:end], term, is_explained=term.anchor == anchors[0])
                written = end
        yield text[written:]

    def _mention(self, text: str, term: Term, is_explained: bool) -> nodes.Node:
        if is_explained:
            return e.word("term", text, tag="dfn")
        link = e.link(f"{self._prefix}-{term.anchor}", text)
        link["classes"].append("cp-mention")
        link["reftitle"] = printable(term.explanation)
        return link
