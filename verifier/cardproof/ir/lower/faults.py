"""What all of lowering shares: the settings, the faults found so far, and the size limit."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from cardproof.check.ruleset import Ruleset
from cardproof.ir import build as b
from cardproof.ir import effort
from cardproof.ir.expr import Bound, Expr
from cardproof.ir.folds import exists_over
from cardproof.ir.lower.layout import Layout
from cardproof.ir.pack import Pack
from cardproof.ir.program import Binder
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import Code, Span, error

# For each place and reason, the condition under which an expression has no value.
Faults = dict[tuple[Span, str], Expr]

_EFFORT_PER_PART = 10


class LoweringBase:
    def __init__(self, ruleset: Ruleset, players: int) -> None:
        self.ruleset, self.players = ruleset, players
        self.option_values: dict[str, int] = {}
        self.known_pack: Pack | None = None
        self.known_layout: Layout | None = None
        self.faults: Faults = {}
        self._binders = count(-1, -1)
        self._work = 0
        self._current: tree.Node = ruleset.roots[0].header

    @property
    def pack(self) -> Pack:
        if self.known_pack is None:
            raise error(Code.MISPLACED, "the pack is not chosen until the options are", self._current.span)
        return self.known_pack

    @property
    def cards(self) -> int:
        return len(self.pack)

    @property
    def layout(self) -> Layout:
        if self.known_layout is None:
            hint = "only the options, the pack and the number of players are known here"
            raise error(Code.MISPLACED, "this changes during a game", self._current.span, hint)
        return self.known_layout

    def spend(self, node: tree.Node, work: int = 1) -> None:
        self._current = node
        self._work += work
        effort.spend(_EFFORT_PER_PART * work)
        if self._work > limits.INLINED_SIZE:
            hint = f"written out in full they have over {limits.INLINED_SIZE:,} parts"
            raise error(Code.LIMIT, "these rules are too large", node.span, hint)

    @contextmanager
    def reporting_limits(self) -> Iterator[None]:
        try:
            with effort.limited(limits.EFFORT):
                yield
        except effort.Exhausted:
            hint = "nest fewer loops and lists here"
            raise error(
                Code.LIMIT, "this takes too much work to write out", self._current.span, hint
            ) from None
        except b.NumberTooLarge:
            hint = f"the limit is {limits.LARGEST_NUMBER:,}"
            raise error(Code.LIMIT, "this number is too large", self._current.span, hint) from None
        except RecursionError:
            raise error(Code.LIMIT, "these rules are nested too deeply", self._current.span) from None

    def new_binder(self, source: Expr, low: Bound, high: Bound) -> Binder:
        return Binder(b.bound(next(self._binders), low, high), source)

    def card_binder(self, zone: Expr) -> Binder:
        return self.new_binder(zone, 0, self.cards - 1)

    def fault(self, condition: Expr, node: tree.Node, reason: str) -> None:
        self.add_faults({(node.span, reason): condition})

    def add_faults(self, faults: Faults) -> None:
        effort.spend(len(faults))
        for key, condition in faults.items():
            if condition is not b.FALSE:
                self.faults[key] = b.or_(self.faults.get(key, b.FALSE), condition)

    def refuse_certain(self, faults: Faults) -> None:
        for (span, reason), condition in faults.items():
            if condition is b.TRUE:
                hint = "guard it with `if`, or rule the case out with `require`"
                raise error(Code.RULE_FAILED, reason, span, hint)

    @contextmanager
    def apart(self) -> Iterator[Faults]:
        """Collects the faults of what is lowered inside, and keeps them from the enclosing statement."""
        outer, self.faults = self.faults, {}
        try:
            yield self.faults
        finally:
            self.faults = outer

    @contextmanager
    def under(self, condition: Expr, binders: tuple[Binder, ...] = ()) -> Iterator[None]:
        """What is lowered inside is evaluated only where `condition` holds, for each value of `binders`."""
        with self.apart() as inner:
            yield
        cards = self.cards if binders else 0
        self.add_faults({key: exists_over(binders, b.and_(condition, f), cards) for key, f in inner.items()})
