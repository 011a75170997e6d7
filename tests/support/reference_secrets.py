"""What each seat has seen and been told, and swap testing, by the evaluator that reads the source."""

from itertools import combinations

from cardproof.check import types
from cardproof.syntax import tree
from support.reference_game import Choosing, Drawing, Ended, ReferenceGame, Shuffling
from support.reference_sight import can_see, zones_seen
from support.reference_values import stored


class WatchedGame(ReferenceGame):
    """`seen` has each seat's cards since their last shuffle; `ever` since the start."""

    def __init__(self, setup, claims=()):
        self.seen, self.ever = ([set() for _ in range(setup.players)] for _ in range(2))
        self.told = [[] for _ in range(setup.players)]
        self.shuffles = self.turns = 0
        super().__init__(setup.ruleset, setup.options, claims)

    def notice(self, seat, cards):
        self.seen[seat] |= set(map(stored, cards))
        self.ever[seat] |= set(map(stored, cards))

    def look_around(self):
        for seat in range(self.players):
            self.notice(seat, self.state.face_up)
            for zone, cards in self.state.zones.items():
                self.notice(seat, cards if can_see(self, seat, zone) else ())

    def audience(self, node, env):
        return [self.present(node, env)] if node else range(self.players)

    def statement(self, node, env):
        self.look_around()
        self._open = [[z for z in self.state.zones if can_see(self, s, z)] for s in range(self.players)]
        super().statement(node, env)
        if isinstance(node, tree.Show):
            for seat in self.audience(node.viewer, env):
                self.notice(seat, self.converted(node.cards, types.CARDS, env))
        elif isinstance(node, tree.Tell):
            parts = tree.children(node.told) if isinstance(node.told, tree.Prose) else [node.told]
            for seat in self.audience(node.listener, env):
                self.told[seat].append((self.turns, node, [self.value(part, env) for part in parts]))

    def put(self, cards, target, under):
        """Sight changes only once the statement is over."""
        for seat, zones in enumerate(self._open):
            self.notice(seat, cards if target in zones else ())
        super().put(cards, target, under)

    def arrange(self, pile, order):
        super().arrange(pile, order)
        self.shuffles += 1
        for seen in self.seen:
            seen -= set(order)

    def call(self, node, env):
        if node.name.text != "seen":
            return super().call(node, env)
        self.look_around()
        seat, card = (self.present(argument, env) for argument in node.arguments)
        return stored(card) in self.seen[seat]

    def follow(self, order, moves, choose=None):
        """From one shuffle, to the pause after the `moves`. None at a fault, a draw or another shuffle."""
        while True:
            pause = self.advance()
            self.look_around()
            if isinstance(pause, Shuffling) and not self.shuffles:
                self.arrange(pause.pile, order)
            elif isinstance(pause, Shuffling | Drawing) or pause == Ended("failed"):
                return None
            elif isinstance(pause, Ended):
                return pause if self.turns == len(moves) else None
            elif isinstance(pause, Choosing):
                if self.turns == len(moves) and choose and (move := choose(sorted(dict(pause.moves)))):
                    moves.append(move)
                if self.turns == len(moves):
                    return pause
                if moves[self.turns] not in dict(pause.moves):
                    return None
                self.todo += dict(pause.moves)[moves[self.turns]]
                self.turns += 1

    def view(self, seat, pause):
        variables = {key: value for key, value in self.state.variables.items() if can_see(self, seat, key)}
        mover = pause.player if isinstance(pause, Choosing) else None
        return zones_seen(self, seat), variables, mover, sorted(dict(pause.moves)) if mover == seat else None


def swaps_noticed(setup, chance, swaps):
    """For each swap of two cards that a seat sees in neither game, whether its view differs."""
    order, moves = chance.sample(range(len(setup.pack)), len(setup.pack)), []
    game = WatchedGame(setup)
    pause = game.follow(order, moves, lambda legal: chance.choice(legal) if chance.random() < 0.8 else None)
    for seat in range(setup.players) if pause else ():
        pairs = list(combinations(sorted(set(order) - game.ever[seat]), 2))
        for one, other in chance.sample(pairs, min(swaps, len(pairs))):
            twin = WatchedGame(setup)
            reached = twin.follow([{one: other, other: one}.get(card, card) for card in order], moves)
            is_named = any(setup.pack.names[card] in move.split() for card in (one, other) for move in moves)
            is_twin = reached and twin.told[seat] == game.told[seat] and not twin.ever[seat] & {one, other}
            if is_twin and not is_named:
                yield game.view(seat, pause) != twin.view(seat, reached)
