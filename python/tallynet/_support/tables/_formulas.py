"""The apostrophe that keeps a spreadsheet from running a cell of a text file as a formula."""

import re
from typing import Any

from tallynet._support.columns import NUMBER

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
PROTECTED = re.compile(r"'[\s=+\-@]")
"""Found in every text that holds a protected cell, and in few others."""


def protect(text: str) -> str:
    return "'" + text if _FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def unprotect(text: Any) -> Any:
    return text[1:] if text.startswith("'") and protect(text[1:]) == text else text
