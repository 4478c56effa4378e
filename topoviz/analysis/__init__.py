"""Table + settings -> one immutable result: the path that the page, the command line and scripts share."""

from topoviz.analysis.model import Model, Placements
from topoviz.analysis.pipeline import analyse
from topoviz.analysis.result import Analysis
from topoviz.analysis.settings import Settings, Source

__all__ = ["Analysis", "Model", "Placements", "Settings", "Source", "analyse"]
