"""The counters by which a GPU's threads claim games, and room in the buffer that they share."""

from typing import Final

NEXT_ROW, CLAIMED, KEPT = COUNTERS = range(3)
# A claim counts moves in so many low bits, and decisions above them. One addition keeps the two in order.
MOVE_BITS: Final = 34
IDLE: Final = -1  # As a thread's place among the rows: it has not yet taken one.
