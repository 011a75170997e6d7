"""Write a card game's rules once: play it, prove things about it, publish its rulebook."""
