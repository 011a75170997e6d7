"""The tree gives each seat's knowledge the probability that listing every order of every shuffle gives it."""

import random
from collections import Counter
from fractions import Fraction
from itertools import islice, permutations

import pytest

from cardproof.check.loader import load
from cardproof.engine.stepping.state import GameState
from cardproof.engine.views import view_of
from cardproof.ir import program as ir
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.openspiel import actions
from cardproof.openspiel.information import information_state
from cardproof.openspiel.tree import Tree
from cardproof.syntax.diagnostics import CardproofError
from support.command import LONG
from support.random_games import FEATURES, random_game
from support.rulesets import write_rules

TABLE = """\
game "Small"
use packs
players 2
pack small: {pack}
pack small in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone row[player]: pile, private
zone down: set, hidden
zone table: pile, public
zone dummy: pile, seen by seats if opened else []
var noted[card]: number
var opened: bool = false
var score[player]: number
action lay(p, c in hand[p]):
    move c to table
action hide(p, c in hand[p]):
    move c to down
action both(p, cs in 1 to 2 of hand[p]):
    move all of cs to table
action steal(p, blind c in row[1]):
    move c to hand[p]
action peek(p, c in down):
    score[p] += c.order
main:
    shuffle stock
"""
FOUR, COPIES = "[king, ace] in [hearts, spades]", "2 of king in [spades], ace in [hearts, spades]"
DEAL = "deal 1 from stock to hand[p] for p in seats"
GAMES = {
    "the whole pack is dealt": "deal 2 from stock to hand[p] for p in seats; 0 chooses lay; 1 may both",
    "the top is shown": f"{DEAL}; show top of stock to 1; 0 may lay",
    "a named card is shown": f"{DEAL}; show AH; 0 may lay",
    "a card is turned up": f"{DEAL}; turn top of stock face up; 0 may lay",
    "a named card is turned up": "deal 2 from stock to down; turn AS face up",
    "a face-up card shows its place": "move AS to stock face up; move AH to down; move AS under stock; "
    "move all of (c for c in deck where c == AS or c == stock[0]) to row[1]",
    "a value is told": f"{DEAL}; tell (top of stock).rank to 0; 1 may lay",
    "a pile is told of": f"{DEAL}; tell c.suit == hearts for c in stock",
    "a zone is opened": f"deal 1 from stock to dummy; {DEAL}; 0 may lay; opened = true; 1 may lay",
    "a seen card is mixed back": f"{DEAL}; move all of hand[0] to stock; shuffle stock; "
    "deal 1 from stock to table",
    "the pack is gathered in the open": "deal 2 from stock to down; move all of deck to table",
    "an open pile is shuffled": "deal 2 from stock to table; shuffle table",
    "both choose at once": f"{DEAL}; together p in seats: p chooses lay or hide",
    "a card is taken blind": "deal 2 from stock to row[1]; 0 chooses steal",
    "an item is listed twice": "let n = random n in [1, 2, 2]; tell n; move (random c in stock) to hand[0]",
    "the moves give cards away": "deal 2 from stock to down; 0 chooses peek; 0 may lay",
}
MOST_MOVES = 3


class TooLarge(Exception):
    pass


def listed(program, most):
    """With whole shuffles and recorded events: each decision and end, with its probability."""
    pending = [(GameState(program, record_events=True), (), Fraction(1))]
    for _ in range(most):
        if not pending:
            return
        state, offers, chance = pending.pop()
        node, ways = state.advance(), []
        if isinstance(node, ir.Head):
            pending.append((state, offers, chance))
        elif isinstance(node, ir.Shuffle):
            ways = [(GameState.arrange, order) for order in islice(permutations(state.pile), most)]
        elif isinstance(node, ir.Choose) and (
            node.is_chance or len(offers) < MOST_MOVES or not state.moves()
        ):
            ways = [(GameState.choose, move) for move in state.moves() or [None]]
            if state.moves() and not node.is_chance:
                offers += ((state.machine.mover(), sorted(map(state.machine.write, state.moves()))),)
                yield state.machine, offers, chance
        else:
            yield state.machine, offers, chance
        for apply, way in ways:
            pending.append((state.copy(), offers, chance / len(ways)))
            apply(pending[-1][0], way)
    raise TooLarge


def reached(tree, node, chance=Fraction(1)):
    if not node.is_chance:
        yield node, chance
    total = sum(branch.weight for branch in node.branches.values())
    limit = tree.actions.most_outcomes if node.is_chance else tree.actions.count
    assert list(node.branches) == sorted(set(node.branches) & set(range(limit)))
    for action, branch in node.branches.items():
        yield from reached(tree, node.child(action), chance * Fraction(branch.weight, total))


def in_any_order(text):
    seen, *offers = text.split("\noffered: ")
    return seen, *(tuple(sorted(move.partition(" #")[0] for move in line.split(", "))) for line in offers)


def assert_same_knowledge(program, most=5_000):
    seats, wanted, views = range(program.players), Counter(), {}
    for machine, offers, chance in listed(program, most):
        own = [[", ".join(moves) for chooser, moves in offers if chooser == seat] for seat in seats]
        known = tuple(in_any_order(information_state(machine, seat, own[seat])) for seat in seats)
        wanted[known] += chance
        # Whatever a view shows, the information state has.
        assert views.setdefault(known[0], view_of(machine, 0)) == view_of(machine, 0)
    tree, found = Tree(program, None, MOST_MOVES, timeout=0), Counter()
    for node, chance in reached(tree, tree.root):
        found[tuple(in_any_order(node.information_state(seat)) for seat in seats)] += chance
    assert found == wanted


def lowered(folder, text):
    return lower(configure(load(write_rules(folder, text))))


def small(folder, body, pack=FOUR):
    return lowered(folder, TABLE.format(pack=pack) + "".join(f"    {line}\n" for line in body.split("; ")))


@pytest.mark.parametrize("pack", [FOUR, COPIES] if LONG else [FOUR])
@pytest.mark.parametrize("name", GAMES)
def test_each_seat_knows_what_it_would_after_whole_shuffles(tmp_path, name, pack):
    assert_same_knowledge(small(tmp_path, GAMES[name], pack))


def test_so_it_does_with_copies_and_unlisted_moves(tmp_path, monkeypatch):
    monkeypatch.setattr(actions, "_MOST_LISTED", 4)
    assert_same_knowledge(
        small(tmp_path, "deal 2 from stock to hand[0]; noted[stock[0]] = 1; 0 chooses both or lay", COPIES)
    )


def test_so_it_does_in_generated_games(tmp_path):
    compared, seeds = 0, 600 if LONG else 6
    for seed in range(seeds):
        try:
            assert_same_knowledge(lowered(tmp_path, random_game(random.Random(seed), FEATURES)), most=600)
            compared += 1
        except (CardproofError, TooLarge):
            continue
    assert compared >= seeds // 6


def test_a_card_is_drawn_only_once_it_is_seen(tmp_path):
    tree = Tree(small(tmp_path, f"deal 2 from stock to down; {DEAL}"), None, None, timeout=0)
    assert [chance for _, chance in reached(tree, tree.root)] == [Fraction(1, 12)] * 12
    assert tree.root.child(0).information_state(1) == "seat 1"


def test_a_sealed_move_is_kept_from_the_next_to_choose(tmp_path):
    tree = Tree(small(tmp_path, GAMES["both choose at once"]), None, None, timeout=0)
    first = tree.root.child(0).child(1)
    later = [first.child(action) for action in first.branches]
    assert [len({node.information_state(seat) for node in later}) for seat in (0, 1)] == [2, 1]
