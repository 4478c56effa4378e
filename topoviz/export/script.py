"""A short Python script that makes the same run again."""

from dataclasses import fields, is_dataclass
from typing import Any

from topoviz import __version__
from topoviz._util.wording import count
from topoviz.analysis import Analysis, Settings
from topoviz.segments.steps import Step
from topoviz.tables import ReadOptions

_SCRIPT = '''\
"""Repeats a run of topoviz {version}, with its {found}.

    python reproduce.py {usage}
"""

import argparse

from topoviz.analysis import Settings, analyse
{imports}

parser = argparse.ArgumentParser(description=__doc__)
{arguments}parser.add_argument("--out", default="reproduced.csv")
args = parser.parse_args()

table = {table}
settings = {settings}
analysis = analyse(table, settings)
{edits}
print(analysis.headline)
write_rows(analysis, args.out)
'''

_PLACING_SCRIPT = '''\
"""Repeats a run of topoviz 0.1.0, with its {found}.

    python reproduce.py MODEL {usage}

MODEL is the run's exported model. Training again would give other groups: the method has changed since.
"""

import argparse

from topoviz.analysis import Model
from topoviz.analysis.applied import Applied
{imports}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model")
{arguments}parser.add_argument("--out", default="reproduced.csv")
args = parser.parse_args()

table = {table}
write_rows(Applied.of(Model.open(args.model), table), args.out)
'''


def script(analysis: Analysis) -> str:
    """Users' text enters only through `repr`, so no name can become code."""
    source, found = analysis.data.source, len(analysis.group_names)
    retrains = analysis.finder.grouping_.is_resampled  # groups saved in format version 1 can't be found again
    imports, of_tables = ["from topoviz.export import write_rows"], ["Choices"] * retrains
    if source.dataset:
        imports.insert(0, "from topoviz.datasets import DATASETS")
        usage, arguments, table = "", "", f"DATASETS[{source.dataset!r}].load()"
    else:
        of_tables.append("read_file")
        usage, arguments = (
            "[FILE] ",
            f'parser.add_argument("file", nargs="?", default={source.name or "table.csv"!r})\n',
        )
        if source.files:
            usage = "[FILE ...] "
            arguments = f'parser.add_argument("file", nargs="*", default={list(source.files)!r})\n'
        options = "".join(f", {line}" for line in _changed(ReadOptions(**source.options), ReadOptions()))
        table = f"read_file(args.file{options})"
    if of_tables:
        imports.append(f"from topoviz.tables import {', '.join(of_tables)}")
    lines = _changed(analysis.settings, Settings(), always=("seed",))
    # The settings cut the segments, which are always the first step.
    edits = [_call(step) for step in analysis.model.steps if step.action != "segmented"]
    edits += [f"renamed({group}, {name!r})" for group, name in analysis.model.given_names.items()]
    return (_SCRIPT if retrains else _PLACING_SCRIPT).format(
        version=__version__,
        found=count(found, analysis.groups.noun),
        usage=f"{usage}[--out CSV]",
        imports="\n".join(imports),
        arguments=arguments,
        table=table,
        settings="Settings(\n" + "".join(f"    {line},\n" for line in lines) + ")",
        edits="".join(f"analysis = analysis.{edit}\n" for edit in edits),
    )


def _call(step: Step) -> str:
    arguments = ", ".join(map(str, step.arguments))
    return f"with_group([{arguments}])" if step.action == "with_group" else f"{step.action}({arguments})"


def _changed(values: Any, defaults: Any, always: tuple[str, ...] = ()) -> list[str]:
    """The keyword arguments that turn the dataclass `defaults` into `values`."""
    arguments = []
    for name in (field.name for field in fields(values)):
        value, default = getattr(values, name), getattr(defaults, name)
        if is_dataclass(value):
            arguments.append(f"{name}={type(value).__name__}({', '.join(_changed(value, default))})")
        elif name in always or value not in (default, [] if default == () else default):
            arguments.append(f"{name}={value!r}")
    return arguments
