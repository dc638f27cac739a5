"""Incremental bakes, interrupted bakes, shards, and what must never be overwritten."""
import glob
import json
import os
import random
import re
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
import yaml

from baked import BOXES, GRID, Bake, bake, files_of, write_boxes
from kiln import BIN, ROOT, box, faulted, run

WORKFLOW = ROOT / "docs" / "examples" / "pipeline" / "bake-level.yml"
MOVED = [BOXES[0], ((2.04, 0.53, -0.43), (2.87, 1.14, 0.36))]
SMALL = ["--voxel-size", 0.25, "--chunk-size", 16, "--band", 2, "--padding", 1, "--threads", 1]


def clean_bake(mesh, name, *options):
    """The files of a bake into a new place."""
    folder = mesh.parent / "clean"
    shutil.rmtree(folder, ignore_errors=True)
    bake(mesh, folder / name, *options)
    return files_of(folder / name)


@pytest.mark.parametrize("options", ["--band 3", "", "--format vdb", "--band 2 --engine unity --compress zstd",
                                     "--format ktx2 --precision u16 --gradient"])
def test_any_edit_gives_the_bytes_of_a_clean_bake(tmp_path, options):
    chance = random.Random(options)
    options = ["--voxel-size", 0.25, "--chunk-size", 8, *options.split()]
    room = box((-0.3, -0.3, -0.3), (9.1, 3.1, 5.1), "room", inward=True)
    crates = []
    # The edits add, move and remove crates, grow the level, and turn the room solid, which changes distant signs.
    for edit in ["add", "add", "move", "grow", "flip", "remove", "open"]:
        low = np.array([chance.uniform(0, 8), chance.uniform(-1, 2), chance.uniform(0, 4) + 6 * (edit == "grow")])
        crates = crates[:-1] if edit in ("move", "remove") else crates
        crates += [box(low.tolist(), (low + 0.9).tolist())] if edit in ("add", "move", "grow") else []
        room = box((-0.3, -0.3, -0.3), (9.1, 3.1, 5.1), "room") if edit == "flip" else room
        room = room[:room.rindex("f ")] if edit == "open" else room
        mesh = tmp_path / f"{edit}.obj"
        mesh.write_text(room + "".join(crates))
        bake(mesh, tmp_path / "out", *options)
        assert files_of(tmp_path / "out") == clean_bake(mesh, "out", *options), edit


def test_moving_a_crate_rebakes_only_its_neighbourhood(tmp_path):
    floor = ((0, -1, 0), (60, 0, 60))
    crates = [((x + 0.1, 0.6, z + 0.1), (x + 1.1, 1.6, z + 1.1)) for x in range(2, 60, 6) for z in range(2, 60, 6)]
    options = ["--voxel-size", 0.25, "--band", 3, "--chunk-size", 16]
    bake(write_boxes(tmp_path / "a.obj", [floor, *crates]), tmp_path / "out", *options)
    before = {file: file.stat().st_ino for file in tmp_path.glob("out/chunk_*")}
    crates[44] = ((27, 0.6, 26.1), (28, 1.6, 27.1))
    chunks = bake(write_boxes(tmp_path / "b.obj", [floor, *crates[::-1]]), tmp_path / "out", *options)["chunks"]
    assert 0 < chunks["baked"] < 0.05 * chunks["total"]
    assert 0 < sum(file.stat().st_ino != inode for file, inode in before.items()) <= chunks["baked"]


@pytest.mark.parametrize("name", ["out", "out.vdb"])
def test_an_unchanged_level_is_not_even_prepared(mesh, tmp_path, name):
    first = bake(mesh, tmp_path / "a" / name, *GRID)
    cached = shutil.copytree(tmp_path / "a", tmp_path / "cache", copy_function=shutil.copy) / name
    done = run("sdf-bake", shutil.copy(mesh, tmp_path / "copy.obj"), "-o", cached, *GRID, "--json", "--verbose")
    again = json.loads(done.stdout)
    assert "prepare" not in done.stderr
    assert again["chunks"] == {"total": first["chunks"]["total"], "baked": 0, "reused": first["chunks"]["total"]}
    assert (again["found"], again["bytes"]) == (first["found"], first["bytes"])
    assert files_of(cached) == files_of(tmp_path / "a" / name)
    assert bake(mesh, cached, *GRID, "--force")["chunks"] == first["chunks"]
    for change in [["--sign", "unsigned"], ["--flip"], ["--precision", "f16"], ["--band", 4], ["--engine", "godot"]]:
        bake(mesh, cached, *GRID, *change)
        assert files_of(cached) == clean_bake(mesh, name, *GRID, *change)


@pytest.mark.parametrize("source", ["mesh.gltf", "scene.json"])
def test_an_edit_of_only_a_buffer_file_is_noticed(tmp_path, source):
    (tmp_path / "scene.json").write_text(json.dumps({"shape": {"type": "mesh", "file": "mesh.gltf", "resolution": 16}}))
    (tmp_path / "mesh.gltf").write_text(json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "buffers": [{"uri": "mesh.bin", "byteLength": 36}], "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}]}))
    for x in [0.2, 0.7]:
        np.array([0, 0, 0, 1, 1, 0, x, 0, 1], "<f4").tofile(tmp_path / "mesh.bin")
        assert bake(tmp_path / source, tmp_path / "out", "--voxel-size", 0.1)["chunks"]["reused"] == 0


@pytest.mark.parametrize("victim", ["chunk_0_0_0.raw", "coarse_0_0_0.raw", "index.bin", "manifest.json"])
@pytest.mark.parametrize("harm", ["change", "cut", "remove"])
def test_damage_is_named_by_readers_and_mended_by_the_next_bake(mesh, tmp_path, victim, harm):
    bake(mesh, tmp_path / "out", *GRID, "--band", 3)
    whole = files_of(tmp_path / "out")
    data = whole[victim]
    changed = data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]
    (tmp_path / "out" / victim).write_bytes(data[:-40] if harm == "cut" else changed)
    if harm == "remove":
        (tmp_path / "out" / victim).unlink()
    assert victim in run("sdf-bake", tmp_path / "out", "-o", tmp_path / "out.vdb", status=3).stderr
    baked = bake(mesh, tmp_path / "out", *GRID, "--band", 3)["chunks"]["baked"]
    assert files_of(tmp_path / "out") == whole and (baked == 1 or not victim.endswith(".raw"))


@pytest.mark.parametrize("name, first, fault", [("out", False, "signal=KILL"), ("out", False, "error=ENOSPC"),
                                                ("out", True, "signal=KILL"), ("out.npy", False, "signal=KILL")])
def test_a_fault_at_any_step_leaves_one_whole_bake(mesh, tmp_path, name, first, fault):
    def field():
        """As the tools read it, following a journal."""
        for file in tmp_path.glob("view.*"):
            file.unlink()
        done = subprocess.run([BIN / "sdf-bake", output, "-o", tmp_path / "view.raw"], capture_output=True)
        return done.returncode == 0 and files_of(tmp_path / "view.raw")

    output = tmp_path / "work" / name
    edited = write_boxes(tmp_path / "edited.obj", [((0.6, 0.6, 0.6), (4.6, 1.2, 1.3))])
    mesh = write_boxes(mesh, [((-1.3, 0.6, 0.6), (1.6, 1.2, 1.3))])
    bake(edited, output, *SMALL)
    new, new_files = field(), files_of(output)
    bake(mesh, output, *SMALL)
    old = False if first else field()
    shutil.move(output.parent, tmp_path / "old")
    outcomes = set()
    for call in ["mkdir", "pwrite64", "rename", "unlink", "rmdir"]:
        for step in range(1, 200):
            shutil.rmtree(output.parent, ignore_errors=True)
            if not first:
                shutil.copytree(tmp_path / "old", output.parent)
            done = subprocess.run(faulted(f"?{call},?{call}at:{fault}:when={step}", edited, "-o", output, *SMALL),
                                  capture_output=True)
            if done.returncode == 0:
                assert field() == new
                break
            assert done.returncode == (-signal.SIGKILL if "KILL" in fault else 4), done.stderr
            outcomes.add([old, new].index(field()))
            run("sdf-bake", edited, "-o", output, *SMALL)
            assert files_of(output) == new_files, (call, step)
    assert outcomes == {0, 1}


@pytest.mark.parametrize("first", [True, False])
def test_the_next_run_reuses_what_a_killed_one_finished(mesh, tmp_path, first):
    if not first:
        bake(mesh, tmp_path / "out", *GRID, "--precision", "f16")
    for _ in range(2):
        subprocess.run(faulted("pwrite64:signal=KILL:when=21", mesh, "-o", tmp_path / "out", *GRID, "--threads", 1))
    assert bake(mesh, tmp_path / "out", *GRID)["chunks"]["reused"] >= 15
    assert files_of(tmp_path / "out") == clean_bake(mesh, "out", *GRID)


def on_small_disk(folder, size, script):
    """Runs a shell script in `folder`, which only for that script is a disk of `size`."""
    folder.mkdir()
    start = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    mount = f'mount -t tmpfs -o size={size} none "$0"; cd "$0"; '
    if subprocess.run([*start, mount, folder]).returncode != 0:
        pytest.skip("this user may not mount a small disk")
    environment = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"}
    return subprocess.run([*start, mount + script, folder], env=environment, capture_output=True, text=True)


def test_a_full_disk_leaves_the_earlier_bake(mesh, tmp_path):
    moved = write_boxes(tmp_path / "moved.obj", [((-1.0, -0.5, -0.7), (1.6, 2.1, 2.2)), MOVED[1]])
    done = on_small_disk(tmp_path / "disk", "5m", """
        sdf-bake ../boxes.obj -o out --voxel-size 0.05; head -c 3000000 /dev/zero >ballast
        sdf-bake ../moved.obj -o out --voxel-size 0.05 || echo "status $?"
        cp -r out ../after_failure; rm ballast
        sdf-bake ../moved.obj -o out --voxel-size 0.05; cp -r out ../after_success""")
    assert done.returncode == 0 and "status 4" in done.stdout and "No space left" in done.stderr, done
    shutil.rmtree(tmp_path / "after_failure" / ".sdfkiln-staging")
    assert files_of(tmp_path / "after_failure") == clean_bake(mesh, "out", "--voxel-size", 0.05)
    assert files_of(tmp_path / "after_success") == clean_bake(moved, "out", "--voxel-size", 0.05)


@pytest.mark.parametrize("form", ["out", "out --band 3", "out.vdb", "out.npy", "out --format vdb --chunk-size 16"])
def test_a_job_too_large_for_the_disk_names_a_voxel_size_that_fits(mesh, tmp_path, form):
    done = on_small_disk(tmp_path / "disk", "12m", f"""
        sdf-bake ../boxes.obj -o {form} --voxel-size 0.002 2>../message || ls -A >../left
        sdf-bake ../boxes.obj -o {form} --json $(grep -o -e '--voxel-size [0-9.]*' ../message)""")
    assert re.search(r"needs about .* of disk, and there is room for", (tmp_path / "message").read_text())
    assert (tmp_path / "left").read_text() == "" and done.returncode == 0, done
    assert json.loads(done.stdout)["bytes"] > 2e6


@pytest.mark.parametrize("name", ["out", "out.npy"])
def test_two_bakes_cannot_mix(mesh, tmp_path, name):
    output = tmp_path / "work" / name
    with subprocess.Popen(faulted("pwrite64:signal=STOP:when=3", mesh, "-o", output, *SMALL),
                          start_new_session=True) as paused:
        try:
            # Unlike Path.glob, this allows for a folder that the bake removes meanwhile.
            while not any(glob.glob(staged, root_dir=tmp_path) for staged in ["work/.*/files/*", "work/out/*.raw"]):
                assert paused.poll() is None
                time.sleep(0.01)
            other = write_boxes(tmp_path / "moved.obj", MOVED)
            assert "another sdf-bake" in run("sdf-bake", other, "-o", output, *SMALL, status=3).stderr
        finally:
            while paused.poll() is None:
                os.killpg(paused.pid, signal.SIGCONT)
                time.sleep(0.01)
    assert paused.returncode == 0 and files_of(output) == clean_bake(mesh, name, *SMALL)


def test_files_that_we_did_not_write_survive(mesh, tmp_path):
    bake(mesh, tmp_path / "out", *GRID)
    foreign = {name: b"mine" for name in ["chunk_0_0_0.raw.meta", "chunk_0_0_0.npy", "chunk_9_9_9.raw", "notes.txt"]}
    for name, data in foreign.items():
        (tmp_path / "out" / name).write_bytes(data)
    bake(mesh, tmp_path / "out", "--voxel-size", 0.2, "--format", "dds")
    assert files_of(tmp_path / "out") == foreign | clean_bake(mesh, "out", "--voxel-size", 0.2, "--format", "dds")


@pytest.mark.parametrize("output, foreign", [("out", "out/notes.txt"), ("out", "out/manifest.json"), ("out", "out"),
                                             ("out", "out/index.bin"), ("x.vdb", "x.vdb"), ("x.npy", "x.npy.json")])
def test_what_is_not_our_bake_is_never_overwritten(mesh, tmp_path, output, foreign):
    (tmp_path / foreign).parent.mkdir(exist_ok=True)
    (tmp_path / foreign).write_text("{}")
    before = sorted(tmp_path.rglob("*"))
    run("sdf-bake", mesh, "-o", tmp_path / output, "--force", status=3)
    assert sorted(tmp_path.rglob("*")) == before and (tmp_path / foreign).read_text() == "{}"


@pytest.mark.parametrize("key, value, cause", [
    ("files", [{"name": "../boxes.obj", "size": 1, "checksum": "0"}], "not in the manifest's folder"),
    ("format_version", 2, "update sdfkiln"),
    ("chunk_size", 8, "index.bin"),
    ("dimensions", [9e99, 2, 2], "dimensions")])
def test_an_edited_manifest_is_refused(mesh, tmp_path, key, value, cause):
    bake(mesh, tmp_path / "out", *GRID)
    manifest = tmp_path / "out" / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {key: value}))
    assert cause in run("sdf-bake", tmp_path / "out", "-o", tmp_path / "out.npy", status=3).stderr
    run("sdf-bake", mesh, "-o", tmp_path / "out", *GRID, status=3 if key == "format_version" else 0)
    assert mesh.exists()


def test_a_manifest_saved_by_windows_still_counts(mesh, tmp_path):
    bake(mesh, tmp_path / "out", *GRID)
    manifest = tmp_path / "out" / "manifest.json"
    manifest.write_text(manifest.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert bake(mesh, tmp_path / "out", *GRID)["chunks"]["baked"] == 0


@pytest.mark.parametrize("count, options",
                         [(3, "--band 3"), (2, "--format vdb --engine unity"), (7, "--chunk-size 64")])
def test_merged_shards_are_the_single_bake(mesh, tmp_path, count, options):
    options = ["--voxel-size", 0.1, *options.split(), *([] if "--chunk-size" in options else ["--chunk-size", 8])]
    shards = [tmp_path / f"shard{i}" for i in range(count)]
    chunks = [bake(mesh, shard, *options, "--shard", f"{i}/{count}")["chunks"] for i, shard in enumerate(shards)]
    assert sum(shard["baked"] for shard in chunks) == chunks[0]["total"] > max(shard["baked"] for shard in chunks)
    assert Bake(shards[1]).shard == {"index": 1, "count": count}
    assert bake(mesh, shards[1], *options, "--shard", f"1/{count}")["chunks"]["reused"] == chunks[1]["baked"]
    bake(write_boxes(tmp_path / "moved.obj", MOVED), tmp_path / "out", *options)
    bake(shards[0], tmp_path / "out", *shards[:0:-1], "--merge")
    assert files_of(tmp_path / "out") == clean_bake(mesh, "out", *options)


def test_shards_must_be_complete_and_belong_together(mesh, tmp_path):
    moved = write_boxes(tmp_path / "moved.obj", MOVED)
    for name, source, *options in [("a", mesh, "--shard=0/2"), ("b", mesh, "--shard=1/2"),
                                   ("edit", moved, "--shard=1/2"),
                                   ("sign", mesh, "--shard=1/2", "--sign=winding"), ("third", mesh, "--shard=1/3"),
                                   ("whole", mesh), ("harmed", mesh, "--shard=1/2")]:
        bake(source, tmp_path / name, *GRID, *options)
    max(tmp_path.glob("harmed/chunk_*")).write_text("?")
    for folders, cause in [("a", "1/2 is missing"), ("a a b", "repeats shard 0/2"), ("a edit", "other geometry"),
                           ("a sign", "other geometry"), ("a third", "other geometry"), ("a whole", "not a shard"),
                           ("a harmed", "is damaged")]:
        assert cause in run("sdf-bake", *folders.split(), "--merge", "-o", "out", status=3, cwd=tmp_path).stderr
        assert not (tmp_path / "out" / "manifest.json").exists()
    assert "--merge" in run("sdf-bake", "a", "-o", "a.npy", status=3, cwd=tmp_path).stderr


def test_the_workflow_passes_actionlint():
    installed = BIN.parent / "actionlint"
    if not shutil.which("actionlint") and not installed.exists() and shutil.which("micromamba"):
        subprocess.run(["micromamba", "create", "-qy", "-p", installed, "-c", "conda-forge", "actionlint"], check=True)
    actionlint = shutil.which("actionlint") or shutil.which("actionlint", path=installed / "bin")
    if not actionlint:
        pytest.skip("needs actionlint, or micromamba to install it")
    subprocess.run([actionlint, WORKFLOW], check=True)


def test_the_commands_of_the_workflow_run(tmp_path):
    workflow = yaml.safe_load(WORKFLOW.read_text())
    (tmp_path / "levels").mkdir()
    shutil.copy(ROOT / "docs" / "examples" / "level.gltf", tmp_path / "levels")
    for job, shard in [("shard", 0), ("shard", 1), ("check", 0)]:
        environment = {**workflow["env"], "PATH": f"{BIN}:{os.environ['PATH']}", "SHARD": str(shard), "SHARDS": "2"}
        for step in workflow["jobs"][job]["steps"]:
            if "sdf-" in step.get("run", ""):
                subprocess.run(["bash", "-ec", step["run"]], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "preview.png").exists() and "<testcase" in (tmp_path / "spawns.xml").read_text()
