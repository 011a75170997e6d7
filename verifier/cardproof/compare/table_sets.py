"""Describes some of a run's tables, so as to tell them from the rest: in words, or as a claim's `when`."""

from collections.abc import Mapping, Sequence

from cardproof.ir.setup import OptionValue, written
from cardproof.wording import english

Table = Mapping[str, OptionValue]
# The tables at which each of these settings has one of these values.
_Term = dict[str, list[OptionValue]]


def tables_in_words(chosen: Sequence[Table], among: Sequence[Table]) -> str:
    """Such as "with 2 or 3 players and prize=1". Empty if all are chosen."""

    def setting(name: str, values: list[OptionValue]) -> str:
        either = english.listed(map(written, values), "or")
        if name == "players":
            return "1 player" if values == [1] else f"{either} players"
        return f"{name}={either}"

    terms = [term for term in _cover(chosen, among) if term]
    return ", or ".join("with " + " and ".join(setting(*part) for part in term.items()) for term in terms)


def tables_as_condition(chosen: Sequence[Table], among: Sequence[Table]) -> str:
    """Such as "players in [2, 3] and prize == 1". Empty if all are chosen."""

    def setting(name: str, values: list[OptionValue]) -> str:
        if len(values) > 1:
            return f"{name} in [{', '.join(map(written, values))}]"
        if isinstance(values[0], bool):
            return name if values[0] else f"not {name}"
        return f"{name} == {values[0]}"

    terms = [" and ".join(setting(*part) for part in term.items()) for term in _cover(chosen, among)]
    return " or ".join(f"({term})" if len(terms) > 1 and " and " in term else term for term in terms)


def _cover(chosen: Sequence[Table], among: Sequence[Table]) -> list[_Term]:
    """Greedily, as in Espresso's expand step: each term grows for as long as it fits no other table."""
    others = [table for table in among if table not in chosen]
    terms: list[_Term] = []
    for table in chosen:
        if any(_fits(table, term) for term in terms):
            continue
        term = {name: [value] for name, value in table.items()}
        for name in reversed([*table]):
            wider = {other: values for other, values in term.items() if other != name}
            if not any(_fits(other, wider) for other in others):
                term = wider
        for name in [*term]:
            for value in dict.fromkeys(one[name] for one in chosen):
                added = term | {name: [value]}
                is_of_use = value not in term[name] and any(_fits(one, added) for one in chosen)
                if is_of_use and not any(_fits(other, added) for other in others):
                    term[name].append(value)
        terms.append(term)
    return terms


def _fits(table: Table, term: _Term) -> bool:
    return all(table[name] in values for name, values in term.items())
