"""Reports a game that has been played: as a story, or as JSON."""

from dataclasses import asdict, astuple
from typing import TYPE_CHECKING

from cardproof.cli.statuses import AS_EXPECTED, OTHERWISE
from cardproof.cli.terminal import MOST_LINES, Styled, say, say_json, tell
from cardproof.engine.game import Game
from cardproof.engine.loops import Loop
from cardproof.engine.machine import Machine
from cardproof.engine.narration import phrases
from cardproof.engine.narration.narrator import narrate
from cardproof.engine.record import Record, Replay
from cardproof.ir import program as ir
from cardproof.ir.configure import changed_options
from cardproof.ir.setup import Setup
from cardproof.syntax.diagnostics import Code, Diagnostic

if TYPE_CHECKING:
    from cardproof.prove.results import Exhibit

# Of a game longer than this only the start is told, so that memory does not grow with its length.
_MOST_EVENTS = 300_000


def report(game: Game, record: Record, as_json: bool) -> int:
    """Returns the exit status. If `game` has gone past the end of `record`, it is told only so far."""
    is_whole = game.shuffles <= len(record.shuffles)
    loop = game.loop if is_whole else None
    if as_json:
        say_json(_summary(game, record, loop))
        if is_whole and game.failure:
            say_failure(game)
    else:
        say_title(game.program.setup, f"seed {game.seed}")
        _tell_game(game, record, loop)
        if is_whole:
            say_ending(game, loop)
        else:
            say("The saved game ends here, before a shuffle.")
    return OTHERWISE if is_whole and game.failure else AS_EXPECTED


def report_exhibit(game: Game, record: Record, claim: str, exhibit: "Exhibit | None", as_json: bool) -> int:
    """The same for a game that was found for a claim. It is told up to the moment that matters."""
    if as_json:
        shown = {"claim": claim, "shows": exhibit.closing if exhibit else None}
        say_json(_summary(game, record, exhibit.loop if exhibit else None) | shown)
    elif exhibit is None:
        report(game, record, as_json)
        say(Styled(f"Under these rules the game shows nothing about `{claim}`.", "bold red"))
    else:
        say_title(game.program.setup, f"a game for `{claim}`")
        replay = Replay(game.program, exhibit.record, record_events=True)
        for _ in replay:
            if _told(replay.machine) >= min(exhibit.events, _MOST_EVENTS):
                break
        _tell(replay.machine, exhibit.events, exhibit.cycle_start if exhibit.loop else None)
        say(Styled(exhibit.closing, "bold"), "  ", Styled(str(exhibit.at), "dim"))
    return AS_EXPECTED if exhibit else OTHERWISE


def table_name(setup: Setup) -> str:
    """Such as "Some Game, 3 players, target=500": options are named where they are not the default."""
    return ", ".join([setup.ruleset.title, phrases.counted(setup.players, "player"), *changed_options(setup)])


def say_title(setup: Setup, note: str) -> None:
    say(Styled(table_name(setup), "bold"), f" ({note})")


def ending(game: Game, loop: Loop | None = None) -> str:
    if game.failure:
        return f"The rules cannot go on: {game.failure.reason}."
    if game.status == "loops":
        return f"The game loops: the same position comes back for ever.{_cycle(loop) if loop else ''}"
    words = {
        "finished": phrases.outcome(game.winners),
        "stopped": f"The game was stopped after {phrases.counted(game.max_steps, 'step')}.",
        "playing": f"The game is not over: seat {game.player} is to move.",
    }[game.status]
    return words + (f" Scores: {', '.join(map(str, game.scores))}." if game.scores else "")


def _cycle(loop: Loop) -> str:
    steps = [step for step, count in loop.period.items() if count]
    lead_in, period = (", ".join(f"{step} × {times[step]:,}" for step in steps) for times in astuple(loop))
    return f" Before the cycle: {lead_in}. In each turn of it: {period}." if steps else ""


def say_ending(game: Game, loop: Loop | None = None) -> None:
    say(Styled(ending(game, loop), "bold"))
    if game.failure:
        say_failure(game)


def say_warning(text: str) -> None:
    say(Styled("warning: ", "bold yellow"), text, stderr=True)


def say_failure(game: Game) -> None:
    assert game.failure
    say(str(Diagnostic(Code.RULE_FAILED, game.failure.reason, game.failure.span)), stderr=True)


def _summary(game: Game, record: Record, loop: Loop | None) -> dict[str, object]:
    program, moves = game.program, game.record.moves
    decisions: list[dict[str, object]] = []
    is_whole = game.shuffles <= len(record.shuffles)
    replay = Replay(program, record)
    machine = replay.machine
    for node in replay:
        if is_whole and len(decisions) == len(record.moves):
            break
        if isinstance(node, ir.Choose) and len(decisions) < len(record.moves):
            legal, chosen = list(map(machine.write, machine.moves())), moves[len(decisions)]
            decisions.append({"player": machine.mover(), "legal": legal, "chosen": chosen})
    last, failure = game.machine if is_whole else machine, game.failure if is_whole else None
    return {
        "status": game.status if is_whole else "playing",
        "winners": game.winners if is_whole else [],
        "scores": last.scores,
        "times": last.times,
        "loop": asdict(loop) if loop else None,
        "failure": {"reason": failure.reason, "at": str(failure.span)} if failure else None,
        "options": program.setup.options,
        "seed": game.seed,
        "decisions": decisions,
    }


def _told(machine: Machine) -> int:
    return len(machine.events or ())


def _tell_game(game: Game, record: Record, loop: Loop | None) -> None:
    """A game that loops is told to the end of its cycle's first turn."""
    replay = Replay(game.program, record, record_events=True)
    machine, cycle_start, is_cut = replay.machine, None, False
    turned = {step: loop.lead_in[step] + n for step, n in loop.period.items()} if loop else None
    for node in replay:
        if loop and isinstance(node, ir.Head) and replay.moves_used == len(record.moves):
            times = machine.times
            if cycle_start is None and times == loop.lead_in:
                cycle_start = _told(machine)
            elif cycle_start is not None and times == turned:
                break
        is_cut = _told(machine) >= _MOST_EVENTS
        if is_cut or (game.status in ("stopped", "loops") and replay.steps >= game.steps):
            break
    _tell(machine, _told(machine) + is_cut, cycle_start)


def _tell(machine: Machine, events: int, cycle_start: int | None) -> None:
    """`events` is more than the machine has recorded if the game was too long to keep."""
    lines = narrate(machine.program, (machine.events or [])[:events])
    if events > _told(machine):
        tell(lines[:MOST_LINES])
        say(Styled("… the rest is too long to tell …", "dim"))
    elif cycle_start is None:
        tell(lines)
    else:
        tell([line for line in lines if line.event < cycle_start], most=MOST_LINES // 2)
        say(Styled("From here on, this repeats:", "bold yellow"))
        tell([line for line in lines if line.event >= cycle_start], most=MOST_LINES // 2)
