import pytest

from cardproof.engine import session
from cardproof.engine.narration.narrator import narrate
from support.rulesets import bundled_program, tiny_program

DEALING = """
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
"""


def played(program, deal, *moves):
    game = session.start(program, seed=0, deal=deal)
    for move in moves:
        game.play(move)
    return game


def one_action(folder, text):
    return tiny_program(folder, f"{text}{DEALING}    seat(0) chooses act\n    win nobody\n")


def told(game, seat):
    return [line.text for line in narrate(game.program, game.machine.events, seat)]


def test_a_view_has_the_own_hand_and_only_the_size_of_others():
    view = played(bundled_program("thousand"), "9C JC QC KC 10C AC AS").view(0)
    assert view.zones["hand[0]"] == ("9C", "JC", "QC", "KC", "10C", "AC", "AS")
    assert view.zones["hand[1]"] == (None,) * 7
    assert (view.variables["contract"], view.variables["trumps"]) == (100, None)


def test_deals_that_differ_only_out_of_sight_are_one_information_set(tmp_path):
    program = one_action(tmp_path, "action act(p):\n    move all of deck to stock\n")
    games = [played(program, deal, "act") for deal in ("QH KS / JH JS", "QH KS / AH AS", "QS KS / JH JS")]
    assert len({game.view(0) for game in games}) == 2
    assert games[0].view(0) == games[1].view(0)
    assert games[0].view(1) == games[2].view(1)


SECRETS = """\
var noted[player]: card?, private
var bet[player]: number, private
var kept: number, hidden
def everything = deck
def aces = (c for c in everything where c.rank == ace)
"""
# An action's parameter, and its body.
HIDDEN = {
    "a card laid face down": ("card in hand[p]", "move card to stock"),
    "a card shown to its holder": ("card in hand[p]", "show card to p"),
    "a card noted privately": ("card in hand[p]", "noted[p] = card"),
    "a card found through the deck": ("card in (c for c in deck where c in hand[p])", "move card to stock"),
    "a card from either hand": ("card in (c for q in [p, p] for c in hand[q])", "move card to stock"),
    "a secret number": ("n in 0 to 1", "bet[p] = n"),
    "a secret worked out": ("n in 0 to 1", "let twice = 2 * n + kept\n    kept = twice"),
    "a secret branch": ("n in 0 to 1", "if n == 1:\n        kept = 5"),
}
OPEN = {
    "a card laid face up": ("card in hand[p]", "move card to table"),
    "a card given to the viewer": ("card in hand[p]", "move card to hand[left(p)]"),
    "a card shown": ("card in hand[p]", "show card"),
    "a card named": ("card in deck where card.rank == ace", "shuffle stock"),
    "a card named through a def": ("card in aces", "shuffle stock"),
    "a card named in brackets": ("card in (deck) where card.rank == ace", "shuffle stock"),
    "a number": ("n in 0 to 1", "shuffle stock"),
    "a number beside a secret": ("n in 0 to 1", "kept += 1"),
}


@pytest.mark.parametrize("case", [*HIDDEN, *OPEN])
def test_whether_the_other_seat_sees_an_argument(tmp_path, case):
    parameter, body = (HIDDEN | OPEN)[case]
    program = one_action(tmp_path, f"{SECRETS}action act(p, {parameter}):\n    {body}\n")
    moves = played(program, "QH KS / JH JS").legal_moves
    first, second = (played(program, "QH KS / JH JS", move) for move in moves)
    assert first.view(0) != second.view(0)
    assert (first.view(1) == second.view(1)) == (case in HIDDEN)
    assert (told(first, 1) == told(second, 1)) == (case in HIDDEN)
    assert ("0 act ?" if case in HIDDEN else f"0 {moves[0]}") in first.view(1).log


def test_a_log_only_grows():
    game = session.start(bundled_program("thousand"), seed=2)
    logs = []
    for _ in range(40):
        logs.append(game.view(1).log)
        game.play_bot()
    assert all(logs[-1][: len(log)] == log for log in logs)
    assert len(set(logs)) == 40


def test_each_copy_of_a_card_has_a_zone_of_its_own_in_a_view(tmp_path):
    rules = """
        replace pack 2 of tiny in stock
        zone beneath[card]: set, public
        main:
            move top of stock to beneath[top of stock]
            win nobody
    """
    view = played(tiny_program(tmp_path, rules), None).view(0)
    lowest = view.log[0].split()[1]
    assert (view.zones[f"beneath[{lowest}]"], view.zones[f"beneath[{lowest}]#2"]) == ((lowest,), ())
