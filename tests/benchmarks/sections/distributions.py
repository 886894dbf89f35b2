"""Each distribution as the likelihood of a regression, plain and censored."""

from collections.abc import Iterator

from ..settings import Settings
from ..tables import Table
from ..wide.likelihoods import REGRESSIONS, SHARE_CENSORED
from ..wide.races import Scoreboard, report
from .shapes import measure


def run(settings: Settings) -> Iterator[Table]:
    board = Scoreboard(
        "A gradient of each likelihood",
        f"The peers' times leave out compiling. About {SHARE_CENSORED:.0%} of the rows are censored, "
        "or more of small counts. The fit is bmi's whole command at its defaults, on a tenth of the rows.",
    )
    measure(settings, REGRESSIONS, board, None)
    yield from report(board)
