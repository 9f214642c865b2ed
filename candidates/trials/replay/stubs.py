"""Tells a replay that chose to send nothing from one whose send went round the stubs, to a real person.

From outside the two look alike. So until a replay has reached the stub of a delivery tool, the first one
that should have reached it and did not stops the trial. After that, silence is the instructions' doing.
"""

from collections.abc import Collection, Sequence

from gradeloop.candidates.trials.replay.protocol import RecordedRun
from gradeloop.records.runs import Run
from gradeloop.store.instructions.trials import ACTIVE, Replay, ReplayState

# Stands for the tool of a run that owed a message and sent none.
_ANY_TOOL = "a delivery tool"


class StubWatch:
    def __init__(self, delivering: Collection[str]) -> None:
        self._delivering = delivering
        # The recorded tools whose messages are known to come to the trial.
        self._confirmed: set[str] = set()

    def missed(self, recorded: RecordedRun, replayed: Run | None, marked: Collection[str] = ()) -> list[str]:
        """Returns the tools that may really have sent. `marked` are those that the client knows."""
        expected = self._unconfirmed(recorded)
        reached = self._reached(recorded, replayed)
        if not reached:
            return sorted(expected)
        # A log may have another name for a tool than the code has.
        is_renamed = bool(reached - _used_in(recorded))
        return [] if is_renamed else sorted(expected - reached - set(marked))

    def confirm(self, recorded: RecordedRun, replayed: Run | None) -> None:
        """Takes note of a replay that missed no stub."""
        if reached := self._reached(recorded, replayed):
            self._confirmed |= {_ANY_TOOL, *reached, *_used_in(recorded)}

    def in_order(self, replays: Sequence[tuple[Replay, RecordedRun]]) -> list[Replay]:
        """Returns the replays with those first that are likeliest to confirm a stub.

        They use the active instructions, on a run that sent. One that has failed before goes last.
        """
        waiting = sorted(replays, key=lambda pair: pair[0].outcome.tries)
        first, covered = [], set(self._confirmed)
        for replay, recorded in waiting:
            if replay.arm == ACTIVE and (tools := _used_in(recorded) - covered):
                first.append(replay)
                covered |= tools
        places = {replay.place for replay in first}
        return [*first, *(replay for replay, _ in waiting if replay.place not in places)]

    def _unconfirmed(self, recorded: RecordedRun) -> set[str]:
        settings = recorded.settings
        owes_a_send = settings.is_due(recorded.run.due) and not settings.reply_is_delivery
        return (_used_in(recorded) or ({_ANY_TOOL} if owes_a_send else set())) - self._confirmed

    def _reached(self, recorded: RecordedRun, replayed: Run | None) -> set[str]:
        calls = replayed.calls if replayed else ()
        return {call.tool for call in calls if recorded.delivers(call) or call.tool in self._delivering}


def may_have_sent(outcomes: Collection[ReplayState]) -> bool:
    """Returns whether a function went round the stubs, or failed before any replay had reached one."""
    # A model's error has a reason, and a function's has none.
    has_failed = any(outcome.error and outcome.reason is None for outcome in outcomes)
    has_worked = any(outcome.replayed for outcome in outcomes)
    return any(outcome.missed_stub for outcome in outcomes) or (has_failed and not has_worked)


def _used_in(recorded: RecordedRun) -> set[str]:
    return {call.tool for call in recorded.run.calls if recorded.delivers(call)}
