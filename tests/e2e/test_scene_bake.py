"""Baking scenes to volumes and to distance textures."""
import json

import numpy as np
import pytest
from kiln import box, run, validated
from scenes import in_scratch, read_png, write_scene  # noqa: F401

DISC = {"type": "circle", "radius": 2, "move": [5, -1]}


def bake(source, output, *options):
    return json.loads(run("sdf-bake", source, "-o", output, "--json", *options).stdout)


def manifest_of(name):
    with open(f"{name}.json") as file:
        return json.load(file)


def volume(source, *options):
    """The samples, and their x, y and z."""
    bake(source, "v.npy", *options)
    manifest = manifest_of("v.npy")
    values = np.load("v.npy")
    return values, [start + manifest["voxel_size"] * index
                    for start, index in zip(manifest["origin"], np.indices(values.shape)[::-1])]


def texture(source, name, *options):
    """The distances in world units, the texels' x and y, and the manifest."""
    bake(source, name, *options)
    manifest = validated(manifest_of(name), "texture")
    if name.endswith(".npy"):
        values = np.load(name)
    else:
        values = (1 - read_png(name)[..., 0] / manifest["zero_level"]) * manifest["spread"] * manifest["voxel_size"]
    assert list(values.shape[::-1]) == manifest["dimensions"]
    rows, columns = np.indices(values.shape) * manifest["voxel_size"]
    return values, manifest["origin"][0] + columns, manifest["origin"][1] + rows[::-1], manifest


def test_a_scene_bakes_to_its_exact_distances_at_the_time_asked():
    ring = {"type": "torus", "radius": {"from": 1, "to": 3}, "tube_radius": 0.5, "move": [1, 2, 3]}
    values, (x, y, z) = volume(write_scene(ring, duration=2), "--time", 1, "--resolution", 40)
    assert values.shape[0] == 49
    assert np.abs(values - (np.hypot(np.hypot(x - 1, z - 3) - 2, y - 2) - 0.5)).max() < 1e-6


def test_an_endless_scene_fills_its_bounds_and_stays_solid_beyond_them():
    scene = write_scene({"type": "plane"}, bounds={"min": [0, -1, 0], "max": [4, 1, 2]})
    values, (_, y, _) = volume(scene, "--resolution", 16)
    assert values.shape == (9, 9, 17) and (values == y).all()
    assert json.loads(run("sdf-query", "point", "v.npy", 9, 0, 1, "--json").stdout)["lower"] <= 0


@pytest.mark.parametrize("kind", ["cube.obj", "dense", "band.vdb", "foreign.vdb"])
def test_a_blend_shows_no_trace_of_a_volumes_box(kind, tmp_path):
    (tmp_path / "cube.obj").write_text(box((-1, -1, -1), (1, 1, 1)))
    if kind != "cube.obj":
        bake("cube.obj", kind, "--resolution", 64)
    if kind == "foreign.vdb":
        (tmp_path / "foreign.vdb.json").unlink()

    def blended(cube):
        shapes = [{**cube, "turn": [0, 30, 0]}, {"type": "sphere", "radius": 0.7, "move": [2, 0.5, 0]}]
        return volume(write_scene({"type": "union", "smooth": 1.5, "shapes": shapes}),
                      "--bounds=-3,-3,-3,4,3,3", "--voxel-size", 0.11)[0]
    stored = {"type": "mesh", "resolution": 64} if kind == "cube.obj" else {"type": "volume"}
    excess = (blended({**stored, "file": kind}) - blended({"type": "box", "size": 2})) * 32  # In voxels.
    assert -1.25 < excess.min() and excess.max() < 0.75


def test_chunks_are_reused_until_the_scene_or_its_files_change(tmp_path):
    scene = write_scene({"type": "mesh", "file": "cube.obj", "resolution": 16})
    options = ["--voxel-size", 0.25, "--bounds=-2,-2,-2,2,2,2"]
    for top, baked in (1, True), (1, False), (1.5, True):
        (tmp_path / "cube.obj").write_text(box((-1, -1, -1), (1, top, 1)))
        assert (bake(scene, "out", *options)["chunks"]["baked"] > 0) == baked


@pytest.mark.parametrize("name, options, step", [
    ("t.png", [], 1 / 255), ("t.png", ["--precision", "u16", "--spread", 20], 1 / 65535), ("t.npy", [], 0)])
def test_a_texture_decodes_by_its_manifest(name, options, step):
    values, x, y, manifest = texture(write_scene(DISC), name, "--resolution", 50, *options)
    limit = manifest.get("spread", 1e9) * 4 / 50
    assert np.abs(values - np.clip(np.hypot(x - 5, y + 1) - 2, -limit, limit)).max() <= limit * step + 1e-6
    assert values.shape[0] == 50 + 2 * manifest.get("spread", 8)


def test_a_baked_png_reads_back_and_a_mask_keeps_its_pixels(tmp_path):
    scene = write_scene({"type": "circle", "radius": 20, "move": [-6, 3]}, bounds={"min": [-40, -32], "max": [40, 32]})
    bake(scene, "t.png", "--voxel-size", 2)
    assert float(run("sdf-query", "point", "t.png", 94, 3, 0).stdout.split()[0]) == pytest.approx(80, abs=0.1)

    bake(scene, "mask.png", "--voxel-size", 1, "--spread", 1)
    (tmp_path / "mask.png.json").unlink()
    values, x, y, _ = texture("mask.png", "t.npy")
    assert values.shape == (64, 80)
    assert np.abs(values - (np.hypot(x + 6, y - 3) - 20)).max() < 0.03


def test_a_texture_replaces_only_a_texture(tmp_path):
    scene = write_scene(DISC)
    (tmp_path / "art.png").write_text("someone's work")
    assert "not a baked texture" in run("sdf-bake", scene, "-o", "art.png", status=3).stderr
    assert (tmp_path / "art.png").read_text() == "someone's work"
    for _ in range(2):
        bake(scene, "t.png")
    assert "both an input" in run("sdf-bake", "t.png", "-o", "t.png", status=3).stderr


@pytest.mark.parametrize("shape, words, message", [
    (DISC, ["-o", "x.vdb"], "extrude"), (DISC, ["-o", "x.png", "--band", "3"], "--spread"),
    ({"type": "plane"}, ["-o", "x.png"], "sdf-raymarch"), ({"type": "plane"}, ["-o", "x", "--flip"], "for meshes")])
def test_options_that_do_not_apply_are_refused(shape, words, message):
    assert message in run("sdf-bake", write_scene(shape), *words, status=2).stderr
