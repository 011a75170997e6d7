"""A program whose gauges tell whether each duty ever removes a move, and whether one overrides another.

A duty *removes* a move that is still left when its line's turn comes. One duty *overrides* another when its
line removes the last of the moves that the other, taken alone, would allow, and yet some move stays legal.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, permutations

from cardproof.check import remarks
from cardproof.check.imports import is_bundled
from cardproof.check.ruleset import Ruleset
from cardproof.check.uses import declaration_at, parts_used
from cardproof.ir import build as b
from cardproof.ir import effort
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.lower.driver import Lowering
from cardproof.ir.lower.emitter import NEXT
from cardproof.ir.lower.offers import Line, Moves
from cardproof.ir.setup import Setup
from cardproof.syntax import limits, tree

# For each of an action's `Moves`, the condition that picks some of them.
_Picked = list[Expr]


@dataclass(frozen=True)
class Question:
    """Whether the duty ever removes a move; or, with `overriding`, whether that one ever overrides it."""

    duty: tree.Duty
    overriding: tree.Duty | None = None


def questions_about(ruleset: Ruleset) -> list[Question]:
    """All but those that the rules say are meant. A game need not use all of a bundled library."""
    duties = [duty for duty in ruleset.duties.values() if not duty.is_advice]
    spare = {
        file.source.name
        for file in ruleset.files
        if file.header.kind == "library" and is_bundled(file.source)
    }
    questions = [
        Question(duty)
        for duty in duties
        if not (remarks.is_just_in_case(ruleset, duty) or duty.span.source.name in spare)
    ]
    return questions + [
        Question(weak, strong)
        for strong, weak in permutations(duties, 2)
        if strong.action.text == weak.action.text
        and remarks.can_override(ruleset, strong, weak)
        and not remarks.is_meant_to_override(ruleset, strong, weak)
    ]


def lower_questions(setup: Setup, questions: list[Question]) -> ir.Program:
    """Gauge i reads 1 where the answer to question i is yes. It has no probe if it does not arise here."""
    with effort.limited(limits.EFFORT):
        lowering = Lowering(setup, (), watch_rules=False, example=None)
        with lowering.expressions.budget.reporting_limits():
            _DutyProbes(lowering, questions).emit()
            lowering.play_main()
            return lowering.finish()


class _DutyProbes:
    def __init__(self, lowering: Lowering, questions: list[Question]) -> None:
        self._lowering, self._offers, self._questions = lowering, lowering.offers, questions
        self._ruleset = ruleset = lowering.setup.ruleset
        self._is_busy = False
        lowering.probes.gauges += [ir.Gauge(q.duty.name.text, q.duty.name.span) for q in questions]
        lowering.offers.on_moves, lowering.effects.after_guard = self._note, self.emit
        duties = (duty for duty in ruleset.duties.values() if not duty.is_advice)
        rules = {*parts_used(ruleset, [*ruleset.steps.values(), *ruleset.hooks, *duties])}
        # A duty that decides a `can` in the rules does its work, even if no choice ever shows it.
        self._asked = {node for node in rules if isinstance(node, tree.Can)}
        # Readings for the position that the next guard is about.
        self._pending = [*self._known_in_advance(rules)]

    def _known_in_advance(self, rules: set[tree.Node]) -> Iterator[tuple[int, Expr]]:
        ruleset = self._ruleset
        offered = {call.name.text for node in rules if isinstance(node, tree.Chooses) for call in node.offers}
        offered |= {action.name.text for beside in ruleset.beside.values() for action in beside}
        offered |= {node.offer.name.text for node in self._asked}
        # A def is lowered once for all its uses, so a `can` in one gets no probes, and counts as a use.
        in_defs = (node for node in self._asked if isinstance(declaration_at(ruleset, node.span), tree.Def))
        unwatched = {node.offer.name.text for node in in_defs}
        for gauge, question in enumerate(self._questions):
            action = question.duty.action.text
            if question.overriding is None and (action in unwatched or action not in offered):
                yield gauge, b.const(action in unwatched)

    def emit(self) -> None:
        for gauge, value in self._pending:
            self._lowering.code.emit(ir.Probe(self._questions[gauge].duty.span, NEXT, gauge, value, b.TRUE))
        self._pending = []

    def _note(self, lines: list[Line], found: list[Moves], asking: tree.Can | None) -> None:
        """The `lines` narrow the moves `found`, at a choice or for the sake of a `can`."""
        duties = {duty for duty, _ in lines}
        if self._is_busy or not found or (asking and asking not in self._asked):
            return
        wanted = [
            (gauge, question) for gauge, question in enumerate(self._questions) if question.duty in duties
        ]
        if not wanted:
            return
        self._is_busy = True
        with self._lowering.expressions.faults.apart():
            narrowing = _Narrowing(self._lowering, lines, found)
            for gauge, question in wanted:
                if question.overriding is None and not self._is_cut_off(question.duty, narrowing):
                    removes = narrowing.removes(question.duty)
                    # Inside a selector, the moves hang on its item, which no probe can read.
                    self._pending.append((gauge, b.TRUE if removes.free else removes))
                elif question.overriding and not asking:
                    overrides = narrowing.overrides(question.overriding, question.duty)
                    self._pending += [] if overrides is b.FALSE else [(gauge, overrides)]
        self._is_busy = False

    def _is_cut_off(self, duty: tree.Duty, narrowing: "_Narrowing") -> bool:
        """Whether the options or the number of players make it no part of this game."""
        names = (node for node in parts_used(self._ruleset, [duty]) if isinstance(node, tree.Name))
        return narrowing.is_trivial(duty) and any(
            name.text == "players" or isinstance(self._ruleset.meanings.get(name), tree.Option)
            for name in names
        )


class _Narrowing:
    """How the moves of one action dwindle, line by line."""

    def __init__(self, lowering: Lowering, lines: list[Line], found: list[Moves]) -> None:
        self._offers, self._written, self._found = lowering.offers, lines, found
        by_moves = [self._offers.lowered(lines, moves) for moves in found]
        self._lines = [
            (duty, demand.if_able, [own[place].condition for own in by_moves])
            for place, (duty, demand) in enumerate(lines)
        ]
        self._everything = [b.TRUE] * len(found)
        # Before each line, and after the last.
        self._left = [self._everything]
        for _, if_able, meeting in self._lines:
            self._left.append(self._narrowed(self._left[-1], if_able, meeting))

    def is_trivial(self, duty: tree.Duty) -> bool:
        return all(meeting == self._everything for own, _, meeting in self._lines if own is duty)

    def removes(self, duty: tree.Duty) -> Expr:
        ways = []
        for (own, if_able, meeting), left in zip(self._lines, self._left, strict=False):
            if own is duty:
                is_able = self._any(left, meeting) if if_able else b.TRUE
                ways.append(b.and_(is_able, self._any(left, [*map(b.not_, meeting)])))
        return b.and_(self._may_bind(duty), b.or_(*ways))

    def overrides(self, strong: tree.Duty, weak: tree.Duty) -> Expr:
        both_bind = b.and_(self._may_bind(strong), self._may_bind(weak))
        if both_bind is b.FALSE or self.is_trivial(strong) or self.is_trivial(weak):
            return b.FALSE
        allowed = self._everything
        for own, if_able, meeting in self._lines:
            if own is weak:
                allowed = self._narrowed(allowed, if_able, meeting)
        ways = (
            b.and_(self._any(before, allowed), b.not_(self._any(after, allowed)))
            for (own, _, _), (before, after) in zip(self._lines, pairwise(self._left), strict=True)
            if own is strong
        )
        return b.and_(both_bind, b.or_(*ways), self._any(self._left[-1]), self._stands_alone(weak))

    def _stands_alone(self, duty: tree.Duty) -> Expr:
        """A duty may have a fault at the moves that others remove, and then says nothing by itself."""
        with self._offers.faults.apart() as faults:
            for moves in self._found:
                self._offers.lowered([line for line in self._written if line[0] is duty], moves)
        return b.not_(b.or_(*faults.values()))

    def _narrowed(self, left: _Picked, if_able: bool, meeting: _Picked) -> _Picked:
        is_able = self._any(left, meeting) if if_able else b.TRUE
        return [b.and_(kept, b.implies(is_able, meets)) for kept, meets in zip(left, meeting, strict=True)]

    def _any(self, *picks: _Picked) -> Expr:
        return b.or_(
            *(self._offers.any_of(moves, *tests) for moves, *tests in zip(self._found, *picks, strict=True))
        )

    def _may_bind(self, duty: tree.Duty) -> Expr:
        """Its `when`, unless that reads the move. The rest implies it, but a proof finds it sooner here."""
        whens = (self._offers.when(duty, moves) for moves in self._found)
        return b.or_(*(b.TRUE if when.free else when for when in whens))
