"""The words for a ruleset's names: the author's `wording`, or else a guess from the shape of the name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cardproof.check import types
from cardproof.check.ruleset import Ruleset
from cardproof.check.types import Scalar
from cardproof.ir.expr import NONE
from cardproof.ir.setup import OptionValue, Setup, written
from cardproof.syntax import tree
from cardproof.wording import conditions, english, nouns
from cardproof.wording.nouns import Count, Noun

Value = tree.Zone | tree.Var | tree.Def | tree.Option | tree.Kind
_MOVES_THAT_ARE_NOUNS = english.word_list(
    "attack bet bid call capture check discard draw fold hint knock lead meld pass play raise swap"
)
_ORDINALS = ("first", "second", "third", "last", "final")


@dataclass(frozen=True)
class Lexicon:
    ruleset: Ruleset

    # ---- Names with their arguments

    def noun(self, named: Value, arguments: Sequence[Noun] = ()) -> Noun:
        wording, type_ = self._wording(named), self.ruleset.types.get(named)
        if type_ == types.BOOL:
            return Noun(f"whether {self.clause(named, arguments)}")
        if wording is None:
            noun = self._guessed_noun(named, arguments)
        else:
            text = _filled(wording, wording.words, arguments)
            noun = Noun(text, english.is_plural(text))
        return _as_count(noun) if type_ == types.NUMBER and noun.is_plural and not noun.count else noun

    def clause(self, named: Value, arguments: Sequence[Noun] = (), holds: bool = True) -> str:
        if wording := self._wording(named):
            return _worded_clause(wording, arguments, holds)
        words = english.spaced(named.name.text).split()
        if not arguments:
            clause = conditions.statement(words)
            if clause is None:
                return conditions.without_a_subject(words, holds, is_option=isinstance(named, tree.Option))
            return clause if holds else english.denied(clause)
        subject, *others = arguments
        first_type, *other_types = self._argument_types(named)
        if first_type == types.PLAYER and (owned := conditions.of_something_owned(words, subject, holds)):
            return owned + _with(others, other_types)
        if first_type == types.NUMBER:
            subject = Noun(f"number {subject}")
        predicate = conditions.predicate(words, is_player=first_type == types.PLAYER)
        takes_an_object = words[-1] in english.PREPOSITIONS or (
            len(words) == 1 and english.ends_in_s(words[0])
        )
        if others and takes_an_object:
            other, is_a_rank = (
                others.pop(0).text,
                self.sort(other_types.pop(0)) == "rank" != self.sort(first_type),
            )
            predicate += f" {english.with_article(other) if is_a_rank and other.isalpha() else other}"
        predicate += _with(others, other_types)
        predicate = predicate if holds else english.denied_predicate(predicate) or f"is not {predicate}"
        return f"{subject} {english.after_they(predicate) if subject.is_plural else predicate}"

    def is_worded(self, named: tree.Node | None) -> bool:
        return self._wording(named) is not None

    def reads_as_a_clause(self, named: Value) -> bool:
        """Whether its name or its wording says what it means for it to hold."""
        words = english.spaced(named.name.text).split()
        return (
            self.is_worded(named)
            or bool(self._argument_types(named))
            or conditions.statement(words) is not None
        )

    # ---- Names alone

    def label(self, name: str) -> str:
        """Without its index or an article, as at the head of a column."""
        wording = self._wording(named := self.ruleset.values.get(name))
        is_clause = named is not None and self.ruleset.types.get(named) == types.BOOL
        if wording is None or (is_clause and wording.parameters):
            return english.spaced(name)
        text = _filled(wording, wording.words, [Noun("\n")] * len(wording.parameters))
        text = text.removeprefix("\n's ").removesuffix(" of \n").removeprefix("the ")
        return english.spaced(name) if "\n" in text else text

    def step(self, name: str) -> str:
        wording = self._wording(self.ruleset.steps.get(name))
        if wording:
            return _filled(wording, wording.words, ()).removeprefix("the ")
        return "game" if name == "main" else english.spaced(name)

    def is_countable(self, name: str) -> bool:
        """Whether one can speak of "three" of this step."""
        words = self.step(name).split()
        is_noun = len(words) == 1 and not english.is_gerund(words[0]) and not english.qualifies(words[0])
        step = self.ruleset.steps.get(name)
        if isinstance(step, tree.Action):
            is_noun = self.step(name) in _MOVES_THAT_ARE_NOUNS
        return is_noun or (len(words) > 1 and words[0] in _ORDINALS) or self.is_worded(step)

    def run(self, name: str, determiner: str = "the") -> str:
        """Such as "every trick"."""
        words = self.step(name)
        is_noun = self.is_countable(name) or (" " not in words and english.is_gerund(words))
        return f"{determiner} {words}" if is_noun else f"“{words}”"

    def times(self, name: str, outer: str | None = None) -> Noun:
        words, within = self.step(name), f" in {self.run(outer)}" if outer else ""
        if self.is_countable(name):
            return Noun(
                f"the number of {english.plural(words)}{within}",
                count=Count("there have been", words, within),
            )
        lead = f"“{words}” has happened"
        return Noun(f"the number of times that {lead}{within}", count=Count(lead, "time", within))

    def argument(self, step: tree.Step, position: int) -> Noun:
        parameter = step.parameters[position].name
        if wording := self._wording(step, parameter.text):
            text = _filled(wording, wording.words, ())
            return Noun(text, english.is_plural(text))
        type_ = self.ruleset.types[parameter]
        alike = [p.name for p in step.parameters if self.ruleset.types[p.name] == type_]
        return self.local(parameter, is_first=alike[0] is parameter)

    def local(self, name: tree.Name, is_first: bool = True) -> Noun:
        """A name of a letter or two says less than its type."""
        words, type_ = english.spaced(name.text), self.ruleset.types.get(name, types.ANYTHING)
        sort = self.sort(type_)
        if len(words) <= len("cs") or words == "other":
            words = sort if is_first else f"other {sort}"
        elif type_ == types.BOOL:
            return Noun(f"“{words}”")
        elif not conditions.is_noun(words.split()):
            words = f"{sort} {words}"
        return Noun(f"the {words}", english.is_plural(words))

    def sort(self, type_: types.Type) -> str:
        """What a value of this type is: "player", "cards"."""
        if isinstance(type_, Scalar):
            return {"bool": "answer", "none": "value"}.get(type_.name) or self.label(type_.name)
        if isinstance(type_, types.ZoneType):
            return "pile"
        return "groups" if isinstance(type_.item, types.ListType) else english.plural(self.sort(type_.item))

    # ---- Values

    def member(self, name: str) -> str:
        wording = self._wording(self.ruleset.members[name][1]) if name in self.ruleset.members else None
        return _filled(wording, wording.words, ()) if wording else english.spaced(name)

    def option_value(self, name: str, value: OptionValue) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        option = self.ruleset.values.get(name)
        if wording := self._wording(option, written(value)):
            return _filled(wording, wording.words, ())
        is_of_a_kind = isinstance(option, tree.Option) and not self.ruleset.scalar_type(option).is_option
        return self.member(str(value)) if is_of_a_kind else english.spaced(str(value))

    def option_word(self, name: str, word: str) -> Noun:
        """Within a sentence, a bare word needs quotes."""
        words = self.option_value(name, word)
        return Noun(words if self._wording(self.ruleset.values.get(name), word) else f"“{words}”")

    def setting(self, name: str, value: OptionValue) -> str:
        option = self.ruleset.options.get(name)
        if option is None:
            return f"there {'is' if value == 1 else 'are'} {english.counted(int(value), 'player')}"
        if isinstance(value, bool):
            return self.clause(option, (), value)
        noun, is_word = self.noun(option), self.ruleset.scalar_type(option).is_option
        said = self.option_word(name, str(value)) if is_word else self.option_value(name, value)
        return f"{noun} {noun.is_} {said}"

    def value(self, setup: Setup, number: int, type_: Scalar) -> Noun:
        if type_.name == "bool":
            return Noun("yes" if number else "no")
        if type_.name != "number" and number == NONE:
            return Noun("nobody" if type_.name == "player" else "none")
        text = setup.write(number, type_)
        if type_.is_option:
            return Noun(self.option_value(option_of(type_), text))
        return self.written(text, type_)

    def written(self, text: str, type_: Scalar) -> Noun:
        """A value as a ruleset or a move writes it."""
        if type_.name == "player":
            return nouns.seat(int(text))
        if type_.name == "card":
            return nouns.card(text)
        return Noun(self.member(text) if type_.members else text)

    def indexed(self, name: str) -> tuple[Value, list[Noun]] | None:
        """The declaration and the index of a zone or a slot such as `hand[2]`, if it is declared."""
        family, _, index = name.removesuffix("]").partition("[")
        named = self.ruleset.values.get(family)
        if not isinstance(named, tree.Zone | tree.Var):
            return None
        return named, [
            self.written(index, self.ruleset.scalar_type(named.dimension))
        ] if named.dimension else []

    # ---- Guessing

    def _wording(self, named: tree.Node | None, part: str = "") -> tree.Wording | None:
        """What `inherited` names goes by the same words as its replacement."""
        if isinstance(named, tree.Def | tree.Option):
            named = self.ruleset.values.get(named.name.text, named)
        return self.ruleset.wordings.get((named, part)) if named else None

    def _argument_types(self, named: Value) -> list[types.Type]:
        if isinstance(named, tree.Def):
            return [self.ruleset.types[parameter.name] for parameter in named.parameters]
        has_index = isinstance(named, tree.Zone | tree.Var) and named.dimension
        return [self.ruleset.types[has_index]] if has_index else []

    def _guessed_noun(self, named: Value, arguments: Sequence[Noun]) -> Noun:
        words, type_ = english.spaced(named.name.text).split(), self.ruleset.types.get(named, types.ANYTHING)
        sorts = self._argument_types(named)
        owner = arguments[0] if sorts[:1] == [types.PLAYER] else None
        rest, rest_sorts = (arguments[1:], sorts[1:]) if owner else (arguments, sorts)
        is_done = english.is_participle(words[0]) and (len(words) == 1 or english.qualifies(words[1]))
        if is_done and self.sort(type_) == "player" and (words[-1] == "by" or len(words) == 1):
            deed = " ".join(words).removesuffix(" by")
            return Noun(" ".join(["the player who has", deed, *map(str, arguments)]))
        if is_done and sorts == [types.NUMBER] == [type_]:
            return Noun(f"the {' '.join(words)} value of {arguments[0]}")
        if is_done and owner and type_ == types.NUMBER:
            lead, tail = f"{owner} has {' '.join(words)}", _with(rest, rest_sorts)
            return Noun(f"what {lead}{tail}", count=Count(lead, "", tail))
        thing = " ".join(self._head_words(words, type_, isinstance(named, tree.Zone)))
        if words[-1] in english.PREPOSITIONS and len(words) > 1 and arguments:
            return Noun(
                f"the {thing} {arguments[0]}{_with(arguments[1:], sorts[1:])}", english.is_plural(thing)
            )
        if isinstance(named, tree.Zone) and sorts == [types.NUMBER] and arguments[0].text.isdigit():
            return Noun(f"{thing} {arguments[0]}")
        is_plural = english.is_plural(thing) and not isinstance(named, tree.Option)
        if owner:
            holder = f"{owner} has {' '.join(words)}" if is_done and isinstance(named, tree.Zone) else ""
            return Noun(owner.owning(thing) + _with(rest, rest_sorts), is_plural, holder=holder)
        if rest:
            return Noun(f"the {thing} of {rest[0]}{_with(rest[1:], rest_sorts[1:])}", is_plural)
        if type_ == types.NUMBER and english.is_plural(thing) and not is_plural and words[0] != "most":
            return Noun(f"the number of {thing}")
        return Noun(thing if words[0] == "all" or len(thing) == 1 else f"the {thing}", is_plural)

    def _head_words(self, words: list[str], type_: types.Type, is_zone: bool) -> list[str]:
        """With a noun for them to be about, if they have none: "suit led", "players still in"."""
        sort = "cards" if is_zone else self.sort(type_)
        if sort == "suit" and "suit" not in words and conditions.is_noun(words):
            return [english.singular(" ".join(words)), sort] if english.ends_in_s(words[-1]) else words
        if conditions.is_noun(words):
            return words
        if is_zone and words == ["aside"]:
            return ["cards", "set", "aside"]
        return [*words, sort] if is_zone and english.is_participle(words[0]) else [sort, *words]


def option_of(type_: Scalar) -> str:
    """The option whose words are of this type."""
    return type_.name.removesuffix(" value")


def _as_count(noun: Noun) -> Noun:
    """ "Seat 1's bolts" are a number, which seat 1 has."""
    owner, possessive, things = noun.text.partition("'s ")
    if possessive:
        return replace(noun, count=Count(f"{owner} has", english.singular(things)))
    things = noun.text.removeprefix("the ")
    if " of " in things or things == noun.text or things.startswith(("all ", "most ")):
        return noun
    return replace(
        noun,
        text=f"the number of {things}",
        is_plural=False,
        count=Count("there are", english.singular(things)),
    )


def _with(arguments: Sequence[Noun], sorts: Sequence[types.Type]) -> str:
    """The arguments that the name itself has no place for."""
    said = ""
    for argument, sort in zip(arguments, sorts, strict=False):
        if sort == types.BOOL:
            said += f", given {argument}," if argument.text.startswith("whether ") else ""
            continue
        is_suit = isinstance(sort, Scalar) and sort.name == "suit"
        said += f" {'in' if is_suit or types.holds_cards(sort) else 'for'} {argument}"
    return said


def _filled(wording: tree.Wording, words: tree.Prose, arguments: Sequence[Noun]) -> str:
    given = {name.text: argument.text for name, argument in zip(wording.parameters, arguments, strict=False)}
    pieces = (given[part.text] if isinstance(part, tree.Name) else str(part) for part in words.parts)
    return "".join(pieces)


def _worded_clause(wording: tree.Wording, arguments: Sequence[Noun], holds: bool) -> str:
    clause = _filled(wording, wording.denial if wording.denial and not holds else wording.words, arguments)
    if holds or wording.denial:
        return clause
    for subject in arguments:
        if clause.startswith(f"{subject} ") and not {"and", "or"} & {
            *clause.removeprefix(subject.text).split()
        }:
            predicate = english.denied_predicate(clause.removeprefix(f"{subject} "))
            if predicate:
                return f"{subject} {predicate}"
    return english.denied(clause)
