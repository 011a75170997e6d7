"""The types of the language."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Scalar:
    """One value. A kind or a worded option lists its `members`, from low to high."""

    name: str
    optional: bool = False
    members: tuple[str, ...] = ()
    # The words of an option mean something only where its type is expected, and may include `none`.
    is_option: bool = False

    def __str__(self) -> str:
        return f"{self.name}?" if self.optional else self.name


@dataclass(frozen=True)
class ZoneType:
    ordered: bool

    def __str__(self) -> str:
        return "pile" if self.ordered else "zone"


@dataclass(frozen=True)
class ListType:
    item: "Type"

    def __str__(self) -> str:
        if isinstance(self.item, ListType):
            return "list of groups"
        return "list" if self.item == ANYTHING else f"list of {str(self.item).rstrip('?')}s"


Type = Scalar | ZoneType | ListType

NUMBER = Scalar("number")
BOOL = Scalar("bool")
PLAYER = Scalar("player")
CARD = Scalar("card")
# Of a slot that holds part of a stored group of cards. No ruleset can name it.
WORD = Scalar("stored cards")
NONE = Scalar("none", optional=True)
# The type of whatever was already reported as wrong. It fits everywhere, so errors do not cascade.
ANYTHING = Scalar("anything at all")
ZONE = ZoneType(ordered=False)
PILE = ZoneType(ordered=True)
ZONE_TYPES = {"zone": ZONE, "pile": PILE}
CARDS = ListType(CARD)
# The only lists that a list can hold are of cards. Each is then a group: in pack order, and each card once.
GROUPS = ListType(CARDS)
PLAYERS = ListType(PLAYER)
CARD_PARTS = ("suit", "rank", "order", "face_up")


def can_be_none(type_: Type) -> bool:
    return isinstance(type_, Scalar) and not type_.is_option and type_ not in (NUMBER, BOOL, ANYTHING)


def or_none(type_: Type) -> Type:
    return replace(type_, optional=True) if isinstance(type_, Scalar) and can_be_none(type_) else type_


def is_optional(type_: Type | None) -> bool:
    return isinstance(type_, Scalar) and type_.optional


def item_type(type_: Type) -> Type | None:
    """What a collection holds, or None if this is no collection."""
    if isinstance(type_, ListType):
        return type_.item
    if isinstance(type_, ZoneType):
        return CARD
    return ANYTHING if type_ == ANYTHING else None


def holds_cards(type_: Type) -> bool:
    item = item_type(type_)
    return isinstance(item, Scalar) and item.name == "card"


def common_type(a: Type, b: Type) -> Type | None:
    """The type that holds both. Whether a value is `none` is checked as the game runs."""
    if ANYTHING in (a, b):
        return a if b == ANYTHING else b
    if isinstance(a, Scalar) and isinstance(b, Scalar):
        if NONE in (a, b):
            other = a if b == NONE else b
            return or_none(other) if can_be_none(other) else None
        return (a if a.optional else b) if a.name == b.name else None
    if isinstance(a, ZoneType) and isinstance(b, ZoneType):
        return ZoneType(a.ordered and b.ordered)
    items = item_type(a), item_type(b)
    if {type(item) for item in items} == {ZoneType, ListType}:
        return None
    item = common_type(items[0], items[1]) if items[0] and items[1] else None
    return ListType(item) if item else None


def fits(found: Type, wanted: Type) -> bool:
    if ANYTHING in (found, wanted):
        return True
    if isinstance(wanted, ZoneType):
        return isinstance(found, ZoneType) and (found.ordered or not wanted.ordered)
    if found == NONE:
        return is_optional(wanted)
    return common_type(found, wanted) is not None


def describe(type_: Type) -> str:
    if type_ == NONE:
        return "`none`"
    if type_ == BOOL:
        return "true or false"
    name = str(type_).replace("?", "")
    return f"an {name}" if name[0] in "aeiou" else f"a {name}"
