"""What the parts of this slice have in common."""

import re
from collections.abc import Sequence
from typing import Any

from dash import html

from topoviz._util.wording import short_names

PLOT_HINT = "In colour, against the rest in grey. Italics: not trained on."


def text_table(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> html.Table:
    def cell(content: Any) -> html.Td:
        return html.Td(content[:200], title=content[:1000]) if isinstance(content, str) else html.Td(content)

    names = zip(short_names(columns, 40), columns, strict=True)
    head = html.Thead(html.Tr([html.Th(short, title=name[:1000]) for short, name in names]))
    body = html.Tbody([html.Tr([cell(content) for content in row]) for row in rows])
    return html.Table([head, body], className="table text-table")


def download_name(source: str, file: str) -> str:
    """Such as "penguins-rows.csv"."""
    stem = re.sub(r"\W+", "-", re.sub(r"(\.\w{2,8}){1,2}$", "", source)).strip("-")[:60]
    return f"{stem}-{file}" if stem else file
