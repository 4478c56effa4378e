"""Results as Markdown, and the pages under results/ that keep them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

RESULTS = Path(__file__).parent / "results"


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines) + "\n"


def publish(page: str, section: str, text: str, keep: bool = True) -> None:
    """Print `text` and, if it is to be kept, put it between the section's marks in results/<page>.md."""
    print(text, flush=True)
    if not keep:
        return
    path, start, end = RESULTS / f"{page}.md", f"<!-- {section} -->", f"<!-- end {section} -->"
    old = path.read_text("utf-8")
    # Each section has an end mark of its own, so a lost mark can't take the next section with it.
    if old.count(start) != 1 or old.count(end) != 1 or old.index(start) > old.index(end):
        raise ValueError(f"{path.name} needs one {start}, and one {end} after it.")
    path.write_text(
        f"{old.partition(start)[0]}{start}\n\n{text.strip()}\n\n{end}{old.partition(end)[2]}", "utf-8"
    )
