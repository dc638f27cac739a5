"""Writes a level for measuring: hilly terrain with villages, woods, rocks and crates, as one GLB.

The default side of 2 km gives 10 M placed triangles; --yard gives a level of few. The same arguments always give the
same file.
"""
import argparse
import json
import struct
from pathlib import Path

import numpy as np

TILE = 100  # Metres along a terrain tile.
QUADS = 50  # Along a terrain tile.
CRATE = ((-0.6, -0.1, -0.6), (0.6, 1.1, 0.6))
Shape = tuple[np.ndarray, np.ndarray]


def height(x: np.ndarray, z: np.ndarray) -> np.ndarray:
    return 22 * np.sin(x / 170) * np.cos(z / 230) + 5 * np.sin(x / 41 + z / 67) + 0.4 * np.sin(x / 5) * np.sin(z / 7)


def sheet(points: np.ndarray) -> Shape:
    """Triangles over a two-dimensional array of points."""
    index = np.arange(points.shape[0] * points.shape[1]).reshape(points.shape[:2])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return points.reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def terrain(x0: float, z0: float) -> Shape:
    x, z = np.meshgrid(np.linspace(x0, x0 + TILE, QUADS + 1), np.linspace(z0, z0 + TILE, QUADS + 1), indexing="ij")
    return sheet(np.stack([x, height(x, z), z], axis=-1))


def lump(centre: tuple, radii: tuple, rings: int, roughness: float) -> Shape:
    """A closed, dented ellipsoid."""
    down, around = np.meshgrid(np.arange(rings + 1) * np.pi / rings,
                               np.arange(2 * rings + 1) % (2 * rings) * np.pi / rings, indexing="ij")
    unit = np.stack([np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)], axis=-1).round(9)
    dents = 1 + roughness * np.sin(5 * unit[..., :1] + 1) * np.sin(4 * unit[..., 1:2]) * np.cos(6 * unit[..., 2:])
    points, faces = sheet(unit * dents * radii + centre)
    corners = points[faces]
    return points, faces[(corners != np.roll(corners, 1, axis=1)).any(axis=2).all(axis=1)]


def box(low: tuple, high: tuple) -> Shape:
    points = [[(low, high)[corner >> axis & 1][axis] for axis in range(3)] for corner in range(8)]
    quads = np.array([(0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6)])
    return np.array(points, dtype=float), quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def joined(*shapes: Shape) -> Shape:
    starts = np.cumsum([0] + [len(points) for points, _ in shapes])
    return np.vstack([points for points, _ in shapes]), np.vstack([s[1] + start for s, start in zip(shapes, starts)])


def house() -> Shape:
    """Overlapping walls, a doorway, a flat roof and pots along its edge."""
    walls = [box((-5, -2, -4), (5, 4, -3.6)), box((-5, -2, -4), (-4.6, 4, 4)), box((4.6, -2, -4), (5, 4, 4)),
             box((-5, -2, 3.6), (-1, 4, 4)), box((1, -2, 3.6), (5, 4, 4)), box((-5.5, 4, -4.5), (5.5, 4.4, 4.5))]
    return joined(*walls, *(lump((x, 4.8, 4), (0.5, 0.5, 0.5), 8, 0) for x in (-4, -2, 0, 2, 4)))


class Glb:
    def __init__(self) -> None:
        self.data = bytearray()
        self.lists: dict[str, list] = {"bufferViews": [], "accessors": [], "meshes": [], "nodes": []}
        self.sizes: list[int] = []

    def add(self, kind: str, item: dict) -> int:
        self.lists[kind].append(item)
        return len(self.lists[kind]) - 1

    def accessor(self, values: np.ndarray, **facts: object) -> int:
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.data), "byteLength": values.nbytes})
        self.data += values.tobytes()
        return self.add("accessors", {"bufferView": view, "count": len(values), **facts})

    def mesh(self, shape: Shape) -> int:
        points = shape[0].astype("<f4")
        position = self.accessor(points, componentType=5126, type="VEC3", min=points.min(axis=0).tolist(),
                                 max=points.max(axis=0).tolist())
        indices = self.accessor(shape[1].astype("<u4").ravel(), componentType=5125, type="SCALAR")
        self.sizes.append(len(shape[1]))
        return self.add("meshes", {"primitives": [{"attributes": {"POSITION": position}, "indices": indices}]})

    def place(self, name: str, mesh: int, position: list[float], half_turn: float) -> None:
        self.add("nodes", {"name": name, "mesh": mesh, "translation": position,
                           "rotation": [0, np.sin(half_turn), 0, np.cos(half_turn)]})

    def write(self, path: Path) -> None:
        text = json.dumps({"asset": {"version": "2.0"}, "scene": 0, "buffers": [{"byteLength": len(self.data)}],
                           "scenes": [{"nodes": list(range(len(self.lists["nodes"])))}], **self.lists}).encode()
        text += b" " * (-len(text) % 4)
        path.write_bytes(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.data), len(text), b"JSON") +
                         text + struct.pack("<I4s", len(self.data), b"BIN\0") + self.data)


def make_level(side: int, crate_shift: float) -> Glb:
    glb = Glb()
    for x in range(0, side, TILE):
        for z in range(0, side, TILE):
            glb.add("nodes", {"name": f"Terrain_{x}_{z}", "mesh": glb.mesh(terrain(x, z))})
    random = np.random.default_rng(1)
    tree = joined(box((-0.3, -1, -0.3), (0.3, 4, 0.3)), lump((0, 5, 0), (2, 2.5, 2), 10, 0.15))
    # Counts are for a square kilometre. Props stand in clusters, so that equal areas are not equal work.
    for name, shape, count, clusters, spread in [("House", house(), 400, 3, 110), ("Tree", tree, 2600, 4, 130),
                                                 ("Rock", lump((0, 0.3, 0), (1.4, 1, 1.1), 8, 0.25), 2400, 20, 80),
                                                 ("Crate", box(*CRATE), 1500, 3, 110)]:
        mesh = glb.mesh(shape)
        area = (side / 1000) ** 2
        centres = random.uniform(0, side, (int(np.ceil(clusters * area)), 2))
        for i in range(int(np.ceil(count * area))):
            x, z = 10 + random.normal(random.choice(centres), spread) % (side - 20)
            x += crate_shift if (name, i) == ("Crate", 0) else 0
            glb.place(f"{name}_{i}", mesh, [x, float(height(x, z)), z], random.uniform(0, np.pi))
    return glb


def make_yard(side: int, crate_shift: float) -> Glb:
    glb = Glb()
    glb.add("nodes", {"name": "Slab", "mesh": glb.mesh(box((0, -1, 0), (side, 0, side)))})
    crate = glb.mesh(box(*CRATE))
    random = np.random.default_rng(1)
    for i, (x, z) in enumerate(random.uniform(5, side - 5, (1500, 2))):
        glb.place(f"Crate_{i}", crate, [x + (crate_shift if i == 0 else 0), 0, z], random.uniform(0, np.pi))
    return glb


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--side", type=int, default=2000, help="metres, a multiple of 100")
    parser.add_argument("--move-crate", type=float, default=0, metavar="METRES", help="move the first crate along x")
    parser.add_argument("--yard", action="store_true", help="only a flat slab and 1500 crates")
    arguments = parser.parse_args()
    level = (make_yard if arguments.yard else make_level)(arguments.side, arguments.move_crate)
    level.write(arguments.output)
    print(sum(level.sizes[node["mesh"]] for node in level.lists["nodes"]), "triangles")
