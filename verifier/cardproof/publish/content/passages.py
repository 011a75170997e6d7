"""Joins the prose of rules into paragraphs, and explains each term before the first that uses it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from cardproof.publish.content import wording
from cardproof.publish.content.layout import Slot
from cardproof.publish.content.order import Source, is_phase
from cardproof.publish.content.rulebook import Omission, Passage, Rule, Term, Words
from cardproof.publish.content.terms import Entry
from cardproof.syntax import tree
from cardproof.wording import english

# In characters. Past the first no phase joins a paragraph, and past the second no rule does.
_SHORT, _LONG = 160, 420


class Passages:
    """Takes the parts of the page in order. `optional` rules have their own place, under an option."""

    def __init__(
        self,
        written: Mapping[Source, Rule],
        optional: set[Source],
        entries: Sequence[Entry],
        words_of: Callable[[tree.Prose | None], Words],
    ) -> None:
        self._written, self._optional, self._words_of = written, optional, words_of
        self._entries = [e for e in entries if e.has_own_paragraph or e.explanation in written]
        self._waiting = list(self._entries)
        self._anchors: dict[Entry, str] = {}
        self.omissions: list[Omission] = []

    @property
    def terms(self) -> tuple[Term, ...]:
        """Those that have been explained."""
        return tuple(
            Term(entry.pattern, anchor, wording.as_text(self._explanation(entry)))
            for entry in self._entries
            if (anchor := self._anchors.get(entry) or self._rule_anchor(entry))
        )

    def of(self, slots: Sequence[Slot], is_overview: bool = False) -> tuple[Passage, ...]:
        """An overview may name what the rules below it explain."""
        found: list[Passage] = []
        for group in self._paragraphs(slots):
            first = group[0].told
            if isinstance(first, tree.Prose):
                passage = Passage(words=self._words_of(first))
            else:
                rules = tuple(self._written[s.told] for s in group if not isinstance(s.told, tree.Prose))
                passage = Passage(rules, is_echo=first in self._optional)
            if not passage.is_echo:
                found += self._explaining(passage.said, is_overview)
                self._note_uses(group, is_overview)
            found.append(passage)
        return tuple(found)

    def explaining_all(self, texts: Iterable[Words]) -> tuple[Passage, ...]:
        """For prose outside the rules of play, where only the author's terms need explaining."""
        return tuple(passage for said in texts for passage in self._explaining(said, only_declared=True))

    def _explaining(self, said: Words, only_declared: bool = False) -> Iterator[Passage]:
        """The paragraphs that explain the new terms in it, in the order of their use."""
        text = wording.as_text(said)
        new = (e for e in self._waiting if e.has_own_paragraph and (e.declared or not only_declared))
        uses = {entry: use.start() for entry in new if (use := entry.pattern.search(text))}
        for entry in sorted(uses, key=uses.__getitem__):
            if entry in self._waiting:
                self._waiting.remove(entry)
                self._anchors[entry] = anchor = self._new_anchor(entry)
                yield from self._explaining(self._explanation(entry), only_declared=True)
                headword = "" if entry.declared else english.capitalised(entry.word)
                yield Passage(words=self._explanation(entry), anchor=anchor, headword=headword)

    def _note_uses(self, group: Sequence[Slot], is_overview: bool) -> None:
        """Warns of an author's term that is used before the paragraph with the rule that explains it."""
        told = [slot.told for slot in group]
        self._waiting = [e for e in self._waiting if e.has_own_paragraph or e.explanation not in told]
        for source in () if is_overview else told:
            is_prose = isinstance(source, tree.Prose)
            said = self._words_of(source) if isinstance(source, tree.Prose) else self._written[source].words
            for entry in [e for e in self._waiting if e.declared and e.pattern.search(wording.as_text(said))]:
                assert not isinstance(entry.explanation, tree.Prose)
                self._waiting.remove(entry)
                rule = self._written[entry.explanation].name
                message = f"“{entry.word}” is used {'in this prose' if is_prose else 'here'} before `{rule}`"
                self.omissions.append(Omission("term", entry.word, f"{message} explains it", source.span))

    def _paragraphs(self, slots: Iterable[Slot]) -> list[list[Slot]]:
        """What only an option brings in waits for the end of the paragraph, and so splits none."""
        groups: list[list[Slot]] = []
        for slot in slots:
            alike = (
                g for g in reversed(groups) if slot.told in self._optional or g[0].told not in self._optional
            )
            group = next(alike, None)
            if group and self._reads_on(group, slot):
                group.append(slot)
            else:
                groups.append([slot])
        return groups

    def _reads_on(self, group: Sequence[Slot], slot: Slot) -> bool:
        last, source = group[-1].told, slot.told
        if isinstance(last, tree.Prose) or isinstance(source, tree.Prose) or slot.line is not group[-1].line:
            return False
        before, rule = self._written[last], self._written[source]
        if _marks(before) != _marks(rule) or (last in self._optional) != (source in self._optional):
            return False
        if not (before.words and rule.words) or before.legends or before.formerly or rule.formerly:
            return False
        if slot.line:
            return True
        rules = (self._written[s.told] for s in group if not isinstance(s.told, tree.Prose))
        length = sum(len(wording.as_text(rule.words)) for rule in rules)
        if is_phase(source) or isinstance(source, tree.Hook):
            return is_phase(last) and length < _SHORT
        return length < _LONG and not (isinstance(source, tree.Action) and source.alongside)

    def _explanation(self, entry: Entry) -> Words:
        told = entry.explanation
        return self._words_of(told) if isinstance(told, tree.Prose) else self._written[told].words

    def _rule_anchor(self, entry: Entry) -> str:
        told = entry.explanation
        return "" if isinstance(told, tree.Prose) or entry.has_own_paragraph else self._written[told].anchor

    def _new_anchor(self, entry: Entry) -> str:
        anchor = wording.slug(f"term {entry.word}")
        return f"{anchor}--{len(self._anchors)}" if anchor in self._anchors.values() else anchor


def _marks(rule: Rule) -> object:
    """What is shown or hidden for a paragraph as a whole."""
    return rule.only_for, rule.when, rule.change
