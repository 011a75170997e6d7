"""The game in a few lines, and the rows of its table of reference: the author's, or drawn from the rules."""

from collections.abc import Callable, Sequence
from math import ceil

from cardproof.check.ruleset import Ruleset
from cardproof.publish.content import wording
from cardproof.publish.content.rulebook import Chapter, Row, Rule, Summary, Words
from cardproof.publish.content.tables import ALWAYS
from cardproof.syntax import tree

LINES = 5
# In characters: a line of print, and what a sentence needs to say something alone.
_FULL_LINE, _TELLING = 90, 40
# Lines in the rows of play, so that the table fits a sheet of paper.
_ONE_PAGE = 30

WordsOf = Callable[[tree.Prose], Words]


def summary(
    ruleset: Ruleset, words_of: WordsOf, table: str, main: Rule, chapters: Sequence[Chapter]
) -> Summary:
    """`table` is a sentence on how many play."""
    written = [part for part in ruleset.teaching if isinstance(part, tree.Summary)]
    if written:
        games = [file for file in ruleset.files if file.header.kind != "library"]
        author = next((file for file in games if file.source is written[-1].span.source), games[-1])
        return Summary(
            tuple(map(words_of, written[-1].lines)), "" if author is games[-1] else author.header.title
        )
    ending = [wording.opening(main.words, _FULL_LINE)] if main.words else []
    told = [(depth, rule) for chapter in chapters for depth, rule in enumerate(_for_everyone(chapter))]
    sizes = {rule.anchor: len(chapter.rules) for chapter in chapters for rule in chapter.rules}
    # How it starts; then the first rule of each part, the largest parts first; then their other rules.
    ranked = sorted(told, key=lambda pair: (pair != told[0], pair[0], -sizes[pair[1].anchor]))
    chosen = ranked[: LINES - len(ending)]
    lines = [*(wording.opening(r.words, _FULL_LINE) for depth, r in told if (depth, r) in chosen), *ending]
    opening: list[Words] = [((table,),)] if len(lines) < LINES else []
    if len(opening) + len(lines) < LINES and len(chapters) > 1:
        opening.append(((f"Its parts are: {'; '.join(chapter.title for chapter in chapters)}.",),))
    return Summary((*opening, *lines), "")


def _for_everyone(chapter: Chapter) -> list[Rule]:
    """The words of a def or a move say little alone, and nor do those of a step that needs a cue."""
    rules = [r for r in chapter.rules if r.words and r.name != "main" and not (r.condition or r.cue)]
    return [rule for rule in rules if rule.kind in ("step", "hook", "duty")]


def reference(
    ruleset: Ruleset, words_of: WordsOf, main: Rule, chapters: Sequence[Chapter]
) -> tuple[Row, ...]:
    """A later row stands for an earlier one with its label."""
    written = {part.label: part for part in ruleset.teaching if isinstance(part, tree.ReferenceRow)}
    games = {file.source for file in ruleset.files if file.header.kind != "variant"}
    is_complete = any(
        part.span.source in games for part in ruleset.teaching if isinstance(part, tree.ReferenceRow)
    )
    drawn = {} if is_complete else {row.label: row for row in _drawn_rows(main, chapters)}
    own = {label: Row(label, ((words_of(row.prose), ALWAYS),)) for label, row in written.items()}
    return tuple((drawn | own).values())


def _drawn_rows(main: Rule, chapters: Sequence[Chapter]) -> list[Row]:
    """The gist of each rule in each part, or of as many as the page has room for."""
    parts: dict[str, list[Rule]] = {}
    for title, rules in (
        *((c.title, [r for r in c.rules if r is not main]) for c in chapters),
        ("The game", [main]),
    ):
        parts.setdefault(title, []).extend(rule for rule in rules if rule.words and not rule.legends)
    found: list[Row] = []
    for most in range(max(map(len, parts.values())), 0, -1):
        found = [
            Row(title, tuple((_gist(rule), rule.when) for rule in _chief(rules, most)))
            for title, rules in parts.items()
            if rules
        ]
        lengths = (len(wording.as_text(words)) for row in found for words, _ in row.cells)
        if sum(ceil(length / _FULL_LINE) for length in lengths) <= _ONE_PAGE:
            break
    return found


def _chief(rules: Sequence[Rule], most: int) -> list[Rule]:
    """The first, then the duties, which are what players look up; in their order."""
    kept = sorted(rules, key=lambda rule: (rule is not rules[0], rule.kind != "duty"))[:most]
    return [rule for rule in rules if rule in kept]


def _gist(rule: Rule) -> Words:
    """Half of a duty would mislead."""
    first, *rest = rule.words if rule.kind == "duty" else wording.opening(rule.words, _TELLING)
    lead = "".join(f"{text} " for text in (f"{rule.condition}:" if rule.condition else "", rule.cue) if text)
    return ((lead, *first), *rest)
