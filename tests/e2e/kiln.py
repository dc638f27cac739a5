"""What the end-to-end tests share: running the tools, checking schemas and writing small meshes."""
import functools
import json
import os
import subprocess
from pathlib import Path

import jsonschema

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("SDFKILN_BIN", ROOT / "build" / "bin"))
BOX_FACES = [(0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6)]


def run(tool, *words, status=0, stdin="", **options):
    """Runs a tool and checks its exit status."""
    done = subprocess.run([str(BIN / tool), *map(str, words)], input=stdin, capture_output=True, text=True,
                          timeout=300, **options)
    assert done.returncode == status, done.stderr
    return done


def faulted(fault, *words):
    """The command that runs sdf-bake with a fault in one of its system calls. A traced process cannot check leaks."""
    return ["strace", "-fo", os.devnull, "-E", "ASAN_OPTIONS=detect_leaks=0", "-e", f"inject={fault}", BIN / "sdf-bake",
            *map(str, words)]


@functools.cache
def validator_of(name):
    schema = json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())
    kind = jsonschema.validators.validator_for(schema)
    kind.check_schema(schema)
    return kind(schema)


def validated(document, schema):
    """Returns a JSON document after checking it against schemas/<schema>.schema.json."""
    validator_of(schema).validate(document)
    return document


def box(low, high, name="box", inward=False):
    """A box as OBJ text. Its indices are relative, so that boxes can be concatenated."""
    lines = [f"o {name}"]
    lines += ["v " + " ".join(repr((low, high)[corner >> axis & 1][axis]) for axis in range(3)) for corner in range(8)]
    lines += ["f " + " ".join(str(i - 8) for i in (face[::-1] if inward else face)) for face in BOX_FACES]
    return "\n".join(lines) + "\n"
