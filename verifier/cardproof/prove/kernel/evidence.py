"""What the searches hand to the judge, and its stored form. None of it is believed until checked."""

from dataclasses import astuple, dataclass, field
from enum import Enum, auto
from typing import Any, Literal

from cardproof.engine.record import Record
from cardproof.ir import build as b
from cardproof.ir.expr import DECK, NONE, Expr, Op, subexpressions
from cardproof.ir.program import Program
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.invariants_and_rankings import Goal, Lemma, Limit, Ranking
from cardproof.prove.results import Method, Obstacle
from cardproof.syntax import limits

Purpose = Literal["low", "high", "loop"]


@dataclass(frozen=True)
class Sighting:
    """A game said to bring a gauge down or up to `value`, or to repeat a position."""

    record: Record
    value: int
    method: Method


@dataclass(frozen=True)
class Exhaustion:
    """A search of every position, for these gauges and cycles in these steps, is said to fit the budget."""

    gauges: frozenset[int]
    steps: frozenset[str]
    positions: int


class Ending(Enum):
    """How the searches for one gauge ended."""

    SETTLED = auto()
    IN_VAIN = auto()
    OUT_OF_TIME = auto()


@dataclass(frozen=True)
class Searched:
    ending: Ending
    # The names of the searches that were run in vain.
    tried: tuple[str, ...] = ()
    obstacle: Obstacle | None = None


@dataclass
class Evidence:
    lemmas: list[Lemma] = field(default_factory=list)
    games: dict[tuple[int, Purpose], Sighting] = field(default_factory=dict)
    # For each gauge that has been searched for. The kernel does not read this.
    searched: dict[int, Searched] = field(default_factory=dict)
    exhaustions: list[Exhaustion] = field(default_factory=list)
    # Whether an exhaustive search went ahead of the provers. Nor does the kernel read this.
    took_shortcut: bool = False


def to_json(evidence: Evidence) -> dict[str, Any]:
    numbers: dict[Expr, int] = {}
    seen: set[Expr] = set()
    rows: list[list[Any]] = []

    def number(root: Expr) -> int:
        for e in subexpressions([root], seen):
            numbers[e] = len(rows)
            data = {Op.CONST: e.data, Op.LINEAR: e.data, Op.TABLE: e.data}.get(e.op)
            if e.op in (Op.BOUND, Op.SUM, Op.BEST):
                data = (e if e.op is Op.BOUND else e.data[0]).data[0]
            rows.append([e.op.name, [numbers[arg] for arg in e.args], data])
        return numbers[root]

    def by_head(at_heads: Any) -> list[Any]:
        return [[head, [number(e) for e in exprs]] for head, exprs in at_heads.items()]

    def goal(goal: Goal) -> list[Any]:
        if isinstance(goal, Limit):
            return [goal.gauge, goal.low, goal.high, goal.anywhere]
        return [goal.step, by_head(goal.ranks)]

    lemmas = [
        [int(x.detail), by_head(x.invariant), [*map(goal, x.goals)], x.method, sorted(x.coarse)]
        for x in evidence.lemmas
    ]
    games = [
        [*key, s.record.shuffles, s.record.moves, s.value, s.method] for key, s in evidence.games.items()
    ]
    searched = [
        [gauge, s.ending.name, s.tried, s.obstacle and astuple(s.obstacle)]
        for gauge, s in evidence.searched.items()
    ]
    exhaustions = [[sorted(x.gauges), sorted(x.steps), x.positions] for x in evidence.exhaustions]
    return {
        "expressions": rows,
        "lemmas": lemmas,
        "games": games,
        "searched": searched,
        "exhaustions": exhaustions,
        "took_shortcut": evidence.took_shortcut,
    }


def from_json(content: Any, program: Program) -> Evidence:
    """Raises some Exception if `content` is damaged. Bounds come from `program`, never from the file."""
    exprs: list[Expr] = []
    for name, args, data in content["expressions"]:
        exprs.append(_expression(Op[name], [exprs[index] for index in args], data, program))

    def by_head(pairs: Any) -> dict[int, tuple[Expr, ...]]:
        at_heads = {_whole(head): tuple(exprs[index] for index in indices) for head, indices in pairs}
        _require(not any(e.free for row in at_heads.values() for e in row))
        return at_heads

    def goal(first: Any, *rest: Any) -> Goal:
        if isinstance(first, str):
            return Ranking(first, by_head(*rest))
        low, high = (None if end is None else _whole(end) for end in rest[:2])
        return Limit(_whole(first), low, high, rest[2] is True)

    evidence = Evidence(took_shortcut=content["took_shortcut"] is True)
    for gauge, ending, tried, stored in content["searched"]:
        obstacle = _obstacle(program, *stored) if stored else None
        evidence.searched[_whole(gauge)] = Searched(Ending[ending], tuple(map(str, tried)), obstacle)
    for detail, invariant, goals, method, coarse in content["lemmas"]:
        lemma = Lemma(
            Detail(detail),
            by_head(invariant),
            tuple(goal(*g) for g in goals),
            Method(method),
            frozenset(map(_whole, coarse)),
        )
        _require(all(e.is_truth for row in lemma.invariant.values() for e in row))
        evidence.lemmas.append(lemma)
    for gauge, purpose, shuffles, moves, value, method in content["games"]:
        _require(purpose in ("low", "high", "loop"))
        record = Record(tuple(tuple(map(_whole, order)) for order in shuffles), tuple(map(str, moves)))
        evidence.games[_whole(gauge), purpose] = Sighting(record, _whole(value), Method(method))
    for gauges, steps, positions in content["exhaustions"]:
        _require(all(0 <= _whole(gauge) < len(program.gauges) for gauge in gauges))
        evidence.exhaustions.append(
            Exhaustion(frozenset(gauges), frozenset(map(str, steps)), _whole(positions))
        )
    return evidence


def _obstacle(program: Program, at: Any, loop: Any, *facts: Any) -> Obstacle:
    _require(all(0 <= _whole(node) < len(program.nodes) for node in (at, loop or 0)))
    return Obstacle(at, loop, *(tuple(map(str, clauses)) for clauses in facts))


def _expression(op: Op, args: list[Expr], data: Any, program: Program) -> Expr:
    cards, zones = program.cards, len(program.zones)
    if op in (Op.SIZE, Op.AT, Op.SUM, Op.BEST):
        is_deck = args[0].is_const and args[0].data == DECK and op is not Op.AT
        _require(is_deck or 0 <= args[0].low <= args[0].high < zones)
    if op in (Op.ZONE_OF, Op.POSITION):
        _require(NONE <= args[0].low <= args[0].high < cards)
    conditions = {Op.NOT: args, Op.AND: args, Op.OR: args, Op.ITE: args[:1], Op.BEST: args[1:2]}.get(op, [])
    _require(all(condition.is_truth for condition in conditions))
    match op:
        case Op.CONST:
            return b.const(_whole(data))
        case Op.BOUND:
            return _item(data, cards)
        case Op.LOAD:
            _require(0 <= args[0].low <= args[0].high < len(program.slots))
            slots = [program.slots[slot] for slot in args[0].values]
            return b.load(args[0], min(slot.low for slot in slots), max(slot.high for slot in slots))
        case Op.LINEAR:
            return b.linear(zip(map(_whole, data[1]), args, strict=True), _whole(data[0]))
        case Op.TABLE:
            return b.table([*map(_whole, data)], args[0], int(args[0].low))
        case Op.SUM:
            return b.total(args[0], _item(data, cards), args[1], cards)
        case Op.BEST:
            return b.best(args[0], _item(data, cards), args[1], args[2:], cards)
    _require(op is not Op.RANGE)
    if op in b.WITH_DATA:
        return b.WITH_DATA[op](*args, zones if op is Op.ZONE_OF else cards)
    return b.BY_ARGUMENTS[op](*args)


def _item(number: Any, cards: int) -> Expr:
    """Folds give their items positive numbers, so none of them can capture this one."""
    _require(0 < _whole(number) <= limits.NESTING)
    return b.bound(-number, 0, cards - 1)


def _whole(value: Any) -> int:
    _require(type(value) is int)
    return int(value)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("damaged evidence")
