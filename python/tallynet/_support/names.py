"""Users' names as they are shown on a terminal or in a figure."""


def printable(text: str) -> str:
    """Spells out line breaks and terminal controls."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shortened(text: str, most: int) -> str:
    """The printable text, cut to `most` characters."""
    text = printable(text)
    return text if len(text) <= most else text[: most - 1] + "…"
