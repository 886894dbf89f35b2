"""bmi and its peers, one file each. A peer's Python package is imported only when the peer runs."""

from .cmdstan import CmdStan
from .jags import Jags
from .numpyro import NumPyro
from .nutpie import Nutpie
from .stanli import Stanli
from .tool import Tool

_PEERS: list[Tool] = [CmdStan(), Jags(), Stanli(), Nutpie(low_rank=True), Nutpie(low_rank=False), NumPyro()]
PEERS = {peer.name.lower(): peer for peer in _PEERS}
