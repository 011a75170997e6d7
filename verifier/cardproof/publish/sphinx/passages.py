"""What a search can find: each rule, ruling and claim of a rulebook, and each section of another page."""

from collections.abc import Iterator
from dataclasses import dataclass

from docutils import nodes
from sphinx import addnodes

from cardproof.publish.content import wording
from cardproof.publish.content.rulebook import Rule, Rules, Words

# Sphinx leaves a node of this class out of its own search.
_NO_SEARCH = "no-search"
# In the order of the results. A section of an ordinary page has no kind to name.
KINDS = ("Rule", "Game", "Option", "Ruling", "Example", "Tip", "Claim", "")
_KIND_OF_KEYWORD = {"option": "Option", "example": "Example", "advice": "Tip", "claim": "Claim"}
_NO_TEXT = (nodes.section, nodes.title, nodes.Invisible, nodes.raw, nodes.system_message, addnodes.toctree)


@dataclass(frozen=True)
class Passage:
    """`place` is its game or its page. A search for one of its `names` finds it before all else."""

    kind: str
    title: str
    text: str
    anchor: str
    place: str = ""
    names: tuple[str, ...] = ()
    # Whether it is a rule that only another value of an option brings in.
    is_optional: bool = False


def of_rulebook(rules: Rules, prefix: str) -> Iterator[Passage]:
    """A variant repeats most of its game's rules, and a search need not find them again."""
    names = tuple(filter(None, (rules.title, rules.native_title)))
    also = f"Also called {rules.native_title}. " if rules.native_title else ""
    yield Passage("Game", rules.title, also + _text(rules.novelty or rules.aim), prefix, names=names)
    told = (p for chapter in (rules.values, rules.outline, *rules.chapters) for p in chapter.passages)
    for term in () if rules.base else (*told, *rules.afterword, *rules.before_readings):
        if term.headword and term.anchor:
            yield Passage("Rule", term.headword, _text(term.words), f"{prefix}-{term.anchor}", rules.title)
    optional = {rule.anchor for o in rules.options for other in o.alternatives for rule in other.rules}
    for rule in (*rules.every_rule, *rules.examples, *rules.claims):
        if rule.anchor and (rule.change or not rules.base):
            about = f"{prefix}-{rule.anchor}", rules.title, (), rule.anchor in optional
            if rule.words or rule.kind == "example":
                yield Passage(_kind(rule), rule.title, _text(rule.words), *about)
            yield from (Passage("Ruling", rule.title, _text(ruling), *about) for ruling in rule.readings)
    for about_rule, ruling in () if rules.base else rules.readings:
        if not (about_rule and about_rule.anchor):
            yield Passage("Ruling", rules.title, _text(ruling), prefix, rules.title)


def _kind(rule: Rule) -> str:
    return _KIND_OF_KEYWORD.get(rule.kind, "Rule")


def _text(words: Words) -> str:
    return " ".join(wording.as_text(words).split())


def of_sections(parent: nodes.Element, page: str = "") -> Iterator[Passage]:
    """Those outside the rulebooks. `page` is the title of the section that holds them all."""
    for section in parent.children:
        if isinstance(section, nodes.section) and not {"cp-rulebook", _NO_SEARCH} & set(section["classes"]):
            title, text = section[0].astext(), " ".join("".join(_own_text(section)).split())
            anchor = section["ids"][0] if page and section["ids"] else ""
            yield Passage("", title, text, anchor, page, () if page else (title,))
            yield from of_sections(section, page or title)


def _own_text(parent: nodes.Element) -> Iterator[str]:
    for child in parent.children:
        if isinstance(child, nodes.Text):
            yield child.astext()
        elif isinstance(child, nodes.Element) and not isinstance(child, _NO_TEXT):
            yield from () if _NO_SEARCH in child["classes"] else _own_text(child)
            yield "" if isinstance(child, nodes.Inline) else " "
