"""The forms from which games are written at random. To reach new syntax, add a form.

`<kind>` stands for a phrase of that kind, `«a;b»` for `a` or `b`, `$` for a new name, and `@` for the player
whose turn it is. Every pack has JH and KS; `<single>` is a card that may be stored or moved.

Every game is written from `core`, and from some of the `FEATURES`. With few at a time, each is used often
enough in one game to meet itself (swarm testing).
A feature's `declared` forms go into every game that has it. Its `NESTED` forms nest freely, and are
written as those of random_rules.py are.
"""

from support.phrases import choices, groups, sight, steps

FEATURES = {"steps": steps, "choices": choices, "groups": groups, "sight": sight}
