"""What the parts of this slice have in common."""

import re
from collections.abc import Sequence
from typing import Any

from dash import html

PLOT_HINT = "In colour, against the rest in grey. Italics: not trained on."


def text_table(columns: Sequence[Any], rows: Sequence[Sequence[Any]]) -> html.Table:
    def cell(kind: type, content: Any, longest: int = 200) -> Any:
        return kind(content[:longest], title=content[:1000]) if isinstance(content, str) else kind(content)

    head = html.Thead(html.Tr([cell(html.Th, name, 40) for name in columns]))
    body = html.Tbody([html.Tr([cell(html.Td, content) for content in row]) for row in rows])
    return html.Table([head, body], className="table text-table")


def download_name(source: str, file: str) -> str:
    """Such as "penguins-rows.csv"."""
    stem = re.sub(r"\W+", "-", re.sub(r"(\.\w{2,8}){1,2}$", "", source)).strip("-")[:60]
    return f"{stem}-{file}" if stem else file
