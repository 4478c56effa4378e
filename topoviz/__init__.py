"""Find the groups in a table with topographic maps that stop before they overfit."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that `import topoviz` and `topoviz --help` answer at once.
_HOMES = {
    "SOM": "maps.kohonen.som",
    "BatchSOM": "maps.kohonen.batch_som",
    "ConvexSOM": "maps.kohonen.convex_som",
    "KMER": "maps.kohonen.kmer",
    "GTM": "maps.latent.gtm",
    "ToPoE": "maps.latent.topoe",
    "HaToM": "maps.latent.hatom",
    "IKToM": "maps.latent.iktom",
    "ModeFinder": "density.finder",
    "read_table": "tables",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'topoviz' has no attribute {name!r}")
    return getattr(import_module(f"topoviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
