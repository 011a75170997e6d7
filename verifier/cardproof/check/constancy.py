"""Words the error for an expression that changes during a game where a constant is needed."""

from cardproof.check.imports import is_bundled
from cardproof.check.ruleset import Ruleset
from cardproof.check.uses import called, declaration_at, trails
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError, Code, Diagnostic, Span

_HINT = "only the options, the pack and the number of players are known before the game starts"


class Changes(CardproofError):
    """Raised for the part that changes. Whoever wanted the constant knows what for, and says so."""

    def __init__(self, at: Span) -> None:
        super().__init__(Diagnostic(Code.MISPLACED, "this changes during a game", at, _HINT))
        self.at = at


def not_constant(ruleset: Ruleset, needed: tree.Expression, changing: Span) -> CardproofError:
    """It points to the last name in the author's own files on the way from `needed` to what changes."""
    trail = next((trail for trail in trails(ruleset, [needed]) if trail[-1].span == changing), ())
    way = [node.span for node in trail] or [changing]
    at = next((span for span in reversed(way) if not is_bundled(span.source)), changing)
    related = []
    if at != changing:
        related.append((changing, "it reads this"))
    if len(way) > 1 and at != way[0]:
        related.append((way[0], f"`{way[0].text}` must be a constant here"))
    title = f"this changes during a game, but {_purpose(ruleset, needed)} needs a constant"
    return CardproofError(Diagnostic(Code.MISPLACED, title, at, _HINT, tuple(related)))


def _purpose(ruleset: Ruleset, needed: tree.Expression) -> str:
    declaration = declaration_at(ruleset, needed.span)
    if declaration is None:
        return "a claim's figure"
    owner = called(declaration)
    parent = next((node for node in tree.descendants(declaration) if needed in tree.children(node)), None)
    match parent:
        case tree.Prose():
            return f"the prose of {owner}"
        case tree.Var(initial=initial) if initial is needed:
            return f"the starting value of {owner}"
        case tree.Option():
            return f"the default of {owner}"
        case tree.Claim() | tree.PackInPlay():
            return f"the `when` of {owner}"
        case tree.Assertion() | tree.Figure():
            return f"the figure of {owner}"
    return f"the index of {owner}" if isinstance(declaration, tree.Zone | tree.Var) else owner
