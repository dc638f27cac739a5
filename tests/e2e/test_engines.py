"""Engine formats, precisions and axes, conversion between them, and the shaders that sample them."""
import re
import subprocess

import numpy as np
import pytest

import mesa
from baked import GRID, Bake, bake, box_distances, files_of, write_boxes
from engine_files import EngineBake, read_dds
from kiln import ROOT, run

SHADERS = ROOT / "docs" / "examples" / "engines"
EVERY_TEXEL = [f"out.{ending} --precision {precision} {more}" for ending in ["dds", "ktx2", "asset"]
               for precision, more in [("f32", ""), ("f16", "--gradient"), ("u16", ""), ("u8", "--band 4 --gradient")]]
FORMS = EVERY_TEXEL + [
    "out.dds --precision f16 --engine unreal", "out.dds --precision u8 --band 3 --engine godot", "out.dds --gradient",
    "out.ktx2 --gradient", "out.ktx2 --precision u8 --band 3", "out.asset --engine unity --value-scale diagonal",
    "out.vf --engine unity", "out.vf --value-scale world", "out.nrrd", "out.nrrd --precision u16 --gradient",
    "out.npy --gradient --engine unity", "out.raw --precision f16 --value-scale longest --band 3", "out.nvdb",
    "out.vdb --engine unreal", "out.vdb --engine unity --precision f16", "out --format nvdb --chunk-size 64",
    "out --format dds --gradient --engine unity", "out --format vf --engine unity --band 3",
    "out --format asset --precision f16", "out --format ktx2 --chunk-size 64", "out --format nrrd --chunk-size 32",
    "out --band 3 --engine unity", "out --band 3 --engine unreal --precision u8 --compress zstd",
    "out --band 2 --precision f16 --value-scale longest", "out --precision u16 --compress zstd",
    "out --band 3 --gradient"]


def baked_as(form, source, folder):
    name, *options = form.split()
    bake(source, folder / name, *(GRID[:2] if "--chunk-size" in form else GRID), *options)
    return EngineBake(folder / name)


def to_world(engine, positions):
    """Undoes what each engine's glTF importer does."""
    return {"unity": positions * [-1, 1, 1], "unreal": positions[..., [0, 2, 1]] / 100}.get(engine, positions)


def tolerance(result, distances):
    """What the manifest promises near the surface; half floats lose more further out."""
    relative = 2 ** -11 if result.precision == "f16" else 0
    return np.maximum(result.value_error, relative * np.abs(distances)) + 1e-3 * result.voxel_size


@pytest.mark.parametrize("form", FORMS)
def test_outside_readers_and_ours_find_the_shape(mesh, tmp_path, form):
    result = baked_as(form, mesh, tmp_path)
    units = 100 if result.engine == "unreal" else 1
    positions = result.positions()
    first_texel = np.array(result.box_center) - np.array(result.box_size) * (0.5 - 0.5 / np.array(result.dimensions))
    assert result.voxel_size == 0.1 * units and np.allclose(first_texel, positions[0, 0, 0])
    exact = result.limited(units * box_distances(to_world(result.engine, positions)))
    texels = result.texels()
    assert np.all(np.abs(texels[..., -1] - exact) <= tolerance(result, exact))
    assert np.array_equal(texels[..., -1] < 0, exact < 0)
    if result.channels == 4:
        slope = np.stack(np.gradient(exact, result.voxel_size)[::-1], axis=-1)
        length = np.linalg.norm(slope, axis=-1, keepdims=True)
        steep = length[..., 0] > 0.1
        assert steep.mean() > 0.3 and np.abs(texels[steep][:, :3] - slope[steep] / length[steep]).max() < 0.005
    if result.coarse:
        far = units * box_distances(to_world(result.engine, result.positions(coarse=True)))
        assert np.abs(result.distances(coarse=True) - np.abs(far)).max() < 1e-4 * units

    bake(result.path, tmp_path / "back.npy")
    back = Bake(tmp_path / "back.npy")
    exact = back.limited(box_distances(back.positions()))
    assert np.all(np.abs(back.distances() - exact) <= tolerance(result, exact * units) / units)
    assert back.value_error == pytest.approx(result.value_error / units)


@pytest.mark.parametrize("form, largest", [("out.vf", lambda size: size.max()),
                                           ("out.vf --value-scale diagonal", np.linalg.norm)])
def test_scaled_values_follow_the_box(mesh, tmp_path, form, largest):
    result = baked_as(form, mesh, tmp_path)
    assert result.value_multiplier == pytest.approx(largest(np.array(result.box_size)))


def test_nrrd_says_where_it_lies(mesh, tmp_path):
    result = baked_as("out.nrrd --engine unreal", mesh, tmp_path)
    header = subprocess.check_output(["teem-unu", "save", "-f", "nrrd", "-e", "ascii", "-i", result.path], text=True)
    assert "space directions: (10,0,0) (0,10,0) (0,0,10)" in header
    assert "space origin: ({:g},{:g},{:g})".format(*result.origin) in header


def test_any_name_stays_text_in_an_asset(mesh, tmp_path):
    assert baked_as("it's:#{1}.asset", mesh, tmp_path).distances().min() < 0


@pytest.mark.parametrize("source, target", [
    ("in", "out.ktx2 --gradient"), ("in.npy", "out --chunk-size 8 --engine unity"), ("in --band 5", "out.vdb --band 3"),
    ("in.vdb", "out --band 3 --chunk-size 24"), ("in --band 3 --engine unity", "out.dds --band 3 --precision u8"),
    ("in --compress zstd", "out --format vdb"), ("in.nvdb", "out --band 2 --bounds=0,0,0,1,2.5,2")])
def test_a_conversion_gives_the_bytes_of_a_direct_bake(mesh, tmp_path, source, target):
    name, *options = source.split()
    bake(mesh, tmp_path / name, *GRID, *options, "--bounds=-1.6,-1.6,-1.6,3.2,3.2,3.2")
    converted = baked_as(target, tmp_path / name, tmp_path / "converted")
    direct = baked_as(target + ("" if "bounds" in target else " --bounds=-1.6,-1.6,-1.6,3.2,3.2,3.2"), mesh, tmp_path)

    def samples(result):
        return {name: data for name, data in files_of(result.path).items() if not name.endswith(("json", "bin"))}
    assert samples(converted) == samples(direct) != {}


def test_a_band_cut_from_a_dense_bake_bounds_far_distances(mesh, tmp_path):
    dense = baked_as("dense", mesh, tmp_path)
    banded = baked_as("banded --band 2", dense.path, tmp_path)
    nodes = np.clip(banded.positions(coarse=True), dense.first * 0.1, dense.last * 0.1)
    assert np.abs(banded.distances(coarse=True) - np.abs(box_distances(nodes))).max() < 1e-4


@pytest.mark.parametrize("options, cause", [("--band 4", "only 3 voxels"), ("--band 0", "only 3 voxels"),
                                            ("--voxel-size 0.2", "keeps its voxel size"),
                                            ("--flip", "keeps its objects"),
                                            ("--bounds=50,50,50,60,60,60", "outside the bake")])
def test_a_conversion_invents_nothing(mesh, tmp_path, options, cause):
    source = baked_as("in --band 3", mesh, tmp_path)
    assert cause in run("sdf-bake", source.path, "-o", tmp_path / "out", *options.split(), status=2).stderr


@pytest.mark.parametrize("name, high", [("out.dds", (30, 0.1, 0.1)), ("out.ktx2", (0.1, 0.1, 30)),
                                        ("out.vf", (9, 9, 9)), ("out.asset", (9, 9, 9))])
def test_a_texture_past_an_engines_limit_is_refused_with_a_way_out(tmp_path, name, high):
    words = ["sdf-bake", write_boxes(tmp_path / "box.obj", [((0, 0, 0), high)]), "-o", tmp_path / name, "--dry-run"]
    message = run(*words, "--voxel-size", 0.01, status=3).stderr
    assert "-o FOLDER --format" in message
    voxel_size = float(re.search(r"--voxel-size ([\d.]+)", message)[1])
    assert voxel_size < 0.02
    run(*words, "--voxel-size", voxel_size)


def test_coarse_codes_get_a_warning(mesh, tmp_path):
    assert "--band" in bake(mesh, tmp_path / "out.dds", "--precision", "u8", "--dry-run")["warnings"][0]


@pytest.mark.parametrize("name, language, before, main", [
    ("glsl", [], "#version 300 es\nprecision highp float;\n",
     "uniform highp sampler3D t; uniform SdfVolume v; out float d; void main() { d = sdf_distance(t, v, vec3(1)); }"),
    ("hlsl", ["-D", "-V", "-e", "main"], "",
     "Texture3D<float4> t; SamplerState s; SdfVolume v;"
     "float main() : SV_Target { return sdf_distance(t, s, v, 1); }")])
def test_the_shaders_compile(tmp_path, name, language, before, main):
    (tmp_path / "shader.frag").write_text(before + (SHADERS / f"sdf_sample.{name}").read_text() + main)
    subprocess.run(["glslangValidator", *language, "shader.frag"], cwd=tmp_path, check=True)


@pytest.mark.parametrize("options", ["", "--engine unity --value-scale longest --precision f16",
                                     "--engine unreal --precision u16"])
def test_the_glsl_agrees_with_sdf_query(mesh, tmp_path, options):
    result = baked_as("out.dds " + options, mesh, tmp_path)
    units = 100 if result.engine == "unreal" else 1
    points = result.box_center + np.random.default_rng(1).uniform(-0.8, 0.8, (2000, 3)) * result.box_size
    shader = """#version 330
        {0}
        uniform sampler3D field;
        uniform sampler2D points;
        out float result;
        void main() {{
            SdfVolume volume = SdfVolume(vec3{1}, vec3{2}, {3.voxel_size}, {3.value_multiplier}, {3.value_offset});
            result = sdf_distance(field, volume, texelFetch(points, ivec2(gl_FragCoord.xy), 0).xyz);
        }}""".format((SHADERS / "sdf_sample.glsl").read_text(), tuple(result.box_center),
                     tuple(result.box_size), result)
    shaded = mesa.shade(shader, read_dds(result.path), points) / units

    world = to_world(result.engine, points)
    np.save(tmp_path / "points.npy", np.ascontiguousarray(world))
    run("sdf-query", "point", result.path, "--points", tmp_path / "points.npy", "-o", tmp_path / "answers.npy")
    within = np.all((points >= result.first * result.voxel_size) & (points <= result.last * result.voxel_size), axis=1)
    assert 200 < within.sum() < 1800
    assert np.abs(shaded - np.load(tmp_path / "answers.npy")[:, 0])[within].max() < 1e-4
    share = (shaded / box_distances(world))[~within]
    assert 0.7 < share.min() and share.max() < 1.02


@pytest.mark.parametrize("ending", ["vdb", "nvdb"])
def test_another_programs_level_set_converts_and_a_cut_one_is_refused(mesh, tmp_path, ending):
    source = tmp_path / f"sphere.{ending}"
    subprocess.run(["vdb_tool", "-quiet", "-sphere", "voxel=0.125", "-write", source], check=True)
    bake(source, tmp_path / "out.npy")
    result = Bake(tmp_path / "out.npy")
    assert (result.band, result.coarse) == (3, False)
    assert np.abs(result.distances() - result.limited(np.linalg.norm(result.positions(), axis=-1) - 1)).max() < 1e-3
    whole = source.read_bytes()
    for size in [0, 30, 500, len(whole) // 2, len(whole) - 1]:
        source.write_bytes(whole[:size])
        assert source.name in run("sdf-bake", source, "-o", tmp_path / "cut", status=3).stderr
