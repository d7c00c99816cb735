"""The records that the engine keeps beside a game's own state. A lane is one game of a batch."""

from typing import Annotated, Final

from valuebench.engine.contract import MAX_SEATS
from valuebench.engine.layout import F64, I8, I16, I32, I64, Array, Record, Records, zeros
from valuebench.engine.traits import Ints
from valuebench.errors import PlayError

# A lane's status.
RUNNING: Final = 0
FINISHED: Final = 1
CAPPED: Final = 2
ILLEGAL_ACTION: Final = 3
NO_LEGAL_ACTION: Final = 4
RULES_FAULT: Final = 5

# Who chooses the actions.
GIVEN: Final = 0
RANDOM: Final = 1
EXPERT: Final = 2
PLAIN: Final = 3
WAIT: Final = 4  # The lane stops, until this seat's action is given.
NETWORK: Final = 5  # Only a network's own kernel takes it.

# How a game is opened from a state.
AS_IT_IS: Final = 0
START: Final = 1
REDRAW: Final = 2
RESAMPLE: Final = 3  # And then redraw.

ACTOR: Final = -1  # As the seat that observes, it stands for whichever is to act.


class Lane(Record):
    """The status and the counters of one game in play."""

    policy_key: I64
    settled: I64  # The watched seat's returns when `total` was last brought up to date.
    total: F64  # Its discounted reward since the lane began.
    factor: F64  # The discount that applies to its next reward.
    picks: Annotated[Array[I32], MAX_SEATS]  # Actions taken by each seat.
    steps: I32
    prompts: I32
    action: I32  # The last one, or under GIVEN the next.
    last_turn: I32  # Unless it is 0, the lane waits once that turn is over.
    outcome: I8
    status: I8
    at_prompt: I8  # The watched seat is about to begin a prompt.
    actor: I8  # The state's `seat` and `error`, since it may be on another device.
    error: I8


class StepParams(Record):
    """How far one call plays its lanes on, who chooses the actions, and whose rewards are summed."""

    discount: F64
    max_steps: I64
    seat: I64  # The watched seat.
    choosers: Annotated[Array[I64], MAX_SEATS]
    pause: I64  # 1 to stop at the watched seat's next prompt.
    once: I64  # 1 to stop after one action.


class ActionInfo(Record):
    """A legal action, with what a search needs to merge it with others and give it a prior."""

    move_key: I64
    action: I32
    rating: I16
    is_experts: I16


class Episode(Record):
    """What an environment keeps of a lane from one game to the next."""

    key: I64
    number: I64  # The number of games begun.
    blank: I64  # The index of the state that they start from, or -1 to draw one for each.
    paid: Annotated[Array[I64], MAX_SEATS]  # Each seat's rewards so far.


def new_lanes(policy_keys: Ints) -> Records:
    lanes = zeros(Lane, len(policy_keys))
    lanes["policy_key"] = policy_keys
    return lanes


def raise_faults(lanes: Records, rows: Ints) -> None:
    """Raise a PlayError for the first of the rows whose lane has a fault."""
    faulty = rows[lanes["status"][rows] > CAPPED]
    if len(faulty) == 0:
        return
    lane = lanes[faulty[0]]
    cause = {
        ILLEGAL_ACTION: f"seat {lane['actor']} chose the illegal action {lane['action']}",
        NO_LEGAL_ACTION: f"seat {lane['actor']} is to act but has no legal action",
        RULES_FAULT: f"the rules set error code {lane['error']}",
    }[lane["status"]]
    raise PlayError(int(faulty[0]), int(lane["steps"]), cause)
