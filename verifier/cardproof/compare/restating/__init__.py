"""The lines that bring a variant's inherited claims and examples up to date."""
