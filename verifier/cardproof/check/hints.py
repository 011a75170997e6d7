"""What to suggest when a name is unknown or a type is wrong."""

from cardproof.check import types
from cardproof.check.types import CARD_PARTS, NUMBER, Scalar, Type
from cardproof.syntax import tree

# Words that people bring from other languages, or expect to be built in.
FOREIGN_VALUES = {
    **dict.fromkeys(("len", "length", "size"), "write `count(…)`"),
    **dict.fromkeys(("null", "nil", "nothing", "nobody"), "write `none`"),
    **dict.fromkeys(("yes", "no"), "write `true` or `false`"),
    **dict.fromkeys(("next", "previous"), "write `left(…)` or `right(…)`"),
    "seen": "a claim can ask `seen(p, card)`",
    "keeps_secrets": "it is a whole claim, with no place and nothing beside it",
    "range": "write `1 to 5`",
    "random": "write `random x in LIST`",
    "player": "name one, as in `for p in seats`",
    "empty": "write `count(…) == 0`",
    "inherited": "only a def, step, action or duty that replaces another inherits anything",
}
FOREIGN_TYPES = {
    **dict.fromkeys(("zone", "pile", "set"), "only a parameter can be a zone: `z: zone` or `z: pile`"),
    **dict.fromkeys(("cards", "list"), "a variable holds one value; keep cards in a `zone`"),
}
FOREIGN_STEPS = {
    **dict.fromkeys(("break", "return", "exit"), "leave a step early with `stop STEP`"),
    "continue": "begin a step again with `restart STEP`",
    "end": "a block ends where its indentation does; remove this line",
    "pass": "define it with `action pass(p):`, or offer the others with `may`",
    "print": "describe a rule in prose, between triple quotes",
    "tell": "say what, without brackets around it all: `tell count(hand[p])`",
    "shuffle": "say what: `shuffle stock`",
    "deal": "write `deal 5 from stock to hand[p] for p in seats`",
    "win": "say who: `win p`, or `win nobody`",
    **{word: f"name the step: `{word} STEP`" for word in ("stop", "restart")},
    "inherited": FOREIGN_VALUES["inherited"],
}


def conversion(node: tree.Expression, found: Type, wanted: Type) -> str:
    text = node.span.text
    match str(found).rstrip("?"), str(wanted).rstrip("?"):
        case ("card", "suit" | "rank" as part) if not isinstance(node, tree.Card):
            return f"write `({text}).{part}`" if " " in text else f"write `{text}.{part}`"
        case ("suit" | "rank" as part, "card"):
            return f"compare it with a card's `.{part}`"
        case ("zone" | "pile", "number"):
            return f"write `count({text})`"
        case ("pile", "card"):
            return f"write `top of {text}`, or `all of {text}` in a move"
        case ("zone", "card"):
            return f"write `all of {text}` in a move, or pick one with `best` or `only`"
        case ("zone", "pile"):
            return "only a pile has an order; declare it as a `pile`"
        case ("number", "player"):
            return f"write `seat({text})`"
        case ("player", "number"):
            return f"the next player is `left({text})`; the seat's number is `number({text})`"
        case ("number", "bool"):
            return f"compare it, as in `{text} > 0`"
        case ("zone" | "pile", "bool"):
            return f"write `count({text}) > 0`"
        case ("number" | "card", "rank" | "suit" as part) if isinstance(wanted, Scalar):
            return f"{part}s go by name: {', '.join(wanted.members)}"
        case ("card", "zone" | "pile") if isinstance(node, tree.Card):
            return f"ask `{text} in …`, or compare a zone with the list `[{text}]`"
        case ("rank", "number"):
            return "a card's `.order` is a number; for points, write a `def`"
        case ("bool", "number"):
            return f"write `number({text})` for 1 or 0"
        case (_, "bool") if types.is_optional(found):
            return f"write `{text} != none`"
        case ("suit" | "rank" | "card", "bool"):
            return "compare it with `==`, or with several: `x in [a, b]`"
        case ("player", "zone" | "pile"):
            return f"name one of the player's zones, as in `hand[{text}]`"
        case ("list of cards", "zone" | "pile"):
            return "`deck` means every card, wherever it is; name a zone" if text == "deck" else "name a zone"
        case ("list of cards", "card"):
            return "write `all of …` in a move, or pick one with `best` or `only`"
        case ("list of groups", "list of cards"):
            return f"its cards are `(c for g in {text} for c in g)`"
        case ("card", "list of cards"):
            return f"write `[{text}]`, or leave out `all of`"
        case ("number", "card"):
            return f"to move several, write `move top {text} of …`"
        case ("none", _):
            return f"only a `{wanted}?` can be none" if types.can_be_none(wanted) else ""
    return f"it can be {', '.join(wanted.members)}" if isinstance(wanted, Scalar) and wanted.members else ""


def collection(node: tree.Expression, found: Type) -> str:
    if node.span.text == "players":
        return "the players themselves are `seats`"
    return f"write `1 to {node.span.text}`" if found == types.NUMBER else "name a zone, or write `[…]`"


def attribute(node: tree.Attribute, found: Type) -> str:
    if found == types.PILE and node.name.text in CARD_PARTS:
        return f"write `(top of {node.card.span.text}).{node.name.text}`"
    if types.item_type(found):
        return f"its size is `count({node.card.span.text})`"
    if found != types.PLAYER:
        return ""
    if node.name.text in CARD_PARTS:
        return "an action's first argument is its player, as in `play(p, card)`"
    return f"write `{node.name.text}[{node.card.span.text}]`"


def index(node: tree.Index, found: Type, meaning: tree.Node | None) -> str:
    """For `x[i]`, where `x` is no pile and no family. `meaning` is what `x` names, if it is a name."""
    base, place = node.base.span.text, node.index.span.text
    if isinstance(meaning, tree.Kind):
        return member(base, node.index, NUMBER)
    if base == "seats":
        return f"write `seat({place})`"
    family = f"to have one for each player, declare it as `{base}[player]`"
    if isinstance(meaning, tree.Var) or (isinstance(meaning, tree.Zone) and not place.isdigit()):
        return family
    if isinstance(found, types.ZoneType):
        unordered = f"only a `pile` has places; pick a card with `first c in {base}`, or with `best`"
        return f"{unordered}; {family}" if isinstance(meaning, tree.Zone) else unordered
    if types.item_type(found):
        return f"only a `pile` has places; pick an item with `first x in {base}`, or with `best`"
    return "remove the index"


def member(kind: str, argument: tree.Expression, found: Type) -> str:
    """For a kind that is used as if it gave one of its members."""
    text = argument.span.text
    if kind in CARD_PARTS and types.fits(found, types.CARD):
        return conversion(argument, types.CARD, Scalar(kind)) or f"write `({text}).{kind}`"
    return f"a {kind} goes by its name, or by its place from 0: `first x in {kind} where number(x) == {text}`"


def mixed_list(items: list[tree.Expression], known: dict[tree.Node, Type]) -> str:
    """For a written list of several types, which would do as a key if its items were numbers."""
    found = {item: known.get(item) for item in items}
    is_key = all(isinstance(type_, Scalar) and type_.name != "card" for type_ in found.values())
    odd = [item for item, type_ in found.items() if type_ != NUMBER]
    if not is_key or all(isinstance(item, tree.Name | tree.Number) for item in odd):
        return ""
    numbers = " and ".join(f"`number({item.span.text})`" for item in odd)
    return f"a list has one type: write {numbers}, or give keys as `by … then …`"
