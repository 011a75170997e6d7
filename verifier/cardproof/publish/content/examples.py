"""An example as a position, the play from it, and what it says will hold."""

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
from cardproof.ir.setup import Setup
from cardproof.publish.content import packs, wording
from cardproof.publish.content.rulebook import Beat, Example, Face, Rule
from cardproof.publish.content.stories import Board, printed
from cardproof.syntax import tree
from cardproof.wording import english
from cardproof.wording.lexicon import Lexicon
from cardproof.wording.moves import Quoted, worded_move

Parts = tuple[str | Face, ...]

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
    lexicon = Lexicon(program.setup.ruleset)
    facts += [lexicon.setting(name, value) for name, value in settings.items() if name != "players"]
    values = {event.slot: event.value for event in happened[:given] if isinstance(event, events.Changed)}
    facts += [printed(phrases.state(program, program.slots[slot], v)) for slot, v in values.items()]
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
    lines = narrate(program, happened, since=given)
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
    return (*packs.drawn(setup, phrases.capitalised(phrases.pieces(setup, turn.line.condition))), ".")


def _listed(items: list[Parts], last: str) -> Parts:
    separators = ["", *[", "] * (len(items) - 2), f" {last} "]
    return tuple(
        part for lead, item in zip(separators, items, strict=False) for part in (lead, *item) if part
    )


def _moves(texts: list[str], setup: Setup) -> Iterator[Parts]:
    """An action is named once for a run of its moves, unless the author has worded them."""
    before = None
    for action, *arguments in map(str.split, texts):
        if worded := worded_move(setup.ruleset, action, len(arguments)):
            yield tuple(piece for part in worded for piece in _filled(part, arguments, setup))
            before = None
            continue
        words = [_card(word, setup) for word in arguments]
        named = words if action == before and words else [english.spaced(action), *words]
        yield tuple(part for word in named for part in (" ", word))[1:]
        before = action


def _filled(part: str | Quoted, arguments: list[str], setup: Setup) -> Parts:
    if isinstance(part, str):
        return (part,)
    words = [arguments[place] for place in part.places]
    if setup.ruleset.types[part.parameter.name] == types.PLAYER:
        return (f"seat {words[0]}",)
    return tuple(piece for word in words for piece in (" ", _card(word, setup)))[1:] or ("nothing",)


def _card(word: str, setup: Setup) -> Face | str:
    copies = setup.pack.copies_of(word)
    return packs.face_of(setup, copies[0]) if copies else Lexicon(setup.ruleset).member(word)
