"""Tells a game as a card player would."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from cardproof.engine.events import Chose, Event, Marked, Moved, Sealed
from cardproof.engine.narration import phrases
from cardproof.engine.narration.happenings import (
    Changes,
    Happening,
    Happenings,
    Transfer,
    without_turn_taking,
)
from cardproof.engine.narration.phrases import Phrase
from cardproof.engine.outline import outline
from cardproof.engine.visibility import UNSEEN, as_seen, is_start_of, offer_of
from cardproof.ir import program as ir
from cardproof.syntax.diagnostics import Span
from cardproof.wording import english
from cardproof.wording.lexicon import Lexicon
from cardproof.wording.moves import worded_move


@dataclass(frozen=True)
class Line:
    """A "step" heads the lines after it that are deeper. `event` is the index of the last event it tells."""

    kind: Literal["step", "move", "effect", "gap"]
    pieces: Phrase
    span: Span
    depth: int
    event: int

    @property
    def text(self) -> str:
        return "".join(map(str, self.pieces))


def narrate(
    program: ir.Program,
    events: Sequence[Event],
    viewer: int | None = None,
    to_move: int | None = None,
    since: int = 0,
) -> list[Line]:
    """With a `viewer`, only what that seat sees. `events` may stop anywhere; a seat may then be `to_move`.

    The first events, up to `since`, only set the position up.
    """
    narrator = _Narrator(program)
    seen = _once_each(events) if viewer is None else as_seen(program, events, viewer)
    for index, event in without_turn_taking(program, seen, to_move):
        if index < since:
            narrator.happenings.take_as_given(event)
        else:
            narrator.take(index, event)
    return narrator.lines()


def _once_each(events: Sequence[Event]) -> Iterator[tuple[int, Event]]:
    """To one who sees everything, a secret move is told when it takes effect, if it ever does."""
    opened = {id(event) for event in events if isinstance(event, Chose)}
    for index, event in enumerate(events):
        if not (isinstance(event, Sealed) and id(event.move) in opened):
            yield index, event


def abridge(lines: Sequence[Line], most: int) -> list[Line]:
    """About `most` lines: the start, a gap, and the end under the headings that it falls within."""
    if len(lines) <= most + 2:
        return list(lines)
    cut, resumed = most // 2, len(lines) - (most + 1) // 2
    while cut and lines[cut - 1].kind == "step":
        cut -= 1
    headings: list[Line] = []
    for line in reversed(lines[cut:resumed]):
        if line.kind == "step" and line.depth < (headings[0] if headings else lines[resumed]).depth:
            headings.insert(0, line)
    words = f"… {english.counted(resumed - cut - len(headings), 'line')} left out …"
    gap = Line("gap", (words,), lines[cut].span, 0, lines[cut].event)
    return [*lines[:cut], gap, *headings, *lines[resumed:]]


@dataclass
class _Move:
    index: int
    chose: Chose | Sealed
    effects: list[tuple[int, Event]] = field(default_factory=list)


@dataclass
class _Scene:
    """One run of a step. `number` counts the runs of a repeating step, and is 0 for any other."""

    index: int
    mark: int
    number: int = 0
    has_choice: bool = False
    parts: list[_Scene | _Move | tuple[int, Event]] = field(default_factory=list)
    runs: Counter[str] = field(default_factory=Counter)

    @property
    def is_a_round_of_play(self) -> bool:
        moving = (part for part in self.parts if not isinstance(part, tuple) or isinstance(part[1], Moved))
        return self.number > 0 and len(list(moving)) > 1


class _Narrator:
    def __init__(self, program: ir.Program) -> None:
        self._program, self._outline = program, outline(program)
        self.happenings = Happenings(program)
        self._root = _Scene(0, 0, has_choice=True)
        self._open: list[_Scene] = []
        # The move whose effects are being gathered, with the step that its action runs as.
        self._move: _Move | None = None
        self._action: int | None = None

    def take(self, index: int, event: Event) -> None:
        within = self._outline.within[event.node]
        while self._open and self._open[-1].mark not in within[: -1 if _starts(event) else None]:
            self._open.pop()
        scene = self._open[-1] if self._open else self._root
        if self._move and self._action is None:
            chose = self._move.chose
            if isinstance(chose, Chose) and is_start_of(offer_of(self._program, chose).action, event):
                self._action = event.node
                return
            self._move = None
        if self._action not in within or event.node in self._outline.repeating:
            self._move = None
        if isinstance(event, Chose | Sealed):
            self._move, self._action = _Move(index, event), None
            scene.parts.append(self._move)
            for each in self._open:
                each.has_choice = True
        elif self._move:
            self._move.effects.append((index, event))
        elif not isinstance(event, Marked):
            scene.parts.append((index, event))
        elif event.starts and len(within) > 1 and event.node not in self._outline.gists:
            scene.runs[event.step] += 1
            number = scene.runs[event.step] if event.node in self._outline.repeating else 0
            self._open.append(_Scene(index, event.node, number))
            scene.parts.append(self._open[-1])

    def lines(self) -> list[Line]:
        for scene in self._open:
            # It will have one if the game is waiting, and its heading should not change once told.
            scene.has_choice = True
        return list(self._tell(self._root, 0))

    def _parts(self, scene: _Scene) -> Iterator[_Scene | _Move | tuple[int, Event]]:
        """The small steps within an automatic one are no stages of the game, and get no heading."""
        for part in scene.parts:
            if isinstance(part, _Scene) and not scene.has_choice and not part.is_a_round_of_play:
                yield from self._parts(part)
            else:
                yield part

    def _tell(self, scene: _Scene, depth: int) -> Iterator[Line]:
        told: list[Happening] = []
        for part in self._parts(scene):
            if isinstance(part, tuple):
                self.happenings.add(told, *part)
                continue
            yield from self._effect_lines(told, depth)
            told = []
            yield from [self._move_line(part, depth)] if isinstance(part, _Move) else self._scene(part, depth)
        yield from self._effect_lines(told, depth)

    def _scene(self, scene: _Scene, depth: int) -> list[Line]:
        lines = list(self._tell(scene, depth + 1))
        title = Lexicon(self._program.setup.ruleset).step(self._outline.name(scene.mark))
        title += f" {scene.number}" if scene.number else ""
        is_waiting = any(scene is other for other in self._open)
        if len(lines) > 1 or (scene.number and scene.has_choice) or (is_waiting and lines):
            span = self._program.nodes[scene.mark].span
            return [Line("step", phrases.capitalised((title,)), span, depth, scene.index), *lines]
        return [Line(line.kind, line.pieces, line.span, depth, line.event) for line in lines]

    def _effect_lines(self, told: list[Happening], depth: int) -> Iterator[Line]:
        for happening in told:
            pieces = phrases.capitalised(self.happenings.phrase(happening))
            yield Line("effect", pieces, self._program.nodes[happening.node].span, depth, happening.event)

    def _sealed_line(self, index: int, sealed: Sealed, depth: int) -> Line:
        if sealed.move is None:
            words = f"Seat {sealed.player} chooses in secret"
            return Line("move", (words,), self._program.nodes[sealed.node].span, depth, index)
        line = self._move_line(_Move(index, sealed.move), depth)
        return replace(line, pieces=(*line.pieces, ", in secret"))

    def _move_line(self, move: _Move, depth: int) -> Line:
        program, chose, events = self._program, move.chose, move.effects
        if isinstance(chose, Sealed):
            return self._sealed_line(move.index, chose, depth)
        arguments = [(value, a.type) for value, a in zip(chose.arguments, chose.about, strict=True)]
        cards = [value for value, type_ in arguments if type_.name == "card"]
        pieces: Phrase = (f"Seat {chose.player}: ", *phrases.move(program, chose))
        wording = worded_move(program.setup.ruleset, offer_of(program, chose).action, len(arguments))
        told: list[Happening] = []
        for index, event in events:
            self.happenings.add(told, index, event)
        effects = []
        for happening in told:
            if isinstance(happening, Transfer) and cards and sorted(happening.cards) == sorted(cards):
                receiver, cards = program.zones[happening.target].owner, []
                if receiver not in (None, chose.player) and not wording:
                    pieces += (f" to seat {receiver}",)
                continue
            if isinstance(happening, Changes):
                # `bid 110` needs no "contract: 110" beside it.
                said = {(value, type_.name) for value, type_ in arguments if value != UNSEEN}
                for slot, (_, new) in list(happening.values.items()):
                    about = program.slots[slot]
                    # Nor does `play 9C` need "has played 9C".
                    is_own_card = (about.card, "card") in said and (new, about.type.name) == (
                        chose.player,
                        "player",
                    )
                    if is_own_card or ((new, about.type.name) in said and about.family != "score"):
                        del happening.values[slot]
            phrase = self.happenings.phrase(happening)
            effects.append(phrases.without_subject(phrase, chose.player))
        if any(effects):
            pieces += (" (", *phrases.joined("; ", filter(None, effects)), ")")
        last = events[-1][0] if events else move.index
        return Line("move", pieces, program.nodes[chose.node].span, depth, last)


def _starts(event: Event) -> bool:
    return isinstance(event, Marked) and event.starts
