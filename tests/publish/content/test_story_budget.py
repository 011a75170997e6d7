"""A page stays light however many games it tells."""

from dataclasses import make_dataclass

from cardproof.publish.content.rulebook import Beat, Frame, Story
from cardproof.publish.content.story_budget import within_budget

Told = make_dataclass("Told", ["story"])


def told(lines):
    beat = Beat("move", ("Seat 0 lays a card, and draws another.",))
    frames = (
        Frame(beat, {line % 7: (line,)}, {f"count {line % 5}": str(line)} if line < 200 else {})
        for line in range(lines)
    )
    return Told(Story("2 players", (), (), tuple(frames)))


def last_position(story):
    zones = {zone: cards for frame in story.frames for zone, cards in frame.zones.items()}
    return zones, {name: value for frame in story.frames for name, value in frame.values.items()}


def test_long_games_give_way_and_end_in_the_same_position():
    short, long = told(20), told(300)
    assert within_budget([short, long]) == (short, long)
    kept, *cut = within_budget([short, *[long] * 40])
    assert kept == short
    assert sum(len(other.story.frames) for other in cut) < 2500
    assert [frame.beat.kind for frame in cut[0].story.frames].count("gap") == 1
    assert last_position(cut[0].story) == last_position(long.story)
