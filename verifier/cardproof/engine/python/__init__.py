"""The interpreter's back end: each stretch of the graph becomes a Python function when it is first run."""
