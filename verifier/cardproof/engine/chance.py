"""Random numbers that are the same on every machine and in both engines: SplitMix64."""

MASK = (1 << 64) - 1
GAMMA = 0x9E3779B97F4A7C15
MIXERS = _FIRST, _SECOND = 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
# The rules' luck and bots draw from separate streams, so that a different move does not change later deals.
SHUFFLE_STREAM, BOT_STREAM = 0, 0x5851F42D4C957F2D


def mix(z: int) -> int:
    z = (z ^ z >> 30) * _FIRST & MASK
    z = (z ^ z >> 27) * _SECOND & MASK
    return z ^ z >> 31


class Chance:
    __slots__ = ("state",)

    def __init__(self, seed: int, stream: int = SHUFFLE_STREAM) -> None:
        self.state = mix((seed ^ stream) & MASK)

    def below(self, limit: int) -> int:
        self.state = state = self.state + GAMMA & MASK
        return (mix(state) >> 32) * limit >> 32

    def shuffle(self, cards: list[int]) -> None:
        for last in range(len(cards) - 1, 0, -1):
            other = self.below(last + 1)
            cards[last], cards[other] = cards[other], cards[last]
