"""The meaning of statements and claims, and a comparison of the engine's games with it."""

import contextlib
import random

from cardproof.check import types
from cardproof.engine.game import Game
from cardproof.ir.configure import applies
from cardproof.ir.lower import lower
from cardproof.syntax import tree
from support.reference import Evaluator, Fault, bound, need


class Over(Exception):
    pass


class Leaving(Exception):
    pass


class ReferenceGame(Evaluator):
    """Follows a record, and notes the legal moves at each choice and what each claim reads."""

    def __init__(self, setup, claims, record):
        super().__init__(setup)
        self.claims = [claim for claim in claims if claim.assertion.value]
        self.shuffles, self.script = iter(record.shuffles), iter(record.moves)
        self.offered, self.running, self.status = [], [], "finished"
        self.readings = {claim.name.text: set() for claim in self.claims}
        self.tallies = [h for d in self.rules.values.values() if isinstance(d, tree.Tally) for h in d.hooks]
        (used,) = (p for p in self.rules.packs_in_play if not p.when or self.value(p.when, {}))
        self.state.zones[used.zone.text,] = list(range(len(self.pack)))
        try:
            self.look("always")
            self.step(self.rules.steps["main"], [])
            self.end([])
        except Fault:
            self.status = "failed"
        except Over:
            pass

    def end(self, winners):
        self.winners = sorted(set(winners) - {None})
        self.look("end")
        raise Over

    def look(self, place, values=()):
        for claim in self.claims:
            said = claim.assertion
            is_moment = isinstance(said.place, tree.Moment)
            if place == ((said.place.when, said.place.step.text) if is_moment else said.place):
                env = dict(zip(said.place.parameters if is_moment else (), values, strict=False))
                try:
                    if not said.where or self.value(said.where, env):
                        self.readings[claim.name.text].add(int(self.value(said.value, env)))
                except Fault:
                    self.readings[claim.name.text] |= set() if said.form in ("max", "min") else {0}

    def hooks(self, hooks, moment, values):
        for hook in hooks:
            if (hook.moment.when, hook.moment.step.text) == moment:
                with contextlib.suppress(*[Fault] * (hooks is self.tallies)):
                    self.block(hook.body, dict(zip(hook.moment.parameters, values, strict=False)))

    def step(self, step, values):
        name, outer = step.name.text, self.running
        self.running = [*outer, name]
        try:
            while not self.one_run(step, values):
                pass
        finally:
            self.running = outer

    def one_run(self, step, values):
        """False after `restart`."""
        name, times = step.name.text, self.state.times
        times |= {key: 0 for key in times if key[1:] == (name,)}
        for key in ((name,), *((name, outer) for outer in self.running)):
            times[key] = times.get(key, 0) + 1
        self.look("always")
        start = self.state.copy()
        self.look(("before", name), values)
        self.hooks(self.tallies, ("before", name), values)
        for part in ("before", "after"):
            try:
                self.hooks(self.rules.hooks, (part, name), values)
                self.block(step.body if part == "before" else (), bound(step.parameters, values))
            except Leaving as leaving:
                if leaving.args[0].step.text != name:
                    raise
                if leaving.args[0].restart:
                    return False
        self.earlier = start
        self.hooks(self.tallies, ("after", name), values)
        self.look(("after", name), values)
        return True

    def block(self, block, env):
        for node in block:
            if isinstance(node, tree.Let):
                env = {**env, node.name: self.value(node.value, env)}
            else:
                self.statement(node, env)
                self.look("always")

    def put(self, cards, target, under):
        zones = self.state.zones
        for zone, held in zones.items():
            zones[zone] = [card for card in held if card not in cards]
        # Of a card listed twice, the place that it is put in last counts.
        cards = [*dict.fromkeys(map(int, cards[::-1] if under else cards))]
        zones[target] = zones[target] + cards[::-1] if under else cards + zones[target]

    def statement(self, node, env):
        match node:
            case tree.Assign():
                self.assign(node, env)
            case tree.Run(call=call) if call.name.text == "inherited":
                old = self.rules.meanings[call.name]
                (new,) = (new for new in self.rules.replaced if self.rules.replaced[new] is old)
                own = [env[parameter.name] for parameter in new.parameters]
                values = self.arguments(call, old.parameters, env) if call.arguments else own
                self.block(old.body, bound(old.parameters, values))
            case tree.Run(call=call):
                if step := self.rules.steps.get(call.name.text):
                    self.step(step, self.arguments(call, step.parameters, env))
            case tree.Chooses():
                self.choose(node, env)
            case tree.Move():
                cards = self.converted(node.cards, types.CARDS, env)
                count = self.value(node.count, env) if node.count else len(cards)
                need(0 <= count <= len(cards))
                self.put(cards[:count], self.value(node.target, env), node.under)
            case tree.Deal():
                count, source = self.value(node.count, env), self.value(node.source, env)
                targets = [
                    self.value(node.target, e) for e in self.scopes([node.binding] * bool(node.binding), env)
                ]
                need(
                    count >= 0
                    and count * len(targets) <= len(self.state.zones[source])
                    and source not in targets
                )
                for target in targets * count:
                    self.put(self.state.zones[source][:1], target, under=True)
            case tree.Shuffle():
                zone = self.value(node.zone, env)
                self.state.zones[zone] = list(next(self.shuffles))
            case tree.Show():
                for part in filter(None, (node.cards, node.viewer)):
                    self.present(part, env)
            case tree.Win():
                self.end(
                    self.present(node.winners, env) is not None and self.items(node.winners, env)
                    if node.winners
                    else []
                )
            case tree.Leave():
                raise Leaving(node)
            case tree.If():
                self.block(node.then if self.value(node.condition, env) else node.otherwise, env)
            case tree.While():
                while self.value(node.condition, env):
                    self.block(node.body, env)
            case tree.Repeat():
                for _ in range(self.value(node.count, env)):
                    self.block(node.body, env)
            case tree.For(binding=binding):
                for item in sorted(self.items(binding.source, env), key=lambda x: self.turn(binding, x, env)):
                    if self.meets(binding, item, env):
                        self.block(node.body, {**env, binding.name: item})

    def turn(self, binding, item, env):
        try:
            return [0, *self.keys(binding, item, env)]
        except Fault:
            qualifies = False
            with contextlib.suppress(Fault):
                qualifies = self.meets(binding, item, env)
            need(not qualifies)
            return [1]

    def assign(self, node, env):
        is_one = isinstance(node.target, tree.Index)
        name, variables = (node.target.base if is_one else node.target).text, self.state.variables
        keys = [self.place(node.target, env)] if is_one else [key for key in variables if key[0] == name]
        value = self.converted(node.value, self.rules.types[self.rules.values[name]], env)
        value = None if value is None else int(value)
        for key in keys:
            variables[key] = (
                value if node.operator == "=" else variables[key] + value * int(f"{node.operator[0]}1")
            )

    def choose(self, node, env):
        player, steps = self.present(node.player, env), self.rules.steps
        offers = [(steps[o.name.text], self.supplied(o, env)) for o in node.offers if o.name.text in steps]
        for action, supplied in offers:
            beside = (
                a
                for a in steps.values()
                if getattr(getattr(a, "alongside", 0), "text", 0) == action.name.text
            )
            offers += [(other, supplied) for other in beside if other not in dict(offers)]
        legal = {"decline": None} if node.optional else {}
        for action, supplied in offers:
            for values in self.moves(action, player, supplied):
                legal.setdefault(self.write(action, values), (action, values))
        need(legal)
        self.offered.append((player, sorted(legal)))
        if (move := next(self.script, None)) is None:
            self.status = "playing"
            raise Over
        if legal[move]:
            self.step(*legal[move])

    def write(self, action, values):
        words = [action.name.text]
        for parameter, value in zip(action.parameters, values, strict=True):
            if parameter.count:
                words += [self.pack.names[card] for card in value]
            elif parameter.source:
                words.append(
                    self.setup.write(-1 if value is None else value, self.rules.types[parameter.name])
                )
        return " ".join(words)


def compare(setup, seeds, most_moves):
    """Plays at random in the engine, and again by the reference. Returns how each game ended."""
    claims = [claim for claim in setup.ruleset.claims.values() if applies(claim, setup)]
    program = lower(setup, claims)
    return [_compare_one(program, claims, seed, most_moves) for seed in seeds]


def _compare_one(program, claims, seed, most_moves):
    game, chance, offered = Game(program, seed, max_steps=3_000), random.Random(seed), []
    while game.status == "playing":
        offered.append((game.player, sorted(game.legal_moves)))
        if len(offered) > most_moves:
            break
        game.play(chance.choice(game.legal_moves))
    if game.status in ("loops", "stopped"):
        return game.status
    expected, machine = ReferenceGame(program.setup, claims, game.record), game.machine
    assert (game.status, offered, game.winners) == (expected.status, expected.offered, expected.winners)
    zones = [
        cards if expected.is_pile(zone) else sorted(cards) for zone, cards in expected.state.zones.items()
    ]
    assert [list(machine.cards_in(zone)) for zone in range(len(program.zones))] == zones
    variables = [-1 if value is None else value for value in expected.state.variables.values()]
    assert machine.values[: len(variables)] == variables
    for claim, low, high in zip(claims, machine.lows, machine.highs, strict=True):
        if (readings := expected.readings.get(claim.name.text)) is not None:
            assert ((min(readings), max(readings)) if readings else None) == (
                (low, high) if low <= high else None
            ), claim.name.text
    return game.status
