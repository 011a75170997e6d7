"""What the duties do to the moves of an action, by the words of the manual."""


def narrowed(moves, lines):
    """`lines` has each duty with a line of it, and the moves that meet that. Yields what each leaves."""
    for duty, line, meeting in lines:
        left = [move for move in moves if move in meeting]
        moves = left if left or not line.if_able else moves
        yield duty, moves


def removing(moves, lines):
    """The place of each duty that takes a move away."""
    for duty, left in narrowed(moves, lines):
        if len(left) < len(moves):
            yield duty.name.span
        moves = left


def overriding(moves, lines):
    """The names of each duty that makes a move legal which another forbids, and of that other."""
    steps = list(narrowed(moves, lines))
    for weak in {duty for duty, _ in steps}:
        *_, (_, allowed) = narrowed(moves, [entry for entry in lines if entry[0] is weak])
        if any(move not in allowed for move in steps[-1][1]):
            strong = next(duty for duty, left in steps if not any(move in allowed for move in left))
            yield strong.name.text, weak.name.text
