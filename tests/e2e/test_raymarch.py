"""sdf-raymarch as users run it, against analytic answers."""
import json
import re

import numpy as np
import pytest
from kiln import ROOT, box, run, validated
from scenes import in_scratch, read_png, write_scene  # noqa: F401

EXAMPLES = ROOT / "docs" / "examples"
BALL = {"type": "sphere", "radius": 1}
VIEW = ["--size", "96x64", "--eye=1,2,4", "--target=0,0,0", "--fov", "40"]


def bake(source, *options, name="bake"):
    run("sdf-bake", source, "-o", name, *options)
    return name


def mesh(text, *options):
    with open("mesh.obj", "w") as file:
        file.write(text)
    return bake("mesh.obj", *options)


def draw(field, *options):
    summary = validated(json.loads(run("sdf-raymarch", field, "-o", "out.png", "--json", *options).stdout),
                        "raymarch-summary")
    return read_png(summary["files"][0]), summary


def depths(field, *options):
    picture, summary = draw(field, "--mode", "depth", *options)
    near, far = summary["depth_range"]
    return np.where(picture[..., 0] > 0, far - (picture[..., 0] - 1) / 65534 * (far - near), np.inf)


def rays(eye, width, height, fov):
    """The unit directions of a camera that looks at the origin."""
    forward = -eye / np.linalg.norm(eye)
    right = np.cross(forward, [0, 1, 0])
    right /= np.linalg.norm(right)
    y, x = (np.mgrid[:height, :width] + 0.5)[..., None]
    step = np.tan(np.radians(fov / 2)) / (height / 2)
    directions = forward + step * ((x - width / 2) * right + (height / 2 - y) * np.cross(right, forward))
    return directions / np.linalg.norm(directions, axis=2, keepdims=True)


@pytest.mark.parametrize("baking, sampling, tolerance", [
    (None, [], 1e-3), ([], [], 2e-3), (["--band", "3"], [], 2e-3), ([], ["--tricubic"], 2e-4)])
def test_depths_and_normals_of_a_sphere(baking, sampling, tolerance):
    field = write_scene(BALL) if baking is None else bake(write_scene(BALL), "--resolution", "64", *baking)
    eye = np.array([1.0, 2, 4])
    directions = rays(eye, 96, 64, 40)
    nearest = -directions @ eye
    room = 1 - (eye @ eye - nearest ** 2)
    within = room > 0.1
    exact = nearest - np.sqrt(np.maximum(room, 0))
    found = depths(field, *VIEW, *sampling)
    assert np.abs(found - exact)[within].max() < tolerance
    assert np.isinf(found[room < -0.03]).all()
    normals = draw(field, "--mode", "normals", *VIEW, *sampling)[0] / 127.5 - 1
    assert np.abs(normals - (eye + exact[..., None] * directions))[within].max() < 0.008


def test_an_orthographic_view_and_a_clip():
    field = write_scene({"type": "box", "size": [2, 1, 2]})
    view = ["--size", "40x40", "--eye=0,5,0", "--target=0,0,0", "--view-height", "4"]
    for clip, depth in ([], 4.5), (["--clip=0,2,0,0.25"], 4.75):
        found = depths(field, *view, *clip)
        assert np.isfinite(found).sum() == 400
        assert found[10:30, 10:30] == pytest.approx(depth, abs=1e-3)


@pytest.mark.parametrize("band", [[], ["--band", "3"]])
@pytest.mark.parametrize("side", [1, -1])
def test_a_slanted_sheet_has_no_holes_from_either_side(band, side):
    field = mesh("v -4 -4 -1.3\nv 4 -4 0.5\nv 4 4 1.3\nv -4 4 -0.5\nf 1 2 3 4\n", "--resolution", "64", *band)
    view = ["--size", "150x150", f"--eye=0.5,1,{5 * side}", "--target=0,0,0"]
    assert np.isfinite(depths(field, *view)).all()
    if side == 1:
        assert np.ptp(draw(field, *view)[0], axis=(0, 1)).max() < 16


def test_another_programs_level_set_casts_no_shadow_of_its_box(tmp_path):
    field = bake(write_scene(BALL), "--resolution", "128", name="ball.vdb")
    (tmp_path / "ball.vdb.json").unlink()
    picture = draw(field, "--size", "30x30", "--eye=0,9,0", "--target=0,0,0", "--view-height", 4, "--ground",
                   "--sun=0,1,0", "--transparent")[0]
    assert picture[15, 15, 3] == 255 and picture[8, 8, 3] == 0


def test_a_room_is_cut_open_and_can_be_seen_from_within():
    field = mesh(box((-4, 0, -3), (4, 3, 3), inward=True), "--resolution", "64")
    assert 1 < draw(field, "--size", "32x32")[1]["cutaway_height"] < 2.9
    plan = ["--size", "33x33", "--orbit=0,90"]
    assert depths(field, *plan)[16, 16] == pytest.approx(draw(field, *plan)[1]["camera"]["eye"][1], abs=0.01)
    assert "cutaway_height" not in draw(field, "--size", "8x8", "--cutaway", "off")[1]
    assert "cutaway_height" not in draw(write_scene(BALL), "--size", "8x8")[1]
    inside = ["--size", "33x33", "--eye=0,1.5,0", "--target=1,1.5,0"]
    assert depths(field, *inside)[16, 16] == pytest.approx(4, abs=0.01)
    assert draw(field, *inside)[0].mean() > 90


def test_the_default_view_holds_everything_with_soft_edges():
    field = write_scene({"type": "box", "size": [5, 1, 2], "move": [1e4, 7, 0]})
    opacity = draw(field, "--size", "160x90", "--transparent")[0][..., 3]
    rows, columns = np.nonzero(opacity)
    assert 0 < rows.min() and rows.max() < 89 and 0 < columns.min() and columns.max() < 159
    assert max(np.ptp(rows) / 90, np.ptp(columns) / 160) > 0.8
    assert ((opacity > 0) & (opacity < 255)).sum() > 150


def test_shadows_occlusion_and_bounce_fall_where_they_should():
    shapes = [{"type": "plane", "material": "#ffffff"}, {**BALL, "move": [0, 1, 0], "material": "#ff0000"}]
    field = write_scene({"type": "union", "shapes": shapes})
    view = ["--size", "100x100", "--eye=0,9,0", "--target=0,0,0", "--view-height", "10", "--sun=1,0.5,0"]
    green = draw(field, *view)[0][..., 1]
    assert green[50, 25] < 0.8 * green[50, 75]
    assert (np.diff(green[25:50, 25]) <= 1).all(), "the penumbra has bands"
    occlusion = draw(field, *view, "--mode", "occlusion")[0][50, :, 0]
    assert occlusion[99] == 255 and occlusion[61] < 250
    added = draw(field, *view, "--bounce")[0][50, 62] - draw(field, *view)[0][50, 62]
    assert added[0] > 3 + added[1]


@pytest.mark.parametrize("field, options", [
    ("bake", ["--ground", "--bounce"]), (EXAMPLES / "melt.json", []), (EXAMPLES / "icon.json", [])])
def test_threads_change_no_pixel(field, options):
    bake(EXAMPLES / "level.gltf", "--resolution", "64", "--band", "3")
    one, many = (draw(field, "--size", "80x50", "--threads", count, *options)[0] for count in (1, 5))
    assert (one == many).all()


def test_frames_play_a_scene_or_turn_a_still_one(tmp_path):
    growing = write_scene({"type": "circle", "radius": {"from": 1, "to": 3}}, duration=2)
    run("sdf-raymarch", growing, "-o", "f/a##.png", "--frames", 4, "--size", "80x80", "--view-height", 8,
        "--transparent")
    areas = [read_png(tmp_path / f"f/a0{frame}.png")[..., 3].sum() / 255 / 100 for frame in range(4)]
    assert areas == pytest.approx(np.pi * np.array([1, 1.5, 2, 2.5]) ** 2, rel=0.005)

    _, summary = draw(write_scene({**BALL, "move": [2, 0, 0]}), "--frames", 2, "--size", "40x20", "--eye=0,0,9",
                      "--target=0,0,0", "--mode", "depth")
    first, second = (read_png(tmp_path / name) > 0 for name in summary["files"])
    assert summary["files"] == ["out_0000.png", "out_0001.png"]
    assert first[:, 20:].any() and (first == second[:, ::-1]).all()


def test_flat_styles_follow_the_distance():
    field = write_scene({"type": "circle", "radius": 2})

    def opacity(*style):  # From the centre outwards, ten pixels to a unit.
        return draw(field, "--size", "81x81", "--view-height", 8.1, "--transparent", *style)[0][40, 40:, 3] / 255
    assert opacity("--no-fill", "--outline", 1).sum() == pytest.approx(10, abs=0.05)
    assert opacity("--feather", 2)[[9, 20, 31]] == pytest.approx([1, 0.5, 0], abs=0.01)
    glow = opacity("--glow", 1.5)
    assert (np.diff(glow[21:32]) < 0).all() and glow[35] == 0
    rings = opacity("--contours", 1)
    assert rings[30] > 2 * max(rings[27], rings[33])


def test_an_engines_coordinates_give_the_same_picture():
    field = write_scene({"type": "box", "size": [1, 2, 3], "turn": [10, 20, 30]})
    unreal = draw(field, "--size", "96x64", "--fov", 40, "--eye=100,400,200", "--target=0,0,0", "--engine", "unreal")
    assert (unreal[0] == draw(field, *VIEW)[0]).all()
    assert unreal[1]["camera"]["eye"] == [100, 400, 200]


@pytest.mark.parametrize("writing", [["--json"], ["--tracks", "t.csv"], ["--tracks", "t.npy"]])
def test_tracks_are_drawn_where_they_ran(writing, tmp_path):
    field = write_scene({"type": "plane"})
    moved = run("sdf-query", "move", field, "--radius", 0.25, *writing, stdin="x y z vx vy vz\n-3 0.5 2 3 0 0\n")
    (tmp_path / "--json").write_text(moved.stdout)
    view = ["--size", "100x100", "--eye=0,9,0", "--target=0,0,0", "--view-height", "10"]
    changed = draw(field, *view, f"--marks={writing[-1]}")[0] != draw(field, *view)[0]
    rows, columns = np.nonzero(changed.any(axis=2))
    assert 65 <= rows.min() and rows.max() <= 74 and 17 <= columns.min() <= 20 and columns.max() > 40


def test_contacts_are_drawn_in_the_colour_of_their_verdict(tmp_path):
    field = write_scene({"type": "plane"})
    report = run("sdf-query", "collide", field, "--radius", 1, "--json", stdin="-2 0.5 0\n2 3 0\n").stdout
    (tmp_path / "r.json").write_text(report)
    picture = draw(field, "--size", "600x600", "--eye=0,9,0", "--target=0,0,0", "--view-height", 10,
                   "--marks", "r.json")[0]
    assert picture[300, 180].argmax() == 0 and picture[300, 180, 1] < 80
    assert picture[300, 420].argmax() == 1


@pytest.mark.parametrize("words, status, message", [
    (["--size", "0x5"], 2, "--size"), (["--size", "60000x60000"], 3, "smaller --size"), (["--eye=1,2"], 2, "X,Y,Z"),
    (["--fov", "nan"], 2, "--fov"), (["--mode", "xray"], 2, "shaded"), (["--glow", "1"], 2, "2D"),
    (["--camera", "top"], 2, "no camera"), (["--marks", "scene.json"], 3, "scene.json")])
def test_mistakes_are_explained(words, status, message):
    assert message in run("sdf-raymarch", write_scene(BALL), "-o", "out.png", *words, status=status).stderr


def test_a_mask_is_never_drawn_over():
    draw(write_scene(BALL), "--size", "16x16", "--transparent")
    assert "would be lost" in run("sdf-raymarch", "out.png", "-o", "./out.png", status=2).stderr


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.json")), ids=lambda path: path.name)
def test_examples_follow_the_schema(path):
    validated(json.loads(path.read_text()), "scene")


def test_the_gallery_draws(tmp_path):
    run(EXAMPLES / "gallery", tmp_path, "96x60")
    pictures = {path.name: read_png(path) for path in tmp_path.glob("*.png")}
    assert set(pictures) == set(re.findall(r"pictures/(\w+\.png)", (ROOT / "docs" / "gallery.md").read_text()))
    assert all(picture.std() > 10 for picture in pictures.values())
