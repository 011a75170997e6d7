"""Any expression of a ruleset as a clause or a noun phrase."""

from collections.abc import Sequence
from dataclasses import replace
from typing import assert_never

from cardproof.check import types
from cardproof.check.calls import asked_parameters, counted_steps
from cardproof.check.ruleset import Ruleset
from cardproof.syntax import tree
from cardproof.wording import english, nouns
from cardproof.wording.comparisons import OPPOSITES, Comparisons
from cardproof.wording.lexicon import Lexicon, Value, option_of
from cardproof.wording.nouns import Count, Noun
from cardproof.wording.scope import Clause, Scope
from cardproof.wording.selectors import Selectors

_BUILT_IN_VALUES = {
    "players": Noun("the number of players", count=Count("there are", "player")),
    "seats": Noun("the players", True),
    "deck": Noun("the pack"),
    "winners": Noun("the winners", True),
}
_ARITHMETIC = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_FOLDS = {"sum": "total", "max": "highest", "min": "lowest"}
# In characters. What a def or a `let` stands for is said in full only if it is this short.
_LONGEST_INSIDE = 90
_STANDARD = {
    "never_stuck": "whoever must move can",
    "no_errors": "no rule asks for a card or a player that is not there",
    "has_outcome": "a game that ends has a result",
    "keeps_secrets": "nobody learns what they were not meant to see",
}


class Wording:
    """`clause`, `noun` and `assertion` give plain text. The rest leave cards marked, for a page to draw."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset, self.lexicon = ruleset, Lexicon(ruleset)
        self._selectors, self._comparisons = Selectors(self), Comparisons(self)

    def clause(self, node: tree.Expression, scope: Scope | None = None, holds: bool = True) -> str:
        return nouns.plain(self.said(node, scope or Scope(), holds).text)

    def noun(self, node: tree.Expression, scope: Scope | None = None) -> Noun:
        noun = self.noun_in(node, scope or Scope())
        return replace(noun, text=nouns.plain(noun.text))

    def arguments(self, step: tree.Step, names: Sequence[tree.Name]) -> Scope:
        """For the names that a hook, a duty or a claim gives to the step's arguments."""
        return Scope({name: self.lexicon.argument(step, at) for at, name in enumerate(names)}, step.name.text)

    def scope_of(self, assertion: tree.Assertion) -> Scope:
        place = assertion.place
        if not isinstance(place, tree.Moment):
            return Scope()
        step = self.ruleset.meanings.get(place.step)
        return self.arguments(step, place.parameters) if isinstance(step, tree.Step) else Scope()

    def assertion(self, assertion: tree.Assertion) -> str:
        form, scope, value = assertion.form, self.scope_of(assertion), assertion.value
        if form in _STANDARD:
            return _STANDARD[form]
        figure = self._figure(assertion.figure)
        if value is None:
            name = assertion.step.text if assertion.step else "main"
            if form == "ends":
                return f"{self.lexicon.run(name, 'every')} ends"
            return (
                f"the chance that {self.lexicon.run(name)} ends{figure}"
                if form == "chance_ends"
                else english.spaced(form)
            )
        moment = self._moment(assertion, scope, "every" if form == "holds" else "the")
        lead, tail = (f"{moment}, ", f" {moment}") if moment else ("", "")
        if form == "holds":
            return f"{lead or 'at all times, '}{self.clause(value, scope)}"
        if form == "possible":
            return f"it can happen that{f',{tail},' if tail else ''} {self.clause(value, scope)}"
        if form == "chance":
            return f"the chance that{f',{tail},' if tail else ''} {self.clause(value, scope)}{figure}"
        if form not in ("max", "min"):
            return f"{lead}{self.clause(value, scope)}"
        noun, (most, high) = self.noun(value, scope), ("most", "high") if form == "max" else ("least", "low")
        if assertion.expected is None:
            return f"how {high} {noun} can be{tail}"
        return f"{lead}{noun} {noun.is_} at {most} {self.noun(assertion.expected)}, and can be just that"

    def _figure(self, figure: tree.Figure | None) -> str:
        if figure is None:
            return ""
        return " is " + " in ".join(self.noun(n).text for n in (figure.numerator, figure.denominator) if n)

    def _moment(self, assertion: tree.Assertion, scope: Scope, determiner: str) -> str:
        place, where = assertion.place, assertion.where
        if isinstance(place, tree.Moment):
            name = place.step.text
            moment = f"{place.when} {self.lexicon.run(name, 'the' if name == 'main' else determiner)}"
        else:
            moment = "at the end of the game" if place == "end" else ""
        return f"{moment} when {self.clause(where, scope)}".lstrip() if where else moment

    # ---- Clauses

    def said(self, node: tree.Expression, scope: Scope, holds: bool = True) -> Clause:
        match node:
            case tree.Unary(operator="not"):
                return self.said(node.operand, scope, not holds)
            case tree.Binary(operator="and" | "or"):
                joint = "and" if (node.operator == "and") == holds else "or"
                return Clause.joined(
                    joint, [self.said(side, scope, holds) for side in (node.left, node.right)]
                )
            case tree.Binary(operator="in"):
                return self._comparisons.membership(node, scope, holds)
            case tree.Binary():
                return self._comparisons.compared(
                    node, node.operator if holds else OPPOSITES[node.operator], scope
                )
            case tree.Truth():
                return Clause("anything goes" if node.value == holds else "the impossible happens")
            case tree.Choice():
                then, otherwise = (self.said(side, scope, holds).text for side in (node.then, node.otherwise))
                return Clause(
                    f"if {self.said(node.condition, scope).text}, {then}, and otherwise {otherwise}", "if"
                )
            case tree.WithLets():
                return self.said(node.value, self.with_lets(node, scope), holds)
            case tree.Can():
                return self._can(node, scope, holds)
            case tree.Attribute():
                return Clause(f"{self.noun_in(node.card, scope)} is face {'up' if holds else 'down'}")
            case tree.Call(name=tree.Name(text="all" | "any" as name)):
                return self._selectors.quantified(node.arguments[0], scope, (name == "all") == holds, holds)
            case tree.Call(name=tree.Name(text="seen") as seen, arguments=(player, card)) if (
                seen not in self.ruleset.meanings
            ):
                verb = "has seen" if holds else "has not seen"
                return Clause(f"{self.noun_in(player, scope)} {verb} {self.noun_in(card, scope)}")
            case tree.Call(name=tree.Name(text="old")):
                return Clause(
                    f"{self.earlier(scope)}, {self.said(node.arguments[0], scope, holds).text}", "for"
                )
        return self._named_clause(node, scope, holds)

    def _named_clause(self, node: tree.Expression, scope: Scope, holds: bool) -> Clause:
        named, arguments = self._named(node, scope)
        if isinstance(named, tree.Def) and not self.lexicon.reads_as_a_clause(named):
            inside = self.said(named.value, scope, holds)
            if len(inside.text) <= _LONGEST_INSIDE:
                return inside
        if named:
            return Clause(self.lexicon.clause(named, arguments, holds))
        meaning = self.ruleset.meanings.get(node) if isinstance(node, tree.Name) else None
        if isinstance(meaning, tree.Duty):
            return Clause(f"the earlier rule {'allows' if holds else 'forbids'} it")
        text = self._noun(node, scope).text
        if text in ("yes", "no") and isinstance(meaning, tree.Name):
            text = self.lexicon.local(meaning).text
        if text.startswith("whether "):
            return Clause(f"{'' if holds else 'it is not so that '}{text.removeprefix('whether ')}", "for")
        return Clause(f"{text} is {'true' if holds else 'false'}")

    def _can(self, node: tree.Can, scope: Scope, holds: bool) -> Clause:
        name, action = node.offer.name.text, self.ruleset.meanings.get(node.offer.name)
        parameters = asked_parameters(action, node.offer) if isinstance(action, tree.Step) else ()
        given = [
            f"any {self.lexicon.sort(self.ruleset.types[parameter.name])}"
            if argument in self.ruleset.left_open
            else self.noun_in(argument, scope).text
            for argument, parameter in zip(node.offer.arguments, parameters, strict=False)
        ]
        move = f"{english.spaced(name)}{f' with {english.listed(given)}' if given else ''}"
        return Clause(f"{self.noun_in(node.player, scope)} {'can' if holds else 'cannot'} {move}")

    def with_lets(self, node: tree.WithLets, scope: Scope) -> Scope:
        for let in node.lets:
            noun = self.noun_in(let.value, scope)
            scope = scope.naming(
                {let.name: noun if len(noun.text) <= _LONGEST_INSIDE else self.lexicon.local(let.name)}
            )
        return scope

    def earlier(self, scope: Scope) -> str:
        return f"before {self.lexicon.run(scope.since)}" if scope.since else "before"

    # ---- Nouns

    def noun_in(self, node: tree.Expression, scope: Scope) -> Noun:
        if node in scope.known:
            return scope.known[node]
        is_local = isinstance(node, tree.Name) and isinstance(self.ruleset.meanings.get(node), tree.Name)
        if self.ruleset.types.get(node) == types.BOOL and not isinstance(node, tree.Truth) and not is_local:
            return Noun(f"whether {self.said(node, scope).text}")
        return self._noun(node, scope)

    def _noun(self, node: tree.Expression, scope: Scope) -> Noun:
        if node in self.ruleset.option_words:
            return self.lexicon.option_word(option_of(self.ruleset.scalar_type(node)), node.span.text)
        named, arguments = self._named(node, scope)
        if named:
            return self.lexicon.noun(named, arguments)
        match node:
            case tree.Number():
                return (
                    nouns.seat(node.value)
                    if self.ruleset.types.get(node) == types.PLAYER
                    else Noun(str(node.value))
                )
            case tree.Truth():
                return Noun("yes" if node.value else "no")
            case tree.Nothing():
                return Noun("none")
            case tree.Card():
                face = self.ruleset.spelling.read(node.text)
                return nouns.card(self.ruleset.spelling.write(face) if face else node.text)
            case tree.Name():
                return self._name(node, scope)
            case tree.Call():
                return self._built_in(node, scope)
            case tree.Index(index=tree.Number()):
                place = int(node.index.span.text) + 1
                return Noun(f"card {place} from the top of {self.noun_in(node.base, scope)}")
            case tree.Index():
                pile, above = self.noun_in(node.base, scope), self.noun_in(node.index, scope)
                return Noun(f"the card of {pile} with {above} above it")
            case tree.Attribute():
                part = "place by rank" if node.name.text == "order" else node.name.text
                return Noun(f"the {part} of {self.noun_in(node.card, scope)}")
            case tree.Unary(operator="top"):
                return Noun(f"the top card of {self.noun_in(node.operand, scope)}")
            case tree.Unary():
                operand = self._operand(node.operand, scope)
                return Noun(f"-{operand}" if isinstance(node.operand, tree.Number) else f"minus {operand}")
            case tree.Binary():
                return self._binary(node, scope)
            case tree.Choice():
                then, otherwise = self.noun_in(node.then, scope), self.noun_in(node.otherwise, scope)
                text = f"{then} if {self.said(node.condition, scope).text}, and otherwise {otherwise}"
                return Noun(text, is_compound=True)
            case tree.Listing():
                items = [self.noun_in(item, scope) for item in node.items]
                return Noun(english.listed(items), len(items) > 1) if items else Noun("nothing")
            case tree.Selection():
                return self._selectors.selection(node, scope)
            case tree.Pick() | tree.Random() | tree.Split():
                return self._selectors.pick(node, scope)
            case tree.Top():
                count, pile = self.noun_in(node.count, scope), self.noun_in(node.pile, scope)
                is_numeral = isinstance(node.count, tree.Number)
                return Noun(
                    f"the top {count} cards of {pile}"
                    if is_numeral
                    else f"as many cards as {count} from the top of {pile}",
                    True,
                )
            case tree.Groups():
                ends = tree.range_ends(node.count) or (node.count,)
                sizes = " to ".join(self.noun_in(end, scope).text for end in ends)
                return Noun(f"the groups of {sizes} cards from {self.noun_in(node.cards, scope)}", True)
            case tree.WithLets():
                return self.noun_in(node.value, self.with_lets(node, scope))
            case tree.Can():
                return self.noun_in(node, scope)
            case _:
                assert_never(node)

    def _named(self, node: tree.Expression, scope: Scope) -> tuple[Value | None, list[Noun]]:
        """The declaration that this names, with its index or its arguments."""
        arguments: Sequence[tree.Expression]
        match node:
            case tree.Name():
                name, arguments = node, ()
            case tree.Call():
                name, arguments = node.name, node.arguments
            case tree.Index(base=tree.Name() as name):
                arguments = (node.index,)
            case _:
                return None, []
        named = self.ruleset.meanings.get(name)
        is_place_in_a_pile = isinstance(node, tree.Index) and not getattr(named, "dimension", None)
        if not isinstance(named, Value) or isinstance(named, tree.Kind) or is_place_in_a_pile:
            return None, []
        given = [self.noun_in(argument, scope) for argument in arguments]
        if isinstance(named, tree.Def) and not given:
            return named, [self.lexicon.local(parameter.name) for parameter in named.parameters]
        if isinstance(named, tree.Zone | tree.Var) and named.dimension and not given:
            return named, [Noun(f"each {self.lexicon.sort(self.ruleset.types[named.dimension])}")]
        return named, given

    def _name(self, name: tree.Name, scope: Scope) -> Noun:
        meaning = self.ruleset.meanings.get(name)
        if isinstance(meaning, tree.Name):
            return scope.names.get(meaning) or self.lexicon.local(meaning)
        if isinstance(meaning, tree.Kind):
            return Noun(f"the {english.plural(self.lexicon.label(name.text))}", True)
        return (
            Noun(self.lexicon.member(name.text))
            if meaning
            else _BUILT_IN_VALUES.get(name.text, Noun(english.spaced(name.text)))
        )

    def _operand(self, node: tree.Expression, scope: Scope) -> str:
        """Where brackets would be needed."""
        noun = self.noun_in(node, scope)
        if isinstance(node, tree.Binary) and node.operator == "+":
            terms = (self._operand(side, scope).removesuffix(",") for side in (node.left, node.right))
            return f"the sum of {english.listed(terms)},"
        return f"the result of {noun}," if noun.is_compound else noun.text

    def _binary(self, node: tree.Binary, scope: Scope) -> Noun:
        left, right, operator = self.noun_in(node.left, scope), self.noun_in(node.right, scope), node.operator
        if operator == "from":
            return Noun(f"the players clockwise from {right}", True)
        if operator == "to":
            return Noun(f"the numbers from {left} to {right}", True)
        if isinstance(self.ruleset.types[node], types.ListType):
            return Noun(f"{left} {'together with' if operator == '+' else 'without'} {right}", left.is_plural)
        is_loose = operator in "+-"
        first = (
            left.text
            if is_loose and not isinstance(node.left, tree.Choice)
            else self._operand(node.left, scope)
        )
        is_product = isinstance(node.right, tree.Binary) and node.right.operator == "*"
        second = right.text if is_loose and is_product else self._operand(node.right, scope).removesuffix(",")
        if operator == "mod":
            return Noun(f"the remainder of {first} divided by {second}", is_compound=True)
        rounding = " and rounded down" if operator == "/" else ""
        return Noun(f"{first} {_ARITHMETIC[operator]} {second}{rounding}", is_compound=True)

    def _built_in(self, call: tree.Call, scope: Scope) -> Noun:
        name, (first, *rest) = call.name.text, call.arguments
        if name == "times":
            return self.lexicon.times(
                *(step.text for step in counted_steps(first) if isinstance(step, tree.Name))
            )
        if isinstance(first, tree.Selection) and name in ("count", *_FOLDS):
            return (
                self._selectors.count(first, scope)
                if name == "count"
                else self._selectors.folded(_FOLDS[name], first, scope)
            )
        noun, others = self.noun_in(first, scope), [self.noun_in(other, scope) for other in rest]
        match name:
            case "count":
                return noun.size(self._item(first))
            case "max" | "min" if len(others) == 1:
                return Noun(f"the {'higher' if name == 'max' else 'lower'} of {noun} and {others[0]}")
            case "sum" | "max" | "min":
                return Noun(f"the {_FOLDS[name]} of {english.listed([noun, *others])}")
            case "only":
                return Noun(f"the only {self.lexicon.sort(self.ruleset.types[call])} {noun.inside}")
            case "abs":
                if isinstance(first, tree.Binary) and first.operator == "-":
                    sides = (self.noun_in(side, scope) for side in (first.left, first.right))
                    return Noun(f"the difference between {english.listed(sides)}")
                return Noun(f"the size of {self._operand(first, scope).removesuffix(',')}")
            case "left" | "right":
                return Noun(f"the player {f'{others[0]} seats ' if others else ''}{name} of {noun}")
            case "seat":
                return Noun(f"seat {noun}" if isinstance(first, tree.Number) else f"the seat numbered {noun}")
            case "number" if self.ruleset.types[first] == types.BOOL:
                return Noun(f"1 if {self.said(first, scope).text}, and otherwise 0", is_compound=True)
            case "old":
                return Noun(f"{noun} {self.earlier(scope)}", noun.is_plural)
        return Noun(f"the {name} of {noun}")

    def _item(self, listing: tree.Expression) -> str:
        item = types.item_type(self.ruleset.types[listing]) or types.ANYTHING
        return "group" if isinstance(item, types.ListType) else self.lexicon.sort(item)
