"""An over-approximation of the game: it keeps every path, and forgets facts about the cards."""
