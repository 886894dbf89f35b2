"""What a section returns, and its forms in Markdown and JSON."""

import sys
from dataclasses import dataclass, field

Cell = str | int | float | None
Row = dict[str, Cell]  # by column heading


@dataclass
class Table:
    title: str
    rows: list[Row]  # a row may lack some columns
    notes: list[str] = field(default_factory=list)

    def markdown(self) -> str:
        headings = list(dict.fromkeys(heading for row in self.rows for heading in row))
        is_text = [all(isinstance(row.get(h, ""), str) for row in self.rows) for h in headings]
        lines = [headings, ["---" if text else "---:" for text in is_text]]
        lines += [[format_cell(row.get(heading)) for heading in headings] for row in self.rows]
        grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return "\n\n".join([f"## {self.title}", grid, *self.notes]) + "\n"


def format_cell(cell: Cell) -> str:
    """Counts are exact, and measurements keep three digits."""
    match cell:
        case None:
            return ""
        case str():
            return cell.replace("|", "\\|")
        case int():
            return f"{cell:,}"
        case _:
            return f"{float(f'{cell:.3g}'):,.8g}"


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
