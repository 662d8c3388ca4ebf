import subprocess
import sys

import numpy as np

from stereoview.kernels import kernel
from stereoview.lanes import bits, counting, load, spread, store, truncated, where


@kernel
def in_lanes(values, out):
    row = load(values, (1, 2))
    chosen = where((row > 4) & (counting() < 6), row * 2 - spread(row[0]), -1)
    store(out, (1,), truncated(chosen + 0.5) & 30)
    return bits(row >= 7)


def test_lanes_do_what_numpy_does():
    values, out = np.random.default_rng(0).uniform(0, 10, (2, 11)).astype("f4"), np.zeros(10, "i4")
    mask, row = in_lanes(values, out), values[1, 2:10]
    chosen = np.where((row > 4) & (np.arange(8) < 6), row * 2 - row[0], -1)
    assert out.tolist() == [0, *((chosen + 0.5).astype(int) & 30), 0]
    assert mask == np.packbits(row >= 7, bitorder="little")[0]


def test_a_kernel_is_compiled_again_when_what_it_imports_changes(tmp_path):
    (tmp_path / "user.py").write_text(
        "from stereoview.kernels import kernel\nfrom stereoview.probe import N\n\n"
        "@kernel\ndef n():\n    return N\n"
    )
    program = "import stereoview; stereoview.__path__.append('.'); import user; print(user.n())"
    for value in ("1", "22"):
        (tmp_path / "probe.py").write_text(f"N = {value}\n")
        run = subprocess.run(
            [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
        )
        assert run.stdout.strip() == value, run.stderr
