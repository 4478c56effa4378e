"""The sidebar's choice of method and settings, and the Train button."""

from dataclasses import replace
from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.exceptions import PreventUpdate

from topoviz.analysis import Settings
from topoviz.analysis.settings import with_sheet
from topoviz.datasets import DATASETS
from topoviz.errors import InputError
from topoviz.maps.base import STOPS
from topoviz.maps.registry import METHODS, Setting
from topoviz.tables import Choices
from topoviz.training.rules import RULES
from topoviz.web import ids
from topoviz.web.components import choice, field, notice, segments
from topoviz.web.pages.explore.data.draft import preview
from topoviz.web.pages.explore.training import train
from topoviz.web.storage import current_workspace

_STOP_TITLES = {
    "udl": "In the UDL window",
    "full": "At the end (overfits)",
    **{name: rule.title for name, rule in RULES.items()},
}
_OTHER_DATA = "Not mapped yet. Press Train."
_NUMBERS = ("map-rows", "map-columns", "epochs", "seed", "segment-count")
_GENERAL = ("method", "lattice", "stop", "kernel", "climb", *_NUMBERS)


def layout(settings: Settings) -> list[Any]:
    """The controls, set as they were for the run on show."""
    rows, columns = settings.shape or (None, None)
    stops = {stop: _STOP_TITLES.get(stop, stop) for stop in STOPS}
    more = [
        html.Summary("More settings"),
        html.Div(_own_settings(settings.method_name, settings.options), id="method-settings"),
        _pair(
            field("Map rows", _number("map-rows", rows), "1 row makes a chain."),
            field("Map columns", _number("map-columns", columns)),
        ),
        field("Cells", segments("lattice", {"rect": "Squares", "hex": "Hexagons"}, settings.lattice)),
        field(
            "Density kernels",
            segments("kernel", {"variable": "Variable", "fixed": "Fixed"}, settings.kernel),
            "Variable kernels are narrow where rows are dense.",
        ),
        field(
            "Hill climbing over",
            segments("climb", {"lattice": "Lattice", "weights": "Weights"}, settings.climb),
            "Step to a neighbour on the lattice, or to one of the nearest weights in data space.",
        ),
        _pair(
            field("Epochs", _number("epochs", settings.epochs), "The length of a complete run."),
            field("Seed", _number("seed", settings.seed, "0"), "The same seed gives the same map."),
        ),
    ]
    titles = {name: method.title for name, method in METHODS.items()}
    return [
        html.H2("Method"),
        field("Map", choice("method", titles, settings.method_name, maxHeight=400)),
        html.P(METHODS[settings.method_name].summary, id="method-summary", className="hint"),
        field("Stop", choice("stop", stops, settings.stop if settings.stop in stops else "udl")),
        html.Details(more, id="more-settings"),
        html.Div(
            [
                html.Div(id="settings-error"),
                html.Div(notice(_OTHER_DATA), id="train-cue", hidden=True),
                field(
                    "Segments",
                    _number("segment-count", settings.segments, "as found"),
                    "Ask for this many compact segments, in place of the groups that the rows support.",
                ),
                html.Button("Train", id="train", className="button primary"),
            ],
            className="go",
        ),
    ]


def register(app: Dash) -> None:
    @app.callback(
        Output("method-settings", "children"),
        Output("method-summary", "children"),
        Input("method", "value"),
        prevent_initial_call=True,
    )
    def show_method(name: str) -> tuple[Any, str]:
        return _own_settings(Settings(method=name).method_name, {}), METHODS[name].summary

    app.clientside_callback(
        ClientsideFunction("training", "sameData"),
        Output("train-cue", "hidden"),
        Input(ids.DATA, "data"),
        Input("shown-source", "data"),
    )
    app.clientside_callback("data => !data", Output("train", "disabled"), Input(ids.DATA, "data"))

    @app.callback(
        Output(ids.FOLLOWED, "data", allow_duplicate=True),
        Output("settings-error", "children"),
        Input("train", "n_clicks"),
        # As an input, it makes a click wait until the server has looked at data that was just chosen.
        Input(ids.DATA, "data"),
        State({"option": ALL, "method": ALL}, "value"),
        *(State(name, "value") for name in _GENERAL),
        prevent_initial_call=True,
    )
    def start(_: int, source: dict[str, Any] | None, own: list[Any], *values: Any) -> tuple[Any, Any]:
        if "train.n_clicks" not in ctx.triggered_prop_ids:
            raise PreventUpdate
        try:
            if not source:
                raise InputError("Choose a data set or a file first.")
            general = dict(zip(_GENERAL, values, strict=True))
            # Another method's controls may not have been replaced yet.
            options = {
                control["id"]["option"]: value
                for control, value in zip(ctx.states_list[0], own, strict=True)
                if control["id"]["method"] == general["method"]
            }
            settings = replace(_settings(general, options), choices=Choices(**source["choices"]))
            name = source.get("name") or DATASETS[source["dataset"]].title
            run = current_workspace().new_run(with_sheet(name, _sheet(source)), source, settings.to_dict())
            run.start(train)
        except InputError as error:
            return no_update, notice(str(error), "error")
        return run.id, None


def _sheet(source: dict[str, Any]) -> str | None:
    """Of a workbook that has several."""
    reading = preview(source).reading if "upload" in source else None
    return reading.options.sheet if reading and len(reading.sheets) > 1 else None


def _settings(general: dict[str, Any], options: dict[str, Any]) -> Settings:
    rows, columns = (_parsed(general.pop(f"map-{side}"), f"Map {side}") for side in ("rows", "columns"))
    if (rows is None) != (columns is None):
        raise InputError("Give both the map's rows and its columns, or leave both empty.")
    epochs, seed = _parsed(general.pop("epochs"), "Epochs"), _parsed(general.pop("seed"), "Seed")
    n_segments = _parsed(general.pop("segment-count"), "Segments")
    own = {
        setting.name: _parsed(options[setting.name], setting.title)
        if setting.kind in (int, float)
        else options[setting.name]
        for setting in METHODS[Settings(method=general["method"]).method_name].settings
        if setting.name in options
    }
    own = {name: value for name, value in own.items() if value is not None}
    shape = None if rows is None else (rows, columns)
    return Settings(**general, options=own, shape=shape, epochs=epochs, seed=seed or 0, segments=n_segments)


def _parsed(typed: Any, title: str) -> Any:
    """A typed number, or None if the box is empty. A number box would pass a typing error off as empty."""
    if typed is None or not str(typed).strip():
        return None
    try:
        value = float(typed)
    except ValueError:
        raise InputError(f"{title} must be a number such as 12 or 0.5, not “{typed}”.") from None
    return int(value) if value.is_integer() else value


def _own_settings(name: str, options: dict[str, Any]) -> list[Any]:
    defaults = METHODS[name].defaults
    return [
        field(setting.title, _control(name, setting, defaults[setting.name], options), setting.help)
        for setting in METHODS[name].settings
    ]


def _control(method: str, setting: Setting, default: Any, options: dict[str, Any]) -> Any:
    id, value = {"option": setting.name, "method": method}, options.get(setting.name, default)
    if setting.kind is bool:
        return segments(id, {False: "No", True: "Yes"}, value)
    if setting.kind is str:
        return choice(id, {option: option.capitalize() for option in setting.choices}, value)
    return _number(id, options.get(setting.name), "auto" if default is None else f"{default:.3g}")


def _number(id: Any, value: float | None, empty: str = "auto") -> dcc.Input:
    return dcc.Input(
        "" if value is None else str(value), id=id, type="text", placeholder=empty, autoComplete="off"
    )


def _pair(*fields: Any) -> html.Div:
    return html.Div(fields, className="pair")
