"""The adaptive feature-based transformation (Eq. 5)."""

from torch import Tensor, nn


class AFT(nn.Module):
    """Lets through the messages of nodes that differ from what they attend to.

        gate = product over heads k of 2 sigmoid(W_k v - message_k)
        h = Linear(concat over k of gate * message_k)

    The factor 2 makes the gate start near 1, whatever the number of heads.
    """

    def __init__(self, width: int, *, gated: bool = True) -> None:
        super().__init__()
        self.gated = gated
        self.output = nn.Linear(width, width)

    def forward(self, values: Tensor, messages: Tensor) -> Tensor:
        """Two of (..., heads, width / heads) to (..., width)."""
        if self.gated:
            messages = messages * (2 * (values - messages).sigmoid()).prod(-2, keepdim=True)
        return self.output(messages.flatten(-2))
