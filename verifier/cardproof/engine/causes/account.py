"""Tells the nearest changes of a slice, each with the rule that made it and why."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from cardproof.engine import events
from cardproof.engine.causes import prose
from cardproof.engine.causes.blame import blamed
from cardproof.engine.causes.cause import Cause
from cardproof.engine.causes.history import History, Instant
from cardproof.engine.causes.readings import NoValue, Reader
from cardproof.engine.causes.reasons import Reasons
from cardproof.engine.causes.slicing import FURTHEST, Cards, Change, Variable, control_of, is_a_role
from cardproof.engine.narration import phrases
from cardproof.engine.narration.happenings import is_deal
from cardproof.engine.python.runtime import BITS
from cardproof.engine.visibility import offer_of
from cardproof.ir import program as ir
from cardproof.ir.lower.expressions import Expressions
from cardproof.syntax.diagnostics import Span
from cardproof.wording import english, nouns
from cardproof.wording.lexicon import Lexicon

# In lines. Changes further away are told only while all fit, and the furthest only if there is little else.
_MOST_TOLD, _TOO_FEW = 8, 2
# The nearest changes may take a few more, and are then summed up by rule.
_MOST_AT_A_PINCH = 10
# So many changes by one rule to one thing are told one by one.
_MOST_ALIKE = 3
_MOST_CARDS_NAMED = 13


@dataclass(frozen=True)
class Account:
    history: History
    expressions: Expressions

    @property
    def _program(self) -> ir.Program:
        return self.history.program

    @property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self._program.setup.ruleset)

    def of(self, changes: Sequence[Change]) -> list[Cause]:
        changes = [change for change in changes if not self._is_turn_taking(change)]
        told = self._grouped([change for change in changes if change.distance == 0])
        if len(told) > 1:
            # The cards behind each of several changes would bury them.
            changes = [c for c in changes if c.distance == 0 or isinstance(c.location, Variable)]
        for distance in range(1, FURTHEST + 1):
            more = self._grouped([change for change in changes if change.distance <= distance])
            if len(more) > _MOST_TOLD or (distance == FURTHEST and len(told) >= _TOO_FEW):
                break
            told = more
        if len(told) > _MOST_AT_A_PINCH:
            told = self._grouped([change for group in told for change in group], most_alike=1)
        causes = [self._cause(group) for group in told[-_MOST_AT_A_PINCH:]]
        if left_out := sum(map(len, told[:-_MOST_AT_A_PINCH])):
            causes.insert(0, Cause("", f"… after {english.counted(left_out, 'earlier change')}:"))
        return list(dict.fromkeys(causes))

    def _is_turn_taking(self, change: Change) -> bool:
        if change.distance == 0 or not isinstance(change.location, Variable):
            return False
        return is_a_role(self._program.slots[change.location.slot])

    def when(self, instant: Instant) -> str:
        """Such as "Deal 3, trick 2": the outermost and the innermost of the steps that repeat."""
        runs = [run for run in instant.runs if run.number]
        named = [f"{self._lexicon.step(run.name)} {run.number}" for run in runs[:1] + runs[1:][-1:]]
        return english.capitalised(", ".join(named))

    def _grouped(self, changes: Sequence[Change], most_alike: int = _MOST_ALIKE) -> list[list[Change]]:
        """In the order of each group's last change."""
        alike: dict[object, list[Change]] = defaultdict(list)
        for change in changes:
            rule, _ = self._rule(change.instant)
            location = change.location
            alike[rule, Cards(location.zone) if isinstance(location, Cards) else location].append(change)
        groups: list[list[Change]] = []
        for group in alike.values():
            by_statement: dict[object, list[Change]] = defaultdict(list)
            for change in group:
                by_statement[self._statement_key(change)].append(change)
            groups += [group] if len(by_statement) > most_alike else by_statement.values()
        return sorted(groups, key=lambda group: group[-1].instant.time)

    def _statement_key(self, change: Change) -> object:
        """What one statement moves in one run of a step, as when it gathers a trick, goes together."""
        instant = change.instant
        if isinstance(change.location, Variable):
            return instant.time
        return self.history.node(instant).span, instant.runs[-1].time

    def _rule(self, instant: Instant) -> tuple[str, Span]:
        return blamed(
            self._program.setup.ruleset, self.history.origin(instant), self.history.node(instant).span
        )

    def _cause(self, group: list[Change]) -> Cause:
        first, last = group[0].instant, group[-1].instant
        (rule, at), location = self._rule(last), group[0].location
        runs = len({self._statement_key(change) for change in group})
        deed = (
            self._deed_to_a_variable(group, location)
            if isinstance(location, Variable)
            else self._deed_to_cards(group, location)
        )
        if runs > 1:
            steps = f", in {runs} steps" if isinstance(location, Variable) else ""
            return Cause(self._span_of_time(first, last), english.sentence(f"{rule} {deed}{steps}"), at, True)
        text = f"{rule} {deed}"
        if test := self._test_passed(last):
            text = f"{test}, so {text}"
        elif chose := self._move_under_way(last):
            move = f"seat {chose.player} chooses “{_text(phrases.move(self._program, chose))}”"
            text = move if self._names_what_moved(chose, group) else f"{move}, and {text}"
        return Cause(self.when(last), english.sentence(text), at, True)

    def _names_what_moved(self, chose: events.Chose, group: list[Change]) -> bool:
        named = {
            card
            for card, about in zip(chose.arguments, chose.about, strict=True)
            if about.type.name == "card"
        }
        moves = [event for change in group for event in self.history.events_of(change.instant)]
        moved = {card for event in moves if isinstance(event, events.Moved) for card in event.cards}
        return bool(moved) and moved == named

    def _span_of_time(self, first: Instant, last: Instant) -> str:
        for one, other in zip(first.runs, last.runs, strict=False):
            if one.time != other.time:
                if not (one.number and one.name == other.name):
                    break
                outer = self.when(replace(first, runs=first.runs[: first.runs.index(one)]))
                name = self._lexicon.step(one.name)
                name = english.plural(name) if self._lexicon.is_countable(one.name) else name
                runs = f"{name} {one.number} to {other.number}"
                return english.capitalised(", ".join(filter(None, (outer, runs))))
        return self.when(replace(first, runs=tuple(run for run in first.runs if run in last.runs)))

    def _test_passed(self, instant: Instant) -> str:
        if control := control_of(self.history, instant):
            tested, origin, test = control
            with suppress(NoValue):
                return prose.clause(Reasons(Reader(self.expressions, tested), origin.env).why(test))
        return ""

    def _move_under_way(self, instant: Instant) -> events.Chose | None:
        earlier = (self.history.events[index] for index in reversed(range(instant.events)))
        chose = next((event for event in earlier if isinstance(event, events.Chose)), None)
        is_under_way = chose and any(
            run.name == offer_of(self._program, chose).action for run in instant.runs
        )
        return chose if is_under_way else None

    def _deed_to_a_variable(self, group: list[Change], variable: Variable) -> str:
        program, slot = self._program, self._program.slots[variable.slot]
        old = group[0].instant.machine.values[variable.slot]
        new = self.history.after(group[-1].instant).machine.values[variable.slot]
        declared = self._lexicon.indexed(slot.name)
        assert declared is not None
        noun = self._lexicon.noun(*declared)
        if slot.type.name == "number":
            verb = "raises" if new > old else "lowers" if new < old else "moves"
            return nouns.plain(f"{verb} {noun} from {old} {'and back again' if new == old else f'to {new}'}")
        if slot.type.name == "bool":
            return nouns.plain(f"notes that {self._lexicon.clause(*declared, bool(new))}")
        value = self._lexicon.value(program.setup, new, slot.type)
        if value.text in ("none", "nobody") or noun.deed:
            return nouns.plain(f"notes that {f'{value} {noun.deed}' if noun.deed else noun.is_none()}")
        return nouns.plain(
            f"makes {value} {noun}" if slot.type.name == "player" else f"sets {noun} to {value}"
        )

    def _deed_to_cards(self, group: list[Change], cards: Cards) -> str:
        program, zone = self._program, phrases.name_of(self._program, self._program.zones[cards.zone])
        came: list[int] = []
        went: list[int] = []
        places: set[int] = set()
        for change in group:
            before, after = change.instant.machine, self.history.after(change.instant).machine
            mask = change.location.mask if isinstance(change.location, Cards) else 0
            for card in BITS[(before.masks[cards.zone] ^ after.masks[cards.zone]) & mask]:
                has_come = after.zone_of[card] == cards.zone
                (came if has_come else went).append(card)
                places.add((before if has_come else after).zone_of[card])
        if came and went:
            return f"moves {self._cards(came)} to {zone} and {self._cards(went)} from there"
        other = phrases.name_of(program, program.zones[places.pop()]) if len(places) == 1 else ""
        if went:
            return f"moves {self._cards(went)} from {zone}{f' to {other}' if other else ''}"
        if is_deal(self.history.node(group[-1].instant)):
            return f"deals {self._cards(came)} to {zone}"
        return f"moves {self._cards(came)}{f' from {other}' if other else ''} to {zone}"

    def _cards(self, cards: list[int]) -> str:
        setup = self._program.setup
        if len(cards) > _MOST_CARDS_NAMED:
            return english.counted(len(cards), "card")
        return _text(phrases.cards(setup, phrases.by_suit(setup, cards)))


def _text(phrase: phrases.Phrase) -> str:
    return "".join(map(str, phrase))
