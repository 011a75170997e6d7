"""The libraries of poker hands and of betting, mostly in games other than Texas Hold'em."""

import pytest

from cardproof.engine.game import Game
from cardproof.engine.narration.narrator import narrate
from support.command import LONG, cardproof, long_test
from support.rulesets import bundled_program, tiny_program, write_rules

TABLE = """
game "Poker"
use packs, poker, betting
players 2 to 4
pack french52 in stock
zone stock: pile, hidden
zone hand[player]: set, private
claim chips_are_conserved:
    at end: sum(chips[p] for p in seats) == players * starting_chips
"""
THE_END = """\
    paying
    win best p in seats by chips[p]
"""

DRAW = f"""
zone discards: set, hidden
replace def holding(p: player) = hand_value(hand[p])
action exchange(p, cs in 1 to 3 of hand[p]):
    move all of cs to discards
    deal count(cs) from stock to hand[p]
main:
    shuffle stock
    antes(1)
    deal 5 from stock to hand[p] for p in seats
    betting(left(dealer), 2)
    for p in contenders where count(contenders) > 1:
        p may exchange
    betting(left(dealer), 2)
{THE_END}
example "The kicker decides between equal pairs":
    given hand[0] = KC KD 9S 5H 2C, hand[1] = KH KS 9D 5C 3C, chips = 0, stake = 4
    from paying
    expect chips[1] == 8
example "An ante is no bet":
    from main
    expect illegal: fold, call, raise 4
    0 bet 2
    expect pot == 4
"""

STUD = f"""
default limit = fixed_limit
zone up[player]: set, public
replace def holding(p: player) = hand_value(hand[p] + up[p])
step street(smallest: number):
    deal 1 from stock to up[p] for p in contenders
    betting(best p in contenders by hand_strength(up[p]), smallest)
main:
    shuffle stock
    antes(1)
    deal 2 from stock to hand[p] for p in seats
    for n in 1 to 4:
        street(2 if n <= 2 else 4)
    deal 1 from stock to hand[p] for p in contenders
    betting(left(dealer), 4)
{THE_END}
example "A low pair showing speaks before four cards of a straight flush":
    given up[0] = AS KS QS, up[1] = 2C 7D 4H, stock = JS 2D
    from street(4)
    1 check
example "Of three pairs only two count":
    given hand[0] = 9C 9D 8C, up[0] = 8D 7C 7D 2S, hand[1] = 9H 9S 8H, up[1] = 8S 3C 3D 10S
    given chips = 0, stake = 4
    from paying
    expect chips[1] == 8
"""

OMAHA = f"""
default limit = pot_limit
zone board: set, public
replace def holding(p: player) = max([0] + (hand_value(a + b) for a in 2 of hand[p] for b in 3 of board))
main:
    shuffle stock
    blinds(1, 2)
    deal 4 from stock to hand[p] for p in seats
    betting(left(big_blind_seat), 2)
    while count(board) < 5:
        deal (3 if count(board) == 0 else 1) from stock to board
        betting(left(dealer), 2)
{THE_END}
example "One heart makes no flush":
    given hand[0] = AH KC QC 3D, hand[1] = 9C 9D 3S 4S, board = 2H 5H 9H JH 7S, chips = 0, stake = 4
    from paying
    expect chips[1] == 8
"""

# The highest card wins, so that the pots are all there is to it.
POTS = f"""
replace def holding(p: player) = sum(c.order for c in hand[p])
main:
    shuffle stock
    deal 1 from stock to hand[p] for p in seats
    blinds(5, 10)
    betting(left(big_blind_seat), 10)
{THE_END}
example "Each pot has its own winner, and what nobody matched goes back" with players = 4:
    given hand[0] = AS, hand[1] = KS, hand[2] = QS, hand[3] = JS
    given chips = 0, stake[0] = 1, stake[1] = 10, stake[2] = 100, stake[3] = 1000
    from paying
    expect chips[0] == 4 and chips[1] == 27 and chips[2] == 180 and chips[3] == 900
example "A folded stake makes no side pot, and so no second odd chip" with players = 4:
    given hand[0] = AS, hand[1] = AH, folded[2] = true, folded[3] = true, dealer = 0
    given chips = 0, stake[0] = 5, stake[1] = 5, stake[2] = 1, stake[3] = 4
    from paying
    expect chips[0] == 7 and chips[1] == 8
example "A short big blind is called in full" with players = 3:
    given chips[1] = 3
    from blinds(5, 10), betting(2, 10)
    2 call
    expect stake[2] == 10
example "Nobody is asked who has the only chips left and has covered every bet":
    given chips[0] = 3
    from blinds(5, 10), betting(1, 10), paying
    expect chips[0] == 3 and chips[1] == 100
example "Two short all-ins that add up to a raise reopen the betting" with players = 4:
    given chips[1] = 15, chips[2] = 20
    from betting(0, 10)
    0 bet 10
    1 all_in
    2 all_in
    3 call
    expect illegal: raise 29
    0 raise 30
example "The blinds and the deal pass over a player who is out" with players = 4:
    given chips[0] = 0
    from next_deal, blinds(5, 10)
    expect dealer == 1 and stake[2] == 5 and stake[3] == 10
"""

GAMES = pytest.mark.parametrize("rules", [DRAW, STUD, OMAHA, POTS], ids=["draw", "stud", "omaha", "pots"])


@GAMES
def test_the_examples_pass(tmp_path, rules):
    results = cardproof("test", write_rules(tmp_path, TABLE + rules), "--json").json["results"]
    assert [result["passed"] for result in results] == [True] * rules.count("\nexample "), results


@GAMES
def test_games_end_with_all_the_chips(tmp_path, rules):
    program = tiny_program(tmp_path, TABLE + rules, 3, starting_chips=20)
    for seed in range(200 if LONG else 5):
        game = Game(program, seed, record_events=False)
        game.play_out("uniform")
        assert (game.status, sum(game.scores)) == ("finished", 60)


@long_test
@GAMES
def test_the_claims_are_proved(tmp_path, rules):
    assert cardproof("verify", write_rules(tmp_path, TABLE + rules), "--players", 3).status == 0


def test_a_game_without_side_pots_is_found_out(tmp_path):
    one_pot = """
        variant "One pot" of texas-holdem
        replace step awarding(level: number):
            inherited(max(stake[p] for p in seats))
    """
    outcome = cardproof(
        "verify", write_rules(tmp_path, one_pot), "--players=3", "--claim=winnings_are_matched"
    )
    assert (outcome.status, "refuted" in outcome.stdout) == (1, True)


def test_a_showdown_names_the_hands_in_words():
    # Unshuffled, the pack gives both players two twos and puts the threes on the board.
    game = Game(bundled_program("texas-holdem", 2, deals=1), stacked=[tuple(range(52))])
    game.play("all_in")
    game.play("call")
    story = [line.text for line in narrate(game.program, game.machine.events, None)]
    assert {"Seat 0 has a full house", "Seat 1 takes 100 from the pot"} <= set(story)
