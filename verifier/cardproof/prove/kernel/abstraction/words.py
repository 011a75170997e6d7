"""Groups in slots. A word is an unknown of which the model remembers what group it was taken from."""

from cardproof.ir import build as b
from cardproof.ir.expr import WORD_BITS, Expr, Op
from cardproof.prove.kernel.abstraction.groups import Group, Listed, Part, either
from cardproof.prove.kernel.abstraction.room import Room


def word(group: Group, e: Expr) -> Expr:
    """The term for `e`, which is a WORD of that group."""
    term = group.room.facts.fresh("word", e.low, e.high)
    group.room.words[term] = group, e.data[0]
    return term


def stored(room: Room, words: tuple[Expr, ...]) -> Group:
    """The group with these words."""
    key = ("stored", words)
    if key not in room.derived:
        room.derived[key] = _traced(room, words) or Part(room, room.cards)
    return room.derived[key]


def _traced(room: Room, words: tuple[Expr, ...]) -> Group | None:
    if all(each.is_const for each in words):
        mask = sum(each.data << (index * WORD_BITS) for index, each in enumerate(words))
        return Listed(
            room, [(b.const(mask >> number & 1), card) for number, card in enumerate(room.facts.pack)]
        )
    if merged := next((each for each in words if each.op is Op.ITE), None):
        condition = merged.args[0]
        then, otherwise = (
            tuple(x.args[side] if x.op is Op.ITE and x.args[0] is condition else x for x in words)
            for side in (1, 2)
        )
        return either(condition, stored(room, then), stored(room, otherwise))
    group = room.words[words[0]][0] if words[0] in room.words else None
    is_whole = all(room.words.get(each) == (group, index) for index, each in enumerate(words))
    return group if is_whole else None
