"""Says what a replayed game shows, at the moment that it shows it."""

from dataclasses import replace

from cardproof.engine.machine import Machine
from cardproof.engine.narration.story import tell_until
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, NONE, Expr, Op
from cardproof.prove.kernel.games import Reading, Repeat
from cardproof.prove.results import Exhibit
from cardproof.syntax import tree

_MOST_READS = 8


def exhibit(program: ir.Program, assertion: tree.Assertion, game: Reading | Repeat) -> Exhibit:
    if isinstance(game, Repeat):
        at = program.nodes[game.head].span
        return Exhibit(game.record, game.end, _endless(game), at, game.loop, game.start)
    probe = program.nodes[game.node]
    assert isinstance(probe, ir.Probe)
    return Exhibit(game.record, len(game.machine.events or ()), _closing(assertion, probe, game), probe.span)


def told(program: ir.Program, shown: Exhibit) -> Exhibit:
    story = tell_until(program, shown.record, shown.events, shown.cycle_start, most_events=shown.events)
    return replace(shown, lines=tuple(story.lines))


def _endless(game: Repeat) -> str:
    needs = ["the shuffles fall the same way"] if game.needs_luck else []
    if game.needs_draws:
        needs.append("the same is taken at random")
    if game.needs_players:
        needs.append("the players repeat their moves")
    cause = f"if {' and '.join(needs)}" if needs else "with no luck or choice in it"
    return f"The position is the same as before, so this goes on for ever, {cause}."


def _closing(assertion: tree.Assertion, probe: ir.Probe, game: Reading) -> str:
    node: ir.Node = probe
    while assertion.value is None and isinstance(node, ir.Probe):
        node = game.machine.program.nodes[node.next]
    if isinstance(node, ir.Fail):
        return _stuck(game) if node.stuck else f"Now {node.reason}."
    if assertion.value is None:
        return "The game ends here, and the rules name no result."
    if assertion.form in ("max", "min"):
        return f"Now {assertion.value.span.text} is {game.value}."
    facts = _Reader(game.machine).facts(probe.value)
    if not facts:
        return f"Now {assertion.value.span.text} is {'true' if game.value else 'false'}."
    shown = [*facts[:_MOST_READS], "…"] if len(facts) > _MOST_READS else facts
    return f"Now {', '.join(shown)}."


def _stuck(game: Reading) -> str:
    machine, nodes = game.machine.copy(), game.machine.program.nodes
    machine.at = max(at for at, node in enumerate(nodes) if isinstance(node, ir.Choose) and at < game.node)
    duties = ", ".join(f"`{name}`" for name in dict.fromkeys(machine.forbidden().values()))
    cause = f", because of {duties}" if duties else ""
    return f"Now seat {machine.mover()} has no legal move{cause}."


class _Reader:
    """Lists what an expression reads, following only the parts that decide its value."""

    def __init__(self, machine: Machine) -> None:
        self._machine, self._program = machine, machine.program
        self._seen: set[Expr] = set()

    def facts(self, e: Expr) -> list[str]:
        if e in self._seen or e.is_const:
            return []
        self._seen.add(e)
        if not e.free and (own := self._fact(e)):
            return own
        return list(dict.fromkeys(fact for part in self._deciding(e) for fact in self.facts(part)))

    def _deciding(self, e: Expr) -> list[Expr]:
        if e.free or e.op not in (Op.AND, Op.OR, Op.ITE):
            return list(e.args)
        values = self._machine.evaluate(*e.args)
        if e.op is Op.ITE:
            return [e.args[1 if values[0] else 2], e.args[0]]
        decisive = [arg for arg, value in zip(e.args, values, strict=True) if value == (e.op is Op.OR)]
        return decisive[:1] or list(e.args)

    def _fact(self, e: Expr) -> list[str]:
        machine, program = self._machine, self._program
        if e.op is Op.STORED and (word := e.args[0]).op is Op.LOAD:
            number, mask = machine.evaluate(word.args[0], e)
            held = (name for card, name in enumerate(program.setup.pack.names) if mask >> card & 1)
            return [f"{program.slots[number].family} is {' '.join(held) or 'no cards'}"]
        if e.op is Op.LOAD:
            number, value = machine.evaluate(e.args[0], e)
            slot = program.slots[number]
            written = program.setup.write(value, slot.type)
            is_seat = slot.type.name == "player" and value != NONE
            return [f"{slot.name} is seat {written}" if is_seat else f"{slot.name} is {written}"]
        is_zone = e.op in (Op.SIZE, Op.AT, *FOLDS) and e.args[0].is_zone
        if not is_zone or e.args[0] is b.WHOLE_DECK:
            return []
        zone = machine.evaluate(e.args[0])[0]
        name, cards = program.zones[zone].name, machine.cards_in(zone)
        if e.op is Op.SIZE:
            return [f"count({name}) is {len(cards)}"]
        return [f"{name} holds {' '.join(program.setup.pack.names[card] for card in cards) or 'nothing'}"]
