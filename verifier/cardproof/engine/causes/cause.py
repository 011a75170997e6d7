"""One line of an account."""

from dataclasses import dataclass

from cardproof.syntax.diagnostics import Span


@dataclass(frozen=True)
class Cause:
    """Such as "Deal 3", a sentence, and the line of the rule if there is one to look at."""

    when: str
    text: str
    at: Span | None = None
    # Whether it tells a change in the game, and not only what a rule asks for.
    is_event: bool = False
    # Stands for a `text` that quotes the program, where none may be shown.
    unquoted: str = ""
