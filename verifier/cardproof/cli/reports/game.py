"""Reports a game that has been played: as a story, or as JSON."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from cardproof.cli.reports.exhibits import show_account
from cardproof.cli.statuses import AS_EXPECTED, OTHERWISE
from cardproof.cli.terminal import MOST_LINES, Styled, say, say_json, tell
from cardproof.engine.game import Game
from cardproof.engine.loops import Loop
from cardproof.engine.narration.story import Telling, ending, tell_game, tell_until
from cardproof.engine.record import Record, Replay
from cardproof.ir import program as ir
from cardproof.ir.configure import changed_options
from cardproof.ir.setup import Setup
from cardproof.syntax.diagnostics import Code, Diagnostic
from cardproof.wording import english

if TYPE_CHECKING:
    from cardproof.prove.results import Exhibit

# Of a game longer than this only the start is told, so that memory does not grow with its length.
_MOST_EVENTS = 300_000


def report(game: Game, record: Record, as_json: bool) -> int:
    """Returns the exit status. If `game` has gone past the end of `record`, it is told only so far."""
    is_whole = game.is_within(record)
    loop = game.loop if is_whole else None
    if as_json:
        say_json(_summary(game, record, loop))
        if is_whole and game.failure:
            say_failure(game)
    else:
        say_title(game.program.setup, f"seed {game.seed}")
        _tell(tell_game(game, record, loop, _MOST_EVENTS))
        if is_whole:
            say_ending(game, loop)
        else:
            luck = "a shuffle" if game.shuffles > len(record.shuffles) else "a draw at random"
            say(f"The saved game ends here, before {luck}.")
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
        cycle_start = exhibit.cycle_start if exhibit.loop else None
        _tell(tell_until(game.program, exhibit.record, exhibit.events, cycle_start, _MOST_EVENTS))
        if exhibit.account:
            say(Styled("What led to it:", "bold"))
            show_account(exhibit.account, margin=2)
        say(Styled(exhibit.closing, "bold"), "  ", Styled(str(exhibit.at), "dim"))
    return AS_EXPECTED if exhibit else OTHERWISE


def table_name(setup: Setup) -> str:
    """Such as "Some Game, 3 players, target=500": options are named where they are not the default."""
    return ", ".join([setup.ruleset.title, english.counted(setup.players, "player"), *changed_options(setup)])


def say_title(setup: Setup, note: str) -> None:
    say(Styled(table_name(setup), "bold"), f" ({note})")


def say_deal(deal: str | None) -> None:
    if deal is not None:
        say(f"Only for games whose first deal fits: {' '.join(deal.split())}")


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
    program, moves = game.program, game.record.decisions
    made = len(record.decisions)
    decisions: list[dict[str, object]] = []
    is_whole = game.is_within(record)
    replay = Replay(program, record)
    machine = replay.machine
    for node in replay:
        if is_whole and len(decisions) == made:
            break
        if ir.asks_a_player(node) and len(decisions) < made:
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


def _tell(story: Telling) -> None:
    if not story.is_whole:
        tell(story.lines[:MOST_LINES])
        say(Styled("… the rest is too long to tell …", "dim"))
    elif story.cycle_start is None:
        tell(story.lines)
    else:
        tell(story.lead_in, most=MOST_LINES // 2)
        say(Styled("From here on, this repeats:", "bold yellow"))
        tell(story.cycle, most=MOST_LINES // 2)
