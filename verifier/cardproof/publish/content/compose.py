"""From a ruleset to its rules in the words and the order of a rulebook."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from cardproof.check import types
from cardproof.check.loader import load_paths
from cardproof.check.ruleset import Ruleset
from cardproof.ir.configure import constants, option_choices
from cardproof.ir.lower.constants import pack_in_play
from cardproof.ir.setup import written
from cardproof.publish.content import packs, settings, sight, wording
from cardproof.publish.content.order import Outline, Setups, Source, has_prose
from cardproof.publish.content.rulebook import Alternative, Option, PackPicture, Place, Rule, Rules, Words
from cardproof.publish.content.writer import RuleWriter, unplaced
from cardproof.syntax import tree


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
        self._writer: RuleWriter = RuleWriter(ruleset, self.setups[0].players, base._writer if base else None)
        self.rules = self._compose()

    def _compose(self) -> Rules:
        """Each rule is written once, and the order here decides which of them shows a helper."""
        ruleset, setups, write = self.ruleset, self.setups, self._writer.write
        assert ruleset.players
        frame, chapters = self.outline.parts()
        return Rules(
            name=ruleset.name,
            title=ruleset.title,
            native_title=(self._variants or [self._game])[-1].header.native_title,
            aim=wording.words(self._game.doc.prose, setups),
            base=(self.base.name, self.base.title) if self.base else None,
            novelty=tuple(p for file in self._variants for p in wording.words(file.doc.prose, setups)),
            players=write(ruleset.players, setups),
            table_sizes=tuple(setup.players for setup in setups),
            packs=tuple(self._packs()),
            values=self._values(),
            outline=self._rules(frame, self.outline),
            chapters=tuple(filter(None, (self._rules(chapter, self.outline) for chapter in chapters))),
            tips=self._rules(self.outline.children, self.outline, advice=True),
            options=tuple(map(self._option, ruleset.options.values())),
            places=tuple(self._places()),
            sight_notes=tuple(sight.notes(ruleset)),
            further=tuple(write(rule, setups) for rule in self._left_over()),
            claims=tuple(write(c, settings.for_claim(c, setups)) for c in ruleset.claims.values()),
            examples=tuple(write(e, settings.for_example(e, setups)) for e in ruleset.examples.values()),
            readings=tuple(self._readings()),
            changes=tuple(self._writer.changes()),
            omissions=tuple(self._writer.omissions),
        )

    def _packs(self) -> Iterator[PackPicture]:
        in_play: dict[Source, Setups] = {}
        for setup in self.setups:
            line = pack_in_play(constants(setup))
            in_play[line] = (*in_play.get(line, ()), setup)
        for source, setups in in_play.items():
            yield packs.picture(setups[0], self._writer.write(source, setups, len(self.setups)))

    def _values(self) -> tuple[Rule, ...]:
        """The defs that amount to a legend of values, those for cards first."""
        defs = (rule for rule in self.outline.children if isinstance(rule, tree.Def))
        valued = [rule for rule in defs if packs.legends(rule, self.outline.live[rule])]
        valued.sort(key=lambda d: self.ruleset.types[d.parameters[0].name] != types.CARD)
        return self._rules(valued, self.outline)

    def _rules(self, rules: Iterable[Source], outline: Outline, advice: bool = False) -> tuple[Rule, ...]:
        """Those not yet written: the advice among them, or all the rest."""
        wanted = [r for r in rules if (isinstance(r, tree.Duty) and r.is_advice) == advice]
        tables, writer = len(outline.live[outline.main]), self._writer
        return tuple(writer.write(r, outline.live[r], tables) for r in wanted if r not in writer.written)

    def _option(self, option: tree.Option) -> Option:
        name, rule = option.name.text, self._writer.write(option, self.setups)
        defaults = wording.cases(self.setups, lambda setup: written(setup.options[name]))
        values = tuple(map(written, option_choices(self.ruleset, name)))
        return Option(rule, *wording.varying(defaults), values, tuple(self._alternatives(name)))

    def _alternatives(self, option: str) -> Iterator[Alternative]:
        for chosen, setups in settings.alternatives(self.setups[0], option):
            outline = Outline(setups)
            found = list(outline.under(outline.main))
            rules = self._rules(found, outline) + self._rules(found, outline, advice=True)
            needs = [f"{name} = {written(v)}" for name, v in chosen.items() if name != option]
            if len(setups) < len(self.setups):
                needs.append(wording.players(setup.players for setup in setups))
            if rules or needs:
                yield Alternative(written(chosen[option]), rules, " and ".join(needs))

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
            yield from ((None, wording.words(reading, self.setups)) for reading in file.doc.readings)
        for rule in self._writer.written.values():
            yield from ((rule, reading) for reading in rule.readings)
        for helper in self.ruleset.values.values():
            if helper not in self._writer.written and helper in self._writer.formal.shown:
                yield from ((unplaced(helper), wording.words(r, self.setups)) for r in helper.doc.readings)
