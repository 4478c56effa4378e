"""What was found and how well ordered the map is, in plain words."""

from topoviz._util.wording import count
from topoviz.density.finder import ModeFinder
from topoviz.maps.base import TopographicMap
from topoviz.quality import WELL_ORDERED
from topoviz.valleys.verdict import too_few_rows

# By the topographic error: the share of rows whose two nearest neurons aren't neighbours.
_ORDER = (
    (WELL_ORDERED, "well ordered"),
    (0.25, "fairly well ordered"),
    (1.0, "tangled, so read its layout with care"),
)


def describe_groups(finder: ModeFinder, n_rows: int) -> str:
    groups, tentative = len(finder.modes_), int(finder.tentative_.sum())
    found = f"{'One group' if groups == 1 else count(groups, 'group')} in {count(n_rows, 'row')}"
    if too_few_rows(finder.grouping_):
        found += ", too few to tell" if groups == 1 else ", as asked (too few rows to tell)"
    elif finder.supported_groups_ < groups <= finder.finest_groups_:
        found += f", as asked (parts of {finder.supported_groups_} main groups)"
    elif groups != finder.supported_groups_:
        found += f", as asked (the data supports {finder.supported_groups_})"
    elif tentative:
        found += f" ({'all' if tentative == groups else f'{tentative} of them'} tentative)"
    return f"{found}."


def describe_training(fitted: TopographicMap, topographic_error: float) -> str:
    order = next(words for most, words in _ORDER if topographic_error <= most)
    return " ".join([f"{fitted.plan_.reason}; the map is {order}.", *fitted.training_notes_])
