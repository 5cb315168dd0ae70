"""The language of the window."""


def tr(text: str) -> str:
    return text
