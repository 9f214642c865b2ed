"""The inputs and the bar of the improvement benchmark, fixed before it is run."""

from dataclasses import dataclass
from random import Random

ROUNDS = 3
FIRST_LIVE_RUNS, LIVE_RUNS_A_ROUND, TRIAL_RUNS, FRESH_RUNS = 36, 12, 24, 40
# On the fresh inputs, the last version must fail at most this share as often as the first, at this p.
SHARE_OF_FAILURES, SIGNIFICANCE = 0.5, 0.05

_LIVE_OWNERS = (
    "Aisha Ben Carla Diego Elena Farid Grace Hugo Ines Jonas Kavya Liam Mei Noah Olga Pablo Rosa Sam"
)
_FRESH_OWNERS = (
    "Anton Bea Cyril Dina Emeka Freya Gita Henry Isla Jamal Karin Luis Maya Nico Oona Priya Theo Yuki"
)


@dataclass(frozen=True)
class Week:
    id: str
    owner: str
    facts: dict[str, int]


def _weeks(name: str, owners: str, count: int) -> list[Week]:
    random, weeks = Random(name), []
    for number in range(1, count + 1):
        calls = random.randint(20, 95)
        booked = random.randint(calls // 4, calls * 3 // 5)
        facts = {"calls": calls, "booked": booked, "showed": booked - random.randint(1, booked // 3)}
        weeks.append(Week(f"{name}-{number}", random.choice(owners.split()), facts))
    return weeks


LIVE = _weeks("live", _LIVE_OWNERS, FIRST_LIVE_RUNS + LIVE_RUNS_A_ROUND * (ROUNDS - 1))
# Other owners and other figures. They never enter the store, so no drafter or trial can see them.
FRESH = _weeks("fresh", _FRESH_OWNERS, FRESH_RUNS)
