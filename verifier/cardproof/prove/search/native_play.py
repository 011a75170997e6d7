"""Uniform random play in native code, for rules so costly that the interpreter gets through few games."""

from cardproof.engine.game import Game
from cardproof.engine.native.jit import Unavailable
from cardproof.engine.native.random_games import NativePlayer, RandomGames
from cardproof.engine.record import Record
from cardproof.ir import program as ir

# In native code's units: about a second in all. One game may take only a share, or it could take it all.
_WORK, _SHARES = 50_000_000, 100
# No game counts as less, which bounds their number.
_LEAST_WORK = 25_000
_LONGEST_GAME = 2_000


class NativePlay:
    """Notes, for each gauge and direction, the seed of the finished game that read furthest."""

    def __init__(self, program: ir.Program, effort: float) -> None:
        self._program = program
        self._furthest: dict[tuple[int, bool], tuple[int, int]] = {}
        try:
            code = RandomGames(program, "uniform", is_measured=True)
        except Unavailable:
            return
        player, left, seed = NativePlayer(code, _LONGEST_GAME), _WORK * effort, 0
        player.memory[code.state.work_limit][0] = _WORK // _SHARES
        while left > 0:
            player.play(seed, 1)
            for readings in player.readings:
                for gauge, value in set(zip(readings.gauges.tolist(), readings.values.tolist(), strict=True)):
                    self._note(gauge, value, seed)
            left -= max(int(player.memory[code.state.work][0]), _LEAST_WORK)
            seed += 1

    def _note(self, gauge: int, value: int, seed: int) -> None:
        for upward, reach in ((True, value), (False, -value)):
            known = self._furthest.get((gauge, upward))
            if known is None or reach > known[0]:
                self._furthest[gauge, upward] = reach, seed

    def beyond(self, gauge: int, upward: bool, seen: float) -> Record | None:
        """A game that gets further than `seen`, which is negated for a low reading."""
        found = self._furthest.get((gauge, upward))
        if found is None or found[0] <= seen:
            return None
        game = Game(self._program, found[1], max_steps=_LONGEST_GAME, record_events=False)
        game.play_out("uniform")
        return game.record
