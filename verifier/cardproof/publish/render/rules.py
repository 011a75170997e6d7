"""The sections of a rulebook that teach the game."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from docutils import nodes

from cardproof.publish.content import wording
from cardproof.publish.content.rulebook import (
    Example,
    Flow,
    Legend,
    Option,
    PackPicture,
    Place,
    Rule,
    Rules,
)
from cardproof.publish.render import drawings
from cardproof.publish.render import elements as e
from cardproof.syntax.diagnostics import printable

_CLEAR_WITHOUT_PROSE = ("players", "pack", "zone", "example")
_OPEN_EXAMPLES = 4
# An example with more lines than this is set in columns, below its cards.
_SHORT_EXAMPLE = 12
_SIGHTS = {
    "public": "Open to everyone",
    "private": "Seen only by its owner",
    "rule": "Seen by some of the players",
    "hidden": "Hidden from everyone",
}


def rule_box(rule: Rule, lead: Sequence[e.Content] | None = None, end: e.Content = None) -> e.Box:
    """`lead` stands in for its title, and `end` follows its prose."""
    remarks = "Move" if rule.kind == "action" else "", *rule.manners, _when(rule)
    tags = [e.word("tag", text) for text in remarks if text]
    tags += [_change_tag(rule)] if rule.change else []
    title = [e.word("title", rule.title, tag="strong"), " "] if lead is None else lead
    text = e.paragraphs(rule.words, lead=[*title, *(part for tag in tags for part in (tag, " "))])
    if end and text:
        text[-1] += e.word("see", " ", end)
    formerly = e.paragraphs(rule.formerly, "formerly", ["Instead of: "]) if rule.formerly else []
    formal = e.formal_text(rule.formal, is_open=not rule.words and rule.kind not in _CLEAR_WITHOUT_PROSE)
    legends = map(_legend, rule.legends)
    styles = f"rule kind-{rule.kind} {rule.change}"
    return e.box(styles, *text, *legends, *formerly, formal, **e.data(only=rule.only_for))


def _when(rule: Rule) -> str:
    return f"With {wording.players(rule.only_for)}" if rule.only_for else ""


def _change_tag(rule: Rule) -> e.Word:
    return e.word(f"tag {rule.change}", rule.change.capitalize())


def _legend(legend: Legend) -> e.Box:
    cells = (
        e.line(
            "value",
            e.word("faces", *e.listed((f if isinstance(f, str) else e.card(f) for f in items), " ")),
            " ",
            e.word("number", str(value).replace("-", "−"), tag="strong"),
        )
        for items, value in legend.columns
    )
    return e.box("", e.line("label", legend.when) if legend.when else None, e.box("values", *cells))


class RuleSections:
    """`prefix` keeps the anchors of two rulebooks on one page apart."""

    def __init__(self, rules: Rules, prefix: str) -> None:
        self.rules, self.prefix = rules, prefix

    def anchor(self, name: str) -> str:
        return f"{self.prefix}-{name}"

    def section(self, title: str, *content: nodes.Node | None) -> nodes.section:
        return e.section(self.anchor(title.lower().replace(" ", "-")), title, *content)

    def box(self, rule: Rule, lead: Sequence[e.Content] | None = None) -> e.Box:
        ruling = e.link(self.anchor(f"reading-{rule.anchor}"), "ruling") if rule.readings else None
        if ruling:
            ruling["reftitle"] = printable(" ".join(map(wording.as_text, rule.readings)))
        found = rule_box(rule, lead, ruling)
        found["ids"] = [self.anchor(rule.anchor)]
        return found

    def link(self, rule: Rule) -> nodes.Node:
        return e.link(self.anchor(rule.anchor), rule.title) if rule.anchor else e.word("", rule.title)

    def changes(self) -> nodes.section | None:
        if not self.rules.base:
            return None
        game = e.link_to_game(*self.rules.base)
        items = [self._change(rule) for rule in self.rules.changes if rule.kind != "claim"]
        outro = e.line("", "The complete rules follow, with what differs from ", game, " marked.")
        return self.section("What changes", *e.paragraphs(self.rules.novelty), *items, outro)

    def _change(self, rule: Rule) -> e.Box:
        said = rule.formerly if rule.change == "dropped" else rule.words
        for option in self.rules.options:
            if option.rule is rule and rule.change == "changed":
                said = (*said, (f"The default is now {option.default}.",))
        lead = (_change_tag(rule), " ", self.link(rule), ". ")
        formal = None if said or rule.anchor else e.formal_text(rule.formal, is_open=True)
        return e.box(f"rule change-{rule.change}", *e.paragraphs(said, lead=lead), formal)

    def table(self) -> nodes.section:
        rules = self.rules
        players = self.box(
            rules.players, lead=[f"The game is for {wording.table_sizes(rules.table_sizes)}. "]
        )
        pictures = map(self._pack, rules.packs)
        return self.section("Players and cards", players, *pictures, *map(self.box, rules.values))

    def _pack(self, pack: PackPicture) -> e.Box:
        copies = {count for row in pack.rows for _, count in row}
        each = f", {min(copies)} of each" if len(copies) == 1 and min(copies) > 1 else ""
        rows = []
        for row in pack.rows:
            times = [e.word("aside", f" ×{count}") if count > 1 and not each else None for _, count in row]
            drawn = (e.word("", e.card(face), mark) for (face, _), mark in zip(row, times, strict=True))
            rows.append(e.line("cards", *e.listed(drawn, " ")))
        use = f"{_when(pack.rule)}, use" if pack.rule.only_for else "Use"
        lead = f"{use} these {pack.size} cards{each}. From high to low: {', '.join(pack.ranks)}. "
        told = self.box(replace(pack.rule, only_for=()), [lead])
        return e.box("", told, e.box("pack", *rows), **e.data(only=pack.rule.only_for))

    def play(self) -> nodes.section:
        main, *frame = self.rules.outline
        chapters = [
            e.section(
                self.anchor(f"part-{number}"),
                f"{number}. {first.title}",
                self.box(first, lead=[]),
                *map(self.box, rest),
            )
            for number, (first, *rest) in enumerate(self.rules.chapters, 1)
        ]
        key = e.line(
            "caption key", "The { } beside a rule unfolds its formal text, which is what is run and proved."
        )
        return self.section("How to play", self.box(main, lead=[]), *map(self.box, frame), *chapters, key)

    def sight(self, flows: Sequence[Flow]) -> nodes.section:
        groups = []
        for sight, title in _SIGHTS.items():
            if places := [self._place(place) for place in self.rules.places if place.sight == sight]:
                groups.append(e.box("sight", e.line("label", title), *places))
        note = " ".join(self.rules.sight_notes)
        caption = "How cards move in sample games, in the order of play. Gathering the pack is not drawn."
        picture = drawings.flow_picture(self.rules.places, flows) if flows else None
        figure = e.box("figure", e.box("scroll", picture), e.line("caption", caption)) if flows else None
        return self.section("Who can see what", *groups, e.line("", note), figure)

    def _place(self, place: Place) -> e.Box:
        each = (e.word("tag", "Each player"), " ") if place.per_player else ()
        seen_by = (place.seen_by, " ") if place.seen_by else ()
        return self.box(place.rule, [e.word("title", place.rule.title, tag="strong"), " ", *each, *seen_by])

    def examples(self, examples: Sequence[Example]) -> nodes.section | None:
        """A variant's own come first. Past the first few they are folded away."""
        if not examples:
            return None
        drawn = [self._example(example) for example in sorted(examples, key=lambda x: not x.rule.change)]
        if len(drawn) > _OPEN_EXAMPLES + 1:
            handle = e.line("", f"{len(drawn) - _OPEN_EXAMPLES} more examples", tag="summary")
            drawn[_OPEN_EXAMPLES:] = [e.box("more", handle, *drawn[_OPEN_EXAMPLES:], tag="details")]
        intro = "Seats are numbered clockwise from 0. An example shows only the cards that matter to it."
        return self.section("Examples", e.line("", intro), *drawn)

    def _example(self, example: Example) -> e.Box:
        facts = e.line("facts", *e.listed((e.word("", fact) for fact in example.facts), " "))
        beats = e.box("beats", *map(e.beat, example.beats), tag="ol")
        board = e.box("board", *map(e.holding, example.holdings), facts if example.facts else None)
        is_long = len(example.beats) > _SHORT_EXAMPLE
        scene = e.box("scene long" if is_long else "scene", board if len(board) else None, beats)
        return e.box("example", self.box(example.rule), scene)

    def tips(self) -> nodes.section | None:
        intro = e.line("", "None of this is a rule. It is how the built-in bot plays.")
        return self.section("Tips", intro, *map(self.box, self.rules.tips)) if self.rules.tips else None

    def options(self) -> nodes.section | None:
        intro = e.line("", "Agree on these before you start. The rules above assume the defaults.")
        options = [e.box("option", *self._option(option)) for option in self.rules.options]
        return self.section("Options", intro, *options) if options else None

    def _option(self, option: Option) -> Iterator[nodes.Node]:
        name, default = option.rule.name, option.default
        others = [value for value in option.values if value != default]
        is_range = len(others) > 4 and all(value.lstrip("-").isdigit() for value in option.values)
        rest = (
            [f"any of {wording.counts(map(int, option.values))}"] if is_range else list(map(e.code, others))
        )
        yield self.box(option.rule)
        yield e.line(
            "choices",
            e.code(f"{name} = {default}"),
            option.other_defaults,
            " by default; or ",
            *(e.listed(rest) or ["another number"]),
            ".",
        )
        for other in option.alternatives:
            needs = f", which needs {other.needs}" if other.needs else ""
            lead = e.line(
                "label", "With ", e.code(f"{name} = {other.value}"), needs, ":" if other.rules else "."
            )
            yield e.box("alternative", lead, *map(self.box, other.rules))

    def further(self) -> nodes.section | None:
        intro = e.line("", "Play as told above never comes to these. Some need several options together.")
        found = list(map(self.box, self.rules.further))
        return self.section("Further rules", intro, *found) if found else None

    def readings(self) -> nodes.section | None:
        items, anchored = [], {""}
        for rule, words in self.rules.readings:
            told = e.paragraphs(words, lead=(self.link(rule), ". ") if rule else ())
            items.append(e.box("reading", *told, **e.data(only=rule and rule.only_for)))
            if rule and rule.anchor not in anchored:
                anchored.add(rule.anchor)
                items[-1]["ids"] = [self.anchor(f"reading-{rule.anchor}")]
        intro = e.line("", "A game must be playable in every position, so these rulings fill the gaps.")
        return self.section("Where the traditional rules are silent", intro, *items) if items else None
