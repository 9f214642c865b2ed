"""Keeps every exchange with a model, so that an answer is paid for once and can be read again."""

from dataclasses import asdict
from datetime import datetime

from sqlmodel import Session, col, select

from gradeloop.core.exchanges import Exchange, Prompt, Purpose
from gradeloop.store.tables import ExchangeRow


def add_exchange(
    session: Session, exchange: Exchange, *, assistant: str, purpose: Purpose, pin: str | None, now: datetime
) -> None:
    session.add(
        ExchangeRow(
            at=now,
            assistant=assistant,
            purpose=purpose,
            pin=pin,
            question=exchange.prompt.hash,
            prompt=asdict(exchange.prompt),
            model=exchange.model,
            served=exchange.served,
            reply=exchange.reply,
            fault=exchange.fault.reason if exchange.fault else None,
        )
    )


def earlier_reply(session: Session, prompt: Prompt, pin: str) -> str | None:
    """The first usable reply that the pinned judge gave to this very prompt."""
    query = select(ExchangeRow.reply).where(
        ExchangeRow.question == prompt.hash,
        ExchangeRow.pin == pin,
        ExchangeRow.purpose == Purpose.JUDGE,
        col(ExchangeRow.fault).is_(None),
    )
    return session.exec(query.order_by(col(ExchangeRow.key)).limit(1)).first()
