import re
from textwrap import dedent

from cardproof.engine import session
from cardproof.engine.events import Chose
from cardproof.engine.narration.narrator import abridge, narrate
from support.rulesets import bundled_program, tiny_program

RULES = """
game "Two Tricks"
use packs, tricks
players 2
pack tiny: jack to ace in [hearts, spades]
pack tiny in stock
zone stock: pile, hidden
var score[player]: number = 0
var stake: number = 0
action bid(p, n in 1 to 3):
    stake = n
action give(p, card in hand[p]):
    move card to hand[left(p)]
step dealing:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    show top of stock
    trumps = (top of stock).suit
step bargaining:
    seat(0) chooses bid
    seat(0) chooses give
    seat(1) chooses give
main:
    dealing
    bargaining
    while count(hand[0]) > 0:
        trick
    score[leader] += stake
    win leader
"""
MOVES = "bid 2", "give JH", "give QS", "play AH", "play JH", "play QS", "play KS"


def two_tricks(folder):
    game = session.start(tiny_program(folder, RULES), seed=0, deal="AH JH / KS QS / KH")
    for move in MOVES:
        game.play(move)
    return game


def text(lines):
    return "".join(f"{'  ' * line.depth}{line.text}\n" for line in lines)


def test_a_whole_game(tmp_path):
    game = two_tricks(tmp_path)
    assert text(narrate(game.program, game.machine.events)) == dedent("""\
        Dealing
          The pack is shuffled
          Seat 0 is dealt JH AH
          Seat 1 is dealt QS KS
          Everyone sees KH
          Trump suit: hearts
        Bargaining
          Seat 0: bid 2
          Seat 0: give JH to seat 1
          Seat 1: give QS to seat 0
        Trick 1
          Seat 0: play AH
          Seat 1: play JH
          Seat 0 takes AH JH
        Trick 2
          Seat 0: play QS
          Seat 1: play KS
          Seat 1 takes QS KS
        Seat 1's score: 2 (+2)
        """)


def test_lines_point_at_their_rule_and_their_events(tmp_path):
    game = two_tricks(tmp_path)
    events = game.machine.events
    lines = narrate(game.program, events)
    assert [line.event for line in lines] == sorted(line.event for line in lines)
    assert lines[-1].span.text.strip() == "score[leader] += stake"
    moves = [line for line in lines if line.kind == "move"]
    for number, line in enumerate(moves, 1):
        assert sum(isinstance(event, Chose) for event in events[: line.event + 1]) == number


def test_a_story_may_stop_at_any_event(tmp_path):
    game = two_tricks(tmp_path)
    for count in range(len(game.machine.events)):
        assert all(line.event < count for line in narrate(game.program, game.machine.events[:count], 1))


def test_a_seat_is_told_no_card_that_its_log_lacks():
    game = session.start(bundled_program("thousand"), seed=1)
    for _ in range(14):
        game.play_bot()
        for seat in range(3):
            story = text(narrate(game.program, game.machine.events, seat))
            named = set(re.findall(r"\b(?:9|10|[JQKA])[CDHS]\b", story))
            assert 7 <= len(named) < 24
            assert named <= set(" ".join(game.view(seat).log).split())


def test_abridging_keeps_both_ends_and_the_headings_of_the_last(tmp_path):
    game = two_tricks(tmp_path)
    assert text(abridge(narrate(game.program, game.machine.events), 4)) == dedent("""\
        Dealing
          The pack is shuffled
        … 14 lines left out …
        Trick 2
          Seat 1 takes QS KS
        Seat 1's score: 2 (+2)
        """)
