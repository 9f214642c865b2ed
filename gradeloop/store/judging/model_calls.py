"""Stores every call of a model, so that an answer is paid for once and outlives a crash."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime

from sqlalchemy import bindparam, insert, text
from sqlmodel import Session, col, select

from gradeloop.records.model_calls import ModelCall, Prompt, Purpose, Usage
from gradeloop.records.results import BAD_ANSWERS, FailureReason, ModelFailure
from gradeloop.stats.rates import Rate
from gradeloop.store.db.bulk import BATCH_ROWS, batches
from gradeloop.store.db.columns import SafeText
from gradeloop.store.db.engine import Store
from gradeloop.store.tables import AnswerCountRow, ExchangeRow

_HAS_TEXT = col(ExchangeRow.erased_at).is_(None)
# Built once: it runs for every message, and building it costs more than running it.
_REPLIES = (
    select(ExchangeRow.reply, ExchangeRow.fault, ExchangeRow.detail, ExchangeRow.probabilities)
    .where(col(ExchangeRow.question) == bindparam("question"), _HAS_TEXT)
    .where(*(getattr(ExchangeRow, name).in_(bindparam(name, expanding=True)) for name in ("pin", "purpose")))
    .order_by(col(ExchangeRow.key))
)
_USABLE_REPLIES = (
    select(ExchangeRow.question, ExchangeRow.reply, ExchangeRow.probabilities)
    .where(col(ExchangeRow.question).in_(bindparam("questions", expanding=True)), _HAS_TEXT)
    # As an expression, the pin cannot draw SQLite to the index that holds its every answer.
    .where(col(ExchangeRow.pin).concat("") == bindparam("pin"), col(ExchangeRow.fault).is_(None))
    .where(col(ExchangeRow.purpose).in_([Purpose.JUDGE, Purpose.CALIBRATION, Purpose.ALIGNMENT]))
    .order_by(col(ExchangeRow.purpose) != Purpose.JUDGE, col(ExchangeRow.key))
)
_INSERT = insert(ExchangeRow)
_COUNT_ANSWER = text(
    "INSERT INTO answer_counts (assistant, pin, passed, answers) VALUES (:assistant, :pin, :passed, 1) "
    "ON CONFLICT (assistant, pin, passed) DO UPDATE SET answers = answer_counts.answers + 1"
).bindparams(bindparam("assistant", type_=SafeText))


@dataclass(frozen=True, slots=True)
class CallContext:
    """Why a model was asked."""

    assistant: str
    purpose: Purpose
    pin: str | None = None
    calibration: int | None = None
    turn: int = 0
    # The ids of the runs whose text a drafter was shown.
    shown: Sequence[str] | None = None
    # When the prompt and the reply were erased.
    erased_at: datetime | None = None


def save_model_call(
    store: Store, call: ModelCall, context: CallContext, *, passed: bool | None = None
) -> None:
    """Stores a call in a transaction of its own: a paid answer must not wait for the rest of its batch."""
    if not call.sent:
        return
    prompt = call.prompt
    row = {
        **_fields(context),
        **_fields(call.usage),
        "at": datetime.now(UTC),
        "question": prompt.hash,
        "prompt": {"system": prompt.system, "user": prompt.user, "schema": prompt.schema},
        "model": call.model,
        "served": call.served,
        "reply": call.reply,
        "fault": call.fault.reason if call.fault else None,
        "passed": passed,
        "detail": call.fault.detail if call.fault else None,
        "fingerprint": call.fingerprint,
        "probabilities": call.probabilities or None,
        "parameters": call.parameters,
    }
    with store.writing() as session:
        session.connection().execute(_INSERT, row)
        if context.purpose is Purpose.JUDGE and context.pin and passed is not None:
            session.connection().execute(_COUNT_ANSWER, row)


def replies_to(
    session: Session, prompt: Prompt, pins: Sequence[str], purposes: Sequence[Purpose]
) -> list[ModelCall]:
    """Returns these pins' calls with this prompt, oldest first: only their replies and failures."""
    rows = session.connection().execute(_REPLIES, {"question": prompt.hash, "pin": pins, "purpose": purposes})
    return [
        ModelCall(
            prompt,
            "",
            reply=reply,
            fault=ModelFailure(FailureReason(fault), detail or "") if fault else None,
            probabilities=tuple(probabilities or ()),
        )
        for reply, fault, detail, probabilities in rows
    ]


def usable_replies(session: Session, prompts: Mapping[str, Prompt], pin: str) -> dict[str, ModelCall]:
    """Returns the pin's first answer to each prompt, by its hash: from grading, or else from measuring."""
    calls: dict[str, ModelCall] = {}
    for hashes in batches(prompts):
        rows = session.connection().execute(_USABLE_REPLIES, {"questions": hashes, "pin": pin})
        for hash, reply, probabilities in rows:
            if hash not in calls:
                calls[hash] = ModelCall(
                    prompts[hash], "", reply=reply, probabilities=tuple(probabilities or ())
                )
    return calls


def cut_off_before(session: Session, prompt: Prompt, parameters: str) -> ModelCall | None:
    """Returns a call with this prompt and these settings that hit its token limit, as another would."""
    query = select(ExchangeRow).where(
        ExchangeRow.question == prompt.hash,
        ExchangeRow.parameters == parameters,
        ExchangeRow.fault == FailureReason.REPLY_CUT_OFF,
        _HAS_TEXT,
    )
    return next(map(_model_call, session.exec(query.limit(1))), None)


def pass_rate(session: Session, assistant: str, pin: str) -> Rate:
    """Returns the pass rate over the distinct messages that this pin has judged."""
    query = select(AnswerCountRow.passed, AnswerCountRow.answers).where(
        AnswerCountRow.assistant == assistant, AnswerCountRow.pin == pin
    )
    counts = dict(session.exec(query).all())
    return Rate(counts.get(True, 0), sum(counts.values()))


def calibration_exchanges(session: Session, calibration: int) -> dict[tuple[str, int], ModelCall]:
    """Returns the latest call for each prompt hash and turn."""
    query = (
        select(ExchangeRow)
        .where(ExchangeRow.calibration == calibration, _HAS_TEXT)
        .order_by(col(ExchangeRow.key))
    )
    return {(row.question, row.turn): _model_call(row) for row in session.exec(query)}


def find_exchanges(
    session: Session, assistant: str | None
) -> Iterator[tuple[datetime, CallContext, ModelCall]]:
    query = select(ExchangeRow).order_by(col(ExchangeRow.key)).execution_options(yield_per=BATCH_ROWS)
    if assistant is not None:
        query = query.where(ExchangeRow.assistant == assistant)
    for row in session.exec(query):
        purpose = Purpose(row.purpose)
        context = CallContext(
            row.assistant, purpose, row.pin, row.calibration, row.turn, row.shown, row.erased_at
        )
        yield row.at, context, _model_call(row)


def _fields(record: CallContext | Usage) -> dict[str, object]:
    """Returns a record's fields. Unlike `asdict`, it copies nothing."""
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _model_call(row: ExchangeRow) -> ModelCall:
    return ModelCall(
        prompt=Prompt(**row.prompt),
        model=row.model,
        served=row.served,
        reply=row.reply,
        fault=ModelFailure(FailureReason(row.fault), row.detail or "") if row.fault else None,
        usage=Usage(row.calls, row.input_tokens, row.output_tokens, row.seconds, row.money),
        fingerprint=row.fingerprint,
        probabilities=tuple(row.probabilities or ()),
        parameters=row.parameters,
    )


def answered_since(session: Session, prompt: Prompt, model: str, since: datetime) -> ModelCall | None:
    """Returns the model's first answer to this very prompt since then, usable or not. An outage is none."""
    query = (
        select(ExchangeRow)
        .where(ExchangeRow.question == prompt.hash, ExchangeRow.model == model, ExchangeRow.at >= since)
        .where(_HAS_TEXT)
        .order_by(col(ExchangeRow.key))
    )
    calls = map(_model_call, session.exec(query).all())
    return next((call for call in calls if call.fault is None or call.fault.reason in BAD_ANSWERS), None)
