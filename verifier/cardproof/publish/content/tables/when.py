"""Conditions on the number of players and the options, in disjunctive normal form."""

from collections.abc import Iterable, Mapping, Sequence

# Each setting that matters, in order of name, with the values that will do, as `--set` takes them.
Term = tuple[tuple[str, tuple[str, ...]], ...]
When = tuple[Term, ...]
Domains = Mapping[str, Sequence[str]]

ALWAYS: When = ((),)
NEVER: When = ()


def exactly(settings: Mapping[str, str]) -> When:
    return (_term({name: (value,) for name, value in settings.items()}),)


def holds(when: When, table: Mapping[str, str]) -> bool:
    return any(all(table.get(name) in values for name, values in term) for term in when)


def either(conditions: Iterable[When], domains: Domains | None = None) -> When:
    """With the `domains`, a setting that may have any of its values is left out."""
    terms = [term for condition in conditions for term in condition]
    for name in sorted({name for term in terms for name, _ in term}):
        terms = _merged(terms, name, (domains or {}).get(name))
    terms = list(dict.fromkeys(terms))
    return tuple(sorted(a for a in terms if not any(a != b and _implies(a, b) for b in terms)))


def both(first: When, second: When, domains: Domains | None = None) -> When:
    terms = []
    for one in map(dict, first):
        for other in map(dict, second):
            common = {name: set(one[name]) & set(other[name]) for name in one.keys() & other.keys()}
            if all(common.values()):
                terms.append(_term({**one, **other, **common}))
    return either([tuple(terms)], domains)


def _term(settings: Mapping[str, Iterable[str]]) -> Term:
    return tuple((name, tuple(sorted(settings[name]))) for name in sorted(settings))


def _merged(terms: list[Term], name: str, domain: Sequence[str] | None) -> list[Term]:
    """Terms that differ only in the values of one setting become one."""
    merged: list[Term] = []
    allowed: dict[Term, set[str]] = {}
    for term in terms:
        rest = dict(term)
        if name in rest:
            values = rest.pop(name)
            allowed.setdefault(_term(rest), set()).update(values)
        else:
            merged.append(term)
    for others, found in allowed.items():
        is_free = domain is not None and found.issuperset(domain)
        merged.append(others if is_free else _term({**dict(others), name: found}))
    return merged


def _implies(narrow: Term, wide: Term) -> bool:
    known = dict(narrow)
    return all(name in known and set(known[name]) <= set(values) for name, values in wide)
