"""What model format 1 left unsaid: the names and shapes of the weights, in their order."""

from contigtools.networks.layers import Shapes, layer_shapes


def shapes(name: str, sizes: list[int]) -> Shapes:
    """`sizes` are the width and the layers of each network, as the file's header lists them."""
    width, layers = {"scores": sizes[:2], "performances": sizes[2:]}[name]
    return {
        "relations": (74, 1, 32),
        "intervals": (2, 57, 32),
        "pair_mix": (32, 32),
        "pair_neighbours": (32, 32),
        "pair_links": (32, 24),
        "pair_biases": (32, 4),
        "places": (392, 24),
        "notes_in": (126, 2 * width),
        "notes_out": (2 * width, width),
        "link_from": (width, 24),
        "link_to": (width, 24),
        "link_out": (24,),
        "heads": (width, 11),
        **layer_shapes(width, layers),
        "count_in": (41, 32),
        "count_out": (32,),
        "confidence": (12,),
    }
