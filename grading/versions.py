"""Works out which version of the instructions each run really used."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property

from gradeloop.capture.masking_finder import MaskedAlike
from gradeloop.capture.masking_stand_ins import ANY_STAND_IN
from gradeloop.core.instructions import Change, Version, number_in
from gradeloop.core.templates import Shape, squeeze
from gradeloop.store import versions as stored
from gradeloop.store.database import Store
from gradeloop.store.masking import key_in
from gradeloop.store.runs import runs_by_key

RUNS_PER_TRANSACTION = 2000


class Lineage:
    """One assistant's versions, and when each was active."""

    def __init__(self, versions: Mapping[int, Version], trail: Sequence[Change], key: bytes | None) -> None:
        """`key` is the store's masking key, if it has one."""
        self._versions, self._key = versions, key
        self._trail = trail
        self._texts = {number: squeeze(version.text) for number, version in versions.items()}
        self._shapes = {number: Shape(version.text) for number, version in versions.items()}

    def named(self, name: str) -> int | None:
        number = number_in(name, "v")
        return number if number in self._texts else None

    def active_at(self, time: datetime) -> int:
        """Before the first version was set, the first."""
        return next(
            (change.after for change in reversed(self._trail) if change.at <= time), self._trail[0].after
        )

    def carrying(self, text: str) -> list[int]:
        """The versions with this very text, or else the most specific templates that it could fill."""
        texts, shapes = self._texts, self._shapes
        if self._key and ANY_STAND_IN.search(text):
            alike = {number: version.like(text) for number, version in self._maskable.items()}
            texts = {number: squeeze(own) for number, own in alike.items()}
            shapes = {number: Shape(own) for number, own in alike.items()}
        squeezed = squeeze(text)
        if same := [number for number, own in texts.items() if own == squeezed]:
            return same
        fitting = {number: shape.literal_length for number, shape in shapes.items() if shape.fits(text)}
        return [number for number, length in fitting.items() if length == max(fitting.values())]

    @cached_property
    def _maskable(self) -> dict[int, MaskedAlike]:
        return {
            number: MaskedAlike(version.text, self._key or b"") for number, version in self._versions.items()
        }

    def version_of(self, run: stored.UnmatchedRun, carried: Sequence[int]) -> int | None:
        if run.named_version and (named := self.named(run.named_version)):
            return named
        active = self.active_at(run.started_at)
        if run.instructions_hash:
            return active if active in carried else max(carried, default=None)
        return None if run.named_version else active


def match_runs_to_versions(store: Store, assistant: str) -> None:
    """Done when needed and not on import, because runs often arrive before their version is on record."""
    with store.reading() as session:
        trail, versions = stored.changes(session, assistant), stored.versions(session, assistant)
        key = key_in(session)
    if not versions:
        return
    lineage, newest = Lineage(versions, trail, key), max(versions)
    while True:
        with store.reading() as session:
            runs = stored.unmatched_runs(session, assistant, newest, RUNS_PER_TRANSACTION)
            one_of_each_text = {run.instructions_hash: run.key for run in runs if run.instructions_hash}
            examples = runs_by_key(session, one_of_each_text.values())
            carried = {example.key: lineage.carrying(example.run.instructions or "") for example in examples}
        if not runs:
            return
        by_text: dict[str | None, list[int]] = {text: carried[key] for text, key in one_of_each_text.items()}
        version_of = {run: lineage.version_of(run, by_text.get(run.instructions_hash, [])) for run in runs}
        with store.writing() as session:
            stored.set_run_versions(session, version_of, newest)
