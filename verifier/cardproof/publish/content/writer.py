"""Writes one rule at a time, and notes how it differs from the game that a variant is based on."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

from cardproof.check.merge import keyword_of
from cardproof.ir.setup import Setup
from cardproof.publish.content import packs, wording
from cardproof.publish.content.cues import Cues
from cardproof.publish.content.formal import FormalText, without_prose
from cardproof.publish.content.manners import Manners
from cardproof.publish.content.order import Outline, Setups, Source, has_prose, lineage
from cardproof.publish.content.rulebook import Omission, Rule
from cardproof.publish.content.tables import ALWAYS, Tables
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span
from cardproof.wording import english
from cardproof.wording.lexicon import Lexicon

_NEEDS_PROSE = (tree.Step, tree.Duty, tree.Hook, tree.Option, tree.Claim)


class RuleWriter:
    """`base` has written the rules of the game without its variants. A section has named those `placed`."""

    def __init__(
        self, usual: Setup, tables: Tables, cues: Cues, placed: Container[Source], base: "RuleWriter | None"
    ) -> None:
        ruleset, usual_players = usual.ruleset, usual.players
        self._tables, self._cues, self._placed = tables, cues, placed
        self.ruleset, self.formal = ruleset, FormalText(ruleset)
        self.written: dict[Source, Rule] = {}
        self.omissions: list[Omission] = []
        self._usual_players, self._manners = usual_players, Manners(ruleset)
        self._anchors: Counter[str] = Counter()
        self._in_base: dict[Span, Rule] = {s.span: rule for s, rule in base.written.items()} if base else {}
        self._added_files = {f.source for f in ruleset.files} - {
            f.source for f in (base or self).ruleset.files
        }

    def write(
        self, source: Source, setups: Setups, tables: int = 0, needs_prose: bool = False, option: str = ""
    ) -> Rule:
        """`tables` is how many there are in all, where a rule that is for fewer should say so.

        `option` is what must be agreed on, for a rule that is not told under its option.
        """
        setups = tuple(sorted(setups, key=lambda s: (s.players != self._usual_players, s.players)))
        line, bare = lineage(self.ruleset, source), unplaced(source)
        if isinstance(source, tree.Option):
            bare = replace(bare, title=english.capitalised(Lexicon(self.ruleset).label(bare.name)))
        # What a variant adds through `inherited` needs words of its own.
        if not source.doc.prose and (needs_prose or isinstance(source, _NEEDS_PROSE) or len(line) > 1):
            at = source.name.span if isinstance(source, tree.Definition) else source.moment.span
            message = f"{bare.kind} `{bare.name}` has no prose, so the rulebook shows only its formal text"
            self.omissions.append(Omission("prose", bare.name, message, at))
        only_for = tuple(setup.players for setup in setups) if len(setups) < tables else ()
        conditions = [f"with {wording.players(only_for)}"] if only_for else []
        conditions += [f"only if {option}"] if option else []
        rule = replace(
            bare,
            anchor=self._anchor(bare),
            words=tuple(
                paragraph
                for part in line
                for paragraph in wording.words(part.doc.prose, setups, self._tables)
            ),
            formal=self.formal.of(source),
            readings=tuple(
                wording.words(reading, setups, self._tables) for part in line for reading in part.doc.readings
            ),
            only_for=only_for,
            when=self._tables.of_rule(source)
            if tables or isinstance(source, tree.Claim | tree.Example)
            else ALWAYS,
            condition=english.capitalised(", ".join(conditions)),
            cue=self._cue(source),
            is_placed=source in self._placed,
            legends=packs.legends(source, setups) if isinstance(source, tree.Def) else (),
            manners=self._manners.of(source, setups),
        )
        if rule.legends and isinstance(source, tree.Def):
            rule = packs.at_every_table(rule, source, self._tables)
        self.written[source] = self._compared(source, rule)
        return self.written[source]

    def write_new(self, rules: Iterable[Source], outline: Outline) -> tuple[Rule, ...]:
        """Those of the outline's rules that are not yet written."""
        tables = len(outline.live[outline.main])
        return tuple(
            self.write(rule, outline.live[rule], tables) for rule in rules if rule not in self.written
        )

    def _cue(self, source: Source) -> str:
        is_told = has_prose(self.ruleset, source)
        if is_told and source in self._placed:
            return ""
        return self._cues.of(source) or ("" if is_told else self._cues.without_prose(source))

    def _anchor(self, rule: Rule) -> str:
        prefix = rule.kind if rule.kind in ("claim", "example", "option", "zone") else "rule"
        anchor = wording.slug(f"{prefix} {rule.name}")
        self._anchors[anchor] += 1
        return anchor if self._anchors[anchor] == 1 else f"{anchor}--{self._anchors[anchor]}"

    def is_added(self, node: tree.Node) -> bool:
        """Whether a variant wrote it."""
        return node.span.source in self._added_files

    def was_in_base(self, source: Source) -> bool:
        return source.span in self._in_base

    def _original(self, source: Source) -> Source | None:
        """The rule of the base game that this is, or stands in for."""
        if not self.is_added(source):
            return source
        old = self.ruleset.replaced.get(source) if isinstance(source, tree.Definition) else None
        return self._original(old) if old else None

    def _compared(self, source: Source, rule: Rule) -> Rule:
        """A rule that is written the same has changed too if its numbers come out differently."""
        original = self._original(source)
        if original is None:
            return replace(rule, change="new")
        old = self._in_base.get(original.span, rule)
        default = self.ruleset.defaults.get(rule.name) if isinstance(source, tree.Option) else None
        is_same = original is source and (old.words, old.legends) == (rule.words, rule.legends)
        if is_same and not (default and self.is_added(default)):
            return rule
        is_kept = rule.words[: len(old.words)] == old.words
        return replace(rule, change="changed", formerly=() if is_kept else old.words)

    def changes(self) -> Iterator[Rule]:
        """Once all is written. Examples are left out."""
        written = self.written
        yield from (rule for rule in written.values() if rule.change and rule.kind != "example")
        for value in self.ruleset.values.values():
            if value not in written and self.is_added(value) and self._original(value):
                yield replace(unplaced(value), change="changed")
        kept = {original.span for original in map(self._original, written) if original}
        for span, old in self._in_base.items():
            if span not in kept and old.kind not in ("example", "pack"):
                yield replace(old, anchor="", change="dropped", words=(), formerly=old.words, when=ALWAYS)


def unplaced(source: Source) -> Rule:
    """A rule with only its name and its formal text."""
    if isinstance(source, tree.Hook):
        name, kind = f"{source.moment.when} {source.moment.step.text}", "hook"
    else:
        name, kind = (
            (source.pack if isinstance(source, tree.PackInPlay) else source.name).text,
            keyword_of(source),
        )
    title = {"example": name, "pack": "The pack"}.get(kind) or wording.heading(name)
    return Rule(name, kind, "", "The game" if name == "main" else title, (), without_prose(source))
