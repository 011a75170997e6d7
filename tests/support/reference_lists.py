"""Lists that are made of other lists, by brute force: sums, groups and splits."""

from itertools import combinations

from cardproof.check import types
from cardproof.syntax import tree


def as_group(game, node, env):
    return sorted({int(card) for card in game.converted(node, types.CARDS, env)})


def groups(game, node, env):
    cards = as_group(game, node.cards, env)
    sizes = game.items(node.count, env)
    return [[*group] for size in sizes if size >= 0 for group in combinations(cards, size)]


def split(game, binding, env):
    def worth(group):
        if not binding.keys:
            return len(group)
        (key,) = binding.keys
        value = game.value(key.value, {**env, binding.name: group})
        return -value if key.lowest else value

    allowed = [group for group in groups(game, binding.source, env) if group]
    worths = {tuple(group): worth(group) for group in allowed if game.meets(binding, group, env)}
    ways = every_split(as_group(game, binding.source.cards, env), worths)
    return [[*group] for group in max(ways, key=lambda way: sum(worths[group] for group in way))]


def every_split(cards, allowed):
    """Every way, those that win ties first."""
    if not cards:
        yield []
        return
    for group in allowed:
        if cards[0] in group and all(card in cards for card in group):
            rest = [card for card in cards if card not in group]
            yield from ([group, *way] for way in every_split(rest, allowed))
    yield from every_split(cards[1:], allowed)


def combined(game, node: tree.Binary, env):
    """`+` or `-`."""
    left, right = game.items(node.left, env), game.items(node.right, env)
    if game.rules.types[node] != types.CARDS:
        return left + right
    if node.operator == "+":
        return [*dict.fromkeys(int(card) for card in left + right if card is not None)]
    taken = [card for item in right for card in (item if isinstance(item, list) else [item])]
    return [card for card in left if card is not None and not any(game.same(card, x) for x in taken)]
