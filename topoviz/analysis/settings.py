"""Everything that decides a run's result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, SkipValidation

from topoviz._util.fields import check_fields, one_of, whole_number
from topoviz.density.finder import DEFAULT_METHOD, ModeFinder
from topoviz.density.peaks import CLIMBS
from topoviz.errors import InputError
from topoviz.geometry.lattice import KINDS, Lattice
from topoviz.maps.base import KERNELS, MAX_EPOCHS, STOPS, TopographicMap
from topoviz.maps.registry import METHODS
from topoviz.segments.segmenter import MOST_SEGMENTS
from topoviz.tables import Choices
from topoviz.tables.choices import upgraded

_STOP = Field(description=f"one of {', '.join(STOPS)} or a frame number")


@dataclass(frozen=True)
class Settings:
    """The same table and settings always give the same result. None leaves a setting to topoviz."""

    method: Annotated[str, one_of(METHODS)] | None = None
    options: dict[str, Any] = field(default_factory=dict)  # the method's own arguments
    shape: SkipValidation[tuple[int, int] | None] = None  # `Lattice` checks it
    lattice: Annotated[str, one_of(KINDS)] = "rect"
    stop: Annotated[Annotated[str, one_of(STOPS)] | NonNegativeInt, _STOP] = "udl"
    epochs: Annotated[int | None, whole_number(1, MAX_EPOCHS)] = None
    # A frame of the run's timeline, taken in place of its stop.
    frame: Annotated[int | None, whole_number(0, 1_000_000)] = None
    seed: Annotated[int, whole_number(0, 2**32 - 1)] = 0
    kernel: Annotated[str, one_of(KERNELS)] = "variable"
    climb: Annotated[str, one_of(CLIMBS)] = "lattice"
    n_groups: Annotated[int | None, whole_number(1, 10_000)] = None
    choices: Choices = field(default_factory=Choices)
    segments: Annotated[int | None, whole_number(2, MOST_SEGMENTS)] = None  # in place of the groups found

    def __post_init__(self) -> None:
        check_fields(self)
        if self.shape is not None:
            object.__setattr__(self, "shape", Lattice(self.shape, self.lattice).shape)
        if self.options:
            method = METHODS[self.method_name]
            if unknown := set(self.options) - {setting.name for setting in method.settings}:
                raise InputError(f"{method.title} has no setting {', '.join(sorted(unknown))}.")
            method.check(self.options)

    @property
    def method_name(self) -> str:
        return self.method or DEFAULT_METHOD

    def pinned(self) -> Settings:
        """With the method and its own settings spelled out, since a later release may default to others."""
        return replace(
            self, method=self.method_name, options=METHODS[self.method_name].defaults | self.options
        )

    def build_map(self) -> TopographicMap:
        """The untrained map."""
        return METHODS[self.method_name].estimator(
            shape=self.shape,
            lattice=self.lattice,
            stop=self.stop,
            epochs=self.epochs,
            random_state=self.seed,
            **self.options,
        )

    def build_finder(self) -> ModeFinder:
        return ModeFinder(
            self.build_map(), self.n_groups, kernel=self.kernel, climb=self.climb, random_state=self.seed
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Settings:
        try:
            return cls(**{**stored, "choices": Choices(**upgraded(stored.get("choices") or {}))})
        except (TypeError, AttributeError) as error:
            raise InputError(f"These settings can't be used: {error}.") from error


@dataclass(frozen=True)
class Source:
    """Where a table came from, for the report and for the script that reads it again."""

    name: str = ""  # the file's name, or the data set's title
    dataset: str | None = None  # a key of `topoviz.datasets.DATASETS`
    options: dict[str, Any] = field(default_factory=dict)  # for `read_table`
    sheet: str | None = None  # of a workbook that has several
    files: Sequence[str] = ()  # their names, if the table was read from several
    file_column: str | None = None  # and the column that holds those

    @property
    def title(self) -> str:
        return with_sheet(self.name, self.sheet)


def with_sheet(name: str, sheet: str | None) -> str:
    return f"{name}, sheet {sheet}" if name and sheet else name
