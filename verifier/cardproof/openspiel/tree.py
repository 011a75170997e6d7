"""A game in extensive form: chance nodes, decisions and ends. A simultaneous choice is sealed decisions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from cardproof.engine.game import MAX_STEPS
from cardproof.engine.machine import Machine, Move
from cardproof.engine.stepping.state import Draw, Outcome
from cardproof.engine.stepping.watched import WatchedState
from cardproof.ir import program as ir
from cardproof.openspiel import information
from cardproof.openspiel.actions import Actions
from cardproof.openspiel.payoffs import Payoffs, Returns
from cardproof.openspiel.survey import Length, breakdown, ending_of, survey
from cardproof.prove.verify import verify
from cardproof.syntax.diagnostics import CardproofError, Code, Span, error

# Solvers go through a small game again and again, so this many of its nodes are kept.
_NODES_KEPT = 1 << 15


class Branch(NamedTuple):
    text: str
    taken: Move | Outcome
    weight: int = 1


class Tree:
    """With `max_moves`, a longer game is cut off and pays nothing. Without, every game must end."""

    def __init__(
        self, program: ir.Program, returns: Returns | None, max_moves: int | None, timeout: float
    ) -> None:
        found = survey(program)
        if max_moves is None and found.endless:
            raise _unbounded(program, "can go on for ever", found.endless.span)
        if found.longest and max_moves is not None and found.longest.moves > max_moves:
            found = replace(found, longest=None)
        self.program, self.payoffs = program, Payoffs(program, returns, found)
        if max_moves is None and not found.longest:
            _prove_an_end(program, timeout)
        self.actions, self.may_cut = Actions(program, found.widest), max_moves is not None
        self.longest = found.longest or Length(MAX_STEPS if max_moves is None else max_moves, MAX_STEPS)
        self.child = lru_cache(_NODES_KEPT if found.longest else 0)(Node.child)
        self.root = Node(self, WatchedState(program))

    @property
    def most_draws(self) -> int:
        """No node runs twice in one step, and each card of a shuffle is drawn once at most."""
        nodes = self.program.nodes
        shuffles = sum(isinstance(node, ir.Shuffle) for node in nodes)
        randoms = sum(isinstance(node, ir.Choose) and node.is_chance for node in nodes)
        return (self.longest.steps + 1) * (shuffles * self.program.cards + randoms)


class Node:
    """It never changes. An end has no `branches`, and only a decision has a `player`."""

    def __init__(
        self,
        tree: Tree,
        state: WatchedState,
        offers: tuple[tuple[int, str], ...] = (),
        story: tuple[str, ...] = (),
    ) -> None:
        # `offers` has each decision so far: the seat, and the moves that it had.
        self._tree, self._state, self._offers = tree, state, offers
        # The text of each branch taken.
        self.story = story
        self.branches: dict[int, Branch] = {}
        self.player: int | None = None
        self.returns = [0.0] * tree.program.players
        self._information_states: dict[int, str] = {}
        self._play_on()

    @property
    def is_chance(self) -> bool:
        return bool(self.branches) and self.player is None

    def child(self, action: int) -> Node:
        if action not in self.branches:
            hint = "take one of `legal_actions()`" if self.branches else "the game is over"
            raise error(Code.ILLEGAL_MOVE, f"action {action} is not legal here", hint=hint)
        state, (text, taken, _) = self._state.copy(), self.branches[action]
        if isinstance(taken, Outcome):
            state.draw(taken)
        else:
            state.choose(taken)
        return Node(self._tree, state, self._offers, (*self.story, text))

    def information_state(self, seat: int) -> str:
        if seat not in self._information_states:
            offers = [moves for chooser, moves in self._offers if chooser == seat]
            self._information_states[seat] = information.information_state(self._replayed, seat, offers)
        return self._information_states[seat]

    def observation(self, seat: int) -> str:
        return information.observation(self._replayed, seat)

    @cached_property
    def _replayed(self) -> Machine:
        return information.replayed(self._state, is_settled=not self.is_chance)

    def _play_on(self) -> None:
        state = self._state
        while not self.branches:
            pause = state.advance()
            if isinstance(pause, Draw):
                self.branches = _draws(state.machine, pause)
            elif isinstance(pause, ir.Fail):
                raise breakdown(pause)
            elif isinstance(pause, ir.End):
                self.returns = list(map(float, self._tree.payoffs.of(ending_of(state.machine))))
                return
            elif isinstance(pause, ir.Head):
                if state.steps > MAX_STEPS:
                    return self._cut_off(pause.span)
            elif not (moves := state.moves()):
                state.choose(None)
            elif state.machine.choice.is_chance:
                self.branches = _items(state.machine, moves)
            elif len(self._offers) == self._tree.longest.moves:
                return self._cut_off(pause.span)
            else:
                self._ask(moves)

    def _ask(self, moves: Sequence[Move]) -> None:
        machine = self._state.machine
        self.branches = {n: Branch(*move) for n, move in self._tree.actions.number(machine, moves).items()}
        self.player = machine.mover()
        self._offers += ((self.player, ", ".join(branch.text for branch in self.branches.values())),)

    def _cut_off(self, at: Span) -> None:
        if not self._tree.may_cut:
            raise _unbounded(self._tree.program, f"has gone on for {MAX_STEPS:,} moves or steps", at)

    def __deepcopy__(self, memo: object) -> Node:
        return self

    def __reduce__(self) -> tuple[object, ...]:
        """As None: OpenSpiel stores the history, from which the node is found again."""
        return type(None), ()


def _draws(machine: Machine, draw: Draw) -> dict[int, Branch]:
    """Which card comes, by its number; or where one card lies, if the rules ask for it by name."""
    names, zones = machine.program.setup.pack.exact_names, machine.program.zones
    is_named = draw.outcomes[0].card == draw.outcomes[1].card
    branches = {}
    for index, outcome in enumerate(draw.outcomes):
        zone = machine.zone_of[outcome.stand_in]
        text = f"{names[outcome.card]} in {zones[zone].name}"
        if pile := machine.piles[zone]:
            text += f" (place {pile.index(outcome.stand_in) + 1})"
        branches[index if is_named else outcome.card] = Branch(text, outcome, outcome.weight)
    return branches


def _items(machine: Machine, moves: Sequence[Move]) -> dict[int, Branch]:
    """An item that is listed twice is one outcome, twice as likely."""
    weights = Counter(values for _, values in moves)
    distinct = {move[1]: move for move in moves}.values()
    return {n: Branch(machine.write(move), move, weights[move[1]]) for n, move in enumerate(distinct)}


def _prove_an_end(program: ir.Program, timeout: float) -> None:
    setup = program.setup
    (result,) = verify(setup.ruleset, options=setup.options, claims=["ends"], timeout=timeout).results
    if result.verdict == "refuted":
        raise _unbounded(program, "can go on for ever", result.exhibit.at if result.exhibit else None)
    if result.verdict == "unknown":
        raise _unbounded(program, f"could not be proved to end, in {timeout:g} s", None)


def _unbounded(program: ir.Program, reason: str, at: Span | None) -> CardproofError:
    title = f"OpenSpiel needs a bound on a game's length, and {program.setup.ruleset.title} {reason}"
    return error(Code.LIMIT, title, at, "give `max_moves`: a longer game is then cut off, and pays nothing")
