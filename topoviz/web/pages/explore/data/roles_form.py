"""The dialog's lower half: each column's kind, role, transform and weight, a page at a time."""

from typing import Any

import pandas as pd
from dash import dcc, html

from topoviz._util.wording import count, short_names
from topoviz.figures.figure import number
from topoviz.tables import ROLES, TRANSFORMS
from topoviz.web.components import choice, segments
from topoviz.web.pages.explore.data import edits, ids
from topoviz.web.pages.explore.data.draft import Draft, Preview
from topoviz.web.pages.explore.data.histograms import before_and_after
from topoviz.web.pages.explore.data.read_form import text_input

PAGE_LENGTH = 25


def matching(names: list[str], search: str | None) -> list[int]:
    wanted = (search or "").strip().casefold()
    return [position for position, name in enumerate(names) if wanted in name.casefold()]


def settings_of(draft: Draft, shown: Preview, column: pd.Series) -> dict[str, Any]:
    """The value that each of a column's controls stands at."""
    name, choices = str(column.name), draft["choices"]
    return {
        "kind": "number" if column.dtype.kind in "iuf" else "text",
        "role": shown.roles[name],
        "transform": edits.transform_of(draft, name),
        "order": " < ".join(edits.order_of(draft, shown, name)),
        "missing": choices.get("missing_codes", {}).get(name, []),
        "weight": choices.get("weights", {}).get(name, 1),
    }


def weight_from(text: str | None) -> float | str:
    """A weight as typed. One that isn't a number is passed on, for `Choices` to refuse by name."""
    try:
        weight = float((text or "1").replace(",", "."))
    except ValueError:
        return str(text)
    return weight if abs(weight) < 1e300 else str(text)


def roles_table(draft: Draft, shown: Preview, table: pd.DataFrame, positions: list[int]) -> Any:
    if not positions:
        return html.P("No column has that in its name.", className="muted")
    titles = [
        "Column",
        "Values",
        "Missing",
        "Read as",
        "Role",
        "Transform or order",
        "Before → after",
        "Weight",
    ]
    titled = zip(positions, short_names(table.columns[positions], 32), strict=True)
    rows = [_row(draft, shown, table.iloc[:, position], position, title) for position, title in titled]
    return html.Table(
        [html.Thead(html.Tr([html.Th(t) for t in titles])), html.Tbody(rows)], className="table"
    )


def _row(draft: Draft, shown: Preview, column: pd.Series, position: int, title: str) -> html.Tr:
    name, values = str(column.name), settings_of(draft, shown, column)
    numeric, gaps = values["kind"] == "number", int(column.isna().sum())
    reason = "the label" if name == shown.label else shown.guesses[name].reason
    kind = segments(ids.column("kind", position), {"number": "Number", "text": "Text"}, values["kind"])
    if numeric:
        treatment = _transform_cells(shown, column, position, values["transform"])
    else:
        order = text_input(
            ids.column("order", position), values["order"], "No order, or type: low < mid < high"
        )
        treatment = [html.Td(order, colSpan=2, className="if-trained order", title=values["order"] or None)]
    missing: list[Any] = [f"{gaps:,}" if gaps else ""]
    if codes := values["missing"]:
        options = [{"label": f"every {code:g}", "value": code} for code in codes]
        missing.append(dcc.Checklist(options, codes, id=ids.column("missing", position), inline=True))
    cells = [
        html.Td([title, html.Span(reason, className="hint")], title=name),
        html.Td(_values(column), className="muted"),
        html.Td(missing, className="number"),
        html.Td(kind if "upload" in draft else values["kind"].title()),
        html.Td(segments(ids.column("role", position), ROLES, values["role"])),
        *treatment,
        html.Td(text_input(ids.column("weight", position), values["weight"], "1"), className="if-trained"),
    ]
    return html.Tr(cells, key=name, **{"data-column": position})  # type: ignore[arg-type]


def _transform_cells(shown: Preview, column: pd.Series, position: int, kind: str) -> list[html.Td]:
    name, preparation, after, titles = str(column.name), shown.preparation, None, TRANSFORMS
    if preparation and shown.matrix is not None and name in preparation.numbers:
        after = shown.matrix[:, preparation.numbers.index(name)]
        if kind == "auto":
            titles = titles | {"auto": "Arcsinh (auto)" if name in preparation.transforms else "None (auto)"}
    histograms = before_and_after(column.to_numpy(float), after, not shown.choices.takes("wild-cells"))
    return [
        html.Td(
            choice(ids.column("transform", position), titles, kind, maxHeight=260), className="if-trained"
        ),
        html.Td(histograms, className="histograms"),
    ]


def _values(column: pd.Series) -> str:
    if not column.count():
        return ""
    if column.dtype.kind in "iuf":
        return f"{number(column.min())} to {number(column.max())}"
    levels = column.value_counts().index
    return f"{count(len(levels), 'value')}: " + ", ".join(level[:40] for level in levels[:4])
