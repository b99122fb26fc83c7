"""Counts in messages."""


def counted(number: int, noun: str) -> str:
    """`1 rule` or `1,200 rules`, for a noun whose plural adds an s."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
