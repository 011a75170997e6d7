"""Lowers the moves of an action: its chosen arguments, its duties and its advice."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from math import comb, prod

from cardproof.check import types
from cardproof.check.calls import asked_parameters, supplied_parameters
from cardproof.ir import build as b
from cardproof.ir.cardwise import exists_by_count
from cardproof.ir.expr import Expr, Op, sizes_of
from cardproof.ir.folds import exists_over
from cardproof.ir.graph import slots_read
from cardproof.ir.lower.budget import Budget
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.lower.faults import FaultLog
from cardproof.ir.lower.lists import Lists
from cardproof.ir.lower.symbols import Symbols
from cardproof.ir.lower.values import Env, Literal, Part, Parts, Value, is_plain_selection, plain, same
from cardproof.ir.program import Binder, Demand
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import Code, error

Line = tuple[tree.Duty, tree.Demand]
Demands = tuple[Demand, ...]
# A choice of up to so many cards has a binder for each card, and an offer for each size, so that the verifier
# can follow each card. Past that, writing it out takes seconds, and it is one binder over groups.
_MOST_WRITTEN_OUT = 5
# In place of a blind card that a move says nothing of. No place in a pile, or other argument, is this.
UNNAMED = b.unknown("blind card", 0, 1)


@dataclass(frozen=True)
class Moves:
    """`values` has one entry for each parameter of the action, in terms of the `binders`."""

    binders: tuple[Binder, ...] = ()
    condition: Expr = b.TRUE
    values: tuple[Value, ...] = ()
    # The parameters that are cards picked from where they lie.
    picked: frozenset[tree.Parameter] = frozenset()
    # The first of the `binders`, which go through the numbers of cards in groups.
    sizes: tuple[Binder, ...] = ()


@dataclass(frozen=True)
class _Way:
    """One way to fill a parameter. If it `is_whole`, every item of the binders' sources will do."""

    value: Value
    binders: tuple[Binder, ...]
    condition: Expr = b.TRUE
    is_whole: bool = False
    sizes: tuple[Binder, ...] = ()


@dataclass
class Offers:
    symbols: Symbols
    budget: Budget
    faults: FaultLog
    lists: Lists
    expressions: Expressions

    def __post_init__(self) -> None:
        # Hears of the lines that narrow some moves: at a choice, or for the sake of this `can`.
        self.on_moves: Callable[[list[Line], list[Moves], tree.Can | None], None] = lambda *_: None
        self._asking: list[tuple[tree.Action, bool]] = []
        # The binders of the moves whose duties are being lowered: each item is known to be in its source.
        self._judged: list[Binder] = []
        self._lines: dict[tuple[str, bool], list[Line]] = defaultdict(list)
        for duty in self.symbols.ruleset.duties.values():
            self._lines[duty.action.text, duty.is_advice] += [(duty, demand) for demand in duty.demands]

    def can(self, node: tree.Can, env: Env) -> Expr:
        action = self.symbols.ruleset.steps.get(node.offer.name.text)
        if not isinstance(action, tree.Action):
            return b.FALSE
        pairs = zip(asked_parameters(action, node.offer), node.offer.arguments, strict=True)
        asked = {p: argument for p, argument in pairs if argument not in self.symbols.ruleset.left_open}
        is_narrowed = any(parameter.source for parameter in asked)
        if (action, is_narrowed) in self._asking:
            raise error(Code.RECURSION, f"whether one can `{action.name.text}` depends on itself", node.span)
        player = self.expressions.present(node.player, env)
        known = self.symbols.ruleset.types
        given = {p: self.expressions.converted(argument, known[p.name], env) for p, argument in asked.items()}
        self._asking.append((action, is_narrowed))
        found = self.moves(action, player, tuple(given[p] for p in supplied_parameters(action)))
        # An if-able never takes the last move away, so it matters only for some of the moves.
        lines = [line for line in self._duty_lines(action) if is_narrowed or not line[1].if_able]
        tests = []
        for moves, duties in zip(found, self._as_musts(lines, found), strict=True):
            chosen = zip(action.parameters, moves.values, strict=True)
            named = [(value, given[p]) for p, value in chosen if p.source and p in given]
            tests.append(self._any_like(moves, named, b.and_(*(duty.condition for duty in duties))))
        self.on_moves(lines, found, node)
        self._asking.pop()
        return b.or_(*tests)

    def _any_like(self, moves: Moves, named: list[tuple[Value, Value]], condition: Expr) -> Expr:
        """Whether a move has the named arguments. A named card stands in for its binder, and saves a loop."""
        binders, condition = list(moves.binders), b.and_(moves.condition, condition)
        cards: dict[Expr, Expr] = {}
        for chosen, given in named:
            binder = next((x for x in binders if x.item is chosen and x.source.has_cards), None)
            if binder and isinstance(given, Expr):
                binders.remove(binder)
                cards[binder.item] = b.clamp(given, 0, self.symbols.cards - 1)
                is_there = self.lists.contains((Part(binder.item, b.TRUE, (binder,)),), given)
                if Binder(given, binder.source) not in self._judged:
                    condition = b.and_(is_there, condition)
            else:
                condition = b.and_(condition, self._is(chosen, given))
        left = tuple(Binder(binder.item, b.substitute(binder.source, cards)) for binder in binders)
        return exists_over(left, b.substitute(condition, cards), self.symbols.cards)

    def _is(self, chosen: Value, named: Value) -> Expr:
        """Several cards are the same in any order. A written card pairs off with any one of its copies."""
        if not isinstance(chosen, tuple):
            return same(chosen, named)
        assert isinstance(named, tuple)
        lists = self.lists
        tests = [b.equal(lists.count(chosen), lists.count(named))]
        for own, other in ((chosen, named), (named, chosen)):
            tests += (b.not_(lists.any_of(part, b.not_(lists.contains(other, part.value)))) for part in own)
        for card in (part.value for part in named if isinstance(part.value, Literal)):
            sides = (b.add(*(lists.sum_of(p, same(p.value, card)) for p in side)) for side in (chosen, named))
            tests.append(b.or_(b.not_(lists.contains(named, card)), b.equal(*sides)))
        particular = [part for part in named if isinstance(part.value, Expr) and not part.binders]
        for x, y in combinations(particular, 2):
            tests.append(b.not_(b.and_(x.condition, y.condition, same(x.value, y.value))))
        return b.and_(*tests)

    def any_of(self, moves: Moves, *conditions: Expr) -> Expr:
        return exists_by_count(moves.binders, b.and_(moves.condition, *conditions), self.symbols.cards)

    def moves(self, action: tree.Action, player: Expr, supplied: tuple[Value, ...]) -> list[Moves]:
        """More than one only where a choice of a varying number of cards is written out."""
        found = [Moves(values=(player,))]
        remaining = iter(supplied)
        for parameter in action.parameters[1:]:
            if parameter.source is None:
                value = next(remaining)
                found = [replace(moves, values=(*moves.values, value)) for moves in found]
            elif parameter.is_blind:
                found = [self._choose_blind(action, parameter, moves) for moves in found]
            else:
                found = [wider for moves in found for wider in self._choose(action, parameter, moves)]
        return [moves for moves in found if moves.condition is not b.FALSE]

    def _choose(self, action: tree.Action, parameter: tree.Parameter, moves: Moves) -> Iterator[Moves]:
        env: Env = {p.name: value for p, value in zip(action.parameters, moves.values, strict=False)}
        secrets = {item for earlier in moves.picked for item in _items(env[earlier.name])}
        with self.faults.under(moves.condition, moves.binders):
            ways = list(self._ways(action, parameter, moves, env))
            is_picked = self._picks_cards(parameter, env, secrets)
        picked = moves.picked | {parameter} if is_picked else moves.picked
        for way in ways:
            binders, condition = (*way.sizes, *way.binders), way.condition
            if parameter.where:
                with self.faults.under(moves.condition, moves.binders), self.faults.under(condition, binders):
                    where = self.expressions.scalar(parameter.where, {**env, parameter.name: way.value})
                condition = b.and_(condition, where)
            elif moves.condition is b.TRUE and way.is_whole:
                self._need_few(parameter, moves.binders, way.binders)
            # Moves come by their numbers of cards first, whichever way they are lowered.
            sizes = len(moves.sizes)
            binders = (*moves.sizes, *way.sizes, *moves.binders[sizes:], *way.binders)
            condition, values = b.and_(moves.condition, condition), (*moves.values, way.value)
            yield Moves(binders, condition, values, picked, (*moves.sizes, *way.sizes))

    def _ways(self, action: tree.Action, parameter: tree.Parameter, moves: Moves, env: Env) -> Iterator[_Way]:
        if parameter.count is None:
            self.budget.spend(parameter)
            part = self._one_of(parameter, env)
            yield _Way(
                self.lists.unpacked(part.value), part.binders, part.condition, part.condition is b.TRUE
            )
            return
        (least, most), is_fixed = self._sizes(parameter.count, env), self._fixed_sizes(parameter) is not None
        is_short = least.is_const and most.is_const and 0 <= least.data <= most.data <= _MOST_WRITTEN_OUT
        if is_short and (least is most or not any(map(self._is_long, action.parameters))):
            yield from (self._several(parameter, count, env) for count in range(least.data, most.data + 1))
            return
        assert parameter.source is not None
        among = self.lists.as_group(self.expressions.parts(parameter.source, env))
        sizes: tuple[Binder, ...] = ()
        others = (p for p in action.parameters if p is not parameter and p.count)
        if is_fixed and least is not most and (moves.binders or any(others)):
            sizes = (self.lists.new_binder(b.number_range(least, most), least.low, most.high),)
            least = most = sizes[0].item
        binder = self.lists.subset_binder(among, least, most)
        yield _Way(self.lists.group_parts(binder.item), (binder,), is_whole=True, sizes=sizes)

    def _several(self, parameter: tree.Parameter, count: int, env: Env) -> _Way:
        self.budget.spend(parameter, count)
        chosen = [self._one_of(parameter, env) for _ in range(count)]
        binders = tuple(binder for part in chosen for binder in part.binders)
        each = b.and_(*(part.condition for part in chosen))
        # Several cards are chosen as a set, so one order stands for all.
        ascending = (b.less(x.item, y.item) for x, y in pairwise(binders))
        return _Way(
            tuple(Part(part.value) for part in chosen), binders, b.and_(each, *ascending), each is b.TRUE
        )

    def _sizes(self, count: tree.Expression, env: Env) -> tuple[Expr, Expr]:
        ends = [self.expressions.scalar(end, env) for end in tree.range_ends(count) or (count,)]
        return ends[0], ends[-1]

    def _fixed_sizes(self, parameter: tree.Parameter) -> range | None:
        """The numbers of cards that may be chosen, if they are the same wherever the action is offered."""
        count, meanings = parameter.count, self.symbols.ruleset.meanings
        if count is None:
            return None
        names = [node for node in tree.descendants(count) if isinstance(node, tree.Name)]
        if any(isinstance(meanings.get(name), tree.Name) and meanings[name] not in names for name in names):
            return None
        with self.faults.apart():
            least, most = self._sizes(count, {})
        if not (least.is_const and most.is_const):
            return None
        if not 0 <= least.data <= most.data <= self.symbols.cards:
            raise error(Code.LIMIT, f"this must be from 0 to {self.symbols.cards} cards", count.span)
        return range(least.data, most.data + 1)

    def _is_long(self, parameter: tree.Parameter) -> bool:
        sizes = self._fixed_sizes(parameter)
        return sizes is not None and len(sizes) > 1 and sizes[-1] > _MOST_WRITTEN_OUT

    def _choose_blind(self, action: tree.Action, parameter: tree.Parameter, moves: Moves) -> Moves:
        """The move holds a place in a pile. Of any other cards it says nothing."""
        env: Env = {p.name: value for p, value in zip(action.parameters, moves.values, strict=False)}
        assert parameter.source is not None
        with self.faults.under(moves.condition, moves.binders):
            parts = self.blind_cards(parameter.source, env)
            needed = self.expressions.scalar(parameter.count, env) if parameter.count else b.ONE
            has_enough = b.between(b.ZERO, needed, self.lists.count(parts))
            with self.faults.under(has_enough):
                where = self.expressions.scalar(parameter.where, env) if parameter.where else b.TRUE
        condition = b.and_(moves.condition, has_enough, where)
        if not self._is_pile(parameter.source, parts):
            return replace(moves, condition=condition, values=(*moves.values, UNNAMED))
        if parameter.count:
            hint = "offer the action again for each card"
            raise error(Code.TYPE, "from a pile, cards are taken blind one by one", parameter.span, hint)
        places = b.number_range(b.ONE, self.lists.count(parts))
        binder = self.lists.new_binder(places, places.low, places.high)
        values = (*moves.values, binder.item)
        return replace(moves, binders=(*moves.binders, binder), condition=condition, values=values)

    def blind_cards(self, source: tree.Expression, env: Env) -> Parts:
        """Each card of the list once, and never none."""
        parts = self.expressions.parts(source, env)
        if len(parts) == 1 and is_plain_selection(parts[0]):
            return parts
        return self.lists.group_parts(self.lists.as_group(parts))

    def _is_pile(self, source: tree.Expression, parts: Parts) -> bool:
        type_, zones = self.symbols.ruleset.types[source], self.symbols.layout.zones
        if not isinstance(type_, types.ZoneType):
            return False
        return type_.ordered or all(zones[zone].ordered for zone in parts[0].binders[0].source.values)

    def _picks_cards(self, parameter: tree.Parameter, env: Env, secrets: set[Expr]) -> bool:
        """A card is named, not picked, if it is chosen from the deck by nothing that is hidden.

        `secrets` stand for the cards that the same move has picked already.
        """
        assert parameter.source is not None
        source = self.symbols.ruleset.types[parameter.source]
        if isinstance(source, types.ZoneType):
            return True
        item = types.item_type(source)
        if isinstance(item, types.ListType):
            return True
        if not (isinstance(item, types.Scalar) and item.name == "card"):
            return False
        with self.faults.apart():
            parts = self.expressions.parts(parameter.source, env)
        slots = self.symbols.layout.slots
        return not all(
            is_plain_selection(part)
            and part.binders[0].source is b.WHOLE_DECK
            and not b.reads_cards(part.condition)
            and secrets.isdisjoint(part.condition.free)
            and all(slots[slot].sight == "public" for slot in slots_read([part.condition]))
            for part in parts
        )

    def _need_few(self, at: tree.Node, earlier: tuple[Binder, ...], added: tuple[Binder, ...]) -> None:
        """Refuses what is sure to be too much. What varies is measured as the game runs."""
        ways = prod(map(self._fewest_items, earlier))
        if added:
            ways *= comb(self._fewest_items(added[-1]), len(added))
        if ways > limits.MOVES_LISTED:
            hint = f"the limit is {limits.MOVES_LISTED:,}; split the choice into several"
            raise error(Code.LIMIT, "this offers too many moves", at.span, hint)

    def _fewest_items(self, binder: Binder) -> int:
        source, cards = binder.source, self.symbols.cards
        if source.op is not Op.SUBSETS:
            return int(max(0, b.source_size(source, cards).low))
        among, least, most = source.args
        certain = (size for size in range(cards + 1) if least.high <= size <= most.low)
        return sum(comb(int(b.size(among, cards).low), size) for size in certain)

    def _one_of(self, parameter: tree.Parameter, env: Env) -> Part:
        """The source as a part with at most one binder, and each item once."""
        source = parameter.source
        assert source is not None
        if ends := tree.range_ends(source):
            numbers = b.number_range(*(self.expressions.scalar(end, env) for end in ends))
            binder = self.lists.new_binder(numbers, numbers.low, numbers.high)
            return Part(binder.item, b.TRUE, (binder,))
        parts = self.expressions.parts(source, env)
        item = types.item_type(self.symbols.ruleset.types[source])
        if not parts:
            return Part(self.lists.as_group(()) if isinstance(item, types.ListType) else b.ZERO, b.FALSE)
        if len(parts) == 1 and is_plain_selection(parts[0]):
            return parts[0]
        if isinstance(item, types.ListType):
            return self._one_group(parts)
        assert isinstance(item, types.Scalar)
        if item.name == "card":
            binder = self.lists.card_binder(b.WHOLE_DECK)
        elif item == types.NUMBER:
            return self._one_number(source, parts)
        else:
            low, high = self.symbols.layout.bounds(item)
            binder = self.lists.new_binder(b.number_range(b.const(int(low)), b.const(int(high))), low, high)
        return Part(binder.item, self.lists.contains(parts, binder.item), (binder,))

    def _one_group(self, parts: Parts) -> Part:
        """Any group that the list has, each once."""
        sizes = [sizes_of(plain(part.value), self.symbols.cards) for part in parts]
        least, most = b.const(min(low for low, _ in sizes)), b.const(max(high for _, high in sizes))
        binder = self.lists.subset_binder(self.lists.union_of(parts), least, most)
        return Part(binder.item, self.lists.contains(parts, binder.item), (binder,))

    def _one_number(self, source: tree.Expression, parts: Parts) -> Part:
        if any(part.binders for part in parts):
            hint = "use a range and `where`"
            raise error(Code.MISPLACED, "cannot choose from this list", source.span, hint)
        if len(parts) == 1:
            return parts[0]
        binder = self.lists.new_binder(b.number_range(b.ZERO, b.const(len(parts) - 1)), 0, len(parts) - 1)
        value = b.select(binder.item, [plain(part.value) for part in parts])
        return Part(value, b.select(binder.item, [part.condition for part in parts]), (binder,))

    def demands(self, action: tree.Action, found: list[Moves]) -> list[tuple[Demands, Demands]]:
        """The duties and the advice for each of `found`, which are all the moves of the action."""
        duties, advice = self._duty_lines(action), self._lines[action.name.text, True]
        self.on_moves(duties, found, None)
        if len(found) == 1:
            bound = self.lowered(duties, found[0])
            # Advice must not stop a game, so its faults are left out.
            with self.faults.apart():
                return [(_binding(bound), _binding(self.lowered(advice, found[0])))]
        # An engine judges an if-able by one offer at a time, but it is about the whole action.
        musts = self._as_musts(duties, found)
        legal = [
            replace(moves, condition=b.and_(moves.condition, *(duty.condition for duty in own)))
            for moves, own in zip(found, musts, strict=True)
        ]
        with self.faults.apart():
            return list(zip(musts, self._as_musts(advice, legal), strict=True))

    def _duty_lines(self, action: tree.Action) -> list[Line]:
        """Every must, then every if-able."""
        return sorted(self._lines[action.name.text, False], key=lambda line: line[1].if_able)

    def _as_musts(self, lines: list[Line], found: list[Moves]) -> list[Demands]:
        """Each if-able becomes a must that holds anyway where none of the moves left could meet it."""
        musts: list[Demands] = [()] * len(found)
        for line in zip(*(self.lowered(lines, moves) for moves in found), strict=True):
            is_able = b.TRUE
            if line[0].if_able:
                rows = zip(found, musts, line, strict=True)
                is_able = b.or_(
                    *(self.any_of(m, *(d.condition for d in (*own, new))) for m, own, new in rows)
                )
            added = (Demand(new.rule, b.implies(is_able, new.condition), False) for new in line)
            musts = [(*own, new) for own, new in zip(musts, added, strict=True)]
        return list(map(_binding, musts))

    def lowered(self, lines: list[Line], moves: Moves) -> Demands:
        demands = []
        allowed = moves.condition
        for duty, demand in lines:
            env = self._names(duty, moves)
            outer, self._judged = self._judged, [*self._judged, *moves.binders]
            with self.faults.under(allowed, moves.binders):
                condition = self.expressions.allowed_by(duty, (demand,), env)
            self._judged = outer
            demands.append(Demand(duty.name.text, condition, demand.if_able))
            if not demand.if_able:
                allowed = b.and_(allowed, condition)
        return tuple(demands)

    def when(self, duty: tree.Duty, moves: Moves) -> Expr:
        return self.expressions.scalar(duty.when, self._names(duty, moves)) if duty.when else b.TRUE

    def _names(self, duty: tree.Duty, moves: Moves) -> Env:
        env: Env = {}
        for part in self.symbols.ruleset.lineage(duty):
            assert isinstance(part, tree.Duty)
            env.update(zip(part.parameters, moves.values, strict=False))
        return env


def _items(cards: Value) -> set[Expr]:
    parts = cards if isinstance(cards, tuple) else (Part(cards),)
    used = (e for part in parts for e in (plain(part.value), *(binder.source for binder in part.binders)))
    return {item for e in used for item in e.free}


def _binding(demands: Demands) -> Demands:
    return tuple(demand for demand in demands if demand.condition is not b.TRUE)
