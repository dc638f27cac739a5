"""Fixtures for the tests of sdf-bake."""
import subprocess

import pytest

from kiln import BIN


@pytest.fixture
def mesh(tmp_path, request):
    """The shapes of baked.BOXES. A test with "nvdb" in its name is skipped where the build has no NanoVDB."""
    from baked import write_boxes  # Here, so that other tests need not load OpenVDB.
    path = write_boxes(tmp_path / "boxes.obj")
    if "nvdb" in request.node.name:
        probe = request.getfixturevalue("tmp_path_factory").mktemp("probe") / "probe.nvdb"
        done = subprocess.run([BIN / "sdf-bake", path, "-o", probe, "--resolution", "8"], capture_output=True)
        if b"has no NanoVDB" in done.stderr:
            pytest.skip("this build has no NanoVDB")
    return path
