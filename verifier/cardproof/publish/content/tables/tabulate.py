"""Works something out at every table, trying only the combinations of the options that it reads."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from copy import copy
from itertools import islice, product
from typing import TypeVar

from cardproof.check.ruleset import Ruleset
from cardproof.ir.configure import configure, option_choices, table_sizes
from cardproof.ir.setup import Setup, written
from cardproof.publish.content.tables.when import When, either, exactly
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError

T = TypeVar("T", bound=Hashable)

# An option with more values is, to a reader, a number to agree on and no list to pick from.
_LONGEST_LIST = 30
# Of the settings that one expression reads. Past that, the page says that it does not know.
_MOST_COMBINATIONS = 2000


class Tabulator:
    """`domains` has the settings that a reader may choose: `players`, then the listed options."""

    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset = ruleset
        self.domains = {"players": tuple(map(str, table_sizes(ruleset)))}
        for name in ruleset.options:
            if 1 < len(choices := option_choices(ruleset, name)) <= _LONGEST_LIST:
                self.domains[name] = tuple(map(written, choices))
        # A few values that the rules refuse beside the other defaults may be fine beside other choices.
        self._lenient = copy(ruleset)
        self._lenient.requirements = []
        self._setups: dict[tuple[tuple[str, str], ...], Setup | None] = {}
        self.of_the_pack = self.options_read(line.when for line in ruleset.packs_in_play if line.when)

    def default(self, option: str) -> tree.Expression:
        changed = self._ruleset.defaults.get(option)
        return changed.value if changed else self._ruleset.options[option].default

    def options_read(self, roots: Iterable[tree.Node]) -> set[str]:
        """The listed ones, also by way of defs and of the defaults of options that are not listed."""
        found: set[str] = set()
        pending, seen = list(roots), set[tree.Node]()
        while pending:
            node = pending.pop()
            if node in seen or isinstance(node, tree.Doc):
                continue
            seen.add(node)
            pending += tree.children(node)
            meaning = self._ruleset.meanings.get(node) if isinstance(node, tree.Name) else None
            if isinstance(meaning, tree.Def):
                pending += self._ruleset.lineage(meaning)
            elif isinstance(meaning, tree.Option) and meaning.name.text in self.domains:
                found.add(meaning.name.text)
            elif isinstance(meaning, tree.Option):
                pending.append(self.default(meaning.name.text))
        return found

    def cases(self, roots: Iterable[tree.Node], value: Callable[[Setup], T]) -> dict[T, When]:
        """Each `value` of something that reads only the `roots`. Where it fails it has no case."""
        found: dict[T, list[When]] = {}
        for table, setup in self._tables(self.options_read(roots)):
            try:
                result = value(setup)
            except CardproofError:
                continue
            found.setdefault(result, []).append(exactly(table))
        return {result: either(tables, self.domains) for result, tables in found.items()}

    def is_complete(self, root: tree.Node) -> bool:
        """Whether `cases` tries every combination."""
        return not any(islice(self._combinations(self.options_read([root])), _MOST_COMBINATIONS, None))

    def packless(self) -> When:
        """The tables for which the rules name no pack, or several."""
        tables = islice(self._combinations(set()), _MOST_COMBINATIONS)
        return either((exactly(table) for table in tables if not self.setup(table)), self.domains)

    def setup(self, table: dict[str, str]) -> Setup | None:
        """Whatever the rules `require`. None if no pack fits."""
        key = tuple(table.items())
        if key not in self._setups:
            try:
                self._setups[key] = configure(self._lenient, options=table)
            except CardproofError:
                self._setups[key] = None
        return self._setups[key]

    def _tables(self, options: set[str]) -> Iterator[tuple[dict[str, str], Setup]]:
        for table in islice(self._combinations(options), _MOST_COMBINATIONS):
            if setup := self.setup(table):
                yield table, setup

    def _combinations(self, options: set[str]) -> Iterator[dict[str, str]]:
        # Any expression may speak of the seats or of the cards without naming a setting.
        names = [name for name in self.domains if name in {"players", *self.of_the_pack, *options}]
        for values in product(*(self.domains[name] for name in names)):
            yield dict(zip(names, values, strict=True))
