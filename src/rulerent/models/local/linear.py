"""Linear layers with their weights laid out for the CPU once, instead of at every call."""

from typing import Any

import torch

_USUAL_ROWS = 32


class _PackedLinear(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, linear: Any) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach().float(), _USUAL_ROWS)
        self._bias = None if linear.bias is None else linear.bias.detach().float()

    def forward(self, rows: Any) -> Any:
        return torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, "none", [], "")


def pack_linears(model: Any) -> None:
    """Makes them float32. For a few tokens at a time they are several times as fast as torch's own."""
    if not _packing_works():
        return
    for parent in [module for module in model.modules() if any(module.children())]:
        for name, child in list(parent.named_children()):
            if type(child) is torch.nn.Linear:
                setattr(parent, name, _PackedLinear(child))


def _packing_works() -> bool:
    """The operators are those of torch's compiler. Not every build has them, and no release promises them."""
    linear, rows = torch.nn.Linear(8, 4), torch.rand(1, 3, 8)
    try:
        with torch.inference_mode():
            return bool(torch.allclose(_PackedLinear(linear)(rows), linear(rows), atol=1e-5))
    except (AttributeError, RuntimeError):
        return False
