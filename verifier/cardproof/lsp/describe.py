"""Words what a name means: its first line, its type and its prose."""

import contextlib

from cardproof.check import types
from cardproof.check.ruleset import Ruleset
from cardproof.ir.configure import configure, render
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError

BUILT_INS = {
    "players": "players: number\n\nHow many are playing.",
    "seats": "seats: list of players\n\nEveryone, from seat 0. `seats from p` starts at p.",
    "deck": "deck: list of cards\n\nEvery card of the pack, wherever it is.",
    "winners": "winners: list of players\n\nWho has won, in a claim `at end`.",
    "count": "count(LIST): number\n\nHow many items a zone or a list has.",
    "sum": "sum(NUMBERS): number\n\nTheir total; 0 if there are none.",
    "any": "any(CONDITIONS): bool\n\nWhether one of them is true.",
    "all": "all(CONDITIONS): bool\n\nWhether none of them is false.",
    "only": "only(LIST)\n\nIts single item. The game fails unless there is exactly one.",
    "max": "max(a, b, …): number\n\nThe greatest of these, or of a list.",
    "min": "min(a, b, …): number\n\nThe least of these, or of a list.",
    "abs": "abs(n): number\n\nThe number without its sign.",
    "left": "left(p): player\n\nThe next player clockwise; `left(p, n)` is n seats on.",
    "right": "right(p): player\n\nThe next player anticlockwise; `right(p, n)` is n seats on.",
    "seat": "seat(n): player\n\nThe player in seat n, counting on round the table.",
    "number": "number(x): number\n\nA player's seat, a member's place in its kind, or 1 for true.",
    "times": "times(STEP): number\n\nHow often it has started; `times(A in B)` counts within B.",
    "old": "old(VALUE)\n\nIts value when the step started.",
    "inherited": "inherited\n\nThe def, step, action or duty that this one replaces.",
}


def describe(ruleset: Ruleset, meaning: tree.Node, is_sound: bool) -> str:
    """Only a ruleset that `is_sound` can have the {expressions} in its prose worked out."""
    match meaning:
        case tree.Named():
            prose = [_words(ruleset, meaning.doc.prose, is_sound)] if meaning.doc.prose else []
            readings = (f"Reading: {_words(ruleset, reading, is_sound)}" for reading in meaning.doc.readings)
            wording = ruleset.wordings.get((meaning, ""))
            worded = [f"In words: {wording.words.span.text}"] if wording else []
            return "\n\n".join([heading(ruleset, meaning), *prose, *readings, *worded])
        case tree.Member():
            kind, _ = ruleset.members.get(meaning.name.text, ("member of a kind", None))
            return f"{meaning.name.text}: {kind}"
    return f"{meaning.span.text}: {ruleset.types[meaning]}"


def heading(ruleset: Ruleset, definition: tree.Named) -> str:
    found = ruleset.types.get(definition, types.ANYTHING)
    if isinstance(definition, tree.Def) and found != types.ANYTHING:
        parameters = ", ".join(parameter.span.text for parameter in definition.parameters)
        return f"def {definition.name.text}{f'({parameters})' if parameters else ''}: {found}"
    return definition.span.text.partition("\n")[0].rstrip().removesuffix(":")


def _words(ruleset: Ruleset, prose: tree.Prose, is_sound: bool) -> str:
    if is_sound:
        # A library has no table to work them out for.
        with contextlib.suppress(CardproofError):
            return render(prose, configure(ruleset))
    return "".join(part if isinstance(part, str) else f"{{{part.span.text}}}" for part in prose.parts)
