"""A game's options in words, each with the rules that only its other values bring into play."""

from collections.abc import Iterator

from cardproof.check import types
from cardproof.ir.configure import option_choices
from cardproof.ir.setup import OptionValue, written
from cardproof.publish.content import settings, wording
from cardproof.publish.content.order import Outline, Setups, Source, is_advice
from cardproof.publish.content.rulebook import Alternative, Option
from cardproof.publish.content.tables import Tables, exactly
from cardproof.publish.content.writer import RuleWriter
from cardproof.syntax import tree
from cardproof.wording import english
from cardproof.wording.lexicon import Lexicon

Chosen = dict[str, OptionValue]
# What some values of an option need, in words, and those values.
_Limits = dict[str, list[OptionValue]]

# Of an option's numbers. More are given as a range.
_MOST_LISTED = 5


class Options:
    """`usual` is the outline with the defaults, at the tables in `setups`."""

    def __init__(self, usual: Outline, setups: Setups, tables: Tables) -> None:
        self._ruleset, self._lexicon = usual.ruleset, Lexicon(usual.ruleset)
        self._setups, self._tables = setups, tables
        self._alternatives = {
            name: [(chosen, Outline(found)) for chosen, found in settings.alternatives(setups[0], name)]
            for name in self._ruleset.options
        }
        self._together = list(self._add_combinations(usual))

    @property
    def outlines(self) -> list[Outline]:
        """One for each other choice."""
        return [outline for found in self._alternatives.values() for _, outline in found]

    def bringing_in(self, rule: Source) -> tuple[str, Setups]:
        """What must be agreed on for the rule to apply, and the tables of the first such choice."""
        ways = [way for found in self._alternatives.values() for way in found if rule in way[1].live]
        agreed = dict.fromkeys(self._agreed(chosen) for chosen, _ in ways)
        return english.listed(agreed, "or"), ways[0][1].live[rule]

    def written(self, option: tree.Option, writer: RuleWriter) -> Option:
        name, rule = option.name.text, writer.write(option, self._setups)
        values, usual = option_choices(self._ruleset, name), self._setups[0].options[name]
        others = [self._value(name, value) for value in values if value != usual]
        if not values:
            others = ["any other number"]
        elif isinstance(usual, bool):
            others = []
        elif isinstance(usual, int) and len(values) > _MOST_LISTED:
            others = [f"any of {wording.counts(map(int, values))}"]
        defaults = wording.cases(self._setups, lambda setup: self._value(name, setup.options[name]))
        labels = {written(value): self._lexicon.option_value(name, value) for value in values}
        brought_in, limits = self._consequences(name, writer)
        limited = tuple((self._any_of(name, found), needs) for needs, found in limits.items())
        return Option(rule, *wording.varying(defaults), "; ".join(others), labels, tuple(brought_in), limited)

    def _add_combinations(self, usual: Outline) -> Iterator[Chosen]:
        """The choices of several options that bring in a rule which none of them does alone."""
        ruleset = self._ruleset
        rules: list[Source] = [*ruleset.steps.values(), *ruleset.duties.values(), *ruleset.hooks]
        for rule in rules:
            if all(rule not in outline.live for outline in (usual, *self.outlines)):
                chosen = self._tables.options_for(rule)
                if chosen and (setups := settings.every_table(ruleset, chosen)):
                    self._alternatives[list(chosen)[-1]].append((chosen, Outline(setups)))
                    yield chosen

    def _value(self, name: str, value: OptionValue) -> str:
        if isinstance(value, str):
            return self._lexicon.option_word(name, value).text
        return self._lexicon.option_value(name, value)

    def _any_of(self, name: str, values: list[OptionValue]) -> str:
        if self._ruleset.scalar_type(self._ruleset.options[name]) == types.NUMBER:
            return wording.counts(map(int, values))
        return english.listed((self._value(name, value) for value in values), "or")

    def _agreed(self, chosen: Chosen) -> str:
        return " and ".join(self._lexicon.setting(name, value) for name, value in chosen.items())

    def _consequences(self, option: str, writer: RuleWriter) -> tuple[list[Alternative], _Limits]:
        """The values that bring in rules, and the others that need something."""
        brought_in: list[Alternative] = []
        limits: _Limits = {}
        for chosen, outline in self._alternatives[option]:
            rules = writer.write_new(sorted(outline.under(outline.main), key=is_advice), outline)
            setups = outline.live[outline.main]
            needs = [self._agreed({name: value}) for name, value in chosen.items() if name != option]
            if len(setups) < len(self._setups):
                needs.append(f"there are {wording.players(setup.players for setup in setups)}")
            if chosen in self._together:
                when = exactly({name: written(value) for name, value in chosen.items()})
                brought_in += [Alternative(self._agreed(chosen), rules, when=when)] if rules else ()
            elif rules:
                when = self._tables.choice(option, written(chosen[option]))
                setting = self._agreed({option: chosen[option]})
                brought_in.append(Alternative(setting, rules, " and ".join(needs), when))
            elif needs:
                limits.setdefault(" and ".join(needs), []).append(chosen[option])
        return brought_in, limits
