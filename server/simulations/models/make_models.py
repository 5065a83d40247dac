#!/usr/bin/python3
"""Writes the models of the scene `pile` beside this file: hills.glb and rock.glb."""

import json
import math
import struct
from pathlib import Path

Point = tuple[float, float, float]


def glb(points: list[Point], corners: list[int]) -> bytes:
    """One mesh of triangles, with three corners for each."""
    places = b"".join(struct.pack("<3f", *point) for point in points)
    axes = list(zip(*struct.iter_unpack("<3f", places)))
    data = places + struct.pack(f"<{len(corners)}H", *corners)
    text = json.dumps({
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(points), "type": "VEC3",
             "min": [min(axis) for axis in axes], "max": [max(axis) for axis in axes]},
            {"bufferView": 1, "componentType": 5123, "count": len(corners), "type": "SCALAR"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(places)},
                        {"buffer": 0, "byteOffset": len(places), "byteLength": 2 * len(corners)}],
        "buffers": [{"byteLength": len(data)}],
    }).encode()
    text += b" " * (-len(text) % 4)
    data += bytes(-len(data) % 4)
    return (struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(data))
            + struct.pack("<I4s", len(text), b"JSON") + text
            + struct.pack("<I4s", len(data), b"BIN") + data)


def hills(cells: int = 48) -> bytes:
    """A square of side 1, with hills 3 m high inside a rim of 10 m that keeps the bodies in."""
    points = []
    for row in range(cells + 1):
        for column in range(cells + 1):
            x, z = column / cells - 0.5, row / cells - 0.5
            rim = max(max(abs(x), abs(z)) - 0.38, 0) / 0.12
            points.append((x, 1.5 + 1.5 * math.sin(19 * x) * math.cos(16 * z) + 10 * rim**2, z))
    corners = []
    for first in (row * (cells + 1) + column for row in range(cells) for column in range(cells)):
        below = first + cells + 1
        corners += [first, below, first + 1, first + 1, below, below + 1]
    return glb(points, corners)


def rock(count: int = 12) -> bytes:
    """A lump about 1 m across. Only its corners count, so its triangles are a plain fan."""
    points = []
    for index in range(count):
        y = 1 - (2 * index + 1) / count
        ring, angle = math.sqrt(1 - y * y), index * math.pi * (3 - math.sqrt(5))
        points.append((0.65 * ring * math.cos(angle), 0.5 * y, 0.55 * ring * math.sin(angle)))
    return glb(points, [corner for last in range(2, count) for corner in (0, last - 1, last)])


if __name__ == "__main__":
    Path(__file__).with_name("hills.glb").write_bytes(hills())
    Path(__file__).with_name("rock.glb").write_bytes(rock())
