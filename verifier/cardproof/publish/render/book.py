"""A rulebook as one section of a document."""

from docutils import nodes

from cardproof.publish.content import wording
from cardproof.publish.content.rulebook import Rulebook
from cardproof.publish.render import elements as e
from cardproof.publish.render import evidence, marks, overview
from cardproof.publish.render.changes import changes
from cardproof.publish.render.chooser import chooser
from cardproof.publish.render.evidence import Download
from cardproof.publish.render.rules import RuleSections


def rulebook_section(book: Rulebook, prefix: str, download: Download) -> nodes.section:
    rules, page = book.rules, RuleSections(book.rules, prefix)
    found = e.section(
        prefix,
        rules.title,
        e.line("native", f"Also called {rules.native_title}") if rules.native_title else None,
        *page.prose.paragraphs(rules.aim, "aim"),
        _glance(book, page),
        chooser(rules),
        overview.summary(page),
        changes(page, book),
        page.table(),
        page.play(),
        page.sight(book.flows),
        page.examples(book.examples),
        page.tips(),
        page.options(),
        page.further(),
        page.readings(),
        evidence.statistics(page, book.statistics),
        evidence.guarantees(page, book, download),
        overview.reference(page),
    )
    found["classes"].append("cp-rulebook")
    # The author's quotes and dashes are left as written, whatever their language.
    found["support_smartquotes"] = False
    return found


def _glance(book: Rulebook, page: RuleSections) -> e.Box:
    rules = book.rules
    sizes = marks.cases(tuple((p.rule.when, str(p.size)) for p in (*rules.packs, *rules.other_packs)))
    cards = e.word("", e.word("", wording.counts(pack.size for pack in rules.packs), **sizes), " cards")
    tally = e.word("tally", evidence.tally(book.guarantees))
    facts = (
        wording.table_sizes(rules.table_sizes),
        cards,
        e.link(page.anchor("what-is-guaranteed"), "Claims: ", tally),
    )
    return e.box("glance", *(e.line("", fact) for fact in facts))
