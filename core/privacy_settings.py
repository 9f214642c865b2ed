"""Settings that say which personal data is masked before a run is stored."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from gradeloop.core.rule_settings import RegularExpression
from gradeloop.core.setting_types import Choice, Section


class Personal(Choice):
    """What can be told by its shape alone."""

    EMAILS = "emails"
    PHONES = "phones"
    ADDRESSES = "addresses"


def plain_key(key: str) -> str:
    """The same for `customer_name`, `customerName` and `Customer Name`."""
    return re.sub(r"[\W_]+", "", key).casefold()


def _field(name: str) -> str:
    if not all(re.fullmatch(r"[\w @$-]+", step) and plain_key(step) for step in name.split(".")):
        raise ValueError("does not name a field; write one key, such as customer_name or customer.name")
    return name


_ONE_OR_MORE = BeforeValidator(lambda one: [one] if isinstance(one, str) else one)


class PrivacySettings(Section):
    mask: Annotated[tuple[Personal, ...], _ONE_OR_MORE] = ()
    patterns: Annotated[tuple[RegularExpression, ...], _ONE_OR_MORE] = ()
    fields: Annotated[tuple[Annotated[str, AfterValidator(_field)], ...], _ONE_OR_MORE] = ()

    @property
    def is_on(self) -> bool:
        return bool(self.mask or self.patterns or self.fields)
