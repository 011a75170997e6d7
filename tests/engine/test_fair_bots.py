"""A bot's move follows from what its seat sees, in both engines."""

import pytest

from cardproof.engine import session
from cardproof.engine.peeking import peeking_advice, peeks
from cardproof.ir import program as ir
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from support.command import cardproof
from support.engines import compare
from support.rulesets import tiny_program, write_rules
from support.shipped import GAMES, VARIANTS, shipped

TABLE = """\
var secret: bool = false, hidden
var own[player]: bool = false, private
action say(p, n in 0 to 1):
    shuffle stock
action lay(p, card in hand[p]):
    move card to table
action lay_two(p, cards in 1 to 2 of hand[p]):
    shuffle stock
action knock(p):
    shuffle stock
action tell(p, hint: bool, n in 0 to 1):
    shuffle stock
action name(p, hint: card, n in 0 to 1):
    shuffle stock
{advice}
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    secret = AS in stock
    for p in seats:
        own[p] = AS in hand[p]
    for round in 1 to 2:
        let p = seat(round mod 2)
        let known = AS in hand[p]
        let unknown = AS in stock
        let next_card = top of stock
        let held = best c in hand[p] by c.order
        p chooses {choice}
    win nobody
"""


def saying(condition):
    return f"advice tip on say(p, n):\n    must: (n == 1) == ({condition})", "say"


def telling(hint):
    return "advice tip on tell(p, hint, n):\n    must: (n == 1) == hint", f"tell({hint})"


def naming(card):
    return "advice tip on name(p, hint, n):\n    must: (n == 1) == (hint.rank == ace)", f"name({card})"


PEEKING = {
    "another's hand": saying("AS in hand[left(p)]"),
    "a sum over another's hand": saying("any(c.rank == ace for c in hand[left(p)])"),
    "the top of a hidden pile": saying("(top of stock).rank >= king"),
    "the order of a hidden pile": saying("(first c in stock where c.rank >= king).suit == hearts"),
    "a hidden variable": saying("secret"),
    "another's variable": saying("own[left(p)]"),
    "what another can do": saying("left(p) can lay(AS)"),
    "a hidden value passed on": telling("secret"),
    "a local with a hidden value": telling("unknown"),
    "a hidden card by name": naming("next_card"),
    "one card": ("advice tip on lay(p, card):\n    must: (card.suit == spades) == secret", "lay"),
    "several cards": (
        "advice tip on lay_two(p, cards):\n    if able: all(c.suit == (top of stock).suit for c in cards)",
        "lay_two",
    ),
    "no argument": ("advice tip on knock(p):\n    must: AS in stock", "knock or say"),
}
FAIR = {
    "the own hand": saying("AS in hand[p]"),
    "the own variable": saying("own[p]"),
    "the size of a hidden zone": saying("count(hand[left(p)]) == 2 and AS in hand[p]"),
    "the order of an open pile": saying("(first c in table) == none and AS in hand[p]"),
    "a local with a known value": telling("known"),
    "a card in hand by name": naming("held"),
}
# Card counting: it names unseen zones, but asks only what follows from the seen ones.
COUNTING = saying("not (AS in stock or AS in hand[left(p)])")


def rules(case):
    advice, choice = case
    return TABLE.format(advice=advice, choice=choice)


def advised_by_view(program):
    """For each view of the first mover: the different lists of moves that the advice leaves."""
    found = {}
    for seed in range(150):
        game = session.start(program, seed)
        view, machine = game.view(game.player), game.machine
        seen = view.zones[f"hand[{game.player}]"], tuple(view.variables.items())
        found.setdefault(seen, set()).add(tuple(map(machine.write, game.state.advised(game.state.moves()))))
    return found


@pytest.mark.parametrize("name", PEEKING)
def test_advice_learns_nothing_that_is_hidden(tmp_path, name):
    program = tiny_program(tmp_path, rules(PEEKING[name]))
    assert {len(lists) for lists in advised_by_view(program).values()} == {1}
    assert compare(program, 30) == {"FINISHED": 30}


@pytest.mark.parametrize("name", FAIR)
def test_advice_about_what_is_seen_is_followed_without_a_guess(tmp_path, name):
    program = tiny_program(tmp_path, rules(FAIR[name]))
    assert len(set.union(*advised_by_view(program).values())) == 2
    assert not any(peeks(program).values())


def test_advice_may_count_cards(tmp_path):
    program = tiny_program(tmp_path, rules(COUNTING))
    for (hand, _), lists in advised_by_view(program).items():
        assert lists == {("say 1",) if "AS" in hand else ("say 0",)}
    assert compare(program, 30) == {"FINISHED": 30}


def test_a_hidden_card_is_known_once_it_is_drawn(tmp_path):
    drawing = rules(naming("next_card")).replace(
        "        p chooses", "        move next_card to hand[p]\n        p chooses"
    )
    program = tiny_program(tmp_path, drawing)
    for drawn, move in (("AS", "name 1"), ("KS", "name 0")):
        assert session.start(program, 0, f"JH QH / JS QS / {drawn}").play_bot() == move
    assert peeking_advice(program) == []
    assert compare(program, 30) == {"FINISHED": 30}


@pytest.mark.parametrize("name", GAMES + VARIANTS)
def test_bundled_advice_needs_no_guess(name):
    program = lower(configure(shipped(name)))
    choices = [at for at, node in enumerate(program.nodes) if isinstance(node, ir.Choose)]
    assert peeking_advice(program) == []
    # Which cards of a hidden zone are face up is known only in play.
    assert program.sides or not any(peeks(program)[at] for at in choices)


@pytest.mark.parametrize("command", [["run"], ["simulate", "--games", 2]])
def test_the_author_is_told(tmp_path, command):
    path = write_rules(tmp_path, rules(PEEKING["another's hand"]))
    assert "the advice `tip` may ask about what its player cannot see" in cardproof(*command, path).stderr
    assert cardproof(*command, path, "--bot", "uniform").stderr == ""


@pytest.mark.parametrize(
    "name", ["one card", "several cards", "a hidden card by name", "the order of a hidden pile"]
)
def test_both_engines_guess_alike_in_a_large_pack_with_copies(tmp_path, name):
    program = tiny_program(tmp_path, f"replace pack 9 of tiny in stock\n{rules(PEEKING[name])}")
    assert compare(program, 30) == {"FINISHED": 30}


def test_a_bot_knows_what_was_said_aloud(tmp_path):
    answering = """\
action ask(p, wanted in 0 to 1):
    left(p) chooses answer(wanted)
action answer(p, wanted: number, n in 0 to 1):
    win p
advice agree on answer(p, wanted, n):
    must: n == wanted
main:
    seat(0) chooses ask
"""
    program = tiny_program(tmp_path, answering)
    for number in (0, 1):
        game = session.start(program, seed=0)
        game.play(f"ask {number}")
        assert game.play_bot() == f"answer {number}"
    assert peeking_advice(program) == []
