"""The device code that nvcc embeds in an object: cubins and PTX, for several architectures."""

import struct

from kpsmigrate.verify.code.cubin import add_cubin
from kpsmigrate.verify.code.elf import MAGIC
from kpsmigrate.verify.code.graph import Graph, Node
from kpsmigrate.verify.code.ptx import add_ptx

_CONTAINER = struct.Struct("<IHHQ")  # magic, version, size of this head, size of the entries
_ENTRY = struct.Struct("<HHIQI8xI")  # kind, version, size of this head, size, compressed size, architecture
_CONTAINER_MAGIC = 0xBA55ED50
_PTX = 1


def add_fatbin(graph: Graph, data: bytes) -> list[Node] | None:
    """A node for each image, or None where the data is not exactly one container."""
    if len(data) < _CONTAINER.size:
        return None
    magic, _, position, size = _CONTAINER.unpack_from(data)
    end = position + size
    if magic != _CONTAINER_MAGIC or data[end:].strip(b"\0"):
        return None
    images = []
    while position < end:
        kind, _, head_size, size, compressed, architecture = _ENTRY.unpack_from(data, position)
        head = data[position : position + head_size]
        payload = data[position + head_size : position + head_size + size]
        target = f"{'compute' if kind == _PTX else 'sm'}_{architecture}"
        image = graph.add(Node("device image", (head[:8], head[16:]), target=target))
        if not compressed and payload.startswith(MAGIC):
            image.edges.append(add_cubin(graph, payload, target))
        elif not compressed and kind == _PTX:
            image.edges.append(add_ptx(graph, payload.rstrip(b"\0").decode("latin-1"), target))
        else:
            image.content = payload
        images.append(image)
        position += max(head_size, _ENTRY.size) + size
    return images
