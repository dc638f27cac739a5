"""What the tests of scenes and pictures share."""
import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from kiln import validated


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    """Importing this runs each test of a module in an empty folder."""
    monkeypatch.chdir(tmp_path)


def read_png(path):
    """Rows x columns x channels. It undoes only the filter that we write."""
    data = Path(path).read_bytes()
    width, height, bits, colour = struct.unpack(">IIBB", data[16:26])
    packed, at = b"", 8
    while at < len(data):
        size, = struct.unpack(">I", data[at:at + 4])
        chunk = data[at + 4:at + 8 + size]
        assert struct.pack(">I", zlib.crc32(chunk)) == data[at + 8 + size:at + 12 + size]
        packed += chunk[4:] if chunk[:4] == b"IDAT" else b""
        at += 12 + size
    rows = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, -1)
    assert (rows[:, 0] == 2).all()
    values = np.cumsum(rows[:, 1:], axis=0, dtype=np.uint8).view(">u2" if bits == 16 else "u1")
    return values.reshape(height, width, {0: 1, 4: 2, 2: 3, 6: 4}[colour]).astype(float)


def write_scene(shape, **rest):
    """Writes scene.json in the current folder, and returns its name."""
    Path("scene.json").write_text(json.dumps(validated({"shape": shape, **rest}, "scene")))
    return "scene.json"
