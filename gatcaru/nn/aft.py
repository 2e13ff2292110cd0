"""The adaptive feature-based transformation (Eq. 5)."""

from torch import Tensor, nn


class AFT(nn.Module):
    """A gate that lets through the messages of nodes that differ from what they attend to.

        gate = product over heads k of 2 sigmoid(W_k v - message_k)
        h = Linear(concat over k of gate * message_k)

    The factor 2 makes the gate start near 1, whatever the number of heads.

    Args:
        width: The size of all the heads together, and of the output.
        gated: Whether to apply the gate. Without it only the linear layer remains.

    Example:
        >>> AFT(64)(torch.rand(2, 50, 4, 16), torch.rand(2, 50, 4, 16)).shape
        torch.Size([2, 50, 64])
    """

    def __init__(self, width: int, *, gated: bool = True) -> None:
        super().__init__()
        self.gated = gated
        self.output = nn.Linear(width, width)

    def forward(self, values: Tensor, messages: Tensor) -> Tensor:
        """Values and messages, each (..., heads, width / heads), to nodes (..., width)."""
        if self.gated:
            messages = messages * (2 * (values - messages).sigmoid()).prod(-2, keepdim=True)
        return self.output(messages.flatten(-2))
