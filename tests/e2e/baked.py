"""Bakes shapes and loads the results without sdfkiln, by docs/field-format.md and other projects' readers."""
import itertools
import json
import struct
from pathlib import Path

import numpy as np
import pyopenvdb
import xxhash
import zstandard

from kiln import box, run, validated

TYPES = {"f32": "<f4", "f16": "<f2", "u16": "<u2", "u8": "u1"}
STORED, OUTSIDE, INSIDE = 1, 2, 3
# Apart from each other, with no symmetry, off the lattice and on both sides of the origin.
BOXES = [((-1.03, -0.52, -0.71), (1.61, 2.13, 2.22)), ((2.04, 0.33, -0.43), (2.87, 0.94, 0.36))]
GRID = ["--voxel-size", 0.1, "--chunk-size", 16]


def write_boxes(path, boxes=BOXES):
    path.write_text("".join(box(low, high, f"box{i}") for i, (low, high) in enumerate(boxes)))
    return path


def box_distances(points, boxes=BOXES):
    offsets = [np.maximum(np.array(low) - points, points - np.array(high)) for low, high in boxes]
    return np.min([np.linalg.norm(np.maximum(q, 0), axis=-1) + np.minimum(q.max(axis=-1), 0) for q in offsets], axis=0)


def bake(source, output, *options):
    return validated(json.loads(run("sdf-bake", source, "-o", output, "--json", *options).stdout), "bake-summary")


def files_of(path):
    """The content of a folder, or of a single volume and what lies beside it."""
    paths = path.iterdir() if path.is_dir() else path.parent.glob(f"*{path.name}*")
    return {file.name: file.is_file() and file.read_bytes() for file in paths}


def checksum(data, seed=0):
    return xxhash.xxh3_64_intdigest(data, seed)


class Bake:
    """Arrays are indexed [z, y, x], and triples are (x, y, z)."""

    def __init__(self, path):
        self.path = Path(path)
        self.folder = self.path if self.path.is_dir() else self.path.parent
        manifest = self.path / "manifest.json" if self.path.is_dir() else Path(f"{path}.json")
        self.__dict__.update(validated(json.loads(manifest.read_text()), "manifest"))
        for file in self.files:
            data = (self.folder / file["name"]).read_bytes()
            assert (len(data), f"{checksum(data):016x}") == (file["size"], file["checksum"])
        self.first = np.array(self.first_sample)
        self.last = self.first + self.dimensions - 1
        raw_chunks = self.chunked and self.format == "raw" and self.channels == 1
        self.bricked = self.band > 0 and (raw_chunks or self.format.endswith("vdb"))

    def lattice(self, coarse):
        return (self.first // 8, -(-self.last // 8)) if coarse else (self.first, self.last)

    def positions(self, coarse=False):
        first, last = self.lattice(coarse)
        z, y, x = np.mgrid[first[2]:last[2] + 1, first[1]:last[1] + 1, first[0]:last[0] + 1]
        return np.stack([x, y, z], axis=-1) * self.voxel_size * (8 if coarse else 1)

    def chunks(self, coarse):
        """Each chunk's key, and its first and last sample, in the index's order."""
        first, last = self.lattice(coarse)
        overlap = int(coarse or not self.bricked)
        spans = [range(a // self.chunk_size, (b - overlap) // self.chunk_size + 1) for a, b in zip(first, last)]
        for key in itertools.product(*spans[::-1]):
            start = np.array(key[::-1]) * self.chunk_size
            yield key[::-1], np.maximum(start, first), np.minimum(start + self.chunk_size - 1 + overlap, last)

    def records(self, coarse):
        index = (self.folder / "index.bin").read_bytes()
        magic, _, coarse_count, fine_count = struct.unpack_from("<8sQQQ", index)
        assert magic == b"KILNINDX" and len(index) == 32 + 40 * (coarse_count + fine_count)
        records = [index[at:at + 40] for at in range(32, len(index), 40)]
        return records[:coarse_count] if coarse else records[coarse_count:]

    def decoded(self, values, size):
        """Distances, and normals before them, from the stored values of a file with `size` samples."""
        if values.dtype.kind == "u":
            values = values / np.iinfo(values.dtype).max
            scale, offset = self.value_multiplier, self.value_offset
            values[..., :-1] = 2 * values[..., :-1] - 1
        else:
            side = np.array(size) * self.voxel_size
            scale, offset = {"world": 1, "longest": side.max(), "diagonal": np.linalg.norm(side)}[self.value_scale], 0
            values = values.astype(float)
        values[..., -1] = values[..., -1] * scale + offset
        return values

    def read_bricks(self, data, first, last):
        counts = (last // 8 - first // 8 + 1)[::-1]
        slots = np.frombuffer(data, "<u4", counts.prod())
        bricks = np.frombuffer(data, TYPES[self.precision], offset=slots.nbytes).reshape(-1, 8, 8, 8, 1)
        uniform = np.full((2, 8, 8, 8, 1), self.band_limit) * np.reshape([-1, 1], (2, 1, 1, 1, 1))
        values = np.concatenate([self.decoded(bricks, last - first + 1), uniform])[slots.view("<i4")]
        values = values.reshape(*counts, 8, 8, 8).transpose(0, 3, 1, 4, 2, 5).reshape(*counts * 8, 1)
        return values[region(first % 8, last - first + first % 8)]

    def read_level_set(self, path, first, last):
        values = np.zeros(last - first + 1, np.float32)
        pyopenvdb.read(str(path), "surface").copyToArray(values, ijk=tuple(map(int, first)))
        return values.T[..., None]

    def read_file(self, path, first, last, coarse):
        shape = (*(last - first + 1)[::-1], 1 if coarse else self.channels)
        if self.format.endswith("vdb") and not coarse:
            return self.read_level_set(path, first, last)
        data = path.read_bytes()
        if self.compression == "zstd":
            data = zstandard.decompress(data)
        if coarse:
            return np.frombuffer(data, "<f4").reshape(shape)
        if self.bricked:
            return self.read_bricks(data, first, last)
        values = self.read_texture(path, data, shape)
        assert values.dtype == TYPES[self.precision]
        return self.decoded(values.reshape(shape), last - first + 1)

    def read_texture(self, path, data, shape):
        if self.format == "raw":
            return np.frombuffer(data, TYPES[self.precision])
        values = np.load(path)
        assert values.shape == (shape if self.channels > 1 else shape[:3])
        return values

    def texels(self, coarse=False):
        """Every sample with all its channels. Chunks must agree where they overlap."""
        first, last = self.lattice(coarse)
        if not self.chunked:
            return self.read_file(Path(f"{self.path}.coarse") if coarse else self.path, first, last, coarse)
        values = np.full((*(last - first + 1)[::-1], 1 if coarse else self.channels), np.nan)
        for (key, low, high), record in zip(self.chunks(coarse), self.records(coarse), strict=True):
            size, summed, state, seal = struct.unpack("<QQ16xII", record)
            assert seal == checksum(record[:36], checksum(struct.pack("<3q", *key), coarse)) % 2 ** 32
            ending = ("raw" if coarse else self.format) + (".zst" if self.compression == "zstd" else "")
            path = self.folder / "{}_{}_{}_{}.{}".format("coarse" if coarse else "chunk", *key, ending)
            assert path.exists() == (state == STORED)
            part = values[region(low - first, high - first)]
            before = part.copy()
            if state == STORED:
                assert (size, summed) == (path.stat().st_size, checksum(path.read_bytes()))
                part[...] = self.read_file(path, low, high, coarse)
            else:
                part[...] = 0
                part[..., -1] = {OUTSIDE: self.band_limit, INSIDE: -self.band_limit}[state]
            if self.precision == "f32" and self.value_scale == "world":
                assert np.all(np.isnan(before) | (before == part))
        return values

    def distances(self, coarse=False):
        return self.texels(coarse)[..., -1]

    def limited(self, distances):
        return np.clip(distances, -self.band_limit, self.band_limit) if self.band else distances


def region(first, last):
    return tuple(slice(a, b + 1) for a, b in zip(first[::-1], last[::-1]))
