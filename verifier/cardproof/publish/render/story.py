"""A game to step through: in the page a list of lines and the last position, which the script enlivens."""

import base64
import json
import zlib

from cardproof.publish.content.rulebook import Beat, Face, Holding, Story
from cardproof.publish.render import elements as e
from cardproof.syntax.diagnostics import printable


def story(told: Story, handle: str, **html: str) -> e.Box:
    lines = [_line(frame.beat, told.faces) for frame in told.frames]
    game = e.box(
        "game",
        e.box("beats", *(line for line, _ in lines), tag="ol"),
        e.box("board", *(_holding(zone) for zone in told.zones if zone.cards)),
        **{"data-game": _packed(told, [cards for _, cards in lines])},
    )
    game["classes"].append("no-search")
    return e.box("story", e.line("", handle, tag="summary"), _account(told), game, tag="details", **html)


def _account(told: Story) -> e.Box | None:
    if not told.account:
        return None
    account = e.box(
        "account",
        e.line("label", "In short"),
        e.box("beats", *map(e.beat, told.account), tag="ol"),
        e.line("label", "Move by move"),
    )
    account["classes"].append("no-search")
    return account


def _line(beat: Beat, faces: tuple[Face, ...]) -> tuple[e.Line, list[tuple[int, int]]]:
    """As bare text, which is a tenth of the size. With it, where each card starts, and which it is."""
    text, cards = "", []
    for part in beat.parts:
        if isinstance(part, Face):
            cards.append((len(text), faces.index(part)))
            text += printable(part.rank + part.suit)
        else:
            text += printable(part if isinstance(part, str) else part.text)
    return e.line(f"beat {beat.kind}", text, tag="li"), cards


def _holding(held: Holding) -> e.Box:
    order = " (top first)" if held.ordered and len(held.cards) > 1 else ""
    cards = " ".join(face.rank + face.suit for face in held.cards)
    return e.box("holding", e.line("label", held.label + order), e.line("", cards))


def _packed(told: Story, cards: list[list[tuple[int, int]]]) -> str:
    """JSON, deflated. One position is much like the next."""
    game = {
        "faces": [[printable(text) for text in (face.rank, face.suit, face.name)] for face in told.faces],
        "zones": [[printable(zone.label), zone.ordered, zone.owner] for zone in told.zones],
        "frames": [[f.zones, f.values, places] for f, places in zip(told.frames, cards, strict=True)],
    }
    return base64.b64encode(zlib.compress(json.dumps(game, separators=(",", ":")).encode())).decode()
