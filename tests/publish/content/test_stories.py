import pytest

from cardproof.check.loader import load
from cardproof.engine.game import Game
from cardproof.ir.configure import configure
from cardproof.prove.results import Exhibit
from cardproof.publish.content.stories import story
from support.deciding import results_for
from support.rulesets import bundled_program, write_rules


@pytest.mark.parametrize("name", ["war", "rote-neun", "thousand"])
def test_the_frames_add_up_to_the_position_that_the_game_reached(name):
    program = bundled_program(name)
    game = Game(program, seed=3, max_steps=400)
    game.play_out()
    exhibit = Exhibit(game.record, len(game.machine.events), "So it ends.", program.nodes[0].span)

    frames = story(program.setup, exhibit, "").frames

    zones = {zone: cards for frame in frames for zone, cards in frame.zones.items()}
    for number, zone in enumerate(program.zones):
        cards = zones[number] if zone.ordered else tuple(sorted(zones[number]))
        assert cards == game.machine.cards_in(number)
    assert frames[-1].beat.parts == ("So it ends.",)
    assert len(frames) < 320


def test_an_account_speaks_to_a_reader_and_quotes_no_program(tmp_path):
    write_rules(tmp_path, "var n: number\nstep turn:\n    n += 0\nmain:\n    turn\n    win 0\n", "tiny")
    house = 'variant "House" of tiny\nafter turn:\n    n = 1\n    n = 5 / (n - 1)\n'
    ruleset = load(write_rules(tmp_path, house, "house"))
    (result,) = results_for(ruleset, "no_errors")

    told = ["".join(beat.parts) for beat in story(configure(ruleset), result.exhibit, "").account]

    assert told[:2] == [
        "The house rule after “turn” raises n from 0 to 1.",
        "The house rule after “turn” applies.",
    ]
    assert told[2].startswith("It cannot go on") and "`" not in told[2]
