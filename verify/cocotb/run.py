"""Runs a bench on Icarus: `python3 run.py DIR [SEED]`.

DIR is `gen`'s output for a ring of 2 PCI Express nodes, for AXI4 nodes with axi.yaml's exports,
or for coherent ones with a register port.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner


def bench_for(config: dict[str, Any]) -> str:
    if "coherence" in config:
        return "test_coherent_nodes"
    return "test_axi_nodes" if config["host"]["bus"] == "axi4" else "test_two_nodes"


def passes(design: Path, seed: int) -> bool:
    manifest = json.loads((design / "manifest.json").read_text())
    icarus = get_runner("icarus")
    with TemporaryDirectory() as build:
        icarus.build(
            sources=[design / path for path in manifest["verilog"]],
            hdl_toplevel=manifest["cluster"],
            build_dir=build,
            timescale=("1ns", "1ps"),
        )
        results = icarus.test(
            test_module=bench_for(manifest["config"]),
            hdl_toplevel=manifest["cluster"],
            seed=seed,
            extra_env={
                "SCIVIA_HEADER": str(design / manifest["header"]),
                "SCIVIA_DESIGN": manifest["name"],
                "SCIVIA_MANIFEST": str(design / "manifest.json"),
            },
        )
        tests, failures = get_results(results)
    return tests > 0 and failures == 0


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    seed = int(sys.argv[2]) if sys.argv[2:] else 1
    sys.exit(0 if passes(Path(sys.argv[1]).resolve(), seed) else 1)
