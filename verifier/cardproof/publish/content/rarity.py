"""Tells a game's exceptions from its usual course, by how often each step runs in a few games."""

from collections import Counter
from contextlib import suppress

from cardproof.engine import events
from cardproof.engine.game import Game
from cardproof.ir.lower import lower
from cardproof.publish.content.order import Outline, Source, is_phase
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError

_GAMES = 12
_STEPS = 300
# A step is an exception if the step around it runs more than so many times as often.
_RARE = 4


def put_exceptions_last(outline: Outline) -> None:
    """Within each step, the rarest last. What opens every game, such as a first deal, is no exception."""
    usual = outline.live[outline.main][0]
    if not any(map(_runs_a_step_at_times, outline.children)):
        return
    runs, openings = Counter[str](), Counter[str]()
    with suppress(CardproofError):
        program = lower(usual)
        for seed in range(_GAMES):
            game = Game(program, seed, max_steps=_STEPS)
            game.play_out("advised")
            started = [e.step for e in game.machine.events or () if isinstance(e, events.Marked) and e.starts]
            runs.update(started)
            openings.update(set(started))

    def rarity(rule: Source, parent: tree.Step) -> tuple[bool, int]:
        if not (isinstance(rule, tree.Step) and is_phase(rule) and usual in outline.live[rule]):
            return False, 0
        times = runs[rule.name.text]
        is_once_a_game = times == openings[rule.name.text] == _GAMES
        is_rare = times * _RARE < runs[parent.name.text] and not is_once_a_game
        return (True, -times) if is_rare else (False, 0)

    for parent, children in outline.children.items():
        if isinstance(parent, tree.Step):
            children.sort(key={rule: rarity(rule, parent) for rule in children}.__getitem__)


def _runs_a_step_at_times(rule: Source) -> bool:
    branches = (node for node in tree.descendants(rule) if isinstance(node, tree.If | tree.While))
    return any(isinstance(node, tree.Run) for branch in branches for node in tree.descendants(branch))
