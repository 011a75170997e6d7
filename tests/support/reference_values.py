"""The values of the evaluator that reads the source.

`none` is None, a card is its place in pack order, a zone is a tuple of its name and indices, and a list is
a list.
"""

from dataclasses import dataclass


class Fault(Exception):
    pass


class Written(int):
    """A card as written, which equals each of its copies."""

    def __repr__(self):
        return f"Written({int(self)})"


@dataclass(frozen=True)
class Blind:
    """A card that is still to be taken: from a place in a pile, or else at random."""

    place: int | None


@dataclass
class State:
    zones: dict
    variables: dict
    times: dict
    face_up: frozenset = frozenset()

    def copy(self):
        return State(dict(self.zones), dict(self.variables), dict(self.times), self.face_up)

    def __hash__(self):
        return hash((*self.zones.values(), *self.variables.values(), *self.times.values(), self.face_up))


def need(condition):
    if not condition:
        raise Fault


def bound(parameters, values):
    return {parameter.name: value for parameter, value in zip(parameters, values, strict=False)}


def stored(value):
    """A written card, once stored or moved, is one particular card."""
    return None if value is None else int(value)


def lowest_if_none(value):
    return -1 if value is None else value
