"""The sections of a rulebook that teach the game."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from docutils import nodes

from cardproof.publish.content import wording
from cardproof.publish.content.rulebook import Example, Flow, Option, PackPicture, Place
from cardproof.publish.content.tables import ALWAYS
from cardproof.publish.render import drawings, marks
from cardproof.publish.render import elements as e
from cardproof.publish.render.page import Page, only

_OPEN_EXAMPLES = 4
# An example with more lines than this is set in columns, below its cards.
_SHORT_EXAMPLE = 12
_SIGHTS = {
    "public": "Open to everyone",
    "private": "Seen only by its owner",
    "rule": "Seen by some of the players",
    "hidden": "Hidden from everyone",
}


class RuleSections(Page):
    def table(self) -> nodes.section:
        rules = self.rules
        lead = f"The game is for {wording.table_sizes(rules.table_sizes)}. {rules.seating} "
        values = map(self.passage, rules.values.passages)
        return self.section(
            "Players and cards",
            self.box(rules.players, [lead]),
            *map(self._pack, (*rules.packs, *rules.other_packs)),
            *values,
        )

    def _pack(self, pack: PackPicture) -> e.Box:
        copies = {count for row in pack.rows for _, count in row}
        each = f", {min(copies)} of each" if len(copies) == 1 and min(copies) > 1 else ""
        rows = []
        for row in pack.rows:
            times = [e.word("aside", f" ×{count}") if count > 1 and not each else None for _, count in row]
            drawn = (e.word("", e.card(face), mark) for (face, _), mark in zip(row, times, strict=True))
            rows.append(e.line("cards", *e.listed(drawn, " ")))
        use = f"{pack.rule.condition}, use" if pack.rule.only_for else "Use"
        lead = f"{use} these {pack.size} cards{each}. {pack.ranking}{pack.key}"
        told = self.box(replace(pack.rule, only_for=(), when=ALWAYS, condition=""), [lead])
        is_usual = pack in self.rules.packs
        told["ids"] = told["ids"] if is_usual else []
        return e.box("" if is_usual else "other-table", told, e.box("pack", *rows), **only(pack.rule))

    def play(self) -> nodes.section:
        rules = self.rules
        chapters = [
            e.section(self.anchor(f"part-{number}"), chapter.title, *map(self.passage, chapter.passages))
            for number, chapter in enumerate(rules.chapters, 1)
        ]
        opening = [self.passage(passage) for passage in rules.outline.passages]
        (chapters[-1] if chapters else opening).extend(map(self.passage, rules.afterword))
        key = "The { } beside a paragraph unfolds its formal text, which is what is run and proved."
        return self.section("How to play", *opening, *chapters, e.line("caption key", key))

    def sight(self, flows: Sequence[Flow]) -> nodes.section:
        groups = []
        for sight, title in _SIGHTS.items():
            if places := [self._place(place) for place in self.rules.places if place.sight == sight]:
                groups.append(e.box("sight", e.line("label", title), *places))
        note = " ".join(self.rules.sight_notes)
        caption = "How cards move in sample games, in the order of play. Gathering the pack is not drawn."
        picture = drawings.flow_picture(self.rules.places, flows) if flows else None
        figure = e.box("figure", picture, e.line("caption", caption)) if flows else None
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
        intro = f"An example shows only the cards that matter to it. {self.rules.seating}"
        return self.section("Examples", e.line("", intro), *drawn)

    def _example(self, example: Example) -> e.Box:
        facts = e.line("facts", *e.listed((e.word("", fact) for fact in example.facts), " "))
        beats = e.box("beats", *map(e.beat, example.beats), tag="ol")
        board = e.box("board", *map(e.holding, example.holdings), facts if example.facts else None)
        is_long = len(example.beats) > _SHORT_EXAMPLE
        scene = e.box("scene long" if is_long else "scene", board if len(board) else None, beats)
        return e.box(
            "example", self.box(replace(example.rule, when=ALWAYS)), scene, **marks.only(example.rule.when)
        )

    def tips(self) -> nodes.section | None:
        intro = e.line("", "None of this is a rule. It is how the built-in bot plays.")
        tips = [self.box(tip, lead=[]) for tip in self.rules.tips]
        return self.section("Tips", intro, *tips) if tips else None

    def options(self) -> nodes.section | None:
        intro = e.line(
            "",
            "Agree on these before you start.",
            e.word("aside condition", " The rules above assume the defaults."),
        )
        options = [e.box("option", *self._option(option)) for option in self.rules.options]
        return self.section("Options", intro, *options) if options else None

    def _option(self, option: Option) -> Iterator[nodes.Node]:
        box = self.box(option.rule)
        box["html"] |= marks.option(option.rule.name)
        yield box
        others = f" Other choices: {option.others}." if option.others else None
        limits = "; ".join(f"{values} only if {needs}" for values, needs in option.limits)
        caution = f" Choose {limits}." if limits else None
        usual = f"Unless you agree otherwise: {option.default}"
        yield e.line("choices", usual, option.other_defaults, ".", others, caution)
        for other in option.alternatives:
            needs = f", which can be only if {other.needs}" if other.needs else ""
            rules = (self.box(rule, lead=[]) for rule in other.rules)
            label = e.line("label", f"If {other.setting}{needs}:")
            yield e.box("alternative", label, *rules, **marks.only(other.when))

    def further(self) -> nodes.section | None:
        intro = e.line("", "With the options above as they stand, play never comes to these.")
        found = list(map(self.box, self.rules.further))
        return self.section("Further rules", intro, *found) if found else None

    def readings(self) -> nodes.section | None:
        items, anchored = [], {""}
        headings = {rule.anchor: chapter.title for chapter in self.rules.chapters for rule in chapter.rules}
        for rule, words in self.rules.readings:
            about = rule and self.link(replace(rule, title=headings.get(rule.anchor, rule.title)))
            told = self.prose.paragraphs(words, lead=(about, ". ") if about else ())
            items.append(e.box("reading", *told, **(only(rule) if rule else {})))
            if rule and rule.anchor not in anchored:
                anchored.add(rule.anchor)
                items[-1]["ids"] = [self.anchor(f"reading-{rule.anchor}")]
        intro = e.line("", "A game must be playable in every position, so these rulings fill the gaps.")
        terms = map(self.passage, self.rules.before_readings)
        return (
            self.section("Where the traditional rules are silent", *terms, intro, *items) if items else None
        )
