"""Rows as text for a terminal, and as HTML for a notebook. Trace text stays text in both."""

import html
from collections.abc import Sequence

from . import _native

Row = Sequence[int | float | str | None]
_WIDEST_CELL = 60


def _shown(cell: int | float | str | None) -> str:
    if isinstance(cell, float):
        cell = round(cell, 9)  # hides the steps that keep Time rising
    text = "" if cell is None else _native.printable(str(cell))
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…"


def as_text(title: str, header: Row, rows: Sequence[Row]) -> str:
    lines = [[_shown(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    padded = ("  ".join(map(str.rjust, line, widths)) for line in lines)
    return "\n".join([*map(_native.printable, title.split("\n")), *padded])


def as_html(title: str, header: Row, rows: Sequence[Row]) -> str:
    def line(tag: str, row: Row) -> str:
        cells = "".join(f"<{tag}>{html.escape(_shown(cell))}</{tag}>" for cell in row)
        return f"<tr>{cells}</tr>"

    caption = "<br>".join(html.escape(_native.printable(part)) for part in title.split("\n"))
    body = "".join(line("td", row) for row in rows)
    # The classes keep a notebook from reading the text between two dollar signs as TeX.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{caption}</p>'
        f'<table class="dataframe"><thead>{line("th", header)}</thead>'
        f"<tbody>{body}</tbody></table></div>"
    )
