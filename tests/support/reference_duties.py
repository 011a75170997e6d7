"""What duties have done to the moves of an action. `steps` has the duty of each line, and what it left."""


def removing(moves, steps):
    """The place of each duty that takes a move away."""
    for duty, left in steps:
        if len(left) < len(moves):
            yield duty.name.span
        moves = left


def overriding(steps, alone):
    """Each duty that makes a move legal which another would forbid `alone`, and that other, by name."""
    for weak, allowed in alone.items():
        if any(move not in allowed for move in steps[-1][1]):
            strong = next(duty for duty, left in steps if not any(move in allowed for move in left))
            yield strong.name.text, weak.name.text
