"""The share of the claims that hold in simulation which `verify` decides.

    python tests/benchmarks/mined_claims.py [--claims N] [--games N] [--timeout S] [--seed N] [RULESET...]

Claims are mined for each bundled game and variant at its usual table: bounds, parities and sums over the
sizes of zones, numbers in variables and `times`, before and after each step. A seeded sample, even across
rulesets and kinds, is drawn from those that hold in all the games. Each is verified on its own.
"""

import argparse
import random
import sys
import time
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations, cycle, islice, product
from pathlib import Path

import numpy as np

from cardproof.check.loader import claim_from_text
from cardproof.engine.game import Game
from cardproof.engine.native.random_games import NativePlayer, RandomGames
from cardproof.engine.simulation.outcomes import BATCH, SEED_STRIDE, Columns
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.configure import configure
from cardproof.ir.expr import INFINITY
from cardproof.ir.lower import lower
from cardproof.prove.verify import verify
from cardproof.syntax.diagnostics import CardproofError

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.shipped import GAMES, VARIANTS, shipped

KINDS = ("bound", "parity", "sum")
# The interpreter plays this many moves to suggest claims, and the native engine then tries to break them.
MOVES, LEAST_GAMES = 6_000, 8
# A game is cut off after so many turns of its loops.
STEPS = 500
# So many claims of a kind are tried for each one wanted, since most bounds of a few games fall in many.
SURPLUS = 12
# A place must be seen so often, and a bound be met there in this share of the readings.
READINGS, OFTEN_MET = 8, 0.02
BOTS = ("advised", "uniform")


def quantities(program):
    """As a claim writes them. Each seat's are summed too."""
    texts = [f"count({zone.name})" for zone in program.zones]
    texts += [
        s.name for s in program.slots if s.role == "variable" and s.type.name == "number" and s.card is None
    ]
    for text in [*texts]:
        if "[0]" in text:
            texts.append(f"sum({text.replace('[0]', '[p]')} for p in seats)")
    return texts + [f"times({step})" for step in program.counters]


def with_claims(setup, texts):
    return lower(setup, [claim_from_text(setup.ruleset, text) for text in texts])


def readings(setup):
    """The quantities; and for each place, their values whenever play was there."""
    texts = []
    for text in quantities(lower(setup)):
        try:
            claim_from_text(setup.ruleset, f"at end: max {text}")
        except CardproofError:
            continue
        texts.append(text)
    program = with_claims(setup, [f"at end: max {text}" for text in texts])
    terms = {node.gauge: node.value for node in program.nodes if isinstance(node, ir.Probe)}
    texts = [texts[gauge] for gauge in terms]
    places = [f"{when} {step}" for step in program.counters for when in ("before", "after")]
    # The places get probes of their own, whose slots are numbered as those of the quantities are.
    program = with_claims(setup, [*(f"at end: max {t}" for t in texts), *(f"{p}: max 0" for p in places)])
    terms = {n.gauge: n.value for n in program.nodes if isinstance(n, ir.Probe) and n.gauge < len(texts)}
    seen, moves = defaultdict(list), 0
    for seed, bot in enumerate(cycle(BOTS)):
        if moves > MOVES and seed >= LEAST_GAMES:
            return [texts[gauge] for gauge in terms], seen
        game = Game(program, seed, max_steps=STEPS, record_events=False)
        machine = game.machine

        def note(_node, gauge, _value, machine=machine):
            machine.lows[gauge] = INFINITY
            if gauge >= len(texts):
                seen[places[gauge - len(texts)]].append(machine.evaluate(*terms.values()))

        machine.on_reading, machine.lows = note, [INFINITY] * len(program.gauges)
        while game.status == "playing":
            game.play_bot(bot)
            moves += 1
        moves += game.steps + 1


def suggested(texts, rows):
    """Pairs of a kind and a statement that holds in every row."""
    columns = dict(zip(texts, np.array(rows).T, strict=True))
    varying = {text: column for text, column in columns.items() if np.ptp(column)}
    yield from (("bound", f"{t} == {column[0]}") for t, column in columns.items() if t not in varying)
    for text, column in varying.items():
        for relation, end in ((">=", column.min()), ("<=", column.max())):
            # No size or count of steps can be negative, so that would be too easy.
            is_plain = relation == ">=" and end == 0 and ("count(" in text or "times(" in text)
            if (column == end).mean() >= OFTEN_MET and not is_plain:
                yield "bound", f"{text} {relation} {end}"
        if (stride := np.gcd.reduce(column - column[0])) > 1 and len(set(column)) > 2:
            yield "parity", f"{text} mod {stride} == {column[0] % stride}"
    for x, y in combinations(varying, 2):
        first, second = varying[x], varying[y]
        if (
            np.ptp(first % 2)
            and not np.ptp((first + second) % 2)
            and np.ptp(first + second)
            and np.ptp(first - second)
        ):
            yield "parity", f"({x} + {y}) mod 2 == {(first[0] + second[0]) % 2}"
        for factor, (sign, word) in product(range(1, 5), ((1, "+"), (-1, "-"))):
            if not np.ptp(total := first + sign * factor * second):
                yield "sum", f"{x} {word} {f'{factor} * ' if factor > 1 else ''}{y} == {total[0]}"
    for x, y, z in combinations(varying, 3):
        for (i, first), (j, second) in product(((1, "+"), (-1, "-")), repeat=2):
            if not np.ptp(total := varying[x] + i * varying[y] + j * varying[z]):
                yield "sum", f"{x} {first} {y} {second} {z} == {total[0]}"


def unbroken(setup, claims, games):
    """Native code skips probes, so each becomes a count of the times that its claim was false."""
    program = with_claims(setup, claims)
    first = len(program.slots)
    like = program.slots[next(iter(program.counters.values()))]

    def counting(node):
        if not isinstance(node, ir.Probe):
            return node
        slot = b.const(first + node.gauge)
        count = b.add(b.load(slot, like.low, like.high), b.and_(node.when, b.not_(node.value)))
        return ir.Assign(node.span, node.next, ((slot, count),))

    program = replace(
        program,
        nodes=tuple(map(counting, program.nodes)),
        slots=(*program.slots, *(replace(like, name=claim) for claim in claims)),
        counters={**program.counters, **{claim: first + n for n, claim in enumerate(claims)}},
    )
    rows, broken = Columns(program).times, set()
    for bot in BOTS:
        player, each = NativePlayer(RandomGames(program, bot), STEPS), games // len(BOTS)
        for played in range(0, each, BATCH):
            outcomes = player.play(played * SEED_STRIDE, min(BATCH, each - played))
            broken.update(claim for claim in claims if outcomes[rows[claim]].any())
    return [claim for claim in claims if claim not in broken]


def mined(setup, wanted, games, chance):
    """Pairs of a kind and a claim, the kinds in turn."""
    texts, seen = readings(setup)
    found = defaultdict(list)
    for place, rows in seen.items():
        for kind, statement in suggested(texts, rows) if len(rows) >= READINGS else ():
            found[kind].append(f"{place}: {statement}")
    tried = {kind: chance.sample(found[kind], min(len(found[kind]), SURPLUS * wanted // 3)) for kind in KINDS}
    claims = [claim for kind in KINDS for claim in tried[kind]]
    held = set(unbroken(setup, claims, games)) if claims else set()
    ranked = [
        (n, kind, claim) for kind in KINDS for n, claim in enumerate(c for c in tried[kind] if c in held)
    ]
    return [(kind, claim) for _, kind, claim in islice(sorted(ranked), wanted)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rulesets", nargs="*", default=GAMES + VARIANTS)
    parser.add_argument("--claims", type=int, default=5, help="for each ruleset")
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--timeout", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    totals = defaultdict(Counter)
    for name in arguments.rulesets:
        setup, chance = configure(shipped(name)), random.Random(f"{arguments.seed} {name}")
        for kind, claim in mined(setup, arguments.claims, arguments.games, chance):
            started = time.perf_counter()
            report = verify(
                setup.ruleset,
                players=setup.players,
                claims=[claim],
                timeout=arguments.timeout,
                jobs=1,
                cache=False,
            )
            verdict = report.results[0].verdict
            totals[kind][verdict] += 1
            print(f"{verdict:8}{time.perf_counter() - started:5.1f} s  {name:18} {claim}", flush=True)
    for kind, counts in (*totals.items(), ("all", sum(totals.values(), Counter()))):
        share = 1 - counts["unknown"] / counts.total()
        figures = ", ".join(f"{counts[verdict]} {verdict}" for verdict in ("proved", "refuted", "unknown"))
        print(f"{kind:8}{share:5.0%} decided: {figures}")


if __name__ == "__main__":
    main()
