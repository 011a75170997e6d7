"""From what the kernel knows of the chance of ending to a result, in a card player's words."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from cardproof.ir.program import Program, asks_a_player
from cardproof.prove.explanations import lack_of, why_unknown
from cardproof.prove.kernel.ending.in_practice import InPractice
from cardproof.prove.kernel.evidence import Searched
from cardproof.prove.kernel.games import Repeat
from cardproof.prove.kernel.judge import Finding
from cardproof.prove.kernel.properties import Property
from cardproof.prove.odds_wording import percentage
from cardproof.prove.results import NOT_CHECKED, Exhibit, Result, because


def about_ending(
    program: Program,
    blank: Result,
    prop: Property,
    finding: Finding,
    searched: Searched | None,
    show: Callable[[Repeat], Exhibit],
) -> Result:
    assert finding.in_practice
    low, high, method, _ = finding.in_practice
    loop = finding.game if isinstance(finding.game, Repeat) and not finding.game.needs_chance else None
    verdict = prop.verdict_within(low, high, is_below_one=loop is not None)
    if loop and low < high == 1:
        method = finding.game_method or method
    result = replace(blank, verdict=verdict, method=method.value, methods=(method,))
    said = [f"The claim says {prop.figure}."] if verdict == "refuted" else []
    if low == high:
        if low < 1 and any(map(asks_a_player, program.nodes)):
            said.insert(0, "That is when the players do all that they can to keep it going.")
        return because(replace(result, fraction=low), *said)
    if low > 0 or high < 1:
        said.append(f"The chance is from {low} to {high}.")
    elif loop:
        said.append("The chance is below 1: once some games get so far, they need no luck to go on for ever.")
    if verdict == "refuted":
        exhibit = show(loop) if loop and prop.figure == 1 else None
        return because(replace(result, exhibit=exhibit), *said)
    if searched is None:
        return because(replace(blank, method=NOT_CHECKED), "It has not been looked into.")
    # A loop that was left open is beside the point, once some games are known not to end.
    said += why_unknown(program, prop, replace(searched, obstacle=None) if said else searched)
    return because(replace(blank, method="none", lack=lack_of(program, searched)), *said)


def only_by_luck(step: str, known: InPractice) -> str:
    """For a step that can go on for ever, in a game that needs the same luck again and again."""
    claim = "chance ends" if step == "main" else f"chance ends {step}"
    if known.high == 0:
        return f"But whatever the luck, it can be kept going: `{claim}` is proved to be 0."
    if known.high < 1:
        relation = "proved to be" if known.low == known.high else "at most"
        return f"It is not only a matter of endless luck: `{claim}` is {relation} {_figure(known.high)}."
    if known.low == 1:
        verdict = f"In practice it ends, whatever the players do: `{claim}` is proved to be 1."
    else:
        verdict = f"The claim `{claim}` asks whether it ends in practice."
    return f"This game needs endless luck. {verdict}"


def _figure(chance: Fraction) -> str:
    return f"{chance} ({percentage(chance)})"
