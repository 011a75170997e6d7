"""What every section of a rulebook is built from: anchors, rules and paragraphs of rules."""

from collections.abc import Sequence

from docutils import nodes

from cardproof.publish.content import wording
from cardproof.publish.content.rulebook import Legend, Passage, Rule, Rules, Term
from cardproof.publish.render import elements as e
from cardproof.publish.render import marks
from cardproof.publish.render.prose import Prose
from cardproof.syntax.diagnostics import printable

_CLEAR_WITHOUT_PROSE = ("players", "pack", "zone", "example")


def rule_box(rule: Rule) -> e.Box:
    """A rule on its own, outside any rulebook."""
    return _box(rule, Prose(), title(rule), None)


def title(rule: Rule) -> list[e.Content]:
    return [e.word("title", rule.title, tag="strong"), " "]


def change_tag(change: str) -> e.Word:
    return e.word(f"tag {change}", change.capitalize())


def only(rule: Rule) -> dict[str, str]:
    return marks.only(rule.when)


def legends(rule: Rule) -> list[e.Box]:
    others = (_legend(told, "other-table") for told in rule.other_legends)
    return [*(_legend(told, "") for told in rule.legends), *others]


def _legend(told: Legend, styles: str) -> e.Box:
    cells = (
        e.line(
            "value",
            e.word("faces", *e.listed((f if isinstance(f, str) else e.card(f) for f in items), " ")),
            " ",
            e.word("number", str(value).replace("-", "−"), tag="strong"),
        )
        for items, value in told.columns
    )
    label = e.line("label condition", told.when) if told.when else None
    return e.box(styles, label, e.box("values", *cells), **marks.only(told.at))


def _tags(rule: Rule) -> list[e.Content]:
    tags = [e.word("tag condition", rule.condition)] if rule.condition else []
    tags += [change_tag(rule.change)] if rule.change else []
    return [part for tag in tags for part in (tag, " ")]


def _cue(rule: Rule) -> list[e.Content]:
    return [rule.cue, " "] if rule.cue else []


def _ending(rule: Rule, ruling: e.Content) -> list[e.Content]:
    manners = () if rule.is_placed else rule.manners
    tags: list[e.Content] = [part for manner in manners for part in (" ", e.word("tag", manner))]
    return [*tags, e.word("see", " ", ruling)] if ruling else tags


def _box(rule: Rule, prose: Prose, lead: Sequence[e.Content], ruling: e.Content) -> e.Box:
    text = prose.paragraphs(rule.words, lead=[*lead, *_tags(rule), *_cue(rule)], anchor=rule.anchor)
    if text and (ending := _ending(rule, ruling)):
        text[-1] += e.word("", *ending)
    formerly = e.paragraphs(rule.formerly, "formerly", ["Instead of: "]) if rule.formerly else []
    formal = e.formal_text(rule.formal, is_open=not rule.words and rule.kind not in _CLEAR_WITHOUT_PROSE)
    styles = f"rule kind-{rule.kind} {rule.change}"
    return e.box(styles, *text, *legends(rule), *formerly, formal, **only(rule))


class Page:
    """`prefix` keeps the anchors of two rulebooks on one page apart."""

    def __init__(self, rules: Rules, prefix: str) -> None:
        self.rules, self.prefix, self.prose = rules, prefix, Prose(rules.terms, prefix)

    def anchor(self, name: str) -> str:
        return f"{self.prefix}-{name}"

    def section(self, title: str, *content: nodes.Node | None) -> nodes.section:
        return e.section(self.anchor(title.lower().replace(" ", "-")), title, *content)

    def link(self, rule: Rule) -> nodes.Node:
        return e.link(self.anchor(rule.anchor), rule.title) if rule.anchor else e.word("", rule.title)

    def box(self, rule: Rule, lead: Sequence[e.Content] | None = None) -> e.Box:
        """`lead` stands in for its title."""
        found = _box(rule, self.prose, title(rule) if lead is None else lead, self._ruling(rule))
        found["ids"] = [self.anchor(rule.anchor)]
        return found

    def passage(self, passage: Passage) -> e.Box:
        if not passage.rules:
            headword = e.word("term", passage.headword, tag="dfn")
            lead: list[e.Content] = [headword, ": "] if passage.headword else []
            text = self.prose.paragraphs(passage.words, lead=lead, anchor=passage.anchor)
            found = e.box("passage explanation" if passage.headword else "passage", *text)
            found["ids"] = [self.anchor(passage.anchor)] if passage.anchor else []
            return found
        first = passage.rules[0]
        if len(passage.rules) > 1:
            found = self._joined(passage.rules)
        else:
            is_bare = not (first.words or first.cue)
            found = self.box(first, [f"“{first.title}” is told only by its formal text. "] if is_bare else [])
        if passage.is_echo:
            found["classes"] += ["cp-other-table", "no-search"]
            for part in found.findall(nodes.Element):
                part["ids"] = []
        return found

    def _joined(self, rules: Sequence[Rule]) -> e.Box:
        """They have the same tags, and only the last may have legends."""
        first, met = rules[0], set[Term]()
        lines: list[list[e.Content]] = [_tags(first)]
        for rule in rules:
            anchors = [rule.anchor, *(other.anchor for other in rules)]
            for number, paragraph in enumerate(rule.words, 1):
                if number > 1:
                    lines.append([])
                cue = _cue(rule) if number == 1 else []
                told = e.word(f"rule kind-{rule.kind}", *cue, *self.prose.runs(paragraph, anchors, met))
                told["ids"] = [self.anchor(rule.anchor)] if number == 1 else []
                lines[-1] += [
                    told,
                    *(_ending(rule, self._ruling(rule)) if number == len(rule.words) else ()),
                    " ",
                ]
        formal = e.formal_text("\n\n".join(rule.formal for rule in rules), is_open=False)
        text = (e.line("", *parts[:-1]) for parts in lines)
        return e.box(f"passage {first.change}", *text, *legends(rules[-1]), formal, **only(first))

    def _ruling(self, rule: Rule) -> nodes.reference | None:
        if not rule.readings:
            return None
        link = e.link(self.anchor(f"reading-{rule.anchor}"), "ruling")
        link["reftitle"] = printable(" ".join(map(wording.as_text, rule.readings)))
        return link
