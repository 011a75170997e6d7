"""From plans to records and back, by the interpreter and on the program as it was given."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from cardproof.engine.game import MAX_STEPS
from cardproof.engine.machine import Machine, read_move
from cardproof.engine.positions import positions
from cardproof.engine.record import Misfit, Record, Replay
from cardproof.ir import program as ir
from cardproof.prove.search.annealing import plans
from cardproof.prove.search.annealing.plans import Genes, Plans
from cardproof.prove.search.annealing.trials import Steered
from cardproof.syntax.diagnostics import CardproofError


@dataclass(frozen=True)
class Reading:
    """A gauge's value, and the game up to there."""

    value: int
    record: Record


def best_reading(game: Steered, gauge: int, sign: int) -> Reading | None:
    found: list[tuple[int, int, int]] = []

    def note(_node: int, read: int, value: int) -> None:
        if read == gauge:
            found.append((value, len(game.shuffles), len(game.made)))

    game.machine.on_reading = note
    for _ in game:
        pass
    best = max(found, key=lambda reading: sign * reading[0], default=None)
    return best and Reading(best[0], game.record(*best[1:]))


def first_repeat(game: Steered, inside: str | None) -> Record | None:
    seen: set[Hashable] = set()
    for head in game:
        if inside not in (None, *head.steps):
            seen.clear()
        elif (position := positions(game.machine.program).exact(game.machine)) in seen:
            return game.record(len(game.shuffles), len(game.made))
        else:
            seen.add(position)
    return None


def adopt(
    program: ir.Program, genes: Genes, record: Record, plan: Plans, gauge: int, sign: int
) -> Reading | None:
    """Makes the plan follow the record for as far as its chapters and scripts reach."""
    replay, found = Replay(program, record), []

    def note(_node: int, read: int, value: int) -> None:
        if read == gauge:
            found.append(Reading(value, replay.used))

    replay.machine.on_reading = note
    choices = [count() for _ in range(len(record.shuffles) + 1)]
    with suppress(Misfit, CardproofError):
        for node in replay:
            if replay.steps > MAX_STEPS:
                break
            if isinstance(node, ir.Choose) and replay.moves_used < len(record.moves):
                gene = _script_entry(replay.machine, record.moves[replay.moves_used])
                chapter = max(0, replay.shuffles_used - 1)
                if (
                    gene
                    and (entry := next(choices[replay.shuffles_used])) < plans.SCRIPT
                    and chapter < plans.CHAPTERS
                ):
                    plan[chapter * genes.chapter + genes.script + entry] = gene
    for chapter, order in enumerate(replay.used.shuffles[: plans.CHAPTERS]):
        first = chapter * genes.chapter + genes.order
        plan[first : first + genes.cards] = [*order, *sorted(set(range(genes.cards)) - set(order))]
    return max(found, key=lambda reading: sign * reading.value, default=None)


def _script_entry(machine: Machine, move: str) -> int:
    """0 if there is no choice to make."""
    legal = [machine.write(option) for option in machine.moves()]
    text = read_move(machine.program, move, legal)
    if text is None or len(legal) == 1:
        return 0
    return max(1, (2 * legal.index(text) + 1) * plans.GENE_VALUES // (2 * len(legal)))
