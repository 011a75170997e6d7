"""A rulebook as plain data: what it says, and nothing of how it looks."""

import re
from dataclasses import dataclass, field
from typing import Literal

from cardproof.prove.results import Leak
from cardproof.publish.content.tables import ALWAYS, Cases, Settings, When
from cardproof.syntax.diagnostics import Span

Change = Literal["", "new", "changed", "dropped"]


@dataclass(frozen=True)
class Face:
    """`suit` is a sign such as ♥, the symbol of a suit that has none, or empty."""

    rank: str
    suit: str
    name: str


@dataclass(frozen=True)
class Varying:
    """A number in a sentence, as it is at the usual table and then at every table."""

    text: str
    texts: Cases = field(compare=False)


@dataclass(frozen=True)
class Aside:
    """What a number in a sentence is with other numbers of players."""

    text: str


@dataclass(frozen=True)
class Formal:
    """A piece of the formal text within a sentence."""

    text: str


Run = str | Varying | Aside
Paragraph = tuple[Run, ...]
Words = tuple[Paragraph, ...]


@dataclass(frozen=True)
class Legend:
    """Each value with the cards or the members of a kind that have it. `when` names the tables it is for."""

    when: str
    columns: tuple[tuple[tuple[Face | str, ...], int], ...]
    at: When = field(default=ALWAYS, compare=False)


@dataclass(frozen=True)
class Rule:
    """`kind` is the keyword that declares it; `formerly` is the prose of the rule that a variant replaced.

    `only_for` has the numbers of players that it applies to, unless that is all of them.
    """

    name: str
    kind: str
    anchor: str
    title: str
    words: Words
    formal: str
    readings: tuple[Words, ...] = ()
    only_for: tuple[int, ...] = ()
    change: Change = ""
    formerly: Words = ()
    legends: tuple[Legend, ...] = ()
    # Those that only other values of the options bring.
    other_legends: tuple[Legend, ...] = ()
    # How it is played, in a few words each.
    manners: tuple[str, ...] = ()
    when: When = ALWAYS
    # A label for a rule that does not apply at every table, such as "With 2 players".
    condition: str = ""
    # Words that are not the author's and lead into the prose, or stand in for it.
    cue: str = ""
    # Whether a section has given it its place. Its prose then speaks for itself.
    is_placed: bool = False


@dataclass(frozen=True)
class Passage:
    """A paragraph: the prose of some `rules`, or else `words` of its own, which may explain a term.

    An echo repeats what is told under an option, for a reader who has chosen that.
    """

    rules: tuple[Rule, ...] = ()
    words: Words = ()
    anchor: str = ""
    headword: str = ""
    is_echo: bool = False

    @property
    def said(self) -> Words:
        return (*self.words, *(paragraph for rule in self.rules for paragraph in rule.words))


@dataclass(frozen=True)
class Chapter:
    title: str
    passages: tuple[Passage, ...]

    @property
    def rules(self) -> list[Rule]:
        return [rule for passage in self.passages if not passage.is_echo for rule in passage.rules]


@dataclass(frozen=True)
class Term:
    """`pattern` has a use of it as its first group. It is explained at `anchor`."""

    pattern: re.Pattern[str]
    anchor: str
    explanation: str


@dataclass(frozen=True)
class Summary:
    """`written_for` is the title of the game or variant that it tells of, unless that is this one."""

    lines: tuple[Words, ...]
    written_for: str


@dataclass(frozen=True)
class Row:
    """Of the table of reference."""

    label: str
    cells: tuple[tuple[Words, When], ...]


@dataclass(frozen=True)
class PackPicture:
    """One row per suit, from the highest card down. `ranks` is that order in words, if the rules use it.

    `key` explains the symbols that a reader may not know.
    """

    rule: Rule
    size: int
    ranks: tuple[str, ...]
    rows: tuple[tuple[tuple[Face, int], ...], ...]
    key: str

    @property
    def ranking(self) -> str:
        return f"From high to low: {', '.join(self.ranks)}. " if self.ranks else ""


@dataclass(frozen=True)
class Place:
    """A zone, or a variable that is not plain to see. If its `sight` is "rule", `seen_by` says more."""

    rule: Rule
    sight: str
    per_player: bool
    seen_by: str = ""


@dataclass(frozen=True)
class Flow:
    """Cards go between two zones, named as in `Place.rule.name`, in the steps with these titles."""

    source: str
    target: str
    steps: tuple[str, ...]


@dataclass(frozen=True)
class Alternative:
    """A value of an option that is not its default, the rules it brings in, and what it needs."""

    setting: str
    rules: tuple[Rule, ...]
    needs: str = ""
    when: When = ALWAYS


@dataclass(frozen=True)
class Option:
    """`default` and `others` are in words. `labels` has words for each value as `--set` takes it.

    `limits` has the values that bring in no rule but do not suit every table, with what they need.
    """

    rule: Rule
    default: str
    other_defaults: Aside | None
    others: str
    labels: dict[str, str]
    alternatives: tuple[Alternative, ...]
    limits: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Holding:
    """The cards of one zone; those of a pile from the top."""

    label: str
    cards: tuple[Face, ...]
    ordered: bool
    owner: int | None


@dataclass(frozen=True)
class Beat:
    """One line of an example or of a game. A "check" is something that an example says holds."""

    kind: Literal["step", "move", "effect", "gap", "check"]
    parts: tuple[str | Face | Formal, ...]


@dataclass(frozen=True)
class Example:
    """`holdings` and `facts` are the position that it starts from."""

    rule: Rule
    holdings: tuple[Holding, ...]
    facts: tuple[str, ...]
    beats: tuple[Beat, ...]


@dataclass(frozen=True)
class Frame:
    """A line of a game, and the zones and variables that have changed since the line before."""

    beat: Beat
    zones: dict[int, tuple[int, ...]]
    values: dict[str, str]


@dataclass(frozen=True)
class Story:
    """A game to step through. Its frames give cards and zones as places in `faces` and `zones`.

    `zones` has the cards as they lie in the last frame. `account` tells in a few lines what leads to it.
    """

    when: str
    faces: tuple[Face, ...]
    zones: tuple[Holding, ...]
    frames: tuple[Frame, ...]
    account: tuple[Beat, ...] = ()


@dataclass(frozen=True)
class Finding:
    """A claim's verdict at one table, with its certificate, compressed by xz, and its saved game.

    `verdict` may also be "not checked". `setting` is a clause on the options that are not at their defaults.
    `value` is what is known of a `max` or `min`.
    """

    players: int
    setting: str
    verdict: str
    value: str
    reason: str
    certificate: bytes | None
    saved_game: str | None
    # Of a `chance` claim, such as "1 in 3.51 (28.5%, exactly 1369/4807)".
    odds: str = ""
    when: When = ALWAYS


@dataclass(frozen=True)
class Guarantee:
    """`standing` is set where the base of a variant guarantees something under this name."""

    rule: Rule
    expected: Literal["true", "false", "open"]
    verdict: str
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
    story: Story | None
    standing: Literal["", "holds", "broken", "restated", "undecided"]
    is_chance: bool = False
    # The table of the story.
    told_at: When = ALWAYS
    # Two games that give a secret away.
    leak: Leak | None = None


@dataclass(frozen=True)
class Bar:
    """A share of the games, and its confidence interval if it has one."""

    label: str
    share: float
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    bars: tuple[Bar, ...]
    is_histogram: bool


@dataclass(frozen=True)
class Statistics:
    """Of one table. `conclusion` says which seat is favoured."""

    summary: str
    conclusion: str
    charts: tuple[Chart, ...]
    when: When
    is_usual: bool


@dataclass(frozen=True)
class Omission:
    """A fault in the rule or example `name` that the author should hear of."""

    kind: Literal["prose", "example", "term"]
    name: str
    message: str
    at: Span


@dataclass(frozen=True)
class Rules:
    """The part of a rulebook that needs no game played."""

    name: str
    title: str
    native_title: str | None
    aim: Words
    summary: Summary
    # For a variant: the name and title of its game, what it says of itself, and what it alters.
    base: tuple[str, str] | None
    novelty: Words
    changes: tuple[Rule, ...]
    players: Rule
    # The usual one first.
    table_sizes: tuple[int, ...]
    seating: str
    # What a reader may choose.
    settings: Settings
    packs: tuple[PackPicture, ...]
    # Those that only other values of the options bring.
    other_packs: tuple[PackPicture, ...]
    values: Chapter
    # What stands above the first heading of play.
    outline: Chapter
    chapters: tuple[Chapter, ...]
    # These explain the terms that only later parts of the page use.
    afterword: tuple[Passage, ...]
    before_readings: tuple[Passage, ...]
    terms: tuple[Term, ...]
    reference: tuple[Row, ...]
    places: tuple[Place, ...]
    sight_notes: tuple[str, ...]
    options: tuple[Option, ...]
    further: tuple[Rule, ...]
    tips: tuple[Rule, ...]
    # Each reading with the rule that it is about, if any.
    readings: tuple[tuple[Rule | None, Words], ...]
    claims: tuple[Rule, ...]
    examples: tuple[Rule, ...]
    omissions: tuple[Omission, ...]

    @property
    def every_rule(self) -> list[Rule]:
        """All but the claims and the examples."""
        optional = [rule for o in self.options for other in o.alternatives for rule in other.rules]
        return [
            self.players,
            *(pack.rule for pack in self.packs),
            *(rule for chapter in (self.values, self.outline, *self.chapters) for rule in chapter.rules),
            *(place.rule for place in self.places),
            *(option.rule for option in self.options),
            *optional,
            *self.further,
            *self.tips,
        ]


@dataclass(frozen=True)
class Rulebook:
    rules: Rules
    flows: tuple[Flow, ...]
    examples: tuple[Example, ...]
    guarantees: tuple[Guarantee, ...]
    # The guarantees of its game that a variant drops.
    withdrawn: tuple[Rule, ...]
    statistics: tuple[Statistics, ...]
    omissions: tuple[Omission, ...]
