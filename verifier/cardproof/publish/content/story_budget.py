"""Keeps a page light however many games it tells. The saved game beside each is always whole."""

from collections.abc import Sequence
from dataclasses import replace

from cardproof.publish.content.rulebook import Beat, Frame, Guarantee, Story

# For all the games of a page, in bytes, roughly.
_BUDGET = 160_000
# What a line takes beside its words: its tag, and the change of position. And what one of its cards takes.
_LINE, _CARD = 55, 8
# The cards of an account are drawn in the page itself.
_DRAWN_CARD = 170
_FEWEST_LINES = 6


def within_budget(guarantees: Sequence[Guarantee]) -> tuple[Guarantee, ...]:
    """The longest games give way first."""
    stories = [guarantee.story for guarantee in guarantees if guarantee.story]
    most = max((len(story.frames) for story in stories), default=0)
    while most > _FEWEST_LINES and sum(_size(abridged(story, most)) for story in stories) > _BUDGET:
        most = most * 9 // 10
    return tuple(replace(g, story=abridged(g.story, most)) if g.story else g for g in guarantees)


def abridged(story: Story, most: int) -> Story:
    """About `most` lines: the start, a gap in which the position catches up, and the end."""
    frames, half = story.frames, most // 2
    if len(frames) <= most + 2:
        return story
    left_out = frames[half:-half]
    gap = Frame(
        Beat("gap", ("… the middle of the game is left out; the saved game has it all …",)),
        {zone: cards for frame in left_out for zone, cards in frame.zones.items()},
        {name: value for frame in left_out for name, value in frame.values.items()},
    )
    headings = [Frame(frame.beat, {}, {}) for frame in left_out if frame.beat.kind == "step"]
    return replace(story, frames=(*frames[:half], gap, *headings[-1:], *frames[-half:]))


def _size(story: Story) -> int:
    played = sum(_line_size(frame.beat, _CARD) for frame in story.frames)
    return played + sum(_line_size(beat, _DRAWN_CARD) for beat in story.account)


def _line_size(beat: Beat, card: int) -> int:
    sizes = (len(part.encode(errors="replace")) if isinstance(part, str) else card for part in beat.parts)
    return _LINE + sum(sizes)
