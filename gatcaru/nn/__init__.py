"""The papers' layers and models: tensors in, tensors out. Each is usable alone."""

from gatcaru.nn.aft import AFT
from gatcaru.nn.batch import Batch
from gatcaru.nn.caan import Caan
from gatcaru.nn.caru import CARU, BiCARU
from gatcaru.nn.chebyshev import ChebyshevPool
from gatcaru.nn.fcsn import FCSN
from gatcaru.nn.fusion import Fusion
from gatcaru.nn.gat_bi_caru import GatBiCaru
from gatcaru.nn.graph_attention import GraphAttention
from gatcaru.nn.head import Head
from gatcaru.nn.linear import LinearHead
from gatcaru.nn.sam import SpatialAttention
from gatcaru.nn.vggrenet import VGGreNet
from gatcaru.nn.word_decoder import WordDecoder

HEADS: dict[str, type[Head]] = {"gatcaru": GatBiCaru, "caan": Caan, "linear": LinearHead}

__all__ = [
    "AFT",
    "CARU",
    "FCSN",
    "HEADS",
    "Batch",
    "BiCARU",
    "Caan",
    "ChebyshevPool",
    "Fusion",
    "GatBiCaru",
    "GraphAttention",
    "Head",
    "LinearHead",
    "SpatialAttention",
    "VGGreNet",
    "WordDecoder",
]
