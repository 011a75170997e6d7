"""What a certificate says about itself, and how to know one again."""

from pathlib import Path

from cardproof.check.digest import rules_digest
from cardproof.ir.setup import Setup, written
from cardproof.prove.results import Result
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import printable

_FIRST_LINE = "; A cardproof certificate. The proof stands if every check below answers unsat.\n"


def heading(setup: Setup, claim: tree.Claim, result: Result) -> str:
    assert claim.assertion is not None
    # A typed claim, or a standard one, has its statement for a name.
    wording = dict.fromkeys([claim.name.text.strip(), claim.assertion.span.text])
    verdict = result.verdict if result.value is None else f"{result.verdict}, with the value {result.value}"
    return table_heading(setup, result.deal) + _comments(
        Rules=rules_digest(setup.ruleset), Claim=": ".join(wording), Verdict=verdict
    )


def table_heading(setup: Setup, deal: str | None = None) -> str:
    """How every certificate for this game and table starts."""
    options = ", ".join(f"{name}={written(value)}" for name, value in setup.options.items())
    table = options if deal is None else f"{options}; only games whose first deal fits: {deal}"
    return _FIRST_LINE + _comments(Game=f"{setup.ruleset.title} ({setup.ruleset.name})", Table=table)


def _comments(**fields: str) -> str:
    """Only a line break ends a comment, so without one a user's text stays text."""
    return "".join(f"; {name}: {printable(' '.join(text.split()))}\n" for name, text in fields.items())


def is_certificate(path: Path, start: str = _FIRST_LINE) -> bool:
    if not path.is_file():
        return False
    wanted = start.encode()
    with path.open("rb") as file:
        return file.read(len(wanted)) == wanted
