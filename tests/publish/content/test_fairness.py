"""What the chart of who wins concludes."""

import numpy as np
import pytest

from cardproof.publish.content.fairness import conclusion


@pytest.mark.parametrize(
    ("wins", "games", "words"),
    [
        ([1044, 956], 2000, "No seat is measurably favoured. If one is, it is by at most 10.7 games in 100."),
        (
            [52_200, 47_800],
            100_000,
            "Seat 0 is favoured, by about 4.4 games in 100. It wins 52.2% of games, against 47.8% for",
        ),
        ([4000, 6000, 4000, 6000], 10_000, "Seats 1 and 3 are favoured, by about 20.0 games in 100."),
        ([3500, 3333, 3167], 10_000, "Seat 0 is favoured over seat 2, by about 3.3 games in 100."),
        ([500], 2000, "25.0% of the games were won."),
        ([0, 0], 2000, "Nobody won any of these games."),
    ],
)
def test_the_conclusion_names_the_seats_and_the_gap(wins, games, words):
    assert conclusion(wins, games).startswith(words)


@pytest.mark.parametrize("seats", [2, 4, 8])
def test_an_even_game_is_seldom_called_uneven_however_many_play(seats):
    samples = np.random.default_rng(0).multinomial(5000, [1 / seats] * seats, size=1000).tolist()
    assert sum(not conclusion(wins, 5000).startswith("No seat") for wins in samples) <= 10
