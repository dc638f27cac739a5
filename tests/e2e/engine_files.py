"""Reads engine formats with other projects' readers, or by their published layouts where Debian has none."""
import json
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
import yaml

from baked import TYPES, Bake

KTX = Path(__file__).parent / "ktx"
# Precision and channels, by DXGI_FORMAT, by Unity's GraphicsFormat and by VkFormat's name.
DXGI = {41: ("f32", 1), 54: ("f16", 1), 56: ("u16", 1), 61: ("u8", 1), 2: ("f32", 4), 10: ("f16", 4), 11: ("u16", 4),
        28: ("u8", 4)}
UNITY = {49: ("f32", 1), 45: ("f16", 1), 21: ("u16", 1), 5: ("u8", 1), 52: ("f32", 4), 48: ("f16", 4), 24: ("u16", 4),
         8: ("u8", 4)}
VULKAN = {"VK_FORMAT_" + "".join(c + precision[1:] for c in "RGBA"[:channels]) +
          ("_SFLOAT" if precision[0] == "f" else "_UNORM"): (precision, channels)
          for precision, channels in DXGI.values()}


def array_of(data, texel, x, y, z):
    return np.frombuffer(data, TYPES[texel[0]]).reshape(z, y, x, texel[1])


def read_dds(path):
    data = path.read_bytes()
    magic, size, flags, y, x, pitch, z, mips = struct.unpack_from("<4s7I", data)
    assert (magic, size, flags, mips) == (b"DDS ", 124, 0x82100F, 1)
    assert struct.unpack_from("<2I4s20x2I", data, 76) == (32, 4, b"DX10", 0x1008, 0x200000)
    texel, *rest = struct.unpack_from("<5I", data, 128)
    assert rest == [4, 0, 1, 0] and len(data) == 148 + pitch * y * z
    return array_of(data[148:], DXGI[texel], x, y, z)


def read_ktx2(path):
    if not (KTX / "node_modules").exists():
        if not shutil.which("npm"):
            pytest.skip("ktx-parse needs Node.js and npm")
        subprocess.run(["npm", "install", "--no-package-lock", "--no-audit", "--ignore-scripts"], cwd=KTX, check=True)
    ktx = json.loads(subprocess.check_output(["node", KTX / "describe.js", path]))
    values = array_of(bytes.fromhex(*ktx["levels"]), VULKAN[ktx["vkFormat"]], ktx["pixelWidth"], ktx["pixelHeight"],
                      ktx["pixelDepth"])
    assert (ktx["typeSize"], ktx["layerCount"], ktx["faceCount"]) == (values.itemsize, 0, 1)
    assert ktx["keyValue"] == {"KTXwriter": "sdfkiln"}
    descriptor, = ktx["dataFormatDescriptor"]
    bits, kind = 8 * values.itemsize, 0xC0 if values.dtype.kind == "f" else 0
    assert descriptor["bytesPlane"][0] == values[0, 0, 0].nbytes
    assert [(sample["bitOffset"], sample["bitLength"], sample["channelType"]) for sample in descriptor["samples"]] == [
        (i * bits, bits - 1, kind | channel) for i, channel in enumerate([0, 1, 2, 15][:values.shape[3]])]
    return values


def read_vf(path):
    data = path.read_bytes()
    assert data[:4] == b"VF_F"
    return array_of(data[10:], ("f32", 1), *struct.unpack_from("<3H", data, 4))


def read_asset(path):
    texture = yaml.load(path.read_text(), yaml.CBaseLoader)["Texture3D"]
    values = array_of(bytes.fromhex(texture["_typelessdata"]), UNITY[int(texture["m_Format"])],
                      *(int(texture[key]) for key in ["m_Width", "m_Height", "m_Depth"]))
    assert (texture["m_Name"], texture["serializedVersion"]) == (path.stem, "3")
    assert int(texture["m_DataSize"]) == int(texture["image data"]) == values.nbytes
    return values


def read_nrrd(path):
    rewritten = subprocess.check_output(["teem-unu", "save", "-f", "nrrd", "-e", "raw", "-i", path])
    header, data = rewritten.split(b"\n\n", 1)
    fields = dict(line.split(": ") for line in header.decode().splitlines()[1:] if not line.startswith("#"))
    *channels, x, y, z = map(int, fields["sizes"].split())
    precision = {"float": "f32", "unsigned short": "u16", "unsigned char": "u8"}[fields["type"]]
    return array_of(data, (precision, *(channels or [1])), x, y, z)


class EngineBake(Bake):
    def read_texture(self, path, data, shape):
        reader = {"dds": read_dds, "ktx2": read_ktx2, "vf": read_vf, "asset": read_asset, "nrrd": read_nrrd}
        if self.format not in reader:
            return super().read_texture(path, data, shape)
        values = reader[self.format](path)
        assert values.shape == shape
        return values

    def read_level_set(self, path, first, last):
        if self.format == "vdb":
            return super().read_level_set(path, first, last)
        with tempfile.NamedTemporaryFile(suffix=".vdb") as converted:
            subprocess.run(["vdb_tool", "-quiet", "-read", path, "-write", converted.name], check=True)
            return super().read_level_set(converted.name, first, last)
