"""The meaning of statements and claims, by walking the syntax tree.

What is left to do is a stack of tasks, each a method with its arguments. A position is that stack and the
state, so it can be compared with another, and played on from more than once.
"""

from contextlib import contextmanager, suppress
from typing import NamedTuple

from cardproof.check import types
from cardproof.syntax import tree
from support.reference import Evaluator, counted
from support.reference_duties import overriding, removing
from support.reference_moves import blind_items, legal_moves, write_move
from support.reference_values import Blind, Fault, bound, need, stored


class NotUnderWay(Exception):
    """A `stop` or a `restart` stands outside its step. Such rules have no meaning, and must be refused."""


class Names(dict):
    """Local names and their values. It is never changed, so it can be part of a position."""

    def __hash__(self):
        return hash(tuple(value for value in self.values() if not isinstance(value, list)))

    def plus(self, name, value):
        return Names({**self, name: value})


class Choosing(NamedTuple):
    player: int
    # Each move's text, and the tasks that it stands for.
    moves: tuple


class Drawing(NamedTuple):
    """Each item that chance may take, as written, with the tasks that follow. All are equally likely."""

    items: tuple


class Shuffling(NamedTuple):
    pile: tuple


class Looping(NamedTuple):
    """Play pauses on each way round a loop that might go on for ever."""

    at: tree.Node


class Ended(NamedTuple):
    status: str


class ReferenceGame(Evaluator):
    """Notes what each claim reads, and which rules apply, in all the play that it is put through."""

    def __init__(self, ruleset, options, claims):
        super().__init__(ruleset, options)
        self.claims = claims
        self.readings = {claim: set() for claim in claims}
        # The name of each step, hook and duty that has applied, and the condition of each `if` that has held.
        self.used = set()
        # Each duty that has overridden another, with that other. And the duties' doings in the present task.
        self.overrides, self.narrowings = set(), []
        self.breaks = set()
        self.tallies = [h for d in ruleset.values.values() if isinstance(d, tree.Tally) for h in d.hooks]
        self.looked_at = {}
        for claim in claims:
            if claim.assertion.value:
                self.looked_at.setdefault(_place(claim.assertion.place), []).append(claim)
        # Counts and old values that nothing reads would only tell alike positions apart.
        watchers = [(c.assertion.place, c.assertion) for c in claims] + [(h.moment, h) for h in self.tallies]
        self.state.times = {counted(call): 0 for _, node in watchers for call in _calls(node, "times")}
        self.remembered = {place.step.text for place, node in watchers if _calls(node, "old")}
        # The steps of which a run has completed or been abandoned, since this was last cleared.
        self.left = set()
        # At the latest choice, the arguments of each action's legal moves. Declining has None for an action.
        self.on_offer = {}
        self.todo = [(self.end, (), False), (self.start, ruleset.steps["main"], Names())]
        self.look("always")

    # ---- Playing

    def advance(self):
        """Plays on to the next pause, and returns it."""
        try:
            while type(task := self.todo.pop()) is tuple:
                task[0](*task[1:])
                self.keep_narrowings()
        except Fault:
            self.narrowings = []
            self.break_off("no_errors")
            return self.todo.pop()
        return task

    def note_duties(self, moves, steps, alone):
        self.narrowings.append((moves, steps, alone))

    def keep_narrowings(self):
        while self.narrowings:
            moves, steps, alone = self.narrowings.pop()
            self.used.update(removing(moves, steps))
            self.overrides.update(overriding(steps, alone))

    @contextmanager
    def only_watching(self):
        """A duty that answers only a claim or a tally has no part in play."""
        in_play, self.narrowings = self.narrowings, []
        yield
        self.narrowings = in_play

    def position(self):
        return tuple(self.todo), self.state.copy()

    def go_to(self, position):
        self.todo, self.state = list(position[0]), position[1].copy()

    def arrange(self, pile, order):
        assert sorted(order) == sorted(self.state.zones[pile])
        self.state.zones[pile] = tuple(order)

    def running(self):
        return [task[1].name.text for task in self.todo if task[0] == self.complete]

    def break_off(self, form):
        self.breaks.add(form)
        self.report(form, False)
        self.todo = [Ended("failed")]

    def end(self, winners, is_draw):
        self.winners = sorted(set(winners) - {None})
        self.report("has_outcome", is_draw or bool(self.winners))
        self.look("end")
        self.todo = [Ended("finished")]

    # ---- Claims

    def report(self, form, holds):
        for claim in self.claims:
            if claim.assertion.form == form:
                self.readings[claim].add(int(holds))

    def look(self, place, values=()):
        for claim in self.looked_at.get(place, ()):
            with self.only_watching():
                self.readings[claim].update(self.read(claim.assertion, values))

    def read(self, said, values):
        """One reading, or none."""
        names = said.place.parameters if isinstance(said.place, tree.Moment) else ()
        env = dict(zip(names, values, strict=False))
        try:
            return [int(self.value(said.value, env))] if not said.where or self.value(said.where, env) else []
        except Fault:
            return [] if said.form in ("max", "min") else [0]

    # ---- Steps

    def start(self, step, arguments):
        name, times = step.name.text, self.state.times
        self.used.add(step.name.span)
        times |= {key: 0 for key in times if key[1:] == (name,)}
        for key in {(name,), (name, name), *((name, outer) for outer in self.running())} & times.keys():
            times[key] += 1
        earlier = self.state.copy() if name in self.remembered else None
        self.look(("before", name), arguments.values())
        self.keep_tallies(("before", name), arguments)
        self.todo += [(self.complete, step, arguments, earlier), (self.after_hooks, step, arguments)]
        self.todo.append((self.block, step.body, arguments))
        self.todo += reversed(self.due(self.rules.hooks, ("before", name), arguments))

    def after_hooks(self, step, arguments):
        self.todo += reversed(self.due(self.rules.hooks, ("after", step.name.text), arguments))

    def complete(self, step, arguments, earlier):
        self.earlier = earlier
        self.keep_tallies(("after", step.name.text), arguments)
        self.look(("after", step.name.text), arguments.values())
        self.left.add(step.name.text)

    def due(self, hooks, moment, arguments):
        return [
            (self.hook, hook, Names(zip(hook.moment.parameters, arguments.values(), strict=False)))
            for hook in hooks
            if _place(hook.moment) == moment
        ]

    def hook(self, hook, env):
        self.used.add(hook.moment.span)
        self.block(hook.body, env)

    def keep_tallies(self, moment, arguments):
        later = self.todo
        for hook in self.due(self.tallies, moment, arguments):
            self.todo = [hook]
            with self.only_watching(), suppress(Fault):
                while self.todo:
                    method, *given = self.todo.pop()
                    method(*given)
        self.todo = later

    def leave(self, node):
        goes_on_at = (self.complete,) if node.restart else (self.complete, self.after_hooks)
        while not (self.todo[-1][0] in goes_on_at and self.todo[-1][1].name.text == node.step.text):
            if (abandoned := self.todo.pop())[0] == self.complete:
                self.left.add(abandoned[1].name.text)
            if not self.todo:
                raise NotUnderWay(node.step.text)
        if node.restart:
            self.todo += [(self.restart,), Looping(node)]

    def restart(self):
        _, step, arguments, _ = self.todo.pop()
        self.start(step, arguments)

    # ---- Statements

    def block(self, block, env):
        if not block:
            return
        node, rest = block[0], block[1:]
        random = next((part for part in tree.children(node) if isinstance(part, tree.Random)), None)
        if random and random not in env:
            type_, items = self.rules.types[random], self.selected(random.binding, env)
            need(items or types.can_be_none(type_) or type_ == types.CARDS)
            self.draw(items, type_, lambda item: (self.block, block, env.plus(random, item)))
        elif isinstance(node, tree.Let):
            self.todo += [(self.block, rest, env.plus(node.name, self.kept(node.value, env)))]
            self.look("always")
        else:
            self.todo += [(self.block, rest, env), (self.look, "always")]
            self.statement(node, env)

    def draw(self, items, type_, task_for):
        """With no item, chance has no say, and the item is none or no cards."""
        is_group = type_ == types.CARDS
        kept = items if is_group else map(stored, items)
        ways = tuple((self.write_exactly(item, type_), (task_for(item),)) for item in kept)
        self.todo.append(Drawing(ways) if ways else task_for([] if is_group else None))

    def write_exactly(self, item, type_):
        if type_ == types.CARDS:
            return " ".join(self.write_exactly(card, types.CARD) for card in item)
        if type_.name != "card" or item is None or self.faces.count(self.faces[item]) == 1:
            return self.write(item, type_)
        return f"{self.write(item, type_)}#{self.faces[: item + 1].count(self.faces[item])}"

    def statement(self, node, env):
        match node:
            case tree.Assign():
                self.assign(node, env)
            case tree.Run(call=call) if call.name.text == "inherited":
                old = self.rules.meanings[call.name]
                (new,) = (new for new in self.rules.replaced if self.rules.replaced[new] is old)
                own = [env[parameter.name] for parameter in new.parameters]
                values = self.arguments(call, old.parameters, env) if call.arguments else own
                self.todo.append((self.block, old.body, Names(bound(old.parameters, values))))
            case tree.Run(call=call):
                if step := self.rules.steps.get(call.name.text):
                    self.todo.append(self.run_of(step, self.arguments(call, step.parameters, env)))
            case tree.Chooses():
                self.choose(node, (env,), ())
            case tree.Together():
                self.choose(node.choice, tuple(map(Names, self.scopes([node.binding], env))), ())
            case tree.Move():
                cards = self.converted(node.cards, types.CARDS, env)
                count = self.value(node.count, env) if node.count else len(cards)
                need(0 <= count <= len(cards))
                self.put(cards[:count], self.value(node.target, env), node.under)
                if node.side:
                    self.turn_cards(cards[:count], node.side)
            case tree.Turn():
                listed = self.converted(node.cards, types.CARDS, env)
                copies = (c for c in range(len(self.faces)) if any(self.same(c, other) for other in listed))
                self.turn_cards(copies, node.side)
            case tree.Tell():
                is_wording = isinstance(node.told, tree.Prose)
                for part in tree.children(node.told) if is_wording else [node.told]:
                    self.value(part, env)
                if node.listener:
                    self.present(node.listener, env)
            case tree.Deal():
                self.deal(node, env)
            case tree.Shuffle():
                pile = self.value(node.zone, env)
                self.state.zones[pile] = tuple(sorted(self.state.zones[pile]))
                self.turn_cards(self.state.zones[pile], "down")
                self.todo.append(Shuffling(pile))
            case tree.Show():
                for part in filter(None, (node.cards, node.viewer)):
                    self.present(part, env)
            case tree.Win():
                is_there = node.winners and self.present(node.winners, env) is not None
                winners = self.items(node.winners, env) if is_there else []
                self.look("always")
                self.end(winners, is_draw=not node.winners)
            case tree.Leave():
                self.look("always")
                self.leave(node)
            case tree.If():
                if holds := self.value(node.condition, env):
                    self.used.add(node.condition.span)
                self.todo.append((self.block, node.then if holds else node.otherwise, env))
            case tree.While():
                if self.value(node.condition, env):
                    self.todo += [(self.statement, node, env), (self.block, node.body, env), Looping(node)]
            case tree.Repeat():
                self.todo += [(self.block, node.body, env)] * self.value(node.count, env)
            case tree.For(binding=binding):
                items = sorted(self.items(binding.source, env), key=lambda x: self.turn(binding, x, env))
                self.todo += [(self.visit, node, item, env) for item in reversed(items)]
            case _:
                raise NotImplementedError(node.span.text)

    def run_of(self, step, values):
        return self.start, step, Names(bound(step.parameters, values))

    def turn(self, binding, item, env):
        try:
            return [0, *self.keys(binding, item, env)]
        except Fault:
            qualifies = False
            with suppress(Fault):
                qualifies = self.meets(binding, item, env)
            need(not qualifies)
            return [1]

    def visit(self, loop, item, env):
        if self.meets(loop.binding, item, env):
            self.todo.append((self.block, loop.body, env.plus(loop.binding.name, item)))

    def assign(self, node, env):
        is_one = isinstance(node.target, tree.Index)
        name, variables = (node.target.base if is_one else node.target).text, self.state.variables
        keys = [self.place(node.target, env)] if is_one else [key for key in variables if key[0] == name]
        value = stored(self.converted(node.value, self.rules.types[self.rules.values[name]], env))
        for key in keys:
            if node.operator == "=":
                variables[key] = value
            else:
                variables[key] += {"+=": value, "-=": -value}[node.operator]

    def put(self, cards, target, under):
        zones = self.state.zones
        for zone, held in zones.items():
            zones[zone] = tuple(card for card in held if card not in cards)
        # Of a card listed twice, the place that it is put in last counts.
        cards = tuple(dict.fromkeys(map(stored, cards[::-1] if under else cards)))
        held = zones[target] + cards[::-1] if under else cards + zones[target]
        zones[target] = held if self.is_pile(target) else tuple(sorted(held))

    def turn_cards(self, cards, side):
        turned = frozenset(map(stored, cards))
        self.state.face_up = self.state.face_up | turned if side == "up" else self.state.face_up - turned

    def deal(self, node, env):
        count, source = self.value(node.count, env), self.value(node.source, env)
        scopes = self.scopes([node.binding] if node.binding else [], env)
        targets = [self.value(node.target, scope) for scope in scopes]
        need(count >= 0 and count * len(targets) <= len(self.state.zones[source]) and source not in targets)
        for target in targets * count:
            self.put(self.state.zones[source][:1], target, under=True)

    # ---- Choices

    def choose(self, node, scopes, chosen):
        """There is a choice in each of the `scopes`. The tasks `chosen` wait until all have been made."""
        if not scopes:
            self.todo += reversed(chosen)
            return
        env, steps = scopes[0], self.rules.steps
        player = self.present(node.player, env)
        offers = [(steps[o.name.text], self.supplied(o, env)) for o in node.offers if o.name.text in steps]
        followers = [step for step in steps.values() if isinstance(step, tree.Action) and step.alongside]
        for action, supplied in offers:
            beside = (other for other in followers if other.alongside.text == action.name.text)
            offers += [(other, supplied) for other in beside if other not in dict(offers)]
        self.on_offer = {
            action: legal_moves(self, action, player, supplied, at_a_choice=True)
            for action, supplied in offers
        }
        self.on_offer |= {None: [()]} if node.optional else {}
        legal = {}
        for action, moves in self.on_offer.items():
            for move in moves:
                own = [(self.perform, action, Names(bound(action.parameters, move)))] if action else []
                task = self.choose, node, scopes[1:], (*chosen, *own)
                legal.setdefault(write_move(self, action, move), (task,))
        if legal:
            self.todo.append(Choosing(player, tuple(legal.items())))
        else:
            self.break_off("never_stuck")

    def perform(self, action, arguments):
        """Takes each blind card in turn, and then starts the action."""
        blind = next((p for p in action.parameters if isinstance(arguments[p.name], Blind)), None)
        if blind is None:
            self.start(action, arguments)
            return

        def task_for(item):
            return self.perform, action, arguments.plus(blind.name, item)

        place, items = arguments[blind.name].place, blind_items(self, blind, arguments)
        need(len(items) >= (place or 1))
        if place:
            self.todo.append(task_for(items[place - 1]))
        else:
            self.draw(items, self.rules.types[blind.name], task_for)


def _place(place):
    return (place.when, place.step.text) if isinstance(place, tree.Moment) else place


def _calls(root, name):
    return [node for node in tree.descendants(root) if isinstance(node, tree.Call) and node.name.text == name]
