"""What the searches hand to the judge, and its stored form. None of it is believed until checked."""

import math
from collections.abc import Collection, Mapping
from dataclasses import astuple, dataclass, field
from enum import Enum, auto
from typing import Any, Literal

from cardproof.engine.record import Record
from cardproof.ir import build as b
from cardproof.ir.expr import (
    FOLDS,
    INFINITY,
    NONE,
    SOURCES_OF_GROUPS,
    WORD_BITS,
    Expr,
    Op,
    sizes_of,
    subexpressions,
)
from cardproof.ir.program import Program
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.ending.wishes import wished_item
from cardproof.prove.kernel.exact.circuit import Theory
from cardproof.prove.kernel.exact.k_induction import Window
from cardproof.prove.kernel.invariants_and_rankings import Assertion, Goal, Lemma, Limit, LoopRanking, Ranking
from cardproof.prove.kernel.pairs.lemmas import two_cards
from cardproof.prove.kernel.twins import Twins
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


@dataclass(frozen=True)
class Weighing:
    """Odds are said to come from a tree of so many `steps`; with None, from a count of the deals."""

    steps: int | None


@dataclass(frozen=True)
class GameGraph:
    """The chance that `step` ends is said to come from a graph of so many `steps`.

    With a `habit`, it is only that of players who take those actions whenever they are on offer.
    """

    step: str
    steps: int
    habit: frozenset[str] | None = None


@dataclass(frozen=True)
class LuckyDeal:
    """After the `shuffle`, one of these `orders` is said to rule out another in the loop of `head`.

    The slots in `ranges` are said to lie between those values then.
    """

    head: int
    shuffle: int
    orders: tuple[tuple[int, ...], ...]
    ranges: Mapping[int, tuple[int, int]]


@dataclass(frozen=True)
class Stalemate:
    """Players with this `habit` are said to keep `step` going. The `proof` is evidence about their game."""

    step: str
    habit: frozenset[str]
    proof: str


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
    weighings: dict[int, Weighing] = field(default_factory=dict)
    # Whether the flow analysis is said to find nothing; and two games that are said to show a leak.
    keeps_secrets: bool = False
    twins: Twins | None = None
    graphs: list[GameGraph] = field(default_factory=list)
    lucky_deals: list[LuckyDeal] = field(default_factory=list)
    stalemates: list[Stalemate] = field(default_factory=list)


def to_json(evidence: Evidence) -> dict[str, Any]:
    numbers: dict[Expr, int] = {}
    seen: set[Expr] = set()
    rows: list[list[Any]] = []

    def number(root: Expr) -> int:
        for e in subexpressions([root], seen):
            numbers[e] = len(rows)
            rows.append([e.op.name, [numbers[arg] for arg in e.args], _data(e)])
        return numbers[root]

    def by_head(at_heads: Any) -> list[Any]:
        return [[head, [number(e) for e in exprs]] for head, exprs in at_heads.items()]

    def goal(goal: Goal) -> list[Any]:
        if isinstance(goal, Limit):
            probes = None if goal.probes is None else sorted(goal.probes)
            return ["limit", goal.gauge, goal.low, goal.high, goal.anywhere, probes]
        if isinstance(goal, Assertion):
            return ["assertion", goal.at, number(goal.condition)]
        if isinstance(goal, LoopRanking):
            wishes = [[at, number(wish)] for at, wish in goal.wishes.items()]
            return ["loop", sorted(goal.heads), by_head(goal.ranks), sorted(goal.spared), wishes]
        return ["ranking", goal.step, by_head(goal.ranks)]

    def window(w: Window | None) -> list[Any] | None:
        return (
            None if w is None else [sorted(w.cuts), w.depth, sorted(w.laps.items()), int(w.theory), w.named]
        )

    lemmas = [
        [
            int(x.detail),
            by_head(x.invariant),
            [*map(goal, x.goals)],
            x.method,
            sorted(x.coarse),
            window(x.window),
            None if x.pairs is None else by_head(x.pairs),
        ]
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
        "weighings": [[gauge, how.steps] for gauge, how in evidence.weighings.items()],
        "keeps_secrets": evidence.keeps_secrets,
        "twins": evidence.twins and astuple(evidence.twins),
        "graphs": [[x.step, x.steps, None if x.habit is None else sorted(x.habit)] for x in evidence.graphs],
        "stalemates": [[x.step, sorted(x.habit), x.proof] for x in evidence.stalemates],
        "lucky_deals": [[x.head, x.shuffle, x.orders, [*x.ranges.items()]] for x in evidence.lucky_deals],
    }


def from_json(content: Any, program: Program) -> Evidence:
    """Raises some Exception if `content` is damaged. Bounds come from `program`, never from the file."""
    exprs: list[Expr] = []
    for name, args, data in content["expressions"]:
        exprs.append(_expression(Op[name], [exprs[index] for index in args], data, program))

    def by_head(pairs: Any, free: Collection[Expr] = ()) -> dict[int, tuple[Expr, ...]]:
        at_heads = {_whole(head): tuple(exprs[index] for index in indices) for head, indices in pairs}
        _require(all(_is_number(e) and e.free.issubset(free) for row in at_heads.values() for e in row))
        return at_heads

    def node(at: Any) -> int:
        _require(0 <= _whole(at) < len(program.nodes))
        return int(at)

    def goal(kind: Any, *rest: Any) -> Goal:
        if kind == "ranking":
            return Ranking(str(rest[0]), by_head(rest[1]))
        if kind == "loop":
            wishes = {node(at): exprs[index] for at, index in rest[3]}
            _require(all(_is_number(e) and e.free <= {wished_item(program, at)} for at, e in wishes.items()))
            heads, spared = (frozenset(map(node, nodes)) for nodes in (rest[0], rest[2]))
            return LoopRanking(heads, by_head(rest[1]), spared, wishes)
        if kind == "assertion":
            condition = exprs[rest[1]]
            _require(condition.is_truth and not condition.free and condition.op is not Op.RANGE)
            return Assertion(node(rest[0]), condition)
        gauge, low, high, anywhere, probes = rest
        # What a few probes read in any position would be taken for what they all do.
        _require(anywhere is not True or probes is None)
        low, high = (None if end is None else _whole(end) for end in (low, high))
        return Limit(
            _whole(gauge),
            low,
            high,
            anywhere is True,
            None if probes is None else frozenset(map(node, probes)),
        )

    def window(cuts: Any, depth: Any, laps: Any, theory: Any, named: Any) -> Window:
        _require(_whole(depth) > 0 and _whole(named) >= 0)
        counts = {node(head): _whole(count) for head, count in laps}
        return Window(frozenset(map(node, cuts)), depth, counts, Theory(theory), named)

    evidence = Evidence(took_shortcut=content["took_shortcut"] is True)
    for gauge, ending, tried, stored in content["searched"]:
        obstacle = _obstacle(program, *stored) if stored else None
        evidence.searched[_whole(gauge)] = Searched(Ending[ending], tuple(map(str, tried)), obstacle)
    for detail, invariant, goals, method, coarse, exact, pairs in content["lemmas"]:
        lemma = Lemma(
            Detail(detail),
            by_head(invariant),
            tuple(goal(*g) for g in goals),
            Method(method),
            frozenset(map(_whole, coarse)),
            None if exact is None else window(*exact),
            None if pairs is None else by_head(pairs, two_cards(program)),
        )
        _require(
            all(e.is_truth for row in (*lemma.invariant.values(), *(lemma.pairs or {}).values()) for e in row)
        )
        evidence.lemmas.append(lemma)
    for gauge, purpose, shuffles, moves, value, method in content["games"]:
        _require(purpose in ("low", "high", "loop"))
        record = _record(shuffles, moves)
        evidence.games[_whole(gauge), purpose] = Sighting(record, _whole(value), Method(method))
    for gauge, steps in content["weighings"]:
        evidence.weighings[_whole(gauge)] = Weighing(None if steps is None else _whole(steps))
    evidence.keeps_secrets = content["keeps_secrets"] is True
    if content["twins"]:
        seat, first, second = content["twins"]
        _require(0 <= _whole(seat) < program.players)
        evidence.twins = Twins(seat, _record(*first), _record(*second))
    for step, steps, habit in content["graphs"]:
        actions = None if habit is None else frozenset(map(str, habit))
        evidence.graphs.append(GameGraph(str(step), _whole(steps), actions))
    for step, habit, proof in content["stalemates"]:
        evidence.stalemates.append(Stalemate(str(step), frozenset(map(str, habit)), str(proof)))
    for head, shuffle, orders, ranges in content["lucky_deals"]:
        ends = {_whole(slot): (_whole(low), _whole(high)) for slot, (low, high) in ranges}
        _require(all(0 <= slot < len(program.slots) and low <= high for slot, (low, high) in ends.items()))
        packs = tuple(tuple(map(_whole, order)) for order in orders)
        evidence.lucky_deals.append(LuckyDeal(node(head), node(shuffle), packs, ends))
    for gauges, steps, positions in content["exhaustions"]:
        _require(all(0 <= _whole(gauge) < len(program.gauges) for gauge in gauges))
        evidence.exhaustions.append(
            Exhaustion(frozenset(gauges), frozenset(map(str, steps)), _whole(positions))
        )
    return evidence


def _record(shuffles: Any, moves: Any) -> Record:
    return Record(tuple(tuple(map(_whole, order)) for order in shuffles), tuple(map(str, moves)))


def _obstacle(program: Program, at: Any, loop: Any, *facts: Any) -> Obstacle:
    _require(all(0 <= _whole(node) < len(program.nodes) for node in (at, loop or 0)))
    return Obstacle(at, loop, *(tuple(map(str, clauses)) for clauses in facts))


def _data(e: Expr) -> Any:
    """What its arguments and the program do not say of an expression."""
    match e.op:
        case Op.CONST | Op.LINEAR:
            return e.data
        case Op.TABLE:
            return [e.args[0].low, e.data]
        case _ if e.op is Op.BOUND or e.op in FOLDS:
            number, *bounds = (e if e.op is Op.BOUND else e.data[0]).data
            return [abs(number), *(None if abs(bound) == INFINITY else bound for bound in bounds)]
    return None


def _expression(op: Op, args: list[Expr], data: Any, program: Program) -> Expr:
    cards, zones = program.cards, len(program.zones)
    _check_sorts(op, args, zones)
    named = {Op.ZONE_OF: args, Op.POSITION: args, Op.GROUP: args, Op.HAS: args[1:]}.get(op, [])
    _require(all(NONE <= card.low <= card.high < cards for card in named))
    match op:
        case Op.CONST:
            return b.const(_whole(data))
        case Op.BOUND:
            return _item(*data)
        case Op.LOAD:
            _require(0 <= args[0].low <= args[0].high < len(program.slots))
            slots = [program.slots[slot] for slot in args[0].values]
            return b.load(args[0], min(slot.low for slot in slots), max(slot.high for slot in slots))
        case Op.LINEAR:
            return b.linear(zip(map(_whole, data[1]), args, strict=True), _whole(data[0]))
        case Op.TABLE:
            return b.table([*map(_whole, data[1])], args[0], _whole(data[0]))
        case Op.GROUP:
            return b.group(args, cards)
        case Op.UNION:
            return b.union(args, cards)
        case Op.HAS:
            return b.has(*args)
        case Op.SUBSETS:
            return b.subsets(args[0], args[1], args[2], cards)
        case Op.STORED:
            # What the rules promise of its size holds only where they read it.
            _require(len(args) == math.ceil(cards / WORD_BITS))
            _require(all(word.op is Op.LOAD and 0 <= word.low <= word.high < 1 << WORD_BITS for word in args))
            return b.stored(args, cards, (0, cards))
        case _ if op in FOLDS:
            item = _item(*data)
            _require(_can_go_through(item, args[0], cards))
            return b.fold(op, args[0], item, args[1:], cards)
    if op in b.WITH_DATA:
        return b.WITH_DATA[op](*args, zones if op is Op.ZONE_OF else cards)
    return b.BY_ARGUMENTS[op](*args)


def _is_number(e: Expr) -> bool:
    return e.sizes is None and e.op is not Op.RANGE


def _check_sorts(op: Op, args: list[Expr], zones: int) -> None:
    sources = {Op.SIZE, Op.AT, *FOLDS}
    groups = {Op.UNION: args, Op.HAS: args[:1], Op.SUBSETS: args[:1], Op.GATHER: args[1:]}.get(op, [])
    if op is Op.ITE and args[1].is_group:
        groups = args[1:]
    _require(all(group.is_group for group in groups))
    plain = {Op.UNION: [], Op.GATHER: [], Op.ITE: args[:1] if groups else args}
    _require(all(map(_is_number, plain.get(op, args[1:] if op in sources or groups else args))))
    conditions = {Op.NOT: args, Op.AND: args, Op.OR: args, Op.ITE: args[:1]}.get(op, [])
    if op in FOLDS and op not in (Op.SUM, Op.GATHER):
        conditions = args[1:2]
    _require(all(condition.is_truth for condition in conditions))
    if op in sources:
        source = args[0]
        _require(not source.is_zone or 0 <= source.low <= source.high < zones)
        allowed = {
            Op.AT: source.is_zone,
            Op.SUM: True,
            Op.GATHER: True,
            Op.BEST_GROUP: source.op in SOURCES_OF_GROUPS,
            Op.SPLIT: source.op is Op.SUBSETS,
        }
        _require(allowed.get(op, source.has_cards))


def _can_go_through(item: Expr, source: Expr, cards: int) -> bool:
    """An item's bounds are stored, and so are held to its source."""
    if source.op in SOURCES_OF_GROUPS:
        (least, most), (fewest, largest) = sizes_of(item, cards), sizes_of(source, cards)
        return item.is_group and least <= fewest and largest <= most
    if source.op is Op.RANGE:
        return not item.is_group and item.low <= source.low and source.high <= item.high
    return (item.low, item.high) == (0, cards - 1)


def _item(number: Any, low: Any, high: Any, *sizes: Any) -> Expr:
    """Folds give their items positive numbers, so none of them can capture this one."""
    _require(0 < _whole(number) <= limits.NESTING)
    if sizes:
        fewest, most = map(_whole, sizes)
        _require(0 <= fewest <= most)
        return b.bound_group(-number, (fewest, most))
    return b.bound(
        -number, -INFINITY if low is None else _whole(low), INFINITY if high is None else _whole(high)
    )


def _whole(value: Any) -> int:
    _require(type(value) is int)
    return int(value)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("damaged evidence")
