"""GAT-Bi-CARU: SAM, fusion, graph attention with AFT, Bi-CARU, and the score."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from gatcaru.config import Config
from gatcaru.nn.batch import Batch
from gatcaru.nn.branch import Branch
from gatcaru.nn.caru import CARU, GRU, BiCARU
from gatcaru.nn.context import CONTEXT_SIZE, context, context_streams
from gatcaru.nn.fusion import Fusion
from gatcaru.nn.graph_attention import GraphAttention
from gatcaru.nn.head import Head
from gatcaru.nn.pooling import centred, is_raw, pooled
from gatcaru.nn.ridge import Ridge
from gatcaru.streams import Shapes

_INPUT_GAIN = 4.0


class GatBiCaru(Head):
    """The paper's network, beside a ridge skip path.

    The network is trained alone and the two are added for scoring: on the ridge's residuals,
    which are small on the videos it was fitted on, the network would learn little.
    """

    def __init__(self, shapes: Shapes, config: Config) -> None:
        super().__init__(shapes, config)
        model = config.model
        branches = {name: Branch(shape, model) for name, shape in shapes.items()}
        self.branches = nn.ModuleDict({f"of_{name}": part for name, part in branches.items()})
        frozen = {name: shape[0] for name, shape in shapes.items() if not is_raw(shape)}
        leads = (model.context_streams or context_streams(shapes)) if model.context else ()
        # No stream can have these names.
        self._contexts = {f"(context of {n})" if i else "(context)": n for i, n in enumerate(leads)}
        frozen |= dict.fromkeys(self._contexts, CONTEXT_SIZE)
        sizes = {name: branch.size for name, branch in branches.items()} | frozen
        self.ridge = Ridge(frozen, model.ridge, model.smooth_s) if frozen else None
        self.scales = nn.ParameterDict(
            {f"of_{name}": nn.Parameter(torch.ones(size), False) for name, size in sizes.items()}
        )
        self.fusion = Fusion(sizes, model.width, model.dropout)
        self.norm = nn.LayerNorm(model.width)
        self.graph = None
        if model.graph != "none":
            self.graph = GraphAttention(
                model.width,
                model.heads,
                graph=model.graph,
                neighbours=model.neighbours,
                aft=model.aft,
            )
        self.recurrent = BiCARU(model.width, model.width, CARU if model.cell == "caru" else GRU)
        last = nn.Linear(2 * model.width, 1, bias=False)
        nn.init.normal_(last.weight, std=0.01)  # So that training starts from the ridge's scores.
        self.score = nn.Sequential(nn.Dropout(model.dropout), last)

    def forward(self, batch: Batch) -> Tensor:
        scores = self.score(self._states(self._vectors(batch), batch)).squeeze(-1)
        if self.training or not (self.ridge and self.config.model.skip):
            return scores
        return scores + self.ridge(self._inputs(pooled(batch), batch), batch)

    def fit(self, batches: Iterable[Batch]) -> None:
        if self.ridge:
            scales = self.ridge.fit((self._inputs(pooled(b), b), b) for b in batches)
            for name, scale in scales.items():
                if (self.scales[f"of_{name}"] == 1).all():  # A trained input keeps its scale.
                    self.scales[f"of_{name}"].copy_(scale)

    def encode(self, batch: Batch) -> Tensor:
        # Centring removes what the whole scene shows, so words also need the plain vectors.
        vectors = self._vectors(batch)
        return torch.cat([self._states(vectors, batch), *vectors.values()], dim=-1)

    def heat(self, batch: Batch) -> Tensor | None:
        return self._branch("picture", batch)[1] if "picture" in self.shapes else None

    def _branch(self, name: str, batch: Batch) -> tuple[Tensor, Tensor | None]:
        return self.branches[f"of_{name}"](batch.streams[name], batch.lengths * batch.present[name])

    def _vectors(self, batch: Batch) -> dict[str, Tensor]:
        return {name: self._branch(name, batch)[0] for name in self.shapes}

    def _inputs(self, vectors: dict[str, Tensor], batch: Batch) -> dict[str, Tensor]:
        inputs = centred(vectors, batch)
        for name, lead in self._contexts.items():
            if len(self._contexts) == 1:  # Even a video without that stream has places.
                inputs[name] = context(inputs.get(lead, vectors[lead]).detach(), batch)
            elif lead in inputs:
                present = batch.present[lead][:, None, None]
                inputs[name] = context(inputs[lead].detach(), batch) * present
        return inputs

    def _states(self, vectors: dict[str, Tensor], batch: Batch) -> Tensor:
        inputs = self._inputs(vectors, batch)
        # A dropped stream stays as zeros, so that Adam steps all the weights together. Among films
        # and transcripts, a stream is absent for so long that this would only wear its state down.
        if len(self._contexts) < 2 or not inputs:
            inputs = vectors | inputs
        nodes = self.fusion(
            {n: x * self.scales[f"of_{n}"] * _INPUT_GAIN for n, x in inputs.items()}
        )
        if self.graph:
            nodes = nodes + self.graph(self.norm(nodes), batch.lengths)
        return self.recurrent(nodes, batch.lengths)
