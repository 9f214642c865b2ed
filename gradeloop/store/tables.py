"""Declares every table. A change here needs a migration in `migrations/versions/`."""

from datetime import date, datetime
from functools import cache
from typing import Any

from sqlalchemy import Index, MetaData, Table, Text, UniqueConstraint, func, literal_column, text
from sqlmodel import Field, SQLModel, col

from gradeloop.store.db.columns import IndexedText, JsonText, SafeText, UtcTime


class BaseRow(SQLModel):
    """Keeps these tables apart from those of a program that uses SQLModel itself."""

    metadata = MetaData()


# Runs and their gradings


class RunRow(BaseRow, table=True):
    """A run and a summary of its current grading. Change it only inside `counts.recounting`."""

    __tablename__ = "runs"
    __table_args__ = (
        Index("runs_by_time", "assistant", "started_at", "key"),
        Index("runs_by_import", "assistant", "imported_at"),
        Index("runs_by_verdict", "verdict", "assistant", "started_at", "key"),
        Index("runs_by_version", "assistant", "version", "started_at", "key"),
        # It is partial on PostgreSQL too. To say so here would load that dialect at every start.
        Index("runs_by_reason", "reason", "assistant", sqlite_where=text("reason IS NOT NULL")),
        Index("runs_by_matching", "assistant", "matched_up_to"),
        Index(
            "runs_by_claimed_start",
            "assistant",
            "claimed_start",
            sqlite_where=text("claimed_start IS NOT NULL"),
        ),
    )

    key: int = Field(default=None, primary_key=True)
    id: str = Field(sa_type=SafeText, unique=True)
    assistant: str = Field(sa_type=SafeText)
    started_at: datetime = Field(sa_type=UtcTime)
    imported_at: datetime = Field(sa_type=UtcTime)
    # The date that the run gave, if that was after it arrived. `started_at` is then the time of its import.
    claimed_start: datetime | None = Field(default=None, sa_type=UtcTime)
    content_hash: str
    # Of the readers that imported it. None for release 0.1.
    reader_version: int | None = None

    named_version: str | None = Field(default=None, sa_type=SafeText)
    instructions_hash: str | None = None
    version: int | None = None
    # The newest version that the run has been compared with; 0 before there is one.
    matched_up_to: int = 0

    grading: int | None = None
    # A hash of the settings and checks behind the current grading.
    basis: str | None = None
    verdict: str | None = None
    reason: str | None = None
    messages: int = 0
    # The labels of its findings, and of the criteria that it fails.
    checks: list[str] | None = Field(default=None, sa_type=JsonText)
    blind_spot: str | None = Field(default=None, sa_type=SafeText)
    numbers_unchecked: bool = False
    pin: str | None = None

    # From then on it has no text, and never changes.
    erased_at: datetime | None = Field(default=None, sa_type=UtcTime)


# Ends the basis of a run that these checks cleared, and that keeps its verdict until it is judged anew.
AWAITS_JUDGE = "~"
# The same for all runs that went through the same checks.
CHECKED_BY = func.rtrim(RunRow.basis, literal_column(f"'{AWAITS_JUDGE}'")).label("basis")
HAS_TEXT = col(RunRow.erased_at).is_(None)
NEWEST_FIRST = col(RunRow.started_at).desc(), col(RunRow.key).desc()


class ContentRow(BaseRow, table=True):
    __tablename__ = "run_contents"

    run: int = Field(primary_key=True, foreign_key="runs.key")
    content: dict[str, Any] = Field(sa_type=JsonText)


class GradingRow(BaseRow, table=True):
    """Every grading of every run. Rows are only added."""

    __tablename__ = "gradings"

    key: int = Field(default=None, primary_key=True)
    run: int = Field(foreign_key="runs.key", index=True)
    graded_at: datetime = Field(sa_type=UtcTime)
    result: dict[str, Any] = Field(sa_type=JsonText)


class SeenToolRow(BaseRow, table=True):
    """A tool that some run of an assistant declared or called."""

    __tablename__ = "seen_tools"

    assistant: str = Field(sa_type=SafeText, primary_key=True)
    tool: str = Field(sa_type=IndexedText, primary_key=True)


class CountRow(BaseRow, table=True):
    """The runs of one assistant and one day that are alike."""

    __tablename__ = "run_counts"
    __table_args__ = ({"sqlite_with_rowid": False},)

    assistant: str = Field(sa_type=SafeText, primary_key=True)
    day: date = Field(primary_key=True)
    # Of the next three columns, which are too long for a key, or may be null.
    hash: str = Field(primary_key=True)
    imported: date
    basis: str | None = None
    # The values of `TRAITS`, as JSON.
    traits: str = Field(sa_type=Text)
    runs: int
    messages: int


class FacetRow(BaseRow, table=True):
    """A tag, check or recipient of a run. It repeats the run's time, so that an index finds the newest."""

    __tablename__ = "facets"
    __table_args__ = (
        Index("facets_by_value", "name", "value", "started_at", "run"),
        Index("facets_by_time", "name", "started_at", "run"),
        {"sqlite_with_rowid": False},
    )

    run: int = Field(primary_key=True, foreign_key="runs.key")
    name: str = Field(sa_type=IndexedText, primary_key=True)
    value: str = Field(sa_type=IndexedText, primary_key=True)
    started_at: datetime = Field(sa_type=UtcTime)


class TraceRow(BaseRow, table=True):
    __tablename__ = "traces"
    __table_args__ = (Index("traces_by_run", "run", "received_at"),)

    id: str = Field(sa_type=SafeText, primary_key=True)
    # The run that the spans made. No other run is ever replaced by them.
    run: int | None = Field(default=None, foreign_key="runs.key")
    # The name to use if no span gives one.
    assistant: str | None = Field(default=None, sa_type=SafeText)
    received_at: datetime = Field(sa_type=UtcTime)
    spans: list[dict[str, Any]] = Field(sa_type=JsonText)
    # Keyed hashes of the values to mask in spans yet to come. None if the spans are not masked.
    marks: dict[str, int] | None = Field(default=None, sa_type=JsonText)
    # From then on it takes no span.
    erased_at: datetime | None = Field(default=None, sa_type=UtcTime)


class FalseAlarmRow(BaseRow, table=True):
    __tablename__ = "false_alarms"

    run: int = Field(primary_key=True, foreign_key="runs.key")
    fingerprint: str = Field(primary_key=True)
    kind: str = Field(sa_type=SafeText)
    judged: bool
    quote: str = Field(sa_type=JsonText)
    by: str = Field(sa_type=SafeText)
    at: datetime = Field(sa_type=UtcTime)
    reason: str | None = Field(default=None, sa_type=SafeText)


class FeedbackRow(BaseRow, table=True):
    """What a reader said or did. It names its run by id, because it may arrive first."""

    __tablename__ = "feedback"

    key: int = Field(default=None, primary_key=True)
    run_id: str = Field(sa_type=SafeText, index=True)
    # None where it came before its run, and named no assistant.
    assistant: str | None = Field(default=None, sa_type=SafeText)
    # Of the feedback as it arrived, keyed where the store masks. It is random once the text is erased.
    hash: str
    kind: str = Field(index=True)
    message_number: int | None = None
    # The comment, the corrected text and the recipient.
    content: dict[str, str] = Field(sa_type=JsonText)
    at: datetime = Field(sa_type=UtcTime)
    erased_at: datetime | None = Field(default=None, sa_type=UtcTime)


class MaskedIdRow(BaseRow, table=True):
    """The id under which a run is stored, by a keyed hash of the one that it had before masking."""

    __tablename__ = "masked_ids"

    hash: str = Field(primary_key=True)
    run_id: str = Field(sa_type=SafeText)


# Model calls, labels and calibrations


class ExchangeRow(BaseRow, table=True):
    """One call of a model, whole."""

    __tablename__ = "exchanges"
    __table_args__ = (
        Index("exchanges_by_question", "question", "pin"),
        Index("exchanges_by_pin", "pin", "purpose", "passed"),
    )

    key: int = Field(default=None, primary_key=True)
    at: datetime = Field(sa_type=UtcTime)
    assistant: str = Field(sa_type=SafeText)
    purpose: str
    pin: str | None = None
    question: str
    prompt: dict[str, Any] = Field(sa_type=JsonText)
    model: str = Field(sa_type=SafeText)
    served: str | None = Field(default=None, sa_type=SafeText)
    reply: str | None = Field(default=None, sa_type=JsonText, nullable=True)
    # None where the reply was usable.
    fault: str | None = None
    # What the message came to, on the call that completed the judge's answer.
    passed: bool | None = None
    detail: str | None = Field(default=None, sa_type=SafeText)
    fingerprint: str | None = Field(default=None, sa_type=SafeText)
    probabilities: list[float] | None = Field(default=None, sa_type=JsonText)
    parameters: str | None = None

    calls: int
    input_tokens: int
    output_tokens: int
    seconds: float
    money: float | None = None

    # A calibration asks one question several times; `turn` tells them apart.
    calibration: int | None = Field(default=None, foreign_key="calibrations.key", index=True)
    turn: int = 0

    # The ids of the runs that a drafter was shown. None where that is not known.
    shown: list[str] | None = Field(default=None, sa_type=JsonText)
    erased_at: datetime | None = Field(default=None, sa_type=UtcTime)


class LabelRow(BaseRow, table=True):
    """A person's verdict on one message with its task. A later one replaces it."""

    __tablename__ = "labels"

    assistant: str = Field(sa_type=SafeText, primary_key=True)
    hash: str = Field(primary_key=True)
    content: dict[str, Any] = Field(sa_type=JsonText)
    passed: bool
    random: bool
    by: str = Field(sa_type=SafeText)
    at: datetime = Field(sa_type=UtcTime)
    run: int | None = Field(default=None, foreign_key="runs.key")
    criteria: dict[str, bool] | None = Field(default=None, sa_type=JsonText)
    dialogue: str | None = None
    # An erased label counts nowhere. Its hash stays, so that its file cannot bring it back.
    erased_at: datetime | None = Field(default=None, sa_type=UtcTime)


class FitRow(BaseRow, table=True):
    """How one criterion was aligned, and who accepted that. `judge.lock` names it by its hash."""

    __tablename__ = "fits"

    assistant: str = Field(sa_type=SafeText, primary_key=True)
    hash: str = Field(primary_key=True)
    content: dict[str, Any] = Field(sa_type=JsonText)
    # The hashes of the labels whose text it may hold. It is erased with any of them.
    labels: list[str] = Field(sa_type=JsonText)
    by: str = Field(sa_type=SafeText)
    at: datetime = Field(sa_type=UtcTime)
    erased_at: datetime | None = Field(default=None, sa_type=UtcTime)


class SuggestionRow(BaseRow, table=True):
    """What `tune` or `judge align` last proposed. It may quote runs, and can be worked out again."""

    __tablename__ = "suggestions"

    assistant: str = Field(sa_type=SafeText, primary_key=True)
    topic: str = Field(primary_key=True)
    at: datetime = Field(sa_type=UtcTime)
    content: dict[str, Any] = Field(sa_type=JsonText)


class CalibrationRow(BaseRow, table=True):
    """Written, with its bar, before the first call."""

    __tablename__ = "calibrations"

    key: int = Field(default=None, primary_key=True)
    assistant: str = Field(sa_type=SafeText)
    pin: str
    split: str
    margin: float
    significance: float
    # The held-out labels had been looked at under this pin before.
    spent: bool
    started_at: datetime = Field(sa_type=UtcTime)
    finished_at: datetime | None = Field(default=None, sa_type=UtcTime)
    conclusion: str | None = Field(default=None, sa_type=SafeText)


class AnswerCountRow(BaseRow, table=True):
    """How many messages a pin has passed, or failed, while grading."""

    __tablename__ = "answer_counts"

    assistant: str = Field(sa_type=SafeText, primary_key=True)
    pin: str = Field(primary_key=True)
    passed: bool = Field(primary_key=True)
    answers: int


class QuestionRow(BaseRow, table=True):
    """The plan of a search that is under way: see `instructions/searches.py`."""

    __tablename__ = "open_questions"

    assistant: str = Field(sa_type=SafeText, primary_key=True)
    topic: str = Field(sa_type=SafeText, primary_key=True)
    # A hash of what the plan depends on.
    question: str
    at: datetime = Field(sa_type=UtcTime)
    # Ids and hashes of runs, and none of their text.
    shown: dict[str, Any] = Field(sa_type=JsonText)


class ScorecardRow(BaseRow, table=True):
    __tablename__ = "scorecards"

    calibration: int = Field(primary_key=True, foreign_key="calibrations.key")
    figures: dict[str, Any] = Field(sa_type=JsonText)


# Instructions, candidates and trials


class VersionRow(BaseRow, table=True):
    __tablename__ = "versions"

    assistant: str = Field(sa_type=SafeText, primary_key=True)
    number: int = Field(primary_key=True)
    text: str = Field(sa_type=JsonText)
    replaced: int | None = None


class ChangeRow(BaseRow, table=True):
    """The audit trail. An assistant's last row names its active version, so the two cannot disagree."""

    __tablename__ = "changes"

    assistant: str = Field(sa_type=SafeText, primary_key=True)
    step: int = Field(primary_key=True)
    action: str
    before: int | None = None
    after: int
    by: str = Field(sa_type=SafeText)
    at: datetime = Field(sa_type=UtcTime)
    reason: str | None = Field(default=None, sa_type=SafeText)
    candidate: int | None = Field(default=None, foreign_key="candidates.number")


class CandidateRow(BaseRow, table=True):
    __tablename__ = "candidates"

    number: int = Field(default=None, primary_key=True)
    assistant: str = Field(sa_type=SafeText, index=True)
    base: int
    source: str
    draft: dict[str, Any] = Field(sa_type=JsonText)
    status: str
    created_at: datetime = Field(sa_type=UtcTime)
    decided_at: datetime | None = Field(default=None, sa_type=UtcTime)
    decided_by: str | None = Field(default=None, sa_type=SafeText)
    reason: str | None = Field(default=None, sa_type=SafeText)


class CauseRow(BaseRow, table=True):
    """A failure that a candidate was drafted for, as it was graded then."""

    __tablename__ = "causes"
    __table_args__ = (UniqueConstraint("candidate", "failure"),)

    candidate: int = Field(primary_key=True, foreign_key="candidates.number")
    grading: int = Field(primary_key=True, foreign_key="gradings.key")
    # The hash by which failures count as the same.
    failure: str


class DiagnosisRow(BaseRow, table=True):
    __tablename__ = "diagnoses"

    number: int = Field(default=None, primary_key=True)
    assistant: str = Field(sa_type=SafeText, index=True)
    cause: str = Field(sa_type=SafeText)
    refused: list[int] = Field(sa_type=JsonText)
    model: str = Field(sa_type=SafeText)
    at: datetime = Field(sa_type=UtcTime)
    place: str | None = None
    why: str = Field(sa_type=SafeText)
    asked: bool = False
    history: str
    settings: str
    closed_at: datetime | None = Field(default=None, sa_type=UtcTime)


class DiagnosedRunRow(BaseRow, table=True):
    """A run that a diagnosis is about, and whose text its `why` may quote."""

    __tablename__ = "diagnosed_runs"

    diagnosis: int = Field(primary_key=True, foreign_key="diagnoses.number")
    run: int = Field(primary_key=True, foreign_key="runs.key", index=True)


class TrialRow(BaseRow, table=True):
    __tablename__ = "trials"

    key: int = Field(default=None, primary_key=True)
    assistant: str = Field(sa_type=SafeText)
    base: int
    plan: dict[str, Any] = Field(sa_type=JsonText)
    started_at: datetime = Field(sa_type=UtcTime)
    finished_at: datetime | None = Field(default=None, sa_type=UtcTime)


class EntryRow(BaseRow, table=True):
    """A candidate in a trial. Its final counts are stored here, so that they outlive the runs."""

    __tablename__ = "trial_entries"

    candidate: int = Field(primary_key=True, foreign_key="candidates.number")
    trial: int = Field(primary_key=True, foreign_key="trials.key")
    bar: dict[str, Any] = Field(sa_type=JsonText)
    tally: dict[str, Any] | None = Field(default=None, sa_type=JsonText)


class TrialRequestRow(BaseRow, table=True):
    """A person's request that the next live night try a candidate."""

    __tablename__ = "trial_requests"

    candidate: int = Field(primary_key=True, foreign_key="candidates.number")
    by: str = Field(sa_type=SafeText)
    at: datetime = Field(sa_type=UtcTime)
    # How many of the candidate's trials had finished by then.
    finished_before: int


class ReplayRow(BaseRow, table=True):
    """One arm of a trial on one run. It holds text from that run, and is erased with it."""

    __tablename__ = "trial_replays"
    __table_args__ = (Index("trial_replays_by_run", "run"),)

    trial: int = Field(primary_key=True, foreign_key="trials.key")
    place: int = Field(primary_key=True)
    run: int = Field(foreign_key="runs.key", ondelete="CASCADE")
    arm: int
    owed: int | None = None
    outcome: dict[str, Any] = Field(sa_type=JsonText)


# Nights, alarms, notices, repairs, access and erasures


class NightRow(BaseRow, table=True):
    __tablename__ = "nights"

    key: int = Field(default=None, primary_key=True)
    # Of its flow run in Prefect.
    id: str = Field(index=True)
    started_at: datetime = Field(sa_type=UtcTime)
    ended_at: datetime | None = Field(default=None, sa_type=UtcTime)
    outcome: str
    live: bool
    scheduled: bool
    counts: dict[str, Any] = Field(sa_type=JsonText)
    troubles: list[str] = Field(sa_type=JsonText)


class AlarmRow(BaseRow, table=True):
    """Lets an alarm keep its key when late runs or false alarms move its beginning."""

    __tablename__ = "alarms"

    assistant: str = Field(sa_type=SafeText, primary_key=True)
    key: str = Field(sa_type=SafeText, primary_key=True)
    series: str
    # The start and the key of the series' latest run when the alarm was first seen.
    seen_at: datetime = Field(sa_type=UtcTime)
    seen_run: int


class AlarmCacheRow(BaseRow, table=True):
    """The last evaluation of an assistant's alarms.

    It holds no run's text, and can be rebuilt at any time.
    """

    __tablename__ = "watches"

    assistant: str = Field(sa_type=SafeText, primary_key=True)
    # A hash of all that the evaluation depended on.
    grounds: str
    # An `AlarmState`, as JSON.
    content: Any = Field(sa_type=JsonText, nullable=False)


class NoticeRow(BaseRow, table=True):
    """One notice for one destination."""

    __tablename__ = "notices"

    key: int = Field(default=None, primary_key=True)
    destination: str
    # A hash of what it is about.
    topic: str
    kind: str
    title: str = Field(sa_type=SafeText)
    text: str = Field(sa_type=SafeText)
    raised_at: datetime = Field(sa_type=UtcTime)
    sent_at: datetime | None = Field(default=None, sa_type=UtcTime)
    # From then on, the same topic is news again.
    cleared_at: datetime | None = Field(default=None, sa_type=UtcTime, index=True)


class NoticeCursorRow(BaseRow, table=True):
    """How far an assistant's findings have been sent to a destination."""

    __tablename__ = "notice_marks"

    destination: str = Field(primary_key=True)
    assistant: str = Field(sa_type=SafeText, primary_key=True)
    # The key of the last grading that its notices have covered.
    grading: int
    # Runs that started earlier are history, whenever they arrive.
    since: datetime = Field(sa_type=UtcTime)


class NoticeErrorRow(BaseRow, table=True):
    """Why the last try at a destination failed."""

    __tablename__ = "notice_faults"

    destination: str = Field(primary_key=True)
    fault: str = Field(sa_type=SafeText)
    at: datetime = Field(sa_type=UtcTime)


class RepairRow(BaseRow, table=True):
    __tablename__ = "repairs"

    number: int = Field(default=None, primary_key=True)
    assistant: str = Field(sa_type=SafeText, index=True)
    status: str
    started_at: datetime = Field(sa_type=UtcTime)
    record: dict[str, Any] = Field(sa_type=JsonText)


class RepairedRunRow(BaseRow, table=True):
    """A run that a repair replayed, and whose text its record may hold."""

    __tablename__ = "repaired_runs"

    repair: int = Field(primary_key=True, foreign_key="repairs.number")
    run: int = Field(primary_key=True, foreign_key="runs.key", index=True)


class TokenRow(BaseRow, table=True):
    __tablename__ = "tokens"

    hash: str = Field(primary_key=True)
    name: str = Field(sa_type=SafeText)
    assistant: str | None = Field(default=None, sa_type=SafeText)
    created_at: datetime = Field(sa_type=UtcTime)
    revoked_at: datetime | None = Field(default=None, sa_type=UtcTime)
    role: str = Field(sa_type=SafeText, sa_column_kwargs={"server_default": "assistant"})


class SignInRow(BaseRow, table=True):
    __tablename__ = "sign_ins"

    hash: str = Field(primary_key=True)
    # None for the server's owner, who came by the link that it printed.
    token: str | None = Field(default=None, foreign_key="tokens.hash")
    name: str = Field(sa_type=SafeText)
    expires_at: datetime = Field(sa_type=UtcTime)


class MaskingKeyRow(BaseRow, table=True):
    __tablename__ = "masking_key"

    key: int = Field(primary_key=True)
    secret: str = Field(sa_type=Text)


class ErasureRow(BaseRow, table=True):
    __tablename__ = "erasures"

    key: int = Field(default=None, primary_key=True)
    # "prune" or "forget".
    kind: str
    by: str = Field(sa_type=SafeText)
    assistant: str | None = Field(default=None, sa_type=SafeText)
    before: datetime | None = Field(default=None, sa_type=UtcTime)
    # What it set out to erase.
    counts: dict[str, int] = Field(sa_type=JsonText)
    started_at: datetime = Field(sa_type=UtcTime)
    # When the files were cleared: by itself or, if it was cut short, by a later one.
    finished_at: datetime | None = Field(default=None, sa_type=UtcTime)


@cache
def every_table() -> dict[str, Table]:
    """Returns the tables by name, each after those that it refers to."""
    return {table.name: table for table in BaseRow.metadata.sorted_tables}
