"""Who can see what, in a card player's words."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from cardproof.check.ruleset import Ruleset
from cardproof.engine.narration import phrases
from cardproof.ir import program as ir
from cardproof.ir.lower import lower
from cardproof.publish.content import wording
from cardproof.publish.content.order import Setups
from cardproof.syntax import tree
from cardproof.wording import english

Members = Sequence[ir.Zone | ir.Slot]

CHANGING = "Who sees it changes in the course of the game."
# With more than so many in a family, a list of who sees each is of no help.
_MOST_LISTED = 6


def notes(ruleset: Ruleset) -> Iterator[str]:
    """What holds of every zone."""
    yield "A card that moves is seen by whoever can see either place, and by anyone it is shown to."
    rules = [*(part for step in ruleset.steps.values() for part in ruleset.lineage(step)), *ruleset.hooks]
    nodes = [node for rule in rules for node in tree.descendants(rule)]
    if any(isinstance(node, tree.Turn | tree.Move) and node.side == "up" for node in nodes):
        yield "A card that has been turned face up is seen by everyone, wherever it lies."
    if any(isinstance(node, tree.Together) for node in nodes):
        yield "When players choose at once, nobody learns of another's choice until all have chosen."


class Sight:
    def __init__(self, setups: Setups) -> None:
        self._setups = setups

    @cached_property
    def _programs(self) -> list[ir.Program]:
        return list(map(lower, self._setups))

    def of(self, family: tree.Zone | tree.Var) -> tuple[str, str]:
        """Its sort of sight; and who sees it, where the sort does not say."""
        if not isinstance(family.sight, tree.SeenBy):
            return family.sight.text if family.sight else "public", ""
        tables = {program.players: _members(program, family) for program in self._programs}
        sort, *others = {member.sight for members in tables.values() for member in members}
        if sort != "rule" and not others:
            return sort, ""
        programs = {program.players: program for program in self._programs}
        said = wording.cases(self._setups, lambda at: _sentence(programs[at.players], tables[at.players]))
        if len(said) == 1:
            return "rule", next(iter(said))
        return "rule", " ".join(f"With {wording.players(sizes)}: {text}" for text, sizes in said.items())


def _members(program: ir.Program, family: tree.Zone | tree.Var) -> Members:
    variables = [slot for slot in program.slots if slot.role == "variable"]
    listed: Members = program.zones if isinstance(family, tree.Zone) else variables
    return [member for member in listed if member.family == family.name.text]


def _sentence(program: ir.Program, members: Members) -> str:
    players = program.players
    if any(map(ir.is_sight_changing, members)):
        return CHANGING
    seers = [_seers(member, players) for member in members]
    if all(member.owner is not None for member in members):
        rows = enumerate(seers)
        distances, *others = {frozenset((seat - owner) % players for seat in seats) for owner, seats in rows}
        if not others:
            return f"Seen by {_around_owner(distances, players)}."
    if len(set(seers)) == 1:
        return f"Seen by {_seats(seers[0], players)}."
    if len(members) > _MOST_LISTED:
        return "Each is seen by players of its own."
    pairs = zip(members, seers, strict=True)
    return " ".join(
        f"{english.capitalised(phrases.name_of(program, member))} is seen by {_seats(seats, players)}."
        for member, seats in pairs
    )


def _seers(member: ir.Zone | ir.Slot, players: int) -> tuple[int, ...]:
    if member.sight == "rule":
        return tuple(seat for seat, seer in enumerate(member.seers) if seer.data)
    is_private = member.sight == "private"
    return tuple(s for s in range(players) if member.sight == "public" or (is_private and s == member.owner))


def _seats(seats: Sequence[int], players: int) -> str:
    return "everyone" if len(seats) == players else phrases.seats(seats) if seats else "nobody"


def _around_owner(distances: frozenset[int], players: int) -> str:
    """`distances` are counted clockwise from the owner."""
    if distances == set(range(1, players)):
        return "everyone but its owner"
    if len(distances) in (0, players):
        return "everyone" if distances else "nobody"
    return english.listed(_neighbour(distance, players) for distance in sorted(distances))


def _neighbour(distance: int, players: int) -> str:
    if distance == 0:
        return "its owner"
    if 2 * distance == players:
        return "the player opposite"
    steps, side = min((distance, "left"), (players - distance, "right"))
    if steps == 1:
        return f"the player on the {side}"
    return f"the player {wording.spelt_counts([steps])} seats to the {side}"
