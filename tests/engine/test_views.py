import pytest

from cardproof.engine import sittings
from cardproof.engine.narration import narrate
from support.rulesets import bundled_program, tiny_program

DEALING = """
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
"""


def played(program, deal, *moves):
    game = sittings.start(program, seed=0, deal=deal)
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


HIDDEN = {
    "a card laid face down": "action act(p, card in hand[p]):\n    move card to stock\n",
    "a card shown to its holder": "action act(p, card in hand[p]):\n    show card to p\n",
    "a card noted privately": "var kept[player]: card?, private\naction act(p, card in hand[p]):\n    kept[p] = card\n",
    "a secret number": "var kept[player]: number, private\naction act(p, n in 0 to 1):\n    kept[p] = n\n",
    "a secret worked out": (
        "var kept: number, hidden\naction act(p, n in 0 to 1):\n    let twice = 2 * n + kept\n    kept = twice\n"
    ),
    "a secret branch": "var kept: bool, hidden\naction act(p, n in 0 to 1):\n    if n == 1:\n        kept = true\n",
}
OPEN = {
    "a card laid face up": "action act(p, card in hand[p]):\n    move card to table\n",
    "a card given to the viewer": "action act(p, card in hand[p]):\n    move card to hand[left(p)]\n",
    "a card shown": "action act(p, card in hand[p]):\n    show card\n",
    "a card named": "action act(p, card in deck where card.rank == ace):\n    shuffle stock\n",
    "a number": "action act(p, n in 0 to 1):\n    shuffle stock\n",
    "a number beside a secret": "var kept: number, hidden\naction act(p, n in 0 to 1):\n    kept += 1\n",
}


@pytest.mark.parametrize("case", [*HIDDEN, *OPEN])
def test_whether_the_other_seat_sees_an_argument(tmp_path, case):
    program = one_action(tmp_path, (HIDDEN | OPEN)[case])
    moves = played(program, "QH KS / JH JS").legal_moves
    first, second = (played(program, "QH KS / JH JS", move) for move in moves)
    assert first.view(0) != second.view(0)
    assert (first.view(1) == second.view(1)) == (case in HIDDEN)
    assert (told(first, 1) == told(second, 1)) == (case in HIDDEN)
    assert ("0 act ?" if case in HIDDEN else f"0 {moves[0]}") in first.view(1).log


def test_a_log_only_grows():
    game = sittings.start(bundled_program("thousand"), seed=2)
    logs = []
    for _ in range(40):
        logs.append(game.view(1).log)
        game.play_bot()
    assert all(logs[-1][: len(log)] == log for log in logs)
    assert len(set(logs)) == 40


def test_a_bot_that_may_not_peek_ignores_advice_about_hidden_cards(tmp_path):
    rules = """\
action act(p, n in 0 to 1):
    shuffle stock
advice cheat on act(p, n):
    must: n == (1 if AS in hand[left(p)] else 0)
"""
    program = one_action(tmp_path, rules)
    deals = "QH KS / JH AS", "QH KS / JH JS"
    assert len({played(program, deal).play_bot() for deal in deals}) == 2
    assert len({played(program, deal).play_bot(may_peek=False) for deal in deals}) == 1
