"""`topoviz fit` and `topoviz apply`."""

import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import IO, Any

import numpy as np
from tqdm import tqdm

from topoviz._util.wording import listed
from topoviz.analysis import Analysis, Model, Settings, Source, analyse
from topoviz.analysis.archive import write_blocks
from topoviz.analysis.summaries import crosstab, is_category
from topoviz.cli.column_options import choices_from
from topoviz.cli.parser import METHOD_SETTINGS
from topoviz.errors import InputError
from topoviz.export import FILES, placed_rows, write_files
from topoviz.export.handover import MODEL
from topoviz.export.remedies import remedy
from topoviz.figures import evidence_words, groups_words
from topoviz.tables import Note, ReadOptions, read_file
from topoviz.tables.notes import is_question
from topoviz.tables.reading.options import KINDS
from topoviz.training.trainer import Progress

_PHASES = {"ordering": "Ordering the map", "monitoring": "Looking for the stop", "final": "Training"}
_READ, _TRAINED = 10, 75  # where each stage ends on the bar


def fit(args: Namespace) -> None:
    _spare([args.file], [args.out / name for name in FILES])
    if (present := [name for name in FILES if (args.out / name).exists()]) and MODEL not in present:
        raise InputError(
            f"{args.out} has a {present[0]} that isn't from `topoviz fit`. Give --out another place."
        )
    options = {name: getattr(args, name) for name in METHOD_SETTINGS if name in args}
    # A slip is refused before a long read.
    Settings(**_given(args, Settings), options=options, choices=choices_from(args))

    with tqdm(
        total=100, disable=args.quiet, bar_format="{desc:<22}{percentage:3.0f}%|{bar}| {elapsed}"
    ) as bar:

        def show(stage: str, done: float) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.update(int(done) - bar.n)
            if stage not in _PHASES.values():  # it may be long before the next call
                bar.refresh()

        def observe(progress: Progress) -> None:
            show(_PHASES[progress.phase], _READ + (_TRAINED - _READ) * progress.fraction)

        show("Reading", 0)
        reading = read_file(args.file, **_read_options(args, {}))
        settings = Settings(
            **_given(args, Settings), options=options, choices=choices_from(args, reading.table)
        )
        args.out.mkdir(parents=True, exist_ok=True)  # if it can't be made, say so before training
        analysis = analyse(
            reading, settings, observe, Source(args.file.name), names=getattr(args, "names", [])
        )
        share = (100 - _TRAINED) // len(FILES)
        write_files(
            analysis, args.out, lambda name: show(f"Writing {name}", max(bar.n + share, _TRAINED)), args.title
        )
        show("Done", 100)

    _say(_noted(analysis.notices), sys.stderr)
    if not args.quiet:
        _say([*_summary(analysis), "", f"Wrote {', '.join(FILES)} to {args.out}"], sys.stdout)


def apply(args: Namespace) -> None:
    _spare([args.model, args.file], [args.out])
    if args.out.is_dir():
        raise InputError(f"{args.out} is a folder; --out needs the name of a CSV file.")
    model = Model.open(args.model)
    reading = read_file(args.file, **_read_options(args, model.read_options))
    rows, notices = model.apply(reading.table)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    write_blocks(args.out, placed_rows(reading, model, rows))

    _say(_noted((*reading.notices, *notices)), sys.stderr)
    if not args.quiet:
        sizes = np.bincount(rows.group, minlength=len(model.group_names))
        groups = [
            f"  {name}: {groups_words.size(n, len(rows))}"
            for name, n in zip(model.group_names, sizes, strict=True)
        ]
        _say([groups_words.placed(rows), *groups, f"Wrote {args.out}"], sys.stdout)


def _given(args: Namespace, dataclass: type) -> dict[str, Any]:
    """The options that were given and are named after the fields of `dataclass`."""
    return {field.name: getattr(args, field.name) for field in fields(dataclass) if field.name in args}


def _read_options(args: Namespace, defaults: dict[str, Any]) -> dict[str, Any]:
    kinds = {name: kind for kind in KINDS for name in getattr(args, f"as_{kind}", [])}
    return defaults | _given(args, ReadOptions) | {"kinds": defaults.get("kinds", {}) | kinds}


def _noted(notices: Iterable[str]) -> Iterable[str]:
    for notice in notices:
        yield f"{'Question' if is_question(notice) else 'Note'}: {notice}"
        if isinstance(notice, Note):
            yield f"  {notice.action}: {remedy(notice)}"


def _spare(inputs: list[Path], outputs: list[Path]) -> None:
    for source in inputs:
        if any(output.exists() and output.samefile(source) for output in outputs):
            raise InputError(f"That would overwrite {source}. Give --out another place.")


def _summary(analysis: Analysis) -> Iterable[str]:
    yield from (analysis.headline, f"Trained on {listed(analysis.preparation.columns('train'), 8)}.", "")
    for group, name in enumerate(analysis.group_names):
        sure = evidence_words.of_group(analysis, group)
        size = groups_words.size(analysis.group_sizes[group], len(analysis.rows))
        yield f"{name}: {size} · {sure}" if sure else f"{name}: {size}"
        yield from textwrap.wrap(
            groups_words.group_sentence(analysis, group), 100, initial_indent="  ", subsequent_indent="  "
        )
        if rule := analysis.rules[group]:
            yield f"  Rule: {rule}; {groups_words.rule_score(rule)}"
    if (
        len(analysis.groups) == 1
        and analysis.settings.n_groups is None
        and (choices := analysis.segment_choices())
    ):
        yield f"  To cut them into parts all the same, add --segments K. Try {analysis.suggested_segments}."
        yield f"  Variance explained: {', '.join(f'{share:.0%} by {k}' for k, share in choices.items())}."
    if (label := analysis.preparation.label) and is_category(analysis, label):
        yield from ("", groups_words.agreement(crosstab(analysis, label), label, analysis.groups.noun))


def _say(lines: Iterable[str], stream: IO[str]) -> None:
    """A file's text can't send control codes to the terminal, nor fail on one that lacks its letters."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    for line in lines:
        shown = "".join(letter if letter.isprintable() else " " for letter in line)
        print(shown.encode(encoding, "replace").decode(encoding), file=stream)
