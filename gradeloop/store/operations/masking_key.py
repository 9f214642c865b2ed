"""Stores the key behind the pseudonyms, which is made once."""

import hmac
import secrets

from sqlmodel import Session

from gradeloop.core.text import digest
from gradeloop.store.db.engine import Store
from gradeloop.store.tables import MaskingKeyRow

_KEY_BYTES = 32
_THE_ROW = 1


def key_in(session: Session) -> bytes | None:
    """Returns the masking key, or None if nothing was ever masked here."""
    row = session.get(MaskingKeyRow, _THE_ROW)
    return bytes.fromhex(row.secret) if row else None


def keyed_digest(key: bytes, value: object) -> str:
    """Returns a hash against which nobody without the masking key can test a guess."""
    return hmac.new(key, digest(value).encode(), "sha256").hexdigest()[:32]


def masking_key(store: Store) -> bytes:
    """Returns the masking key. The first process to ask creates it."""
    with store.reading() as session:
        if key := key_in(session):
            return key
    with store.writing() as session:
        if not (key := key_in(session)):
            key = secrets.token_bytes(_KEY_BYTES)
            session.add(MaskingKeyRow(key=_THE_ROW, secret=key.hex()))
    return key
