"""The library of poker hands, against the published counts (OEIS A002761, A002879) and a plain evaluator.

A card is a number here: four times its rank, from 0 for a two, plus its suit.
"""

import random
from collections import Counter
from itertools import combinations, combinations_with_replacement, pairwise
from math import comb, prod

import pytest

from cardproof.engine.game import Game
from support.command import LONG, cardproof, long_test
from support.rulesets import tiny_program, write_rules

RANKS, SUITS = range(13), 4
# From high card up to straight flush.
PUBLISHED = {
    5: [1302540, 1098240, 123552, 54912, 10200, 5108, 3744, 624, 40],
    7: [23294460, 58627800, 31433400, 6461620, 6180020, 4047644, 3473184, 224848, 41584],
}
STRAIGHT, FLUSH, STRAIGHT_FLUSH = 4, 5, 8
BY_SHAPE = {(1, 1, 1, 1, 1): 0, (2, 1, 1, 1): 1, (2, 2, 1): 2, (3, 1, 1): 3, (3, 2): 6, (4, 1): 7}

TABLE = """
game "Hands"
use packs, poker
pack french52 in stock
zone stock: pile, hidden
"""


def judge(folder, size, expression):
    """A function that gives the value of the expression, for the cards in `hand`."""
    rules = f"""{TABLE}
players 1
zone hand: set, public
var score[player]: number = 0
main:
    shuffle stock
    deal {size} from stock to hand
    score[0] = {expression}
    win 0
"""
    program = tiny_program(folder, rules)

    def value(cards):
        order = (*cards, *(card for card in range(program.cards) if card not in cards))
        return Game(program, stacked=[order], record_events=False).scores[0]

    return value


def plain_strength(five):
    held = Counter(card // SUITS for card in five)
    ranks = sorted(held, key=lambda rank: (held[rank], rank), reverse=True)
    if ranks == [12, 3, 2, 1, 0]:
        ranks = [3, 2, 1, 0, -1]
    is_flush = len({card % SUITS for card in five}) == 1
    if len(ranks) == 5 and ranks[0] - ranks[-1] == 4:
        return STRAIGHT_FLUSH if is_flush else STRAIGHT, ranks
    return FLUSH if is_flush else BY_SHAPE[tuple(sorted(held.values(), reverse=True))], ranks


def ways_to_hold_a_flush(held):
    return SUITS * sum(
        prod(comb(SUITS - 1, count - 1 if rank in suited else count) for rank, count in held.items())
        for length in range(5, len(held) + 1)
        for suited in combinations(held, length)
    )


def classes(size):
    """A hand of each class, and how many it stands for.

    Without a flush only the ranks count. With one, in at most seven cards, only those of its suit do.
    """
    for ranks in combinations_with_replacement(RANKS, size):
        held = Counter(ranks)
        if ways := prod(comb(SUITS, count) for count in held.values()):
            cards = [SUITS * rank + place % SUITS for place, rank in enumerate(ranks)]
            yield cards, ways - ways_to_hold_a_flush(held)
    for length in range(5, size + 1):
        others = list(range(1, 1 + size - length))
        for ranks in combinations(RANKS, length):
            yield [SUITS * rank for rank in ranks] + others, SUITS * comb(39, size - length)


@pytest.mark.parametrize(("size", "five"), [(5, "hand"), pytest.param(7, "best_five(hand)", marks=long_test)])
def test_the_published_counts_by_classes(tmp_path, size, five):
    category, counts = judge(tmp_path, size, f"number(category({five}))"), Counter()
    for cards, ways in classes(size):
        counts[category(cards)] += ways
    assert [counts[n] for n in sorted(counts)] == PUBLISHED[size]


@long_test
def test_the_published_counts_hand_by_hand(tmp_path):
    rules = f"""{TABLE}
players 9
var score[player]: number = 0
main:
    for p in seats:
        score[p] = count(g for g in 5 of stock where number(category(g)) == number(p))
    win 0
"""
    report = cardproof("simulate", write_rules(tmp_path, rules), "--games", 1, "--json").json
    assert [seat["mean"] for seat in report["scores"]] == PUBLISHED[5]


def assert_same_order(hands, value, strength):
    ranked = sorted((strength(cards), value(cards), cards) for cards in hands)
    for lower, higher in pairwise(ranked):
        assert lower[1] == higher[1] if lower[0] == higher[0] else lower[1] < higher[1], (lower, higher)


def test_five_cards_rank_as_a_plain_evaluator_has_it(tmp_path):
    hands = sorted((cards for cards, _ in classes(5)), key=plain_strength)
    assert len(hands) == 7462
    if not LONG:
        # Mistakes show where one category meets the next, and every wheel stands there.
        edges = [pair for pair in pairwise(hands) if len({plain_strength(cards)[0] for cards in pair}) == 2]
        hands = [*hands[::29], *(cards for pair in edges for cards in pair)]
    assert_same_order(hands, judge(tmp_path, 5, "hand_value(hand)"), plain_strength)


def test_the_best_five_of_seven(tmp_path):
    chance = random.Random(7)
    # Few ranks or few suits, so that the better hands come often.
    packs = [range(52), range(24), [*range(16), *range(48, 52)], range(0, 52, 2)]
    hands = [chance.sample(pack, 7) for pack in packs for _ in range(2_000 if LONG else 15)]
    value = judge(tmp_path, 7, "hand_value(hand)")
    assert_same_order(hands, value, lambda cards: max(map(plain_strength, combinations(cards, 5))))
