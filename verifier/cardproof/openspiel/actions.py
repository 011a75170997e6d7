"""Numbers for moves, which OpenSpiel calls actions and wants counted before play."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import product

from cardproof.check.types import WORD
from cardproof.engine.machine import Machine, Move
from cardproof.engine.python.program import compiled
from cardproof.ir import program as ir
from cardproof.ir.expr import Bound, Op
from cardproof.syntax import limits

# Every move of an action is listed if it can have no more than this.
_MOST_LISTED = 4_096


class Actions:
    """A listed move has the same number all through the game. The numbers after those are shared by the
    other moves on offer, in the order of their texts: the same wherever the same moves are on offer.
    """

    def __init__(self, program: ir.Program, widest: Bound) -> None:
        """No choice has more than `widest` moves."""
        self._numbers: dict[str, int] = {}
        self._listed: set[tuple[int, int]] = set()
        most_unlisted = self.most_outcomes = 0
        for at, node in enumerate(program.nodes):
            if isinstance(node, ir.Shuffle):
                self.most_outcomes = max(self.most_outcomes, program.cards)
            elif isinstance(node, ir.Choose) and node.is_chance:
                items = min(sum(map(_most_moves, node.offers)), widest)
                self.most_outcomes = max(self.most_outcomes, int(items))
            elif isinstance(node, ir.Choose):
                most_unlisted = max(most_unlisted, self._list(program, at, node))
        self.texts = list(self._numbers)
        self.count = len(self.texts) + int(min(most_unlisted, widest))

    def _list(self, program: ir.Program, at: int, node: ir.Choose) -> int:
        """Returns how many moves there may be that it leaves unlisted."""
        unlisted, offered = 0, Counter(offer.action for offer in node.offers)
        for index, offer in enumerate(node.offers):
            groups = sum(argument.type == WORD for argument in offer.arguments)
            may_read_alike = offered[offer.action] > 1 or groups > 1
            if may_read_alike or _most_moves(offer) > _MOST_LISTED:
                unlisted += _most_moves(offer)
                continue
            self._listed.add((at, index))
            for values in product(*(argument.value.values for argument in offer.arguments)):
                self._numbers.setdefault(compiled(program).write(at, (index, values)), len(self._numbers))
        return unlisted

    def number(self, machine: Machine, moves: Sequence[Move]) -> dict[int, tuple[str, Move]]:
        """The moves with their texts, which all differ, in the order of their numbers."""
        found: dict[int, tuple[str, Move]] = {}
        spare, written = len(self.texts), Counter[str]()
        for move in sorted(moves, key=machine.write):
            text = machine.write(move)
            written[text] += 1
            if (machine.at, move[0]) in self._listed:
                found[self._numbers[text]] = text, move
            else:
                found[spare] = text if written[text] == 1 else f"{text} #{written[text]}", move
                spare += 1
        return dict(sorted(found.items()))


def _most_moves(offer: ir.Offer) -> int:
    ways = math.prod(argument.value.high - argument.value.low + 1 for argument in offer.arguments)
    is_one_range = [binder.source.op for binder in offer.binders] == [Op.RANGE]
    return int(min(ways, limits.RANGE_NUMBERS if is_one_range else limits.MOVES_COUNTED))
