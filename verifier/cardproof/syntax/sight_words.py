"""Where `tell` and `turn` are keywords: only in lines that could mean nothing else."""

from collections.abc import Sequence

from lark import Token

LISTENER = "_LISTENER"
_LINE_ENDS = ("_EOL", "_INDENT", "_DEDENT")
# What follows the subject of a statement that starts with a name.
_AFTER_A_SUBJECT = ("=", "+=", "-=", "chooses", "may")


def opens_a_statement(tokens: Sequence[Token], at: int) -> bool:
    """Whether the `tell` or `turn` at this place does, if one can start there."""
    rest = [tokens[index].value for index in _outside_brackets(tokens, at)]
    if tokens[at].value == "turn":
        return "face" in rest[-2:] and not set(rest) & set(_AFTER_A_SUBJECT)
    return bool(rest) and rest[0] not in _AFTER_A_SUBJECT


def listener_mark(tokens: Sequence[Token], tell: int) -> Token | None:
    """The last `to` of a `tell` line, outside brackets, names who is told."""
    marks = [tokens[index] for index in _outside_brackets(tokens, tell) if tokens[index].value == "to"]
    return marks[-1] if marks else None


def _outside_brackets(tokens: Sequence[Token], at: int) -> list[int]:
    """The places of the tokens after `at` in its line."""
    found, depth = [], 0
    for index in range(at + 1, len(tokens)):
        token = tokens[index]
        if token.type in _LINE_ENDS:
            break
        if token.value in ("(", "["):
            depth += 1
        elif token.value in (")", "]"):
            depth -= 1
        elif depth == 0:
            found.append(index)
    return found
