"""Tells the nearest changes of a slice, each with the rule that made it and why."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from itertools import takewhile
from operator import or_

from cardproof.engine import events
from cardproof.engine.causes import prose
from cardproof.engine.causes.blame import blamed
from cardproof.engine.causes.cause import Cause
from cardproof.engine.causes.history import History, Instant, Run
from cardproof.engine.causes.readings import NoValue, Reader
from cardproof.engine.causes.reasons import Reasons
from cardproof.engine.causes.slicing import FURTHEST, Cards, Change, Variable, control_of, is_a_role
from cardproof.engine.machine import Machine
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
        if len(told) > _MOST_AT_A_PINCH:
            causes.insert(0, Cause("", "… after some earlier changes:"))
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
        is_summary = len({self._statement_key(change) for change in group}) > 1
        if isinstance(location, Cards):
            deed = self._deed_to_cards(group, location.zone, is_summary)
        elif is_summary:
            deed = self._deeds_to_a_variable(first, last, location)
        else:
            deed = self._deed_to_a_variable(first, last, location)
        if is_summary:
            return Cause(self._span_of_time(first, last), english.sentence(f"{rule} {deed}"), at, True)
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
        one, other = _runs_between(first, last)
        if one is None or other is None or one is other:
            return self.when(replace(first, runs=tuple(run for run in first.runs if run in last.runs)))
        outer = self.when(replace(first, runs=first.runs[: first.runs.index(one)]))
        name = self._lexicon.step(one.name)
        name = english.plural(name) if self._lexicon.is_countable(one.name) else name
        return english.capitalised(", ".join(filter(None, (outer, f"{name} {one.number} to {other.number}"))))

    def _changes_to(self, read: Callable[[Machine], int], start: int) -> list[Instant]:
        """From that time on, whether or not they are in the slice: a figure has to count them all."""
        history = self.history
        since = list(takewhile(lambda each: each.time >= start, history.before(history.last)))
        return [each for each in reversed(since) if read(each.machine) != read(history.after(each).machine)]

    def _is_by_the_same_rule(self, one: Instant, other: Instant) -> bool:
        return self._rule(one)[0] == self._rule(other)[0]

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

    def _deeds_to_a_variable(self, first: Instant, last: Instant, variable: Variable) -> str:
        changes = self._changes_to(lambda machine: machine.values[variable.slot], first.time)
        changes = [each for each in changes if each.time <= last.time]
        own, slot = (
            sum(self._is_by_the_same_rule(each, last) for each in changes),
            self._program.slots[variable.slot],
        )
        if own == len(changes) or slot.type.name != "number":
            return f"{self._deed_to_a_variable(first, last, variable)}, in {own} steps"
        declared = self._lexicon.indexed(slot.name)
        assert declared is not None
        old, new = (each.machine.values[variable.slot] for each in (last, self.history.after(last)))
        noun = self._lexicon.noun(*declared)
        return nouns.plain(f"changes {noun} {own} times, the last time from {old} to {new}")

    def _deed_to_a_variable(self, first: Instant, last: Instant, variable: Variable) -> str:
        program, slot = self._program, self._program.slots[variable.slot]
        old = first.machine.values[variable.slot]
        new = self.history.after(last).machine.values[variable.slot]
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

    def _deed_to_cards(self, group: list[Change], zone: int, is_summary: bool) -> str:
        program, name = self._program, phrases.name_of(self._program, self._program.zones[zone])
        # A move is in the slice once for each way in which its cards are read.
        instants = list({change.instant.time: change.instant for change in group}.values())
        read = reduce(or_, (change.location.mask for change in group if isinstance(change.location, Cards)))
        came, went, places = self._traffic(instants, zone, read)
        if max(len(came), len(went)) > _MOST_CARDS_NAMED:
            instants = self._in_the_same_runs(instants[0], instants[-1], zone) if is_summary else instants
            came, went, places = self._traffic(instants, zone, Cards(zone).mask)
        if came and went:
            return f"moves {self._cards(came)} to {name} and {self._cards(went)} from there"
        other = phrases.name_of(program, program.zones[places.pop()]) if len(places) == 1 else ""
        if went:
            return f"moves {self._cards(went)} from {name}{f' to {other}' if other else ''}"
        if all(is_deal(self.history.node(instant)) for instant in instants):
            return f"deals {self._cards(came)} to {name}"
        return f"moves {self._cards(came)}{f' from {other}' if other else ''} to {name}"

    def _in_the_same_runs(self, first: Instant, last: Instant, zone: int) -> list[Instant]:
        """All of that rule's moves to and from the zone, in the span of time that is told for these two."""
        one, other = _runs_between(first, last)
        return [
            each
            for each in self._changes_to(lambda machine: machine.masks[zone], one.time if one else 0)
            if other is None or each.time < other.time or other in each.runs
            if self._is_by_the_same_rule(each, last)
        ]

    def _traffic(
        self, instants: list[Instant], zone: int, mask: int
    ) -> tuple[Counter[int], Counter[int], set[int]]:
        """How often each card of the mask came to the zone and left it; and the zones at the other end."""
        came, went, places = Counter[int](), Counter[int](), set[int]()
        for instant in instants:
            before, after = instant.machine, self.history.after(instant).machine
            for card in BITS[(before.masks[zone] ^ after.masks[zone]) & mask]:
                has_come = after.zone_of[card] == zone
                (came if has_come else went)[card] += 1
                places.add((before if has_come else after).zone_of[card])
        return came, went, places

    def _cards(self, moves: Counter[int]) -> str:
        setup, again = self._program.setup, sum(count > 1 for count in moves.values())
        if len(moves) > _MOST_CARDS_NAMED:
            named = english.counted(len(moves), "card")
        else:
            named = _text(phrases.cards(setup, phrases.by_suit(setup, moves)))
        return f"{named} ({'some ' if again < len(moves) else ''}more than once)" if again else named


def _runs_between(first: Instant, last: Instant) -> tuple[Run | None, Run | None]:
    """The first and the last run of a repeating step that take in both instants, if there are such."""
    around = None
    for one, other in zip(first.runs, last.runs, strict=False):
        if one.time != other.time:
            return (one, other) if one.number and one.name == other.name else (around, around)
        around = one if one.number else around
    return around, around


def _text(phrase: phrases.Phrase) -> str:
    return "".join(map(str, phrase))
