"""A recorded game, played again to be told: to its end, or to the moment that matters for a claim."""

from dataclasses import astuple, dataclass

from cardproof.check.declarations import DECLINE
from cardproof.engine.events import Chose, Event
from cardproof.engine.game import Game
from cardproof.engine.loops import Loop
from cardproof.engine.narration import phrases
from cardproof.engine.narration.narrator import Line, narrate
from cardproof.engine.record import Record, Replay
from cardproof.engine.visibility import offer_of
from cardproof.ir import program as ir
from cardproof.wording import english
from cardproof.wording.lexicon import Lexicon

_MOST_STEPS_COUNTED = 3


@dataclass(frozen=True)
class Telling:
    """Only the start of a game that is too long. One without end repeats from event `cycle_start` on."""

    events: list[Event]
    lines: list[Line]
    is_whole: bool
    cycle_start: int | None

    @property
    def lead_in(self) -> list[Line]:
        return [line for line in self.lines if self.cycle_start is None or line.event < self.cycle_start]

    @property
    def cycle(self) -> list[Line]:
        return [
            line for line in self.lines if self.cycle_start is not None and line.event >= self.cycle_start
        ]


def tell_until(
    program: ir.Program, record: Record, end: int, cycle_start: int | None, most_events: int
) -> Telling:
    """The record's first `end` events."""
    wanted = min(end, most_events)
    replay = Replay(program, record, record_events=True)
    for _ in replay:
        if len(replay.events) >= wanted:
            break
    events = replay.events[:wanted]
    return Telling(events, _without_declines(program, events), len(events) == end, cycle_start)


def _without_declines(program: ir.Program, events: list[Event]) -> list[Line]:
    """In a story, a player who lets an offer go by has done nothing."""
    kept: list[Line] = []
    for line in reversed(narrate(program, events)):
        event = events[line.event]
        is_decline = (
            line.kind == "move" and isinstance(event, Chose) and offer_of(program, event).action == DECLINE
        )
        heads_nothing = line.kind == "step" and bool(kept) and kept[-1].depth <= line.depth
        if not is_decline and not heads_nothing:
            kept.append(line)
    return kept[::-1]


def tell_game(game: Game, record: Record, loop: Loop | None, most_events: int) -> Telling:
    """A game that loops is told to the end of its cycle's first turn."""
    replay = Replay(game.program, record, record_events=True)
    cycle_start, is_cut = None, False
    turned = {step: loop.lead_in[step] + n for step, n in loop.period.items()} if loop else None
    for node in replay:
        if loop and isinstance(node, ir.Head) and replay.moves_used == len(record.moves):
            times = replay.machine.times
            if cycle_start is None and times == loop.lead_in:
                cycle_start = len(replay.events)
            elif cycle_start is not None and times == turned:
                break
        is_cut = len(replay.events) >= most_events
        if is_cut or (game.status in ("stopped", "loops") and replay.steps >= game.steps):
            break
    return Telling(replay.events, narrate(game.program, replay.events), not is_cut, cycle_start)


def ending(game: Game, loop: Loop | None = None) -> str:
    if game.failure:
        return f"The rules cannot go on: {game.failure.reason}."
    if game.status == "loops":
        cycle = _cycle(game.program, loop) if loop else ""
        return f"The game loops: the same position comes back for ever.{cycle}"
    words = {
        "finished": phrases.outcome(game.winners),
        "stopped": f"The game was stopped after {english.counted(game.max_steps, 'step')}.",
        "playing": f"The game is not over: seat {game.player} is to move.",
    }[game.status]
    return words + (f" Scores: {', '.join(map(str, game.scores))}." if game.scores else "")


def period_in_words(program: ir.Program, loop: Loop) -> str:
    """Such as "3 deals, 24 tricks": the steps of one turn of the cycle, the rarest first."""
    lexicon = Lexicon(program.setup.ruleset)
    # Of steps that run equally often, one that can be counted, and then the one written last, says most.
    ranked = sorted(loop.period.items(), key=lambda entry: lexicon.is_countable(entry[0]))
    steps = {count: step for step, count in ranked if count}
    said = []
    for count, step in sorted(steps.items())[:_MOST_STEPS_COUNTED]:
        if lexicon.is_countable(step):
            said.append(english.counted(count, lexicon.step(step)))
        else:
            said.append(lexicon.run(step) if count == 1 else f"{lexicon.run(step)} {count:,} times")
    return ", ".join(said)


def _cycle(program: ir.Program, loop: Loop) -> str:
    name = Lexicon(program.setup.ruleset).step
    steps = [step for step, count in loop.period.items() if count]
    lead_in, period = (
        ", ".join(f"{name(step)} × {times[step]:,}" for step in steps) for times in astuple(loop)
    )
    return f" Before the cycle: {lead_in}. In each turn of it: {period}." if steps else ""
