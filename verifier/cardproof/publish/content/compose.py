"""From a ruleset to its rules in the words and the order of a rulebook."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from cardproof.check import types
from cardproof.check.loader import load_paths
from cardproof.check.ruleset import Ruleset
from cardproof.ir.configure import constants
from cardproof.ir.lower.constants import pack_in_play
from cardproof.publish.content import overview, packs, rank_order, settings, sight, terms, wording
from cardproof.publish.content.cues import Cues
from cardproof.publish.content.layout import Layout, Part, Slot
from cardproof.publish.content.options import Options
from cardproof.publish.content.order import Outline, Setups, Source, has_prose, is_advice
from cardproof.publish.content.passages import Passages
from cardproof.publish.content.rarity import put_exceptions_last
from cardproof.publish.content.rulebook import Chapter, PackPicture, Place, Rule, Rules, Words
from cardproof.publish.content.seating import seating
from cardproof.publish.content.tables import Tables
from cardproof.publish.content.writer import RuleWriter, unplaced
from cardproof.syntax import tree
from cardproof.wording import english
from cardproof.wording.lexicon import Lexicon


class Composer:
    """`rules` is the result, and `base` the game without its variants, if there are any."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.setups = settings.every_table(ruleset)
        self.outline = Outline(self.setups)
        self._variants = [file for file in ruleset.files if file.header.kind == "variant"]
        self._game = next((file for file in ruleset.files if file.header.kind == "game"), ruleset.roots[0])
        has_base = self._variants and self._game.header.kind == "game"
        base = Composer(load_paths([Path(self._game.source.name)])) if has_base else None
        self.base: Ruleset | None = base.ruleset if base else None
        self.tables, self._lexicon = Tables(ruleset), Lexicon(ruleset)
        self._options = Options(self.outline, self.setups, self.tables)
        others = self._options.outlines
        if not any(isinstance(part, tree.Section) for part in ruleset.teaching):
            put_exceptions_last(self.outline)
        self._layout = Layout(self.outline, others, lambda rule: is_advice(rule) or self._is_valued(rule))
        in_play = list(dict.fromkeys(rule for o in (self.outline, *others) for rule in o.under(o.main)))
        self._glossary = terms.glossary(ruleset, [rule for rule in in_play if not is_advice(rule)])
        self._is_ranked = rank_order.is_used(ruleset, in_play)
        self._explain_before_use()
        usual, before = self.setups[0], base._writer if base else None
        self._writer: RuleWriter = RuleWriter(
            usual, self.tables, Cues(usual, in_play), self._layout.named, before
        )
        self.rules = self._compose()

    def _is_valued(self, rule: Source) -> bool:
        """Whether it is a def that amounts to a legend of values."""
        if not (isinstance(rule, tree.Def) and rule in self.outline.children):
            return False
        return bool(packs.legends(rule, self.outline.live[rule]))

    def _explain_before_use(self) -> None:
        """A def has no moment of its own in play, so it goes where its words are needed and understood."""
        defs = [rule for rule in self._layout.rules if isinstance(rule, tree.Def)]
        for entry in self._glossary:
            if entry.declared and not isinstance(entry.explanation, tree.Prose):
                for rule in (rule for rule in defs if entry.is_used_in(self.ruleset, rule)):
                    self._layout.hold_back(rule, entry.explanation)
            if isinstance(entry.explanation, tree.Def):
                self._layout.bring_forward(entry.explanation, partial(entry.is_used_in, self.ruleset))

    def _compose(self) -> Rules:
        """Each rule is written once, and the order here decides which of them shows a helper."""
        ruleset, setups, writer, layout = self.ruleset, self.setups, self._writer, self._layout
        assert ruleset.players
        players = writer.write(ruleset.players, setups)
        pictures, valued = tuple(self._packs()), self._valued()
        optional = self._write_play([*valued, *layout.rules])
        tips = writer.write_new(filter(is_advice, self.outline.children), self.outline)
        options = tuple(self._options.written(option, writer) for option in ruleset.options.values())
        places = tuple(self._places())
        further = tuple(writer.write(rule, setups) for rule in self._left_over())
        claims = tuple(writer.write(c, settings.for_claim(c, setups)) for c in ruleset.claims.values())
        examples = tuple(writer.write(e, settings.for_example(e, setups)) for e in ruleset.examples.values())
        aim, readings = self._words(self._game.doc.prose), tuple(self._readings())
        novelty = tuple(p for file in self._variants for p in self._words(file.doc.prose))

        passages = Passages(writer.written, optional, self._glossary, self._words)
        values = Chapter("", passages.of([Slot(rule) for rule in valued]))
        frame = Chapter("", passages.of(layout.frame.slots, is_overview=True))
        chapters = tuple(
            Chapter(self._title(part), passages.of(part.slots)) for part in layout.chapters if part.slots
        )
        main, sizes = writer.written[self.outline.main], tuple(setup.players for setup in setups)
        table = f"The game is for {wording.players(sizes)}."
        summary = overview.summary(ruleset, self._words, table, main, chapters or (frame,))
        reference = overview.reference(ruleset, self._words, main, (replace(frame, title="Play"), *chapters))
        told = [rule.words for rule in writer.written.values() if rule.kind != "claim" or not readings]
        afterword = passages.explaining_all([aim, novelty, *summary.lines, *told])
        foreword = passages.explaining_all([*(words for _, words in readings), *(c.words for c in claims)])
        # An author who has left the order to the rulebook is not warned about it.
        teachers = {part.span.source for part in ruleset.teaching}
        return Rules(
            name=ruleset.name,
            title=ruleset.title,
            native_title=(self._variants or [self._game])[-1].header.native_title,
            aim=aim,
            summary=summary,
            base=(self.base.name, self.base.title) if self.base else None,
            novelty=novelty,
            players=players,
            table_sizes=sizes,
            seating=seating(setups),
            settings=self.tables.settings,
            packs=pictures,
            other_packs=tuple(self._other_packs()),
            values=values,
            outline=frame,
            chapters=chapters,
            afterword=afterword,
            before_readings=foreword,
            terms=passages.terms,
            reference=reference,
            tips=tips,
            options=options,
            places=places,
            sight_notes=tuple(sight.notes(ruleset)),
            further=further,
            claims=claims,
            examples=examples,
            readings=readings,
            changes=tuple(writer.changes()),
            omissions=(*writer.omissions, *(o for o in passages.omissions if o.at.source in teachers)),
        )

    def _words(self, prose: tree.Prose | None) -> Words:
        return wording.words(prose, self.setups, self.tables)

    def _title(self, part: Part) -> str:
        head = part.head
        if isinstance(head, tree.Step):
            return english.capitalised(self._lexicon.step(head.name.text))
        return part.title or (self._writer.written[head].title if head else "")

    def _packs(self) -> Iterator[PackPicture]:
        in_play: dict[Source, Setups] = {}
        for setup in self.setups:
            line = pack_in_play(constants(setup))
            in_play[line] = (*in_play.get(line, ()), setup)
        for source, setups in in_play.items():
            rule = self._writer.write(source, setups, len(self.setups))
            yield packs.picture(setups[0], rule, self._is_ranked)

    def _other_packs(self) -> Iterator[PackPicture]:
        for line in self.ruleset.packs_in_play:
            if line not in self._writer.written and (setup := self.tables.with_pack(line)):
                words = wording.words(line.doc.prose, (setup,), self.tables)
                rule = replace(unplaced(line), words=words, when=self.tables.of_rule(line))
                yield packs.picture(setup, rule, self._is_ranked)

    def _valued(self) -> list[Source]:
        """The legends that no section has placed, those for cards first."""
        defs = (rule for rule in self.outline.children if isinstance(rule, tree.Def))
        valued = [rule for rule in defs if rule not in self._layout.named and self._is_valued(rule)]
        return [*sorted(valued, key=lambda d: self.ruleset.types[d.parameters[0].name] != types.CARD)]

    def _write_play(self, rules: Iterable[Source]) -> set[Source]:
        """Returns those that are left to be told under an option."""
        optional = set()
        for rule in rules:
            if rule in self.outline.live:
                self._writer.write(rule, self.outline.live[rule], len(self.setups))
            elif rule in self._layout.named:
                agreed, setups = self._options.bringing_in(rule)
                self._writer.write(rule, setups, len(self.setups), option=agreed)
            else:
                optional.add(rule)
        return optional

    def _places(self) -> Iterator[Place]:
        seeing = sight.Sight(self.setups)
        for place in self.ruleset.values.values():
            is_variable = isinstance(place, tree.Var) and not isinstance(place, tree.Tally)
            if isinstance(place, tree.Zone) or (is_variable and place.doc.prose):
                assert isinstance(place, tree.Zone | tree.Var)
                sort, seen_by = seeing.of(place)
                rule = self._writer.write(place, self.setups, needs_prose=sight.CHANGING in seen_by)
                yield Place(rule, sort, self.ruleset.is_per_player(place), seen_by)

    def _left_over(self) -> list[Source]:
        """What the game's own files say that play never comes to, with any one option changed.

        A rule that a variant has put out of use counts as dropped instead.
        """
        ruleset, writer = self.ruleset, self._writer
        own = {file.source for file in (self._game, *self._variants)}
        rules: list[Source] = [*ruleset.steps.values(), *ruleset.duties.values(), *ruleset.hooks]
        rules += [d for d in ruleset.values.values() if isinstance(d, tree.Def) and has_prose(ruleset, d)]
        unwritten = (rule for rule in rules if rule.span.source in own and rule not in writer.written)
        return [rule for rule in unwritten if isinstance(rule, tree.Def) or not writer.was_in_base(rule)]

    def _readings(self) -> Iterator[tuple[Rule | None, Words]]:
        for file in (self._game, *self._variants):
            yield from ((None, self._words(reading)) for reading in file.doc.readings)
        for rule in self._writer.written.values():
            yield from ((rule, reading) for reading in rule.readings)
        for helper in self.ruleset.values.values():
            if helper not in self._writer.written and helper in self._writer.formal.shown:
                yield from ((unplaced(helper), self._words(r)) for r in helper.doc.readings)
