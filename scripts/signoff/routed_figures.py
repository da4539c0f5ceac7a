"""Prints a line for each row of a page's table of routed figures, with tabs between its fields:
the name, the options of `synth`, the least MHz and the most LUTs that it may now give.

Usage: routed_figures.py PAGE
"""

import re
import sys
from pathlib import Path

# Any edit moves the placement and the mapping by about this much.
LEAST_SPEED = 0.90
MOST_AREA = 1.03
ROW = re.compile(r"^\| ([^|]+) \| `(examples/[^`]+)` \|" + r" ([\d.,]+) \|" * 4, re.MULTILINE)


def main(page: Path) -> None:
    table = page.read_text().split("## Place and route")[1].split("\n## ")[0]
    rows = ROW.findall(table)
    if not rows:
        sys.exit(f"{page} has no routed figures")
    for name, options, *numbers in rows:
        mhz, goal_mhz, luts, goal_luts = (float(number.replace(",", "")) for number in numbers)
        least, most = max(goal_mhz, LEAST_SPEED * mhz), min(goal_luts, MOST_AREA * luts)
        print(name, options, f"{least:.1f}", int(most), sep="\t")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
