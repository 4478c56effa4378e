"""The `topoviz` command: its parser, and what each subcommand does."""

from topoviz.cli.dispatch import main

__all__ = ["main"]
