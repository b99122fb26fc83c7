"""Two shortcuts that leave a DeBERTa classifier's scores as they are.

DeBERTa attends to a table of 512 relative positions in every layer, although a sentence of 40 tokens can use
only 80 of them. And its classifier reads only the first token of the last layer.
"""

from functools import partial
from typing import Any


def shorten(network: Any) -> None:
    """Hook the shortcuts into `network`. Any other architecture is left alone."""
    if network.config.model_type != "deberta-v2":
        return
    layers = network.base_model.encoder.layer
    for layer in layers:
        attention = layer.attention.self
        if span := getattr(attention, "pos_ebd_size", None):
            attention.register_forward_pre_hook(partial(_near_positions, span), with_kwargs=True)
    if len(layers) > 1:
        for part in (layers[-1].intermediate, layers[-1].output):
            part.register_forward_pre_hook(lambda _, states: tuple(state[:, :1] for state in states))


def _near_positions(
    span: int, attention: Any, args: Any, kwargs: dict[str, Any]
) -> tuple[Any, dict[str, Any]]:
    table = kwargs.get("rel_embeddings")
    if table is None or not args:
        return args, kwargs
    near = attention.pos_ebd_size = min(args[0].shape[1], span)
    return args, kwargs | {"rel_embeddings": table[span - near : span + near]}
