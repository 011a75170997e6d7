"""The words that a rulebook explains: the author's terms, or else the names that its prose uses as nouns."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cardproof.check.ruleset import Ruleset
from cardproof.check.teaching import rules_named
from cardproof.publish.content.order import Source, is_phase, lineage
from cardproof.syntax import tree

_ENDING = r"(?:e?s|['’]s)?"
# After one of these, a name such as `played` or `deal` is a noun.
_DETERMINER = r"(?i:\b(?:the|an?|each|every|your|their|his|her|its|this|that)|['’]s) "

# As in "the rest are the stock".
_DEFINING = r"\b(?:is|are|forms?|becomes?|called) (?:the|an?|your|their) "


@dataclass(frozen=True)
class Entry:
    """`pattern` has a use of the word as its first group. A zone or a variable is explained by its prose."""

    word: str
    pattern: re.Pattern[str]
    explanation: Source | tree.Prose
    declared: tree.Term | None

    @property
    def has_own_paragraph(self) -> bool:
        return isinstance(self.explanation, tree.Prose | tree.Zone | tree.Var)

    def is_used_in(self, ruleset: Ruleset, told: Source | tree.Prose) -> bool:
        return bool(self.pattern.search(plain_text(ruleset, told)))


def plain_text(ruleset: Ruleset, told: Source | tree.Prose) -> str:
    """Its prose without the {expressions}."""
    written = [told] if isinstance(told, tree.Prose) else [part.doc.prose for part in lineage(ruleset, told)]
    return " ".join(part for prose in written if prose for part in prose.parts if isinstance(part, str))


def glossary(ruleset: Ruleset, rules: Sequence[Source]) -> list[Entry]:
    """`rules` are those of play. A later term stands for an earlier one with the same first word."""
    declared = [part for part in ruleset.teaching if isinstance(part, tree.Term)]
    games = {file.source for file in ruleset.files if file.header.kind == "game"}
    is_guessed = not any(term.span.source in games for term in declared)
    entries = {entry.word.casefold(): entry for entry in (_guessed(ruleset, rules) if is_guessed else ())}
    for term in declared:
        word, written = term.spellings[0], term.explanation
        for spelling in term.spellings[1:]:
            entries.pop(spelling.casefold(), None)
        entries.pop(word.casefold(), None)
        found = [written] if isinstance(written, tree.Prose) else rules_named(ruleset, written)
        if found:
            entries[word.casefold()] = Entry(word, _pattern(term.spellings), found[0], term)
    return list(entries.values())


def _guessed(ruleset: Ruleset, rules: Sequence[Source]) -> Iterator[Entry]:
    text = " ".join(plain_text(ruleset, rule) for rule in rules)
    places = [v for v in ruleset.values.values() if isinstance(v, tree.Zone | tree.Var) and v.doc.prose]
    for source in (*places, *rules):
        if isinstance(source, tree.Hook) or (word := source.name.text.replace("_", " ").strip()) not in text:
            continue
        pattern = _pattern([word], _DETERMINER)
        explanation: Source = source
        if isinstance(source, tree.Zone | tree.Var):
            is_explained, defining = bool(pattern.search(text)), _pattern([word], _DEFINING)
            explanation = next((r for r in rules if defining.search(plain_text(ruleset, r))), source)
        else:
            is_named = isinstance(source, tree.Def) or is_phase(source)
            is_explained = is_named and bool(pattern.search(plain_text(ruleset, source)))
        if word and is_explained:
            yield Entry(word, pattern, explanation, None)


def _pattern(spellings: Sequence[str], before: str = "") -> re.Pattern[str]:
    return re.compile(f"{before}({'|'.join(map(_whole, sorted(spellings, key=len, reverse=True)))})")


def _whole(spelling: str) -> str:
    """A capital must be matched: "King" is a title and "king" a card. Wide scripts have no spaces."""
    written = re.escape(spelling)
    if any(unicodedata.east_asian_width(letter) == "W" for letter in spelling):
        return written
    cased = f"(?i:{written})" if spelling == spelling.lower() else written
    return rf"(?<![\w-]){cased}{_ENDING}(?![\w-])"
