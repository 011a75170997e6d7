"""Says why a claim is unknown."""

from pathlib import Path

from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.prove.kernel.evidence import Ending, Searched
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Lack, Obstacle
from cardproof.syntax.diagnostics import Span
from cardproof.wording.english import listed

_LONGEST_QUOTE = 60


def lack_of(program: ir.Program, searched: Searched) -> Lack:
    is_late = searched.ending is Ending.OUT_OF_TIME
    if (obstacle := searched.obstacle) is None:
        return Lack(searched.tried, is_late)
    loop = None if obstacle.loop is None else program.nodes[obstacle.loop].span
    at = _statement_at(program, obstacle.at)
    return Lack(searched.tried, is_late, at, loop, obstacle.position, obstacle.outcome, obstacle.missing)


def why_unfinished(searched: Searched) -> list[str]:
    if searched.ending is Ending.SETTLED:
        return ["The evidence found did not pass its check."]
    return ["The time limit was reached."] if searched.ending is Ending.OUT_OF_TIME else []


def why_unknown(program: ir.Program, prop: Property, searched: Searched) -> list[str]:
    sentences = why_unfinished(searched)
    if searched.ending is Ending.SETTLED:
        return sentences
    if prop.form == "chance":
        sentences += _no_figure(program, searched)
    elif searched.obstacle and prop.form == "chance_ends":
        loop = _quoted(program.nodes[searched.obstacle.at].span)
        sentences.append(f"No run of luck was found that is sure to get play out of the loop {loop}.")
    elif prop.form == "chance_ends":
        sentences.append("The game is too large for an exact figure, or that hangs on what the players know.")
    elif searched.obstacle and prop.form == "ends":
        sentences += _endless(program, searched.obstacle)
    elif searched.obstacle:
        sentences += _unproved(program, prop, searched.obstacle)
    return sentences or ["Neither a proof nor a game was found.", f"Tried: {', '.join(searched.tried)}."]


def _no_figure(program: ir.Program, searched: Searched) -> list[str]:
    if searched.obstacle:
        at = _quoted(program.nodes[searched.obstacle.at].span)
        return [
            f"The figure hangs on the players' choices, as far as could be worked out: see the choice {at}."
        ]
    return [] if searched.ending is Ending.OUT_OF_TIME else ["There are too many deals to count exactly."]


def _endless(program: ir.Program, obstacle: Obstacle) -> list[str]:
    loop = _quoted(program.nodes[obstacle.at].span)
    if not obstacle.missing:
        return [f"Nothing was found that falls on each pass of the loop {loop}."]
    sentences = [
        f"Nothing could be proved to fall on each pass of the loop {loop}.",
        f"For this loop it would be enough to know that {listed(obstacle.missing)}, as in every game tried.",
    ]
    if obstacle.position:
        end = f", to one where {listed(obstacle.outcome)}" if obstacle.outcome else ""
        sentences.append(f"Not ruled out: play from a position where {listed(obstacle.position)}{end}.")
    return sentences


def _unproved(program: ir.Program, prop: Property, obstacle: Obstacle) -> list[str]:
    at = _quoted(_statement_at(program, obstacle.at))
    if prop.form == "possible":
        sentences = [f"No game was found that shows it, and the proof that there is none fails {at}."]
    else:
        sentences = [f"The proof fails {at}."]
    loop = None if obstacle.loop is None else f"the loop at {_place(program.nodes[obstacle.loop].span)}"
    if obstacle.missing:
        when = f"each time round {loop}" if loop else "there"
        sentences.append(f"What is missing is that, {when}, {'; and that '.join(obstacle.missing)}.")
        sentences.append("That held in every game tried, but could not be proved.")
    start = f" from {loop}" if loop else ""
    if obstacle.position:
        start += f"{', where' if loop else ' from a position where'} {listed(obstacle.position)}"
    if obstacle.outcome:
        sentences.append(f"Not ruled out: play goes on{start}, and then {listed(obstacle.outcome)}.")
    elif obstacle.position:
        sentences.append(f"Not ruled out: play goes on{start}, and gets there.")
    elif not obstacle.missing:
        sentences.append(f"The play that leads there{start} was too much to work through.")
    return sentences


def _statement_at(program: ir.Program, at: int) -> Span:
    """A claim's own line says little. The statement after which it is looked at says more."""
    nodes, node = program.nodes, program.nodes[at]
    if not isinstance(node, ir.Probe) or not _is_inside(node.span, program.gauges[node.gauge].span):
        return node.span
    while isinstance(nodes[at], ir.Probe) and at > 0:
        at = max(earlier for earlier in range(at) if at in graph.successors(nodes[earlier]))
    return nodes[at].span


def _is_inside(inner: Span, outer: Span) -> bool:
    return inner.source == outer.source and outer.start <= inner.start <= outer.end


def _quoted(span: Span) -> str:
    text = span.source.lines[span.line - 1].strip().removesuffix(":")
    quote = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE].rstrip()}…"
    return f"at {_place(span)} (`{quote}`)"


def _place(span: Span) -> str:
    return f"{Path(span.source.name).name}:{span.line}"
