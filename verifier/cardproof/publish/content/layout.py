"""Settles the headings of "How to play", and the place of each rule under them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from cardproof.check.ruleset import Ruleset
from cardproof.check.teaching import rules_named
from cardproof.publish.content.order import Outline, Source, is_phase
from cardproof.syntax import tree


@dataclass(frozen=True)
class Slot:
    """`line` is the line of a section that put it there, if one did."""

    told: Source | tree.Prose
    line: tree.Node | None = None


@dataclass(eq=False)
class Part:
    """Without a title, it goes by that of its `head`."""

    title: str | None
    head: Source | None = None
    slots: list[Slot] = field(default_factory=list)


class Layout:
    """`frame` stands above the first heading. `others` are the outlines with other values of the options.

    A rule for which `is_elsewhere` holds gets a place only from a section.
    """

    def __init__(
        self, outline: Outline, others: Sequence[Outline], is_elsewhere: Callable[[Source], bool]
    ) -> None:
        self._outline, self._is_elsewhere = outline, is_elsewhere
        self.chapters = _sections(outline.ruleset, {rule for o in (outline, *others) for rule in o.children})
        self.frame = Part(None)
        self._homes = {slot.told: part for part in self.chapters for slot in part.slots}
        self.named = {told for told in self._homes if not isinstance(told, tree.Prose)}
        self._add_own_chapters()
        for each in (outline, *others):
            self._add_followers(each)

    @property
    def rules(self) -> Iterator[Source]:
        slots = (slot for part in (self.frame, *self.chapters) for slot in part.slots)
        return (slot.told for slot in slots if not isinstance(slot.told, tree.Prose))

    def bring_forward(self, rule: Source, is_needed_by: Callable[[Source | tree.Prose], bool]) -> None:
        """To just before the first paragraph under a heading that needs it."""
        if self._homes.get(rule) not in self.chapters or rule in self.named:
            return
        slots = ((part, slot) for part in self.chapters for slot in part.slots)
        part, first = next((p, slot) for p, slot in slots if slot.told is rule or is_needed_by(slot.told))
        if first.told is not rule:
            self._homes[rule].slots.remove(Slot(rule))
            self._insert(rule, part, _places_of_line(part, first)[0])

    def hold_back(self, rule: Source, until: Source) -> None:
        """To just after the paragraph of `until`, if it stands before that."""
        order = list(self.rules)
        if rule not in self.named and rule in order and until in order[order.index(rule) + 1 :]:
            self._homes[rule].slots.remove(Slot(rule))
            self._insert(rule, self._homes[until], self._places_of(until)[-1] + 1)

    def _places_of(self, rule: Source) -> list[int]:
        part = self._homes[rule]
        return _places_of_line(part, next(slot for slot in part.slots if slot.told is rule))

    def _add_own_chapters(self) -> None:
        """For the phases that no section covers, each where play comes to it."""
        outline = self._outline
        heads = [rule for rule in outline.children if rule in self.named and rule is not outline.main]
        covered = {rule for head in heads for rule in outline.under(head)} | self.named
        order: dict[object, int] = {rule: at for at, rule in enumerate(outline.under(outline.main))}
        frame, chapters = outline.parts()
        for rules in (frame, *chapters):
            left = [rule for rule in rules if rule not in covered and not self._is_elsewhere(rule)]
            if not left or (rules is frame and outline.main in self.named):
                continue
            if rules is frame:
                part = self.frame
            else:
                part = Part(None, left[0])
                earlier = (
                    at
                    for at, other in enumerate(self.chapters, 1)
                    if max((order.get(slot.told, 0) for slot in other.slots), default=0) < order[left[0]]
                    and Slot(outline.main) not in (Slot(slot.told) for slot in other.slots)
                )
                self.chapters.insert(max(earlier, default=0), part)
            for rule in left:
                self._insert(rule, part, len(part.slots))

    def _add_followers(self, outline: Outline) -> None:
        """A phase or a hook follows what comes before it in play; all else, the rule that uses it."""
        parents = {child: parent for parent, children in outline.children.items() for child in children}
        latest: Source = outline.main
        for rule in outline.under(outline.main):
            if rule in self._homes:
                # A section may have taken a def or a duty far from its place in play.
                latest = rule if is_phase(rule) or rule not in self.named else latest
            elif not self._is_elsewhere(rule):
                user = parents[rule]
                while user not in self._homes:
                    user = parents[user]
                is_early = isinstance(rule, tree.Hook) and rule.moment.when == "before" and user in self.named
                is_in_turn = is_phase(rule) or isinstance(rule, tree.Hook) or latest not in self.named
                neighbour = latest if is_in_turn and not is_early else user
                places = self._places_of(neighbour)
                self._insert(rule, self._homes[neighbour], places[0] if is_early else places[-1] + 1)
                latest = rule

    def _insert(self, rule: Source, part: Part, at: int) -> None:
        part.slots.insert(at, Slot(rule))
        self._homes[rule] = part


def _places_of_line(part: Part, slot: Slot) -> list[int]:
    return [
        at for at, other in enumerate(part.slots) if other is slot or (slot.line and other.line is slot.line)
    ]


def _sections(ruleset: Ruleset, in_play: set[Source]) -> list[Part]:
    """The last line to name a rule has it."""
    parts: list[Part] = []
    for section in ruleset.teaching:
        if not isinstance(section, tree.Section):
            continue
        titles = [part.title for part in parts]
        if section.title in titles:
            part = parts[titles.index(section.title)]
        else:
            part = Part(section.title)
            parts.insert(titles.index(section.after) + 1 if section.after else len(parts), part)
        for line in section.paragraphs:
            if isinstance(line, tree.Prose):
                part.slots.append(Slot(line, line))
                continue
            rules = [rule for name in line.rules for rule in rules_named(ruleset, name) if rule in in_play]
            for other in parts:
                other.slots = [slot for slot in other.slots if slot.told not in rules]
            part.slots += [Slot(rule, line) for rule in rules]
    return parts
