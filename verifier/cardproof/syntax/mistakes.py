"""Words a syntax error, without naming tokens."""

from lark import Token

from cardproof.syntax.diagnostics import Code, Diagnostic, Source
from cardproof.syntax.layout import span_of

_FOUND = {"_EOL": "the end of the line", "_INDENT": "an indented line", "_DEDENT": "the end of the block"}
_WANTED = {"COLON": "`:`", "RPAR": "`)`", "RSQB": "`]`", "_INDENT": "an indented line", "NAME": "a name"}


def explain(source: Source, before: list[Token], after: list[Token], expected: set[str]) -> Diagnostic:
    """`before` was accepted; `after` starts with the token that was not, or is empty at the end."""
    token = after[0] if after else before[-1]
    found = _FOUND.get(token.type, f"`{token}`") if after else "the end"
    wanted = [words for kind, words in _WANTED.items() if kind in expected]
    hint = f"expected {' or '.join(wanted)}" if wanted else ""
    return Diagnostic(Code.SYNTAX, f"did not expect {found} here", span_of(source, token), hint)
