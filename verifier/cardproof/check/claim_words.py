"""Settles what `keeps_secrets`, `chance (…)` and `chance -…` mean at the start of a claim.

The parser takes each for a name, since it cannot know what other files declare.
"""

from collections.abc import Collection
from dataclasses import replace

from cardproof.check.secrets import declares, is_about_secrets
from cardproof.syntax import tree
from cardproof.syntax.parser import parse_odds


def with_claims_as_meant(file: tree.File, files: Collection[tree.File]) -> tree.File:
    """The same object, unless one of its claims is to be read again."""

    def reread(declaration: tree.Declaration) -> tree.Declaration:
        claim = declaration.definition if isinstance(declaration, tree.Replace) else declaration
        if not (isinstance(claim, tree.Claim) and claim.assertion):
            return declaration
        if (assertion := as_meant(claim.assertion, files)) is claim.assertion:
            return declaration
        claim = replace(claim, assertion=assertion)
        return replace(declaration, definition=claim) if isinstance(declaration, tree.Replace) else claim

    declarations = tuple(map(reread, file.declarations))
    return file if declarations == file.declarations else replace(file, declarations=declarations)


def as_meant(assertion: tree.Assertion, files: Collection[tree.File]) -> tree.Assertion:
    if is_about_secrets(assertion, files):
        return tree.Assertion(assertion.span, "keeps_secrets")
    if assertion.form != "holds" or assertion.value is None:
        return assertion
    start = assertion.value.span.start
    names = (node for node in tree.descendants(assertion.value) if isinstance(node, tree.Name))
    if not any(name.text == "chance" and name.span.start == start for name in names):
        return assertion
    is_parameter = isinstance(assertion.place, tree.Moment) and any(
        name.text == "chance" for name in assertion.place.parameters
    )
    return assertion if is_parameter or declares(files, "chance") else parse_odds(assertion.span)
