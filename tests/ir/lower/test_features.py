"""What other games will want to say, each on a tiny ruleset."""

from support.outcomes import table


def test_partnerships(tmp_path):
    rules = """
        game "Partners"
        use packs, tricks
        players 4
        pack short: jack to ace in [hearts, spades]
        pack short in stock
        zone stock: pile, hidden
        kind team: north_south | east_west
        var won[team]: number = 0
        def side(p: player) = north_south if p in [0, 2] else east_west
        def partner(p: player) = left(p, 2)
        after trick:
            won[side(leader)] += 1
        main:
            deal 2 from stock to hand[p] for p in seats
            show hand[0] to partner(0)
            repeat 2:
                trick
            win (p for p in seats where won[side(p)] == max(won[t] for t in team))
        """
    played = table(tmp_path, rules)
    played.play("play JH", "play JS", "play AH", "play QS", "play QH", "play AS", "play KH", "play KS")
    assert (played["won[north_south]"], played["won[east_west]"], played.game.winners) == (2, 0, [0, 2])


def test_a_pack_with_its_own_ranks_and_suits(tmp_path):
    rules = """
        game "Baraja"
        use tricks
        kind suit: oros "O" | copas "C"
        kind rank: uno "1" | tres "3" | sota "S" | rey "R"
        players 2
        pack baraja: [sota, rey, tres, uno] in each suit
        pack baraja in stock
        zone stock: pile, hidden
        main:
            move all of [RO, 1C] to hand[0]
            move all of [3O, SC] to hand[1]
            trick
            win leader
        """
    played = table(tmp_path, rules).play("play RO")
    assert played.legal == ["play 3O"]
    assert played.play("play 3o").game.winners == [1]


def test_a_pack_with_no_suits(tmp_path):
    rules = """
        game "Court"
        kind rank: guard | priest | princess
        players 2
        pack court: 3 of guard, 2 of priest, princess
        pack court in stock
        zone stock: pile, hidden
        zone hand[player]: set, private
        action play(p, card in hand[p]):
            move card under stock
            win p if card == PRINCESS and card.suit == none else left(p)
        main:
            move all of stock to hand[0]
            0 chooses play
        """
    played = table(tmp_path, rules)
    assert played["hand[0]"] == "guard guard guard priest priest princess"
    assert played.legal == ["play guard", "play priest", "play princess"]
    assert played.play("play princess").game.winners == [0]


def test_unequal_hands(tmp_path):
    rules = """
        def hand_size(p: player) = 3 if p == 0 else 2
        main:
            while any(count(hand[p]) < hand_size(p) for p in seats):
                deal 1 from stock to hand[p] for p in seats where count(hand[p]) < hand_size(p)
        """
    played = table(tmp_path, rules)
    assert (played["hand[0]"], played["hand[1]"]) == ("JH QH KH", "JS QS")


def test_a_move_of_several_cards(tmp_path):
    rules = """
        def of_a_kind(cs: cards) = all(a.rank == b.rank for a in cs for b in cs)
        def span(cs: cards) = max(c.order for c in cs) - min(c.order for c in cs)
        def is_run(cs: cards):
            all(a.suit == b.suit for a in cs for b in cs) and span(cs) == count(cs) - 1
        action meld(p, cs in 2 to 3 of hand[p]):
            move all of cs to table
        duty sets_and_runs on meld(p, cs):
            must: of_a_kind(cs) or (count(cs) == 3 and is_run(cs))
        main:
            move all of [JH, JS, QH, KH, AS] to hand[0]
            0 chooses meld
        """
    played = table(tmp_path, rules)
    assert played.legal == ["meld JH JS", "meld JH QH KH"]
    assert played.play("meld KH, JH, QH")["hand[0]"] == "JS AS"


def test_a_jack_that_counts_as_another_suit(tmp_path):
    rules = """
        game "Bowers"
        use packs, tricks
        players 2
        pack piquet32 in stock
        zone stock: pile, hidden
        def is_red(s: suit) = s in [hearts, diamonds]
        def is_bower(c: card) = c.rank == jack and is_red(c.suit) == is_red(trumps)
        replace def suit_of(c: card) = trumps if is_bower(c) else inherited(c)
        replace def strength(c: card) = 3000 + number(c.suit == trumps) if is_bower(c) else inherited(c)
        main:
            trumps = hearts
            move all of [AH, AD] to hand[0]
            move all of [JD, 9C] to hand[1]
            trick
            win leader
        """
    trumps_led = table(tmp_path, rules).play("play AH")
    assert trumps_led.legal == ["play JD"]
    assert trumps_led.play("play JD").game.winners == [1]
    assert table(tmp_path, rules).play("play AD").legal == ["play 9C", "play JD"]
