"""Says why a move cannot be made."""

from collections import Counter
from collections.abc import Iterator, Sequence

from cardproof.engine.machine import Machine, read_move
from cardproof.engine.narration.move_shapes import described
from cardproof.ir import program as ir
from cardproof.ir.configure import render
from cardproof.ir.expr import Op
from cardproof.ir.setup import Setup
from cardproof.syntax import tree

_MOST_LISTED = 24


def duty_against(machine: Machine, text: str) -> str | None:
    """The name of the duty that rules out this move, if nothing else does."""
    found = machine.forbidden(machine.cards_named(text))
    forbidden = {machine.write(move): duty for move, duty in found.items()}
    meant = read_move(machine.program, text, forbidden)
    return meant and forbidden[meant]


def why_not(machine: Machine, text: str) -> str:
    """For an illegal move: the duty against it, or else any plain cause and what can be done."""
    setup = machine.program.setup
    if duty := duty_against(machine, text):
        return _quoted(setup.ruleset.duties[duty], setup) or f"the rule `{duty}` forbids it"
    legal = machine.moves()
    is_short = len(legal) <= _MOST_LISTED
    listed = ", ".join(map(machine.write, legal)) if is_short else "; ".join(described(machine))
    choices = f"{machine.mover()} can choose from: {listed}"
    words = text.replace(",", " ").split()
    named = [o for o in machine.choice.offers if text.lower().split()[:1] == [o.action.lower()]]
    causes = list(_wrong_cards(machine, named or machine.choice.offers, words[1:] if named else words))[:1]
    action = setup.ruleset.steps.get(named[0].action) if named else None
    if action and (rule := _quoted(action, setup)):
        return f"{'; '.join([*causes, rule])} Seat {choices}"
    return f"{causes[0]}. Seat {choices}" if causes else f"seat {choices}"


def _wrong_cards(machine: Machine, offers: Sequence[ir.Offer], words: list[str]) -> Iterator[str]:
    """What is amiss with the cards that the words name."""
    pack, zones = machine.program.setup.pack, _zones_chosen_from(machine, offers)
    takes_only_cards = all(x.source.op is not Op.RANGE for offer in offers for x in offer.binders)
    for face, wanted in Counter(filter(None, map(pack.spelling.read, words))).items():
        name = pack.spelling.write(face)
        copies = pack.copies_of(name)
        there = sum(machine.zone_of[card] in zones for card in copies) if zones else len(copies)
        # Without a suit, a word such as `9` or `king` may be meant as something else.
        if face.suit is None and not (copies and takes_only_cards):
            continue
        if not copies:
            yield f"this pack has no {name}"
        elif there < wanted and not zones:
            yield f"this pack has only {there} of {name}"
        elif there < wanted:
            yield _lacking(machine, zones, name, there)


def _lacking(machine: Machine, numbers: list[int], card: str, there: int) -> str:
    seat, zones = machine.mover(), [machine.program.zones[number] for number in numbers]
    if len(zones) == 1 and zones[0].owner == seat and zones[0].sight == "private":
        return f"seat {seat} holds only {there} of {card}" if there else f"seat {seat} does not hold {card}"
    places = " or ".join(f"`{zone.name}`" for zone in zones)
    return f"only {there} of {card} can be taken from {places}" if there else f"{card} is not in {places}"


def _zones_chosen_from(machine: Machine, offers: Sequence[ir.Offer]) -> list[int]:
    """Empty unless all cards come from zones that the mover sees: a refusal must give nothing away."""
    sources = []
    for binder in (binder for offer in offers for binder in offer.binders):
        source = binder.source
        while source.op in (Op.SUBSETS, Op.SPLIT, Op.SELECT):
            source = source.args[0]
        if source.is_zone and not source.free:
            sources.append(source)
        elif source.op is not Op.RANGE:
            return []
    zones, seat = sorted(set(machine.evaluate(*sources))), machine.mover()
    return zones if all(machine.sees(seat, machine.program.zones[zone]) for zone in zones) else []


def _quoted(rule: tree.Definition, setup: Setup) -> str | None:
    prose = [render(part.doc.prose, setup) for part in setup.ruleset.lineage(rule) if part.doc.prose]
    return f"the rule `{rule.name.text}` says: {' '.join(prose)}" if prose else None
