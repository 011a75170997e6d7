"""Monte Carlo: many games between bots, and their statistics."""
