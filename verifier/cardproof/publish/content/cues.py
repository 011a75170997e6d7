"""Says who may make a move and when, and when a step comes about, for rules that no section has placed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from cardproof.engine.narration.phrases import card_name
from cardproof.ir.configure import constants
from cardproof.ir.setup import Setup
from cardproof.publish.content.order import Source, lineage
from cardproof.publish.content.terms import plain_text
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError
from cardproof.wording import english
from cardproof.wording.expressions import Wording
from cardproof.wording.nouns import Noun
from cardproof.wording.scope import Scope

# In characters. A longer condition is harder to follow than its formal text.
_LONGEST_CONDITION = 140
# Prose with one of these says for itself when it applies.
_CONDITIONAL = {"if", "when", "whenever", "whoever", "who", "once", "unless", "where", "should", "otherwise"}


@dataclass(frozen=True)
class _Site:
    """A statement, with what must hold for play to come to it and the selectors that it stands in."""

    statement: tree.Run | tree.Chooses
    rule: Source
    guards: tuple[tuple[tree.Expression, bool], ...]
    loops: tuple[tree.For | tree.Together, ...]


class Cues:
    """`rules` are in the order of play."""

    def __init__(self, setup: Setup, rules: Sequence[Source]) -> None:
        self._setup, self._ruleset, self._words = setup, setup.ruleset, Wording(setup.ruleset)
        self._sites: dict[str, list[_Site]] = {}
        for rule in rules:
            for part in lineage(self._ruleset, rule):
                for site in _sites(part.body, rule) if isinstance(part, tree.Step | tree.Hook) else ():
                    said = site.statement
                    for call in said.offers if isinstance(said, tree.Chooses) else (said.call,):
                        self._sites.setdefault(call.name.text, []).append(site)

    def of(self, rule: Source) -> str:
        """It runs into the rule's prose."""
        return self._with_suit_signs(self._lead(rule))

    def without_prose(self, rule: Source) -> str:
        """What stands in for the prose that a rule lacks."""
        return self._with_suit_signs(self._stand_in(rule))

    def _with_suit_signs(self, said: str) -> str:
        setup, names = self._setup, self._setup.pack.names
        words = re.split(r"(\w+)", said)
        return "".join(
            card_name(setup, names.index(word)).symbol if word in names else word for word in words
        )

    def _lead(self, rule: Source) -> str:
        if isinstance(rule, tree.Action):
            return self._move(rule)
        sites = self._sites.get(rule.name.text, []) if isinstance(rule, tree.Step) else []
        if len(sites) != 1 or _CONDITIONAL & self._words_in(rule):
            return ""
        condition = self._condition(sites[0], Scope())
        return f"If {condition}:" if condition else ""

    def _stand_in(self, rule: Source) -> str:
        if isinstance(rule, tree.Claim) and rule.assertion:
            return english.sentence(self._words.assertion(rule.assertion))
        action = self._ruleset.steps.get(rule.action.text) if isinstance(rule, tree.Duty) else None
        if not (isinstance(rule, tree.Duty) and action):
            return ""
        scope, verb = self._words.arguments(action, rule.parameters), english.spaced(action.name.text)
        when = f", when {self._words.clause(rule.when, scope)}" if rule.when else ""
        lines = (
            f"{verb} so that {self._words.clause(line.condition, scope)}"
            + (", if you can" if line.if_able else "")
            for line in rule.demands
        )
        return english.sentence(f"{'; then '.join(lines)}{when}")

    def _move(self, action: tree.Action) -> str:
        name, verb = action.name.text, english.spaced(action.name.text)
        sites = [site for site in self._sites.get(name, []) if isinstance(site.statement, tree.Chooses)]
        if not sites:
            other = action.alongside and english.spaced(action.alongside.text)
            return f"Whoever is to {other} may {verb} instead:" if other else f"To {verb}:"
        site = sites[0]
        assert isinstance(site.statement, tree.Chooses)
        offered = [call.name.text for call in site.statement.offers if call.name.text in self._ruleset.steps]
        verbs = list(map(english.spaced, offered))
        is_told = all(each.split()[0] in self._words_in(site.rule) for each in verbs)
        who, scope, proviso = self._who(site, site.statement.player)
        own = plain_text(self._ruleset, action).lower()
        if own.startswith((who, "on your turn")):
            return ""
        lead = "" if verb.split()[0] in self._words_in(action) else f"To {verb}:"
        if is_told or name != offered[0]:
            return lead
        duty = "may" if site.statement.optional else "must"
        said = f"{who} {duty} {english.listed(verbs, 'or')}{proviso}"
        if condition := self._condition(site, scope):
            said = f"if {condition}, {said}"
        said = english.capitalised(said)
        return f"{said}:" if len(verbs) == 1 else f"{said}. {lead}".rstrip()

    def _who(self, site: _Site, player: tree.Expression) -> tuple[str, Scope, str]:
        """Also the names for the conditions around, and those conditions that are about this player."""
        meaning = self._ruleset.meanings.get(player) if isinstance(player, tree.Name) else None
        loop = next((loop for loop in site.loops if loop.binding.name is meaning), None)
        if not (loop and isinstance(meaning, tree.Name)):
            is_local = isinstance(meaning, tree.Name) and len(meaning.text) == 1
            return "the player on turn" if is_local else self._words.noun(player).text, Scope(), ""
        source, scope = loop.binding.source, Scope({meaning: Noun("that player")})
        is_everyone = source.span.text == "seats" or (
            isinstance(source, tree.Binary) and source.operator == "from"
        )
        each = "each player" if is_everyone else f"each of {self._words.noun(source)}"
        manner = ", all at once and in secret," if isinstance(loop, tree.Together) else " in turn"
        where = self._short(self._words.clause(loop.binding.where, scope)) if loop.binding.where else ""
        return (
            f"{each}{manner}",
            Scope({meaning: Noun("a player")}),
            f", so long as {where}" if where else "",
        )

    def _condition(self, site: _Site, scope: Scope) -> str:
        """Those that the table settles are shown by a label instead."""
        guards = [(test, holds) for test, holds in site.guards if not self._is_constant(test)]
        return self._short(" and ".join(self._words.clause(test, scope, holds) for test, holds in guards))

    def _short(self, clause: str) -> str:
        return clause if len(clause) <= _LONGEST_CONDITION else "the formal text calls for it"

    def _is_constant(self, condition: tree.Expression) -> bool:
        with suppress(CardproofError, KeyError):  # KeyError: it reads a parameter or a `let`
            constants(self._setup).constant(condition)
            return True
        return False

    def _words_in(self, rule: Source) -> set[str]:
        """Each also without a final s."""
        letters = (letter if letter.isalnum() else " " for letter in plain_text(self._ruleset, rule).lower())
        words = "".join(letters).split()
        return {form for word in words for form in (word, word.removesuffix("s"), word.removesuffix("es"))}


def _sites(
    block: tree.Block,
    rule: Source,
    guards: tuple[tuple[tree.Expression, bool], ...] = (),
    loops: tuple[tree.For | tree.Together, ...] = (),
) -> Iterator[_Site]:
    for statement in block:
        match statement:
            case tree.Run() | tree.Chooses():
                yield _Site(statement, rule, guards, loops)
            case tree.Together():
                yield _Site(statement.choice, rule, guards, (*loops, statement))
            case tree.If():
                yield from _sites(statement.then, rule, (*guards, (statement.condition, True)), loops)
                yield from _sites(statement.otherwise, rule, (*guards, (statement.condition, False)), loops)
            case tree.For():
                yield from _sites(statement.body, rule, guards, (*loops, statement))
            case tree.While() | tree.Repeat():
                yield from _sites(statement.body, rule, guards, loops)
