"""What must be true of every file in rules/. Adding a file adds its tests."""

import random
from itertools import islice

import pytest

from cardproof.check.loader import load
from cardproof.engine.events import Changed, Chose, Moved, Sealed, Shown, Shuffled
from cardproof.engine.game import Game
from cardproof.engine.narration.narrator import narrate
from cardproof.engine.record import Misfit, Record, Replay
from cardproof.engine.views import view_of
from cardproof.engine.visibility import offer_of
from cardproof.ir.configure import applies, configure, constants
from cardproof.ir.expr import NONE
from cardproof.ir.lower import lower
from cardproof.ir.program import RANDOM
from support.command import LONG, cardproof
from support.rulesets import write_rules
from support.shipped import GAMES, VARIANTS, setups, shipped

RULESETS = [*GAMES, *VARIANTS, "barrel+bomb+four-nines"]
SEEDS = range(8 if LONG else 1)
STEPS = 1000 if LONG else 100
# Numbers that the rules work out from cards that stay face down, and then tell everyone.
ANNOUNCED = ("score[", "announced[", "tell ")


def played(program, seed):
    game = Game(program, seed, max_steps=STEPS)
    game.play_out("uniform" if seed % 2 else "advised")
    return game


def check_cards_and_replay(game):
    """Returns how often the game pauses."""
    program, replay, pauses = game.program, Replay(game.program, game.record, record_events=True), 0
    for _ in replay:
        machine, pauses = replay.machine, pauses + 1
        places = [(card, zone) for zone in range(len(program.zones)) for card in machine.cards_in(zone)]
        assert sorted(places) == [(card, machine.zone_of[card]) for card in range(program.cards)]
        if replay.steps == game.steps and game.status != "finished":
            break
    assert replay.machine.events == game.machine.events
    assert played(program, game.seed).machine.events == game.machine.events
    return pauses


def check_claims(game, claims):
    for claim, low, high in zip(claims, game.machine.lows, game.machine.highs, strict=True):
        form, expected = claim.assertion.form, claim.assertion.expected
        if claim.expectation == "false":
            assert form != "possible" or high < 1, claim.name.text
        elif expected:
            bound = constants(game.program.setup).constant(expected)
            assert high <= bound if form == "max" else low >= bound, claim.name.text
        elif form not in ("possible", "max", "min", "chance"):
            assert low > 0, claim.name.text


def after_pauses(program, record, pauses):
    replay = Replay(program, record, record_events=True)
    for _ in islice(replay, pauses):
        pass
    return replay.machine


def unseen_since_a_shuffle(machine, seat):
    """The latest shuffle with two cards that `seat` has not met since, and those cards."""
    zones, seen = machine.program.zones, set()
    is_open = [machine.sees(seat, zone) for zone in zones]
    shuffle = sum(isinstance(event, Shuffled) for event in machine.events)
    for event in reversed(machine.events):
        if isinstance(event, Moved):
            pairs = zip(event.cards, event.sources, strict=True)
            seen.update(card for card, source in pairs if is_open[source] or is_open[event.target])
        elif isinstance(event, Shown) and event.viewer in (NONE, seat):
            seen.update(event.cards)
        elif isinstance(event, Changed) and event.slot in machine.program.sides:
            seen.add(machine.program.sides.index(event.slot))
        elif isinstance(event, Shuffled):
            shuffle -= 1
            unseen = [card for card in event.cards if card not in seen and not is_open[event.zone]]
            if len(unseen) > 1:
                return shuffle, unseen
    return shuffle, []


def as_made(machine):
    """The events, with a secret move where it was made and not where it was opened."""
    for event in machine.events:
        if isinstance(event, Sealed):
            yield event.move
        elif not isinstance(event, Chose) or offer_of(machine.program, event).seal is None:
            yield event


def swapped(machine, record, first_shuffle, one, other):
    """The record of the same game, with two cards in each other's places from that shuffle on."""
    setup, shuffles, moves, pending = machine.program.setup, [], [], list(record.moves)
    names = setup.pack.exact_names

    def swap(card):
        return {one: other, other: one}.get(card, card) if len(shuffles) > first_shuffle else card

    def copy_draws():
        while pending and pending[0].startswith(RANDOM):
            words = pending.pop(0).split()
            moves.append(" ".join(names[swap(names.index(w))] if w in names else w for w in words))

    for event in as_made(machine):
        if isinstance(event, Shuffled):
            shuffles.append(())
            shuffles[-1] = tuple(map(swap, event.cards))
        elif isinstance(event, Chose):
            copy_draws()
            pending.pop(0)
            pairs = zip(event.arguments, event.about, strict=True)
            words = (
                setup.write(swap(value) if a.type.name == "card" else value, a.type) for value, a in pairs
            )
            moves.append(" ".join([offer_of(machine.program, event).action, *words]))
    copy_draws()
    return Record(tuple(shuffles), tuple(moves))


def all_that_is_shown(machine, seat):
    return view_of(machine, seat), [line.text for line in narrate(machine.program, machine.events, seat)]


def swaps(game, pauses, chance):
    """What a seat is shown of a game, paired with what it is shown after two unseen cards are swapped."""
    program, record = game.program, game.record
    for cut in (1, chance.randint(1, min(pauses, 30)), chance.randint(1, pauses)):
        machine, seat = after_pauses(program, record, cut), chance.randrange(program.players)
        shuffle, unseen = unseen_since_a_shuffle(machine, seat)
        for _ in range(3 if unseen else 0):
            pair = chance.sample(unseen, 2)
            try:
                twin = after_pauses(program, swapped(machine, record, shuffle, *pair), cut)
            except Misfit:
                continue
            # A rule may pick a card for what it is, such as the highest trump, and so bring it to light.
            twin_shuffle, twin_unseen = unseen_since_a_shuffle(twin, seat)
            if twin_shuffle == shuffle and set(twin_unseen) == set(unseen):
                yield all_that_is_shown(machine, seat), all_that_is_shown(twin, seat)
                break


def is_announcement(view, other):
    differing = next(((x, y) for x, y in zip(view.log, other.log, strict=False) if x != y), ())
    return any(entry.startswith(ANNOUNCED) for entry in differing)


@pytest.mark.parametrize("name", RULESETS)
def test_seeded_games_keep_cards_claims_and_secrets(name):
    chance = random.Random(name)
    for index, setup in enumerate(setups(name)):
        claims = [claim for claim in setup.ruleset.claims.values() if applies(claim, setup)]
        program, compared = lower(setup, claims), 0
        for seed in SEEDS:
            game = played(program, index + seed)
            assert game.status != "failed", (setup.options, game.failure)
            check_claims(game, claims)
            for shown, twin_shown in swaps(game, check_cards_and_replay(game), chance):
                if not is_announcement(shown[0], twin_shown[0]):
                    assert shown == twin_shown, setup.options
                    compared += 1
        assert compared, setup.options


@pytest.mark.parametrize("name", RULESETS)
def test_examples_pass(name):
    game, *variants = name.split("+")
    outcome = cardproof("test", game, *(f"--with={variant}" for variant in variants), "--json")
    assert outcome.json["results"]
    assert [result for result in outcome.json["results"] if not result["passed"]] == []
    assert outcome.status == 0


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_brings_an_example_and_a_claim(name):
    ruleset = shipped(name)
    for table in (ruleset.examples, ruleset.claims):
        assert any(entry.span.source is ruleset.roots[0].source for entry in table.values())


def test_a_card_kept_in_a_public_variable_is_noticed(tmp_path):
    leak = """
        variant "Leak" of linger-longer
        var highest: card?
        after dealing:
            highest = best c in hand[0] by c.order
    """
    program = lower(configure(load(write_rules(tmp_path, leak))))
    pairs = [pair for seed in range(40) for pair in swaps(played(program, seed), 1, random.Random(seed))]
    assert any(shown != twin_shown for shown, twin_shown in pairs)
