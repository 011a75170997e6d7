"""An example as a position, the play from it, and what it says will hold, in words where that is simple."""

from collections.abc import Iterator

from cardproof.check import types
from cardproof.engine import events
from cardproof.engine.examples import Playthrough, Turn
from cardproof.engine.narration import phrases
from cardproof.engine.narration.narrator import abridge, narrate
from cardproof.engine.visibility import offer_of
from cardproof.ir.configure import example_settings
from cardproof.ir.lower.examples import OUT_OF_PLAY
from cardproof.ir.program import Program
from cardproof.ir.setup import Setup, written
from cardproof.publish.content import packs, wording
from cardproof.publish.content.rulebook import Beat, Example, Face, Formal, Rule
from cardproof.publish.content.stories import Board
from cardproof.syntax import tree

Parts = tuple[str | Face | Formal, ...]

_MOST_LINES = 40


def example(rule: Rule, source: tree.Example, played: Playthrough) -> Example:
    program, happened = played.game.program, played.game.machine.events or []
    given = next((i for i, event in enumerate(happened) if isinstance(event, events.Marked)), len(happened))
    board = Board(program)
    board.follow(happened[:given])
    is_rest_shown = program.zones[-1].name == OUT_OF_PLAY
    zones = [
        number
        for number, zone in enumerate(program.zones)
        if board.cards(number)
        and zone.name != OUT_OF_PLAY
        and (number != program.start_zone or is_rest_shown)
    ]
    settings = example_settings(program.setup.ruleset, source)
    facts = [wording.players([program.players])] if "players" in settings else []
    facts += [f"{name} = {written(v)}" for name, v in settings.items() if name != "players"]
    slots = dict.fromkeys(event.slot for event in happened[:given] if isinstance(event, events.Changed))
    facts += [f"{phrases.place(program.slots[slot])}: {board.value(slot)}" for slot in slots]
    return Example(rule, tuple(map(board.holding, zones)), tuple(facts), tuple(_beats(played, given)))


def _beats(played: Playthrough, given: int) -> Iterator[Beat]:
    """Each check goes just before the first move that follows it, and before that move's headings."""
    program, happened = played.game.program, played.game.machine.events or []
    moves = iter([*(i for i, event in enumerate(happened) if _is_choice(program, event)), len(happened)])
    due, checks = next(moves), []
    for turn in played.turns:
        if isinstance(turn.line, tree.ScriptedMove):
            due = next(moves)
        else:
            checks.append((due, Beat("check", _check(turn, program.setup))))
    lines = [line for line in narrate(program, happened) if line.event >= given]
    while lines and lines[-1].kind == "step":
        lines.pop()
    lines = abridge(lines, _MOST_LINES)
    for index, line in enumerate(lines):
        headed = next(later for later in lines[index:] if later.kind != "step")
        while checks and checks[0][0] <= headed.event:
            yield checks.pop(0)[1]
        yield Beat(line.kind, packs.drawn(program.setup, line.pieces))
    yield from (check for _, check in checks)


def _is_choice(program: Program, event: events.Event) -> bool:
    if isinstance(event, events.Chose):
        return offer_of(program, event).seal is None
    return isinstance(event, events.Sealed)


def _check(turn: Turn, setup: Setup) -> Parts:
    if isinstance(turn.line, tree.ExpectMoves):
        moves = _listed(list(_moves([move.text for move in turn.line.moves], setup)), "or")
        return (f"Seat {turn.player} may {'only' if turn.line.legal else 'not'} ", *moves, ".")
    assert isinstance(turn.line, tree.Expect)
    first, *rest = _listed(list(_conditions(turn.line.condition, setup)), "and")
    return (wording.capitalised(first) if isinstance(first, str) else first, *rest, ".")


def _listed(items: list[Parts], last: str) -> Parts:
    separators = ["", *[", "] * (len(items) - 2), f" {last} "]
    return tuple(
        part for lead, item in zip(separators, items, strict=False) for part in (lead, *item) if part
    )


def _moves(texts: list[str], setup: Setup) -> Iterator[Parts]:
    """An action is named once for a run of its moves."""
    before = None
    for action, *arguments in map(str.split, texts):
        words = [_card(word, setup) for word in arguments]
        named = words if action == before and words else [phrases.spaced(action), *words]
        yield tuple(part for word in named for part in (" ", word))[1:]
        before = action


def _card(word: str, setup: Setup) -> Face | str:
    copies = setup.pack.copies_of(word)
    return packs.face_of(setup, copies[0]) if copies else word


def _conditions(node: tree.Expression, setup: Setup) -> Iterator[Parts]:
    if isinstance(node, tree.Binary) and node.operator == "and":
        yield from _conditions(node.left, setup)
        yield from _conditions(node.right, setup)
    else:
        yield _in_words(node, setup) or (Formal(node.span.text),)


def _in_words(node: tree.Expression, setup: Setup) -> Parts | None:
    match node:
        case tree.Binary(operator="in", left=tree.Number(value=seat), right=tree.Name(text="winners")):
            return (f"seat {seat} wins",)
        case tree.Unary(
            operator="not",
            operand=tree.Binary(operator="in", left=tree.Number(value=seat), right=tree.Name(text="winners")),
        ):
            return (f"seat {seat} does not win",)
        case tree.Binary(operator="in", left=tree.Card() as card) if zone := _name(node.right, setup):
            return (f"{zone} has ", _card(card.text, setup))
        case tree.Binary(
            operator="==",
            left=tree.Call(name=tree.Name(text="count"), arguments=(zone_node,)),
            right=tree.Number(),
        ) if isinstance(setup.ruleset.types[zone_node], types.ZoneType) and (zone := _name(zone_node, setup)):
            return (f"{zone} has {phrases.counted(int(node.right.span.text), 'card')}",)
        case tree.Binary(
            operator="==",
            left=tree.Call(name=tree.Name(text="times"), arguments=(tree.Name() as step,)),
            right=tree.Number(value=count),
        ):
            how_often = {0: "not happened", 1: "happened once"}.get(count, f"happened {count} times")
            return (f"“{wording.heading(step.text)}” has {how_often}",)
        case tree.Binary(operator="==") if (name := _name(node.left, setup)) and (
            value := _value(node.right, setup)
        ):
            return (f"{name} is ", *value)
    return None


def _name(node: tree.Expression, setup: Setup) -> str | None:
    """A zone, a variable or a def, alone or for one seat."""
    match node:
        case tree.Name():
            return phrases.spaced(node.text)
        case (
            tree.Index(base=tree.Name() as name, index=tree.Number() as seat)
            | tree.Call(name=name, arguments=(tree.Number() as seat,))
        ) if setup.ruleset.types[seat] == types.PLAYER:
            return f"seat {seat.value}'s {phrases.spaced(name.text)}"
    return None


def _value(node: tree.Expression, setup: Setup) -> Parts | None:
    match node:
        case tree.Number() if setup.ruleset.types[node] == types.PLAYER:
            return (f"seat {node.value}",)
        case tree.Number() | tree.Nothing() | tree.Unary(operator="-", operand=tree.Number()):
            return (node.span.text,)
        case tree.Name() if isinstance(setup.ruleset.meanings.get(node), tree.Member):
            return (phrases.spaced(node.text),)
        case tree.Card():
            return (_card(node.text, setup),)
        case tree.Listing() if all(isinstance(item, tree.Card) for item in node.items):
            return tuple(part for i in node.items for part in (" ", _card(i.span.text, setup)))[1:] or (
                "empty",
            )
    return None
