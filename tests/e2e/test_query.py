"""sdf-query as users call it. The level is a floor slab with a thin wall and a crate, whose distances are known."""
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

from kiln import BIN, ROOT, box, run, validated

BOXES = [((-4, -1, -4), (4, 0, 4)), ((2.01, 0, -4), (2.04, 3, 4)), ((-2.03, 0, -0.52), (-1.06, 1.04, 0.47))]


def distance_to_boxes(points):
    beyond = [np.maximum(np.maximum(low - points, points - high), 0) for low, high in np.array(BOXES)]
    return np.linalg.norm(beyond, axis=-1).min(axis=0)


def lines_of(array):
    return "".join(" ".join(map(repr, row)) + "\n" for row in array.tolist())


def query(*words, **options):
    return run("sdf-query", *words, **options)


def json_lines(schema, *words, **options):
    return [validated(json.loads(line), schema) for line in query(*words, "--json", **options).stdout.splitlines()]


def baked(folder, name, *options):
    (folder / "level.obj").write_text("".join(box(low, high) for low, high in BOXES))
    run("sdf-bake", folder / "level.obj", "-o", folder / name, "--voxel-size", 0.1, "--chunk-size", 16, *options)
    return folder / name


@pytest.fixture(scope="module")
def level(tmp_path_factory):
    return baked(tmp_path_factory.mktemp("dense"), "level")


@pytest.fixture(scope="module")
def banded(tmp_path_factory):
    return baked(tmp_path_factory.mktemp("banded"), "level", "--band", 3)


def test_points_and_rays_from_arguments(level):
    assert query("point", level, "-.5", 0.25, -3).stdout == "0.25 0 1 0\n"
    assert query("ray", level, 0, 2, -3, 0, -5, 0).stdout == "hit 2 0 0 -3 0 1 0\n"
    assert query("ray", level, 0, 2, -3, 0, -1, 0, "--radius", 0.5, "--fields", "t,closest").stdout == "1.5 0 0 -3\n"
    assert query("ray", level, 0, 2, -3, 0, -1, 0, "--max-distance", 1.9).stdout == "miss\n"
    assert "expected x y z" in query("point", level, 1, 2, status=2).stderr


def test_json_in_and_out(level):
    record = validated({"name": "a \"b\"", "position": [0, 0.25, -3]}, "query-record")
    [answer] = json_lines("query-answer", "point", level, stdin=json.dumps(record))
    assert (answer["name"], answer["closest"], answer["estimate"]) == ("a \"b\"", [0, 0, -3], False)
    rays = json_lines("query-answer", "ray", level, stdin="0 1 -3 0 -1 0\n0 1 -3 0 1 0\n")
    assert [(ray["hit"], ray["t"]) for ray in rays] == [(True, 1), (False, None)]


def test_engine_coordinates(level):
    assert query("point", level, 0, -300, 25, "--engine", "unreal").stdout == "25 0 0 1\n"
    assert query("ray", level, 3, 0.5, 0, -1, 0, 0, "--engine", "unity", "--fields", "t").stdout == "0.97\n"


@pytest.mark.parametrize("text", [
    "\ufeffName;X;Y;Z\r\nspot;0;0,25;-3\r\n", "My level\n\nz\tnote\ty\tname\tx\n-3\t\t0.25\tspot\t0\n\t\t\t\t\n",
    "spot 0 0.25 -3", "# x y z name\n0,0.25,-3,spot\n", '"name","x","y","z"\r"spot","0","0.25","-3"\r'])
def test_text_as_people_save_it(level, text):
    assert query("point", level, "--fields", "name,distance", stdin=text).stdout == "spot 0.25\n"


def test_a_bad_record_gives_its_line(level):
    done = query("point", level, stdin="x y z\n" + "0 1 -3\n" * 700000 + "0 one 0\n0 1 0\n", status=3)
    assert "standard input:700002: " in done.stderr and "one" in done.stderr
    assert done.stdout.count("\n") == 700000
    assert "input:1: " in query("point", level, stdin="east up north\n0 1 0\n", status=3).stderr


def test_estimates_are_counted_and_bounded(banded):
    assert "1 of 2 answers are estimates" in query("point", banded, stdin="0 0.1 -3\n0 1 -3\n").stderr
    query("point", banded, 0, 1, -3, "--fail-on", "estimate", status=1)
    points = np.random.default_rng(1).uniform((-9, 0, -9), (9, 9, 9), (5000, 3))
    text = query("point", banded, "--fields", "estimate,lower,upper", stdin=lines_of(points)).stdout
    estimate, lower, upper = np.loadtxt(text.splitlines()).T
    exact = distance_to_boxes(points)
    assert np.all((lower <= exact + 1e-4) & (exact <= upper + 1e-4) | (estimate == 0))


@pytest.mark.parametrize("options", [[], ["--memory", "2M"], ["--threads", 1]])
@pytest.mark.parametrize("order, kind", [("C", "f4"), ("F", "f8")])
def test_arrays_agree_with_text(level, tmp_path, options, order, kind):
    points = np.random.default_rng(2).uniform(-4, 4, (20000, 3)).astype(kind, order=order)
    np.save(tmp_path / "in.npy", points)
    query("point", level, "--points", tmp_path / "in.npy", "-o", tmp_path / "out.npy", *options)
    answers = np.load(tmp_path / "out.npy")
    expected = np.loadtxt(query("point", level, stdin=lines_of(points[::20])).stdout.splitlines())
    assert answers.shape == (20000, 4) and np.allclose(answers[::20], expected, atol=1e-5)


def test_a_failure_leaves_the_earlier_output(level, tmp_path):
    np.save(tmp_path / "in.npy", np.array([[0, 1, 0], [0, np.nan, 0]]))
    (tmp_path / "out.npy").write_text("earlier")
    done = query("point", level, "--points", tmp_path / "in.npy", "-o", tmp_path / "out.npy", status=3)
    assert "row 1" in done.stderr
    assert (tmp_path / "out.npy").read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


def test_a_missing_chunk_is_named(level, tmp_path):
    shutil.copytree(level, tmp_path / "level")
    chunk = max((tmp_path / "level").rglob("*.raw"), key=lambda file: file.stat().st_size)
    chunk.unlink()
    points = np.random.default_rng(3).uniform((-4.4, -1.4, -4.4), (4.4, 3.4, 4.4), (5000, 3))
    assert chunk.name in query("point", tmp_path / "level", stdin=lines_of(points), status=3).stderr


@pytest.mark.parametrize("words", [["point"], ["collide", "--radius", "0.1"], ["move", "--radius", "0.1"]])
def test_a_co_process_answers_each_line_at_once(level, words):
    command = ["timeout", "60", BIN / "sdf-query", words[0], level, *words[1:]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
        for height in ("0.5", "0.75"):
            process.stdin.write(f"0 {height} -3\n")
            assert process.stdout.readline().endswith("\n")


@pytest.mark.parametrize("field", ["level", "banded"])
def test_verdicts_hold_against_the_triangles(field, request):
    random = np.random.default_rng(4)
    starts = random.uniform((-3, 0, -2), (3, 1.5, 2), (1500, 3))
    ends = starts + random.uniform((-0.5, 0, -0.5), (0.5, 0.3, 0.5), starts.shape)
    radii = random.uniform(0, 0.3, len(starts))
    rows = [f"{i},{x},{y},{z},{radii[i]}" for i in range(len(starts)) for x, y, z in (starts[i], ends[i])]
    done = query("collide", request.getfixturevalue(field), "--json", stdin="\n".join(["path,x,y,z,radius"] + rows))
    hits = np.array([result["status"] == "hit" for result in json.loads(done.stdout)["results"]])
    real = np.min([distance_to_boxes(starts + (ends - starts) * t) for t in np.linspace(0, 1, 200)], axis=0) - radii
    assert np.all(hits[real <= 0]) and np.sum(real <= 0) > 100
    assert not np.any(hits[real > (0.25 if field == "level" else 0.6)])


def test_the_gate(level, tmp_path):
    gate = ["collide", level, "--radius", 0.3, "--height", 1.8, "--buffer", 0.5, "--ground", "--fail-on"]
    query(*gate, "near", 0, 0, -3)
    query(*gate, "hit", 1.4, 0, 0)
    query(*gate, "near", 1.4, 0, 0, status=1)
    assert "no records" in query(*gate, "hit", status=1).stderr
    records = "name,x,y,z\nfine,0,0,-3\n<wall> & \x01,1.9,0,0\nfloating,0,2.5,-3\nlost,50,0,0\n"
    done = query(*gate, "hit", "--json", "--junit", tmp_path / "report.xml", stdin=records, status=1)
    report = validated(json.loads(done.stdout), "query-collide")
    assert [result["status"] for result in report["results"]] == ["clear", "hit", "no-ground", "outside"]
    assert report["results"][1]["push"][0] == pytest.approx(-0.2, abs=0.15)
    cases = ElementTree.parse(tmp_path / "report.xml").findall(".//testcase")
    assert [case.get("name").strip() for case in cases if case.find("failure") is not None] == [
        "<wall> &", "floating", "lost"]


def test_no_sphere_passes_the_thin_wall(level, tmp_path):
    random = np.random.default_rng(5)
    starts = random.uniform((0, 0.5, -1), (1.5, 2, 1), (500, 3))
    velocities = random.uniform((1, -0.1, -0.1), (1, 0.1, 0.1), starts.shape) * 10 ** random.uniform(1, 6, (500, 1))
    query("move", level, "--radius", 0.05, "--response", "stop", "--steps", 20, "--every", 8,
          "--tracks", tmp_path / "tracks.npy", stdin=lines_of(np.hstack([starts, velocities])))
    tracks = np.load(tmp_path / "tracks.npy")
    assert tracks.shape == (500, 4, 3) and np.allclose(tracks[:, 0], starts)
    assert np.all((tracks[:, -1, 0] > 1.75) & (tracks[:, -1, 0] < 1.961))


def test_a_dropped_ball_rests_on_the_floor(level):
    [ball] = json_lines("query-move", "move", level, 0, 2, -3, "--radius", 0.25, "--gravity", 9.81, "--steps", 300,
                        "--response", "bounce")
    assert ball["state"] == "resting" and ball["position"] == pytest.approx([0, 0.25, -3], abs=1e-3)
    assert len(ball["track"]) == 301 and ball["contacts"] > 3


def test_an_unsigned_bake_stops_rays(tmp_path):
    field = baked(tmp_path, "unsigned", "--sign", "unsigned")
    assert float(query("ray", field, 0, 2, -3, 0, -1, 0, "--fields", "t").stdout) == pytest.approx(1.913, abs=0.001)


def test_a_level_set_from_openvdb_is_a_field(tmp_path):
    sphere = tmp_path / "sphere.vdb"
    subprocess.run(["vdb_tool", "-quiet", "-sphere", "voxel=0.05", "-write", sphere], check=True)
    near, far = json_lines("query-answer", "point", sphere, stdin="0 1.05 0\n0.2 0 0\n")
    assert (near["distance"], near["normal"]) == (pytest.approx(0.05, abs=1e-3), pytest.approx([0, 1, 0], abs=1e-3))
    assert far["estimate"] and far["lower"] <= -0.8 <= far["upper"] < 0
    assert json_lines("query-answer", "ray", sphere, 3, 0, 0, -1, 0, 0)[0]["t"] == pytest.approx(2, abs=1e-3)


def test_a_mesh_is_not_mistaken_for_a_bake(level):
    assert "bake it with sdf-bake" in query("point", level.parent / "level.obj", 0, 0, 0, status=3).stderr


def test_the_recipes_in_the_docs(tmp_path):
    [script] = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "query.md").read_text(), re.S)
    shutil.copy(ROOT / "docs" / "examples" / "level.gltf", tmp_path)
    subprocess.run(["bash", "-euc", script], cwd=tmp_path, check=True, timeout=300,
                   env={**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"})
    assert len(ElementTree.parse(tmp_path / "spawns.xml").findall(".//testcase")) == 4
