"""What the report and the workbook say of where a result came from and how it was made."""

from topoviz._util.wording import listed
from topoviz.analysis import Analysis
from topoviz.figures.figure import number
from topoviz.maps.registry import METHODS
from topoviz.tables import SCALINGS, Preparation

_EDITS = {"merged": "a merge", "split": "a split", "with_group": "a group drawn on the map"}


def report_title(analysis: Analysis, title: str) -> str:
    return " ".join(title.split()) or analysis.data.source.title or "Your table"


def _segments(analysis: Analysis) -> str:
    if not (k := analysis.settings.segments):
        return ""
    return f"{k}, by k-means on the prepared columns, kept connected on the map where that costs little"


def _transformed(preparation: Preparation) -> dict[str, list[str]]:
    titles = {"log": "Logarithms of", "arcsinh": "Arcsinh of", "rank": "Ranks of"}
    return {"Row shares of": list(preparation.shares)} | {
        title: [name for name, transform in preparation.transforms.items() if transform.kind == kind]
        for kind, title in titles.items()
    }


def method_facts(analysis: Analysis) -> dict[str, str]:
    settings, preparation, lattice = analysis.settings, analysis.preparation, analysis.lattice
    own = "".join(f", {name} = {value}" for name, value in settings.options.items() if value is not None)
    weights = [f"{name} × {weight:g}" for name, weight in settings.choices.weights.items()]
    codes = [f"{code:g} in {name}" for name, own in preparation.missing.items() for code in own]
    distance, torn = analysis.quality["quantisation_error"], analysis.quality["topographic_error"]
    hexagonal = lattice.kind == "hex"
    facts = {
        "Trained on": listed(preparation.columns("train"), 30),
        "Scaling": SCALINGS[preparation.scaling],
        **{title: listed(names, 30) for title, names in _transformed(preparation).items()},
        "Ordered answers": listed(list(preparation.orders), 30),
        "Counted as missing": listed(codes, 30),
        "Weights": listed(weights, 30),
        "Method": f"{METHODS[settings.method_name].title}{own}; seed {settings.seed}",
        "Map": f"{lattice.shape[0]} × {lattice.shape[1]} {'hexagons' if hexagonal else 'squares'}",
        "Training": analysis.headline_parts[1],
        "Segments": _segments(analysis),
        "Edits": ", ".join(_EDITS[step.action] for step in analysis.model.steps if step.action in _EDITS),
        "Quantisation error": f"{number(distance)}, the mean distance from a row to its cell",
        "Topographic error": f"{torn:.1%} of rows, whose two nearest cells aren't neighbours",
    }
    return {name: value for name, value in facts.items() if value}
