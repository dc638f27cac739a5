"""sdf-bake's options, and its raw, NumPy and VDB output."""
import json
import os
import pty
import re
import resource
import shutil
import subprocess

import numpy as np
import pyopenvdb
import pytest

from baked import BOXES, GRID, Bake, bake, box_distances, files_of, write_boxes
from kiln import BIN, ROOT, box, faulted, run, validated

FORMS = ["out", "out --band 3", "out --band 2 --compress zstd", "out --compress zstd", "out --format npy --band 3",
         "out --format vdb", "out.vdb", "out.vdb --band 5", "out.npy", "out.npy --band 3", "out.raw"]
FROZEN = ROOT / "tests" / "formats" / "version1"


def baked_as(form, source, folder, *options):
    name, *own = form.split()
    bake(source, folder / name, *own, *options)
    return Bake(folder / name)


def check_level_sets(result):
    """OpenVDB's checkLevelSet, checks 1 to 8."""
    files = sorted(result.folder.glob("*.vdb"))
    assert files
    subprocess.run([BIN.parent / "testbin" / "check_level_set", *files], check=True)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_holds_the_exact_field(mesh, tmp_path, form):
    result = baked_as(form, mesh, tmp_path, *GRID)
    assert np.allclose(result.origin, result.positions()[0, 0, 0])
    assert np.abs(result.distances() - result.limited(box_distances(result.positions()))).max() < 1e-4
    assert result.coarse == (result.band > 0)
    if result.coarse:
        assert np.abs(result.distances(coarse=True) - np.abs(box_distances(result.positions(coarse=True)))).max() < 1e-4


@pytest.mark.parametrize("form", ["out", "out --band 3", "out --format vdb", "out.vdb", "out.nvdb", "out.npy --band 3"])
def test_bytes_do_not_depend_on_threads_paths_or_instructions(mesh, tmp_path, form, monkeypatch):
    name, *options = form.split()
    bake(mesh, tmp_path / "a" / name, "--resolution", 140, *options)
    monkeypatch.setenv("SDFKILN_SIMD", "scalar")
    monkeypatch.setenv("MALLOC_PERTURB_", "85")
    renamed = shutil.copy(mesh, tmp_path / "renamed.obj")
    bake(renamed, tmp_path / "b" / name, "--resolution", 140, "--threads", 1, *options)
    assert files_of(tmp_path / "a" / name) == files_of(tmp_path / "b" / name)


def test_samples_do_not_depend_on_chunks_or_bounds(mesh, tmp_path):
    whole = baked_as("whole.npy", mesh, tmp_path, "--voxel-size", 0.1)
    for form in ["a --chunk-size 8", "b --chunk-size 24 --band 3", "c.vdb", "d.raw --chunk-size 8"]:
        part = baked_as(form, mesh, tmp_path, "--voxel-size", 0.1, "--bounds=-0.8,0.1,-0.95,2.4,0.8,1.6")
        assert (part.first_sample, part.dimensions) == ([-8, 1, -10], [33, 8, 27])
        x, y, z = part.first - whole.first
        assert np.array_equal(part.distances(), part.limited(whole.distances()[z:z + 27, y:y + 8, x:x + 33]))


def test_a_long_texture_is_written_in_several_runs(tmp_path):
    boxes = [((0.1, 0.2, 0.3), (1400.4, 3.5, 130.6))]
    result = baked_as("out.npy", write_boxes(tmp_path / "bar.obj", boxes), tmp_path, "--voxel-size", 1, "--padding", 1)
    assert np.abs(result.distances() - box_distances(result.positions(), boxes)).max() < 1e-3


@pytest.mark.parametrize("form", ["out.vdb", "out --format vdb --chunk-size 160"])
@pytest.mark.parametrize("case", ["closed", "half", "open", "cut", "far", "unsigned"])
def test_openvdb_accepts_the_level_set(tmp_path, form, case):
    # Large enough for a whole inside node of 128 voxels.
    shift = 40.0 if case == "far" else 0.0
    text = box((shift - 0.103, -0.104, -0.105), (shift + 1.406, 1.407, 1.408))
    mesh = tmp_path / "mesh.obj"
    mesh.write_text(text[:text.rindex("f ")] if case == "open" else text)
    options = ["--voxel-size", 0.01] + {"cut": ["--bounds=-0.2,-0.2,0.33,0.77,1.5,0.61"],
                                        "unsigned": ["--sign", "unsigned"]}.get(case, [])
    result = baked_as(form, mesh, tmp_path, *options, "--precision", "f16" if case == "half" else "f32")
    check_level_sets(result)
    expected = baked_as("expected.npy --band 3", mesh, tmp_path, *options).distances()
    assert (expected.min() < 0) == (case != "unsigned")
    assert np.abs(result.distances() - expected).max() <= (4e-5 if case == "half" else 0)


def test_openvdb_tools_read_a_vdb(mesh, tmp_path):
    result = baked_as("out.vdb", mesh, tmp_path, *GRID)
    grid = pyopenvdb.readAll(str(result.path))[0][0]
    assert (grid.name, grid.gridClass) == ("surface", "level set")
    assert grid.transform.indexToWorld((1, 2, -4)) == (0.1, 0.2, -0.4)
    assert grid.activeVoxelCount() == grid["file_voxel_count"] == (np.abs(result.distances()) < result.band_limit).sum()
    assert grid.evalActiveVoxelBoundingBox() == (grid["file_bbox_min"], grid["file_bbox_max"])
    assert "class: level set" in subprocess.check_output(["vdb_print", "-l", result.path], text=True)
    subprocess.run(["vdb_render", result.path, tmp_path / "out.ppm", "-res", "32x32", "-translate", "0.5,1,12"],
                   check=True)
    pixels = np.frombuffer((tmp_path / "out.ppm").read_bytes()[-3 * 32 * 32:], np.uint8).reshape(32, 32, 3)
    assert pixels[16, 16].min() > 200 and pixels[0, 0].max() == 0


@pytest.mark.parametrize("name", ["dense", "banded", "single.npy", "single.vdb"])
def test_format_version_1_still_opens(tmp_path, name):
    bake(FROZEN / name, tmp_path / "out.npy")
    result = Bake(tmp_path / "out.npy")
    boxes = [((0.13, 0.24, -0.35), (0.61, 0.52, 0.13))]
    assert np.abs(result.distances() - result.limited(box_distances(result.positions(), boxes))).max() < 2e-3
    if result.coarse:
        assert np.allclose(result.distances(True), np.abs(box_distances(result.positions(True), boxes)), atol=1e-4)


def test_the_summary_and_the_default_grid(mesh, tmp_path):
    summary = bake(mesh, tmp_path / "out")
    assert summary["mesh"] == {"triangles": 24, "min": list(BOXES[0][0]), "max": [2.87, 2.13, 2.22]}
    assert (summary["grid"]["voxel_size"], summary["found"]["parts"], summary["warnings"]) == (1 / 64, 2, [])
    assert summary["chunks"]["baked"] == summary["chunks"]["total"] == len(list(tmp_path.glob("out/chunk_*")))
    assert summary["bytes"] == sum(len(data) for name, data in files_of(tmp_path / "out").items() if "json" not in name)
    assert str(tmp_path) not in (tmp_path / "out" / "manifest.json").read_text()


@pytest.mark.parametrize("form", ["out", "out --band 3", "out.vdb", "out --format nvdb", "out.asset --precision u8"])
def test_a_dry_run_foresees_the_size_and_writes_nothing(mesh, tmp_path, form):
    name, *options = form.split()
    estimate = bake(mesh, tmp_path / name, "--dry-run", *options)["estimate"]["disk_bytes"]
    assert list(tmp_path.iterdir()) == [mesh]
    assert 0.75 < estimate / bake(mesh, tmp_path / name, *options)["bytes"] < 2


def test_strict_turns_a_warning_into_a_failure(mesh, tmp_path):
    words = ["sdf-bake", mesh, "-o", tmp_path / "out", *GRID, "--exclude", os.fsdecode(b"Bush\"\xff")]
    done = run(*words, "--strict", "--json", status=1, errors="replace")
    assert "Bush" in validated(json.loads(done.stdout), "bake-summary")["warnings"][0]
    assert list(tmp_path.iterdir()) == [mesh]
    assert "Bush" in run(*words, errors="replace").stderr
    assert Bake(tmp_path / "out").source["exclude"] == ["Bush\"\ufffd"]


def test_a_tangle_too_dense_to_cut_gets_a_warning(tmp_path):
    ends = np.random.default_rng(1).uniform(0, 1, (3000, 2, 3)) * (0.1, 1, 1) + [(0, 0, 0), (0.9, 0, 0)]
    needles = [f"v {a[0]} {a[1]} {a[2]}\nv {a[0]} {a[1] + 1e-3} {a[2]}\nv {b[0]} {b[1]} {b[2]}\nf -3 -2 -1\n"
               for a, b in ends]
    (tmp_path / "hay.obj").write_text("".join(needles) + "".join(box((i, 0, 0), (i + 1e-3, 1, 1)) for i in (0.3, 0.6)))
    words = [tmp_path / "hay.obj", tmp_path / "out", "--resolution", 16]
    run("sdf-bake", words[0], "-o", *words[1:], "--strict", status=1)
    assert not words[1].exists()
    for summary in bake(*words), bake(*words):
        assert f"{summary['found']['uncut_faces']} faces lie in too dense a tangle" in summary["warnings"][0]


def test_the_progress_bar_shows_only_on_a_terminal(mesh, tmp_path):
    assert run("sdf-bake", mesh, "-o", tmp_path / "piped", *GRID).stderr == ""
    terminal, device = pty.openpty()
    # Each write is held up, so that the bake lasts long enough on any machine.
    subprocess.run(faulted("pwrite64:delay_exit=4000", mesh, "-o", tmp_path / "out", *GRID), stderr=device, check=True)
    os.write(device, b"\0")
    shown = b"".join(iter(lambda: os.read(terminal, 1), b"\0")).decode()
    assert re.search(r"baking \[#* *\] +\d+% +\d:\d\d left", shown) and shown.endswith("\r\033[K")


@pytest.mark.skipif("TSAN_OPTIONS" in os.environ, reason="the thread sanitizer multiplies memory")
def test_memory_does_not_grow_with_the_bake(tmp_path):
    mesh = write_boxes(tmp_path / "box.obj", [((0, 0, 0), (1, 1, 1))])
    for name in ["out", "out.npy"]:
        done = subprocess.run(["time", "-f", "%M", BIN / "sdf-bake", mesh, "-o", tmp_path / name, "--resolution", "340",
                               "--threads", "2", "--device", "cpu", "--json"], capture_output=True, check=True)
        assert int(done.stderr) * 1024 < json.loads(done.stdout)["bytes"] / 2


def test_an_nvdb_too_large_for_the_memory_is_refused_with_a_way_out(mesh, tmp_path):
    words = ["sdf-bake", mesh, "-o", tmp_path / "out.nvdb", "--memory", "100M"]
    message = run(*words, "--voxel-size", 0.002, status=3).stderr
    assert "of memory" in message
    run(*words, "--voxel-size", re.search(r"--voxel-size ([\d.]+)", message)[1])


@pytest.mark.parametrize("form", ["out", "out.npy", "out.vdb", "out --format vdb"])
def test_a_write_error_leaves_the_earlier_bake(mesh, tmp_path, form):
    name, *options = form.split()
    before = baked_as(form, mesh, tmp_path, *GRID).distances()
    done = run("sdf-bake", mesh, "-o", tmp_path / name, *options, status=4,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000)))
    assert "cannot write: File too large" in done.stderr
    assert np.array_equal(Bake(tmp_path / name).distances(), before)


@pytest.mark.parametrize("words, status, cause", [
    ("out --voxel-size 1e-9", 3, "use --voxel-size"),
    ("out --voxel-size 1e-4", 3, "chunks"),
    ("out --voxel-size nan", 2, "above zero"),
    ("out --chunk-size 20", 2, "multiple of 8"),
    ("out --bounds=1,0,0,0,1,1", 2, "least corner"),
    ("out --shard 2/2", 2, "I/N"),
    ("out.npy --shard 0/2", 2, "folders"),
    ("out.npy --format vdb", 2, "one npy volume"),
    ("out.vdb --band 0", 2, "needs a band"),
    ("out.vdb --precision u8", 2, "f32 or f16"),
    ("out.npy --compress zstd", 2, "raw chunks"),
    ("out --precision f16 --scale 1e5", 3, "f16 ends at"),
    ("boxes.obj", 3, "both an input and the output"),
    ("boxes.obj/out", 4, "boxes.obj"),
])
def test_wrong_requests_are_refused(mesh, tmp_path, words, status, cause):
    assert cause in run("sdf-bake", mesh.name, "-o", *words.split(), status=status, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == [mesh]
