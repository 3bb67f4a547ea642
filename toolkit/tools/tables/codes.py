"""Telling codes from amounts. A code stays as it was typed."""

import re
from collections.abc import Collection

import pandas as pd

from toolkit.tools.tables.figures import BOUND, has_digit, is_code

_CODE_HEADER = (
    r"\b(id|code|sku|zip|postcode|isbn|ref|version|section|chapter)$|[编代号]码|[编账学工单]号|版本"
)
_PHONE_HEADER = r"phone|\b(tel|mobile|cell|fax)\b|电话|手机"
# Under each kind of header, the cells that a number would change, or that are no amount.
_DAMAGED = {_CODE_HEADER: r"[ ,']|\.\d*0$", _PHONE_HEADER: r"^\+\d{6}|^\d{7,}$|^[+\d][\d ]+ \d+$|\..*\."}
_YEAR_AND_MONTH = r"(?:(?:19|20)\d\d\.(?:0?[1-9]|1[0-2]))?"


def holds_codes(
    name: str, column: "pd.Series[str]", numbers: Collection[str], others: Collection[str]
) -> bool:
    """For a column that is mostly `numbers`, which has examples of each way in which they are written."""
    with_digits = [text for text in others if has_digit(text) and not BOUND.match(text)]
    # Such as 1001 and 1002 beside 0099 or A17.
    if any(map(is_code, others)) or (with_digits and all(map(str.isdigit, numbers))):
        return True
    for header, damaged in _DAMAGED.items():
        if re.search(header, name.replace("_", " "), re.IGNORECASE) and column.str.contains(damaged).any():
            return True
    # As a number, 2026.10 would be January.
    are_months = all(re.fullmatch(_YEAR_AND_MONTH, text) for text in numbers)
    return are_months and bool(column[~column.isin(others)].str.fullmatch(_YEAR_AND_MONTH).all())
