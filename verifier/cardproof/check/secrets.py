"""Settles what `seen(…)` and `keeps_secrets` mean. A ruleset that declares either name keeps it."""

from collections.abc import Collection

from cardproof.check.imports import is_bundled
from cardproof.check.ruleset import Ruleset
from cardproof.syntax import tree

SEEN = "seen"
KEEPS_SECRETS = "keeps_secrets"


def is_built_in_seen(ruleset: Ruleset, call: tree.Call) -> bool:
    return call.name.text == SEEN and (SEEN not in ruleset.values or is_bundled(call.span.source))


def asks_what_is_seen(ruleset: Ruleset, reader: tree.Node) -> bool:
    calls = (node for node in tree.descendants(reader) if isinstance(node, tree.Call))
    return any(is_built_in_seen(ruleset, call) for call in calls)


def is_about_secrets(assertion: tree.Assertion, files: Collection[tree.File]) -> bool:
    """The parser takes `keeps_secrets` for a condition, since it cannot know what other files declare."""
    value = assertion.value
    is_bare = assertion.form == "holds" and assertion.place == "always" and assertion.where is None
    if not (is_bare and isinstance(value, tree.Name) and value.text == KEEPS_SECRETS):
        return False
    return is_bundled(assertion.span.source) or not declares(files, KEEPS_SECRETS)


def declares(files: Collection[tree.File], name: str) -> bool:
    declarations = (declaration for file in files for declaration in file.declarations)
    nodes = (node for declaration in declarations for node in tree.descendants(declaration))
    values = tree.Def | tree.Var | tree.Zone | tree.Option | tree.Kind | tree.Member
    return any(isinstance(node, values) and node.name.text == name for node in nodes)
