"""sdf-inspect: summaries, checks, pictures and surfaces of fields, and the health of meshes."""
import json
import math
import os
import re
import shutil
import subprocess
import zlib

import numpy as np
import pyopenvdb
import pytest

from kiln import BIN, ROOT, box, run, validated

VOXEL = 0.0625
SLAB = box((0, 0, 0), (6, 1, 2), "slab")
CRATE = box((4, 1.5, 0.5), (4.25, 1.75, 0.75), "crate")


def inspect(*words, status=0):
    return validated(json.loads(run("sdf-inspect", *words, "--json", status=status).stdout), "inspect-report")


def write(path, text):
    path.write_text(text)
    return path


def bake(mesh, out, *options):
    run("sdf-bake", mesh, "-o", out, *options, *([] if "--voxel-size" in options else ["--voxel-size", VOXEL]))
    return out


def read_picture(path):
    """An 8-bit RGB PNG as rows of pixels."""
    data, at, packed = path.read_bytes(), 8, b""
    width, height = (int.from_bytes(data[i:i + 4], "big") for i in (16, 20))
    while at < len(data):
        size = int.from_bytes(data[at:at + 4], "big")
        packed += data[at + 8:at + 8 + size] if data[at + 4:at + 8] == b"IDAT" else b""
        at += size + 12
    rows = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, -1)
    pixels = np.zeros((height + 1, width + 1, 3), int)
    for y, x in np.ndindex(height, width):
        left, up, corner = pixels[y + 1, x], pixels[y, x + 1], pixels[y, x]
        near = [left, up, corner]
        paeth = np.choose(np.argmin(np.abs(left + up - corner - near), 0), near) if rows[y, 0] == 4 else 0
        pixels[y + 1, x + 1] = (rows[y, 1 + 3 * x:4 + 3 * x] + (0, left, up, (left + up) // 2, paeth)[rows[y, 0]]) % 256
    return pixels[1:, 1:]


@pytest.fixture(name="level")
def level_fixture(tmp_path):
    return write(tmp_path / "level.obj", SLAB + CRATE)


@pytest.mark.parametrize("out, options", [
    ("dense", []), ("band", ["--band", 3, "--chunk-size", 24]), ("one.vdb", []), ("small.ktx2", ["--precision", "f16"]),
    ("unreal", ["--engine", "unreal", "--chunk-size", 128])])
def test_every_storage_is_summarized_and_passes_its_checks(level, tmp_path, out, options):
    field = bake(level, tmp_path / out, *options)
    summary = inspect(field)["summary"]
    assert summary["dimensions"] == [105, 37, 41]
    assert summary["bounds"]["min"] == [-0.25] * 3
    assert summary["inside_volume"] == pytest.approx(12 + 0.25 ** 3, rel=0.005)
    assert summary["min"] == pytest.approx(-3 * VOXEL if summary["band"] else -0.5, rel=1e-3)
    report = inspect(field, "--verify", "--against", level, "--diff", level, "--samples", 5000)
    assert report["against"]["solid_judged"] > 100 and report["against"]["air_judged"] > 100
    assert report["diff"]["compared"] == 105 * 37 * 41


def test_an_engine_gets_its_own_axes_and_units(level, tmp_path):
    field = bake(level, tmp_path / "field")
    summary = inspect(field, "--engine", "unreal")["summary"]
    assert summary["geometry"]["max"] == [600, 200, 175]
    assert summary["inside_volume"] == pytest.approx(12e6, rel=0.005)
    part = inspect(field, "--engine", "unity", "--bounds=-4.5,1.25,0,-3.5,2,1")["summary"]
    assert part["inside_volume"] == pytest.approx(0.25 ** 3, rel=0.25)


@pytest.mark.parametrize("out", ["folder", "one.vdb", "one.npy"])
def test_verify_names_damaged_files(level, tmp_path, out):
    field = bake(level, tmp_path / out, "--chunk-size", 32)
    files = sorted(field.glob("*.raw"))[:2] if field.is_dir() else [field]
    content = bytearray(files[0].read_bytes())
    content[-9] ^= 1
    files[0].write_bytes(content)
    for missing in files[1:]:
        missing.unlink()
    problems = inspect(field, "--verify", status=1)["verify"]["problems"]
    assert len(problems) == len(files)
    assert all(any(file.name in problem for problem in problems) for file in files)


@pytest.mark.parametrize("edited", [
    SLAB, SLAB + CRATE.replace("4.25", "4.26"), SLAB + CRATE + box((1, 1.5, 1), (1.1, 1.6, 1.1))])
def test_against_notices_a_small_edit(level, tmp_path, edited):
    field, other = bake(level, tmp_path / "field", "--band", 3), write(tmp_path / "edited.obj", edited)
    assert inspect(field, "--against", other, "--samples", 2000, status=1)["against"]["largest_at"][1] > 1.2
    inspect(field, "--against", other, "--samples", 2000, "--tolerance", 0.2, "--bounds=0,0,0,6,1.3,2")


def test_against_uses_the_recorded_options_and_allows_for_buried_faces(tmp_path):
    mesh = write(tmp_path / "tiles.obj", box((0, 0, 0), (1, 1, 1)) + box((1, 0, 0), (2, 1, 1), "b") + CRATE)
    field = bake(mesh, tmp_path / "field", "--exclude", "crate", "--scale", 2, "--up", "z")
    assert inspect(field, "--against", mesh, "--samples", 5000)["against"]["under_buried_faces"] > 0
    assert "records" in run("sdf-inspect", field, "--against", mesh, "--scale", 3, status=2).stderr


def test_against_notices_wrong_signs(tmp_path):
    field = bake(write(tmp_path / "room.obj", box((0, 0, 0), (6, 1, 2), inward=True)), tmp_path / "field")
    found = inspect(field, "--against", write(tmp_path / "slab.obj", SLAB), "--samples", 5000, status=1)["against"]
    assert found["over_tolerance"] == 0
    assert found["solid_read_as_air"] == found["solid_judged"] > 0


def test_diff_counts_what_numpy_counts(level, tmp_path):
    options = ["--bounds=-2,-1,-1,7,3,3", "--band", 3]
    before = bake(level, tmp_path / "a.npy", *options)
    moved = write(tmp_path / "moved.obj", SLAB + box((-1.3, 1.5, 0.5), (-1, 1.8, 0.8)))
    after = bake(moved, tmp_path / "b.npy", *options)
    a, b = np.load(before), np.load(after)
    found = inspect(before, "--diff", after, "--tolerance", 0.01, status=1)["diff"]
    differs = np.abs(b - a) > 0.01
    assert found["differing"] == differs.sum()
    assert found["became_solid"] == (differs & (b < 0) & (a >= 0)).sum() > 0
    assert found["largest"] == pytest.approx(np.abs(b - a).max())
    assert found["mean"] == pytest.approx(np.abs(b - a).mean(), rel=1e-4)
    assert sorted(round(region["largest_at"][0]) for region in found["regions"]) == [-1, 4]
    inspect(before, "--diff", after, "--tolerance", 1)


def test_diff_across_bounds_bands_and_voxel_sizes(level, tmp_path):
    field = bake(level, tmp_path / "field")
    inspect(field, "--diff", bake(level, tmp_path / "wide", "--padding", 9, "--band", 4), "--tolerance", 0)
    fine = bake(level, tmp_path / "fine", "--voxel-size", 0.02, "--band", 3)
    assert 0 < inspect(fine, "--diff", field)["diff"]["largest"] < 0.018
    inspect(fine, "--diff", bake(level, tmp_path / "bare", "--exclude", "crate", "--padding", 20), status=1)
    half = bake(level, tmp_path / "half", "--bounds=-1,-1,-1,3,2,3")
    found = inspect(field, "--diff", half, status=1)["diff"]
    assert found["differing"] == 0 and found["unmatched_solid"] > 0
    inspect(field, "--diff", half, "--bounds=0,0,0,3,1,2")


@pytest.mark.parametrize("name, options, volume", [
    ("s.obj", [], 12), ("s.ply", ["--bounds=-1,-1,-1,2.97,1.2,3"], 6)])
def test_the_surface_is_closed_and_faces_the_air(level, tmp_path, name, options, volume):
    inspect(bake(level, tmp_path / "field", "--band", 3), "--surface", tmp_path / name, *options)
    mesh = inspect(tmp_path / name)["mesh"]
    assert (mesh["boundary_edges"], mesh["inward_parts"], mesh["flipped_faces"]) == (0, 0, 0)
    assert mesh["bounds"]["min"] == pytest.approx([0, 0, 0], abs=1e-3)
    again = inspect(bake(tmp_path / name, tmp_path / "again"))["summary"]
    assert again["inside_volume"] == pytest.approx(volume, rel=0.03)


def test_a_slice_shows_solids_where_they_are(level, tmp_path):
    picture = tmp_path / "slice.png"
    field = bake(level, tmp_path / "field")
    inspect(field, "--slice", "z=0.6", "--bounds=0,-0.25,0,6,2,2", "--size", 120, "-o", picture)
    pixels = read_picture(picture)

    def is_blue(x, y):
        red, _, blue = pixels[32 + int((2 - y) * 20), 84 + int(x * 20)]
        return blue > red

    assert is_blue(3, 0.5) and is_blue(4.12, 1.62)
    assert not is_blue(3, 1.5) and not is_blue(1.88, 1.62)
    sheet = inspect(level, "--slice", "X", "--sheet", 6, "--size", 200, "-o", picture)["picture"]["slices"]
    assert np.diff([plane["position"] for plane in sheet]) == pytest.approx([1.04] * 5, abs=0.11)


def test_scenes_and_other_programs_volumes(tmp_path):
    scene = write(tmp_path / "ball.json", json.dumps({"shape": {"type": "sphere", "radius": 1}}))
    assert inspect(scene)["summary"]["inside_volume"] == pytest.approx(4 * math.pi / 3, rel=1e-3)
    pyopenvdb.write(str(tmp_path / "ball.vdb"), pyopenvdb.createLevelSetSphere(1, voxelSize=0.05))
    report = inspect(tmp_path / "ball.vdb", "--verify", "--diff", scene)
    assert report["kind"] == "volume" and report["diff"]["largest"] < 1e-5
    flat = ROOT / "docs" / "examples" / "merge.json"
    assert inspect(flat)["summary"]["inside_area"] > 0
    inspect(flat, "--slice", "z", "--size", 64, "-o", tmp_path / "flat.png")


def test_health_counts_each_fault(tmp_path):
    holed = box((0, 0, 0), (1, 1, 1), "holed").rsplit("f", 1)[0]
    flipped = box((2, 0, 0), (3, 1, 1), "flipped").replace("f -8 -4 -2 -6", "f -6 -2 -4 -8")
    doubled = box((4, 0, 0), (5, 1, 1), "doubled") + "f -8 -4 -2 -6\nf -1 -1 -2\n"
    text = holed + flipped + doubled + box((6, 0, 0), (6.02, 1, 1), "pane") + box((7, 0, 0), (8, 1, 1), "room", True)
    (tmp_path / "faults.obj").write_bytes(text.encode() + b'o Spawn "\xff\nv 0 0 0\n')
    mesh = inspect(tmp_path / "faults.obj")["mesh"]
    counts = dict(parts=5, open_parts=1, inward_parts=1, holes=1, boundary_edges=4, flipped_faces=2, doubled_faces=2,
                  collapsed_faces=1, suggested_voxel_size=2 ** -7)
    assert {name: mesh[name] for name in counts} == counts
    assert (mesh["largest_holes"][0]["object"], mesh["largest_holes"][0]["perimeter"]) == ("holed", 4)
    wall = mesh["thinnest_walls"][0]
    assert (wall["object"], wall["thickness"]) == ("pane", pytest.approx(0.02))
    assert mesh["objects"][-1]["name"] == 'Spawn "\ufffd'


@pytest.mark.parametrize("words, cause", [
    ("--slice y=1", "-o FILE.png"), ("--slice w=1 -o a.png", "y=1.5"), ("--slice y=nan -o a.png", "misses"),
    ("--slice y=9 -o a.png", "runs from"), ("--slice y -o a.jpg", ".png"), ("--verify", "is a mesh"),
    ("--surface level.obj", "also an input"), ("--surface a.fbx", ".obj or .ply"), ("--tolerance 1", "--diff"),
    ("--diff level.obj --tolerance nan", "zero or more")])
def test_wrong_usage_names_the_way_out(level, words, cause):
    assert cause in run("sdf-inspect", level, *words.split(), status=2, cwd=level.parent).stderr


def test_the_recipes_of_the_manual_run(tmp_path):
    shutil.copy(ROOT / "docs" / "examples" / "level.gltf", tmp_path)
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "inspect.md").read_text(), re.DOTALL))
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, capture_output=True, text=True, check=False,
                          env={**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"})
    assert done.returncode == 0, done.stdout + done.stderr
    assert "status 1: the bakes differ" in done.stdout
    assert all((tmp_path / name).exists() for name in ("changes.png", "sheet.png", "surface.obj"))
