import pytest

from cardproof.engine.game import Game
from cardproof.prove.results import Exhibit
from cardproof.publish.content.stories import story
from support.rulesets import bundled_program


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
