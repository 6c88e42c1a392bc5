"""Users' names as they are shown on a terminal or in a figure."""


def printable(text: str) -> str:
    """Spells out line breaks and terminal controls."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
