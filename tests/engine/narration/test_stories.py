"""What a story leaves out, and what it must not get wrong."""

from cardproof.check.loader import load
from cardproof.engine.examples import play_example
from cardproof.engine.narration.story import tell_until
from cardproof.engine.record import Record
from cardproof.publish.content.examples import example
from support.deciding import program_with
from support.rulesets import write_rules


def told(folder, rules, *moves):
    story = tell_until(program_with(folder, rules), Record((), moves), 100, None, 100)
    return [line.text for line in story.lines]


def test_a_declined_offer_is_no_part_of_a_story(tmp_path):
    rules = "action knock(p):\n    win p\nmain:\n    0 may knock\n    1 may knock\n"
    assert told(tmp_path, rules, "decline", "knock") == ["Seat 1: knock"]


def test_a_card_that_was_only_shown_is_not_face_up(tmp_path):
    rules = "main:\n    show AS\n    move AS to hand[0]\n    move KS to hand[1] face up\n"
    assert told(tmp_path, rules) == [
        "Seat 0 takes AS from the stock, for all to see",
        "Seat 1 takes KS face up from the stock",
    ]


def test_cards_are_put_aside(tmp_path):
    rules = "zone aside: set, hidden\nmain:\n    move AS to hand[0]\n    move AS to aside\n"
    assert told(tmp_path, rules)[-1] == "Seat 0 puts AS aside"


def test_the_set_up_of_an_example_is_not_play(tmp_path):
    rules = """
var score[player]: number = 0
main:
    score[0] += 100
example "Home":
    given score[0] = 900
    expect all(score[p] <= 1000 for p in seats)
"""
    ruleset = load(write_rules(tmp_path, rules))
    source = ruleset.examples["Home"]
    shown = example(None, source, play_example(ruleset, source))
    assert ["".join(beat.parts) for beat in shown.beats] == [
        "Seat 0's score: 1000 (+100)",
        "Every player's score is at most 1000.",
    ]
