"""Exit statuses."""

AS_EXPECTED = 0
OTHERWISE = 1
BAD_INPUT = 2
UNKNOWN = 3
INTERRUPTED = 130
# Plus the number of the signal, as shells have it.
SIGNALLED = 128
