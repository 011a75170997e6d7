"""A `Tree` behind OpenSpiel's interface for games written in Python."""

import hashlib
import re
from functools import reduce
from typing import Any

import pyspiel

from cardproof.check.digest import rules_digest
from cardproof.engine.session import checked_seat
from cardproof.openspiel.tree import Node, Tree
from cardproof.syntax.diagnostics import Code, error

# OpenSpiel adds two lengths together in 32 bits.
_LONGEST = 2**30 - 1


def registered(tree: Tree) -> Any:
    """OpenSpiel restores a stored state by loading its game by name, so each game has a name of its own."""
    game_type, info = _type_of(tree), _info_of(tree)

    class Game(_Game):
        def __init__(self, params: object = None) -> None:
            super().__init__(game_type, info, {})
            self.tree = tree

    pyspiel.register_game(game_type, Game)
    return Game()


def _loaded(name: str) -> Any:
    if name not in pyspiel.registered_names():
        hint = "first call `to_openspiel` in this process, with the same arguments"
        raise error(Code.MISSING, f"OpenSpiel does not know the game `{name}`", hint=hint)
    return pyspiel.load_game(name)


def _type_of(tree: Tree) -> Any:
    setup, kinds, total = tree.program.setup, pyspiel.GameType, tree.payoffs.total
    identity = rules_digest(setup.ruleset), setup.options, tree.payoffs.returns, tree.longest
    digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:12]
    if total is None:
        utility = kinds.Utility.GENERAL_SUM
    else:
        utility = kinds.Utility.CONSTANT_SUM if total else kinds.Utility.ZERO_SUM
    has_luck = tree.actions.most_outcomes > 0
    return kinds(
        short_name=f"cardproof_{re.sub(r'[^a-z0-9]', '_', setup.ruleset.name.lower())}_{digest}",
        long_name=setup.ruleset.title,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC if has_luck else kinds.ChanceMode.DETERMINISTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=utility,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=setup.players,
        min_num_players=setup.players,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=False,
    )


def _info_of(tree: Tree) -> Any:
    payoffs = tree.payoffs
    return pyspiel.GameInfo(
        num_distinct_actions=tree.actions.count,
        max_chance_outcomes=tree.actions.most_outcomes,
        num_players=tree.program.players,
        min_utility=payoffs.least,
        # OpenSpiel wants them to differ, even where every game is a draw.
        max_utility=payoffs.most if payoffs.most > payoffs.least else payoffs.least + 1,
        utility_sum=None if payoffs.total is None else float(payoffs.total),
        max_game_length=min(tree.longest.moves, _LONGEST),
    )


class _Game(pyspiel.Game):  # type: ignore[misc]
    tree: Tree

    def new_initial_state(self) -> "_State":
        return _State(self)

    def __reduce__(self) -> tuple[object, ...]:
        return _loaded, (self.get_type().short_name,)

    def max_chance_nodes_in_history(self) -> int:
        return min(self.tree.most_draws, _LONGEST)

    def make_py_observer(self, iig_obs_type: Any = None, params: object = None) -> "_Observer":
        # Asked for no type, OpenSpiel's C++ passes the parameters in its place.
        if not isinstance(iig_obs_type, pyspiel.IIGObservationType):
            return _Observer(has_recall=False)
        if not iig_obs_type.public_info or iig_obs_type.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise error(Code.OPTION, "an observation is what one seat sees, public and private together")
        return _Observer(iig_obs_type.perfect_recall)


class _State(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: _Game) -> None:
        super().__init__(game)
        self._node: Node | None = game.tree.root

    @property
    def node(self) -> Node:
        if self._node is None:
            tree = self.get_game().tree
            self._node = reduce(tree.child, self.history(), tree.root)
        return self._node

    def current_player(self) -> Any:
        node = self.node
        if node.player is not None:
            return node.player
        return pyspiel.PlayerId.CHANCE if node.branches else pyspiel.PlayerId.TERMINAL

    def is_terminal(self) -> bool:
        return not self.node.branches

    def returns(self) -> list[float]:
        return self.node.returns[:]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        branches = self.node.branches
        total = sum(branch.weight for branch in branches.values())
        return [(action, branch.weight / total) for action, branch in branches.items()]

    def _legal_actions(self, player: int) -> list[int]:
        return list(self.node.branches)

    def _apply_action(self, action: int) -> None:
        self._node = self.get_game().tree.child(self.node, action)

    def _action_to_string(self, player: int, action: int) -> str:
        node, listed = self.node, self.get_game().tree.actions.texts
        is_chance = player == pyspiel.PlayerId.CHANCE
        if is_chance == node.is_chance and action in node.branches:
            return node.branches[action].text
        return listed[action] if not is_chance and 0 <= action < len(listed) else f"action {action}"

    def __str__(self) -> str:
        return "; ".join(self.node.story)


class _Observer:
    """Of text only."""

    tensor = None

    def __init__(self, has_recall: bool) -> None:
        self._has_recall = has_recall
        self.dict: dict[str, object] = {}

    def set_from(self, state: _State, player: int) -> None:
        """There is no tensor to fill."""

    def string_from(self, state: _State, player: int) -> str:
        seat = checked_seat(state.get_game().tree.program, player)
        return state.node.information_state(seat) if self._has_recall else state.node.observation(seat)
