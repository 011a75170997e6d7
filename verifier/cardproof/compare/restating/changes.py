"""One `replace` or `drop`, as text for a ruleset."""

from dataclasses import dataclass

from cardproof.check.merge import keyword_of
from cardproof.syntax import tree

INDENT = "    "
Inherited = tree.Claim | tree.Example


@dataclass(frozen=True)
class Change:
    """`declares` is the name of the claim or example that the `text` brings, if it brings one."""

    keyword: str
    name: str
    text: str
    declares: str | None = None
    # The figures that no longer hold, which other prose may quote.
    outdated: frozenset[str] = frozenset()


def dropping(keyword: str, name: str, why: str) -> Change:
    written = f'"{name}"' if keyword == "example" else name
    return Change(keyword, name, f"{comment(why)}drop {keyword} {written}\n")


def dropped(definition: Inherited, why: str) -> Change:
    return dropping(keyword_of(definition), definition.name.text, why)


def comment(text: str) -> str:
    return f"# {' '.join(text.split())}\n"
