"""Flow and mass cytometry files, through FlowIO."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from flowio import FlowData

from topoviz import limits
from topoviz._util.wording import count, listed
from topoviz.tables.reading.declarations import TypedTable, declare
from topoviz.tables.reading.options import OptionNotice, ReadOptions
from topoviz.tables.typed import unique_names

_SPILLOVER_KEYWORDS = ("spillover", "spill")  # FCS 3.1's own, and the one that BD used before it
_LINEAR = re.compile(r"(?i)[bvr]?[fs]sc|[fs]s\b|width")
_ACQUISITION = {"time", "event_length", "cell_length", "event #", "center", "offset", "residual"}


def read_fcs(path: Path, options: ReadOptions, most_cells: int | None) -> TypedTable:
    """Events on a linear scale, a column for each channel. The library can't stop early for a preview."""
    with path.open("rb") as file:
        # Many instruments put the end of the data one byte late.
        data = FlowData(file, ignore_offset_error=True, nextdata_offset=0)
    limits.check_shape(data.event_count, data.channel_count)
    events, channels = data.as_array(preprocess=True), [name.strip() for name in data.pnn_labels]
    if len(events) < data.event_count:
        raise ValueError(f"it declares {data.event_count:,} events but holds {len(events):,}")
    events = events[: data.event_count]

    markers = [marker.strip() or channel for marker, channel in zip(data.pns_labels, channels, strict=True)]
    times = Counter(markers)
    names = unique_names(
        marker if times[marker] == 1 or marker == channel else f"{marker} ({channel})"
        for marker, channel in zip(markers, channels, strict=True)
    )
    notices = ["Channels that have a marker are named after it."] * (markers != channels)
    if int(data.text.get("nextdata", 0)):
        notices.append("The file holds several data sets; only the first is read.")
    spillover = next((data.text[key] for key in _SPILLOVER_KEYWORDS if data.text.get(key, "").strip()), "")
    if spillover and options.compensate:
        notices += _compensate(events, channels, spillover)

    table = pd.DataFrame(events, columns=names, copy=False)
    own = [name for name, channel in zip(names, channels, strict=True) if channel.lower() in _ACQUISITION]
    # Light scatter is linear. A stain's signal spans decades, and compensation spreads its lowest about zero.
    stains = [
        name
        for name, channel in zip(names, channels, strict=True)
        if name not in own and not _LINEAR.match(channel)
    ]
    declare(table, dict.fromkeys(own, "show"), transforms=dict.fromkeys(stains, "arcsinh"))
    return TypedTable(table, {}, notices)


def _compensate(events: np.ndarray, channels: list[str], keyword: str) -> list[str]:
    """The keyword lists n, n channels, and S row by row. As observed = true @ S, true = observed @ inv(S)."""
    try:
        size, *rest = (part.strip() for part in keyword.split(","))
        named, matrix = rest[: int(size)], np.array(rest[int(size) :], float).reshape(int(size), int(size))
        inverse = np.linalg.inv(np.asarray_chkfinite(matrix))
    except ValueError:
        return ["Not compensated: the file's spillover matrix is damaged."]
    if np.allclose(matrix, np.eye(len(matrix))):
        return []
    # Some writers give the channels' numbers in place of their names.
    places = {str(at + 1): at for at in range(len(channels))} | {name: at for at, name in enumerate(channels)}
    if absent := [name for name in named if name not in places]:
        return [f"Not compensated: the file's spillover matrix names {listed(absent)}, which the file lacks."]
    columns = [places[name] for name in named]
    events[:, columns] = events[:, columns] @ inverse
    said = f"Compensated {count(len(columns), 'channel')} with the file's own spillover matrix."
    return [OptionNotice.of("compensate", said)]
