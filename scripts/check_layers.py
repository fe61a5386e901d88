"""Checks that includes point one way, and that the tools keep to the public API.

docs/architecture.md gives the rules. Run it from the repository's root.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["base", "element", "layout", "sampling", "lower", "cpu", "tuning", "api"]
# The GPU back end shares everything up to the lowering with the CPU's, and nothing after it.
LAST_LAYER_OF_CUDA = "lower"
TOOLS = ["src/cli", "examples", "bench/layouts", "bench/present.", "bench/stopwatch.", "python"]

Sources = dict[str, str]


def read_sources() -> Sources:
    tops = ("include", "cuda", "src", "examples", "bench", "python")
    files = (f for top in tops for f in Path(top).rglob("*"))
    suffixes = {".h", ".hpp", ".c", ".cpp", ".cu", ".cuh"}
    return {f.as_posix(): f.read_text(encoding="utf-8") for f in files if f.suffix in suffixes}


def includes_of(text: str) -> list[str]:
    """Without the definitions that a public header adds at its end for header-only users."""
    declarations = re.sub(r"#ifndef RESTRIDE_COMPILED\n(#include .*\n)+#endif\n\Z", "", text)
    names = re.findall(r'#include [<"]((?:restride|cuda)/[^">]+)', declarations)
    return [name if name.startswith("cuda/") else f"include/{name}" for name in names]


def layer_of(path: str) -> int | None:
    match = re.match(r"include/restride/detail/(\w+)/", path)
    return LAYERS.index(match[1]) if match else None


def first_layered_headers(sources: Sources, path: str) -> set[str]:
    """What a file includes from detail/, directly or through public headers."""
    seen: set[str] = set()
    waiting = includes_of(sources[path])
    while waiting:
        header = waiting.pop()
        if header not in seen and layer_of(header) is None:
            waiting += includes_of(sources[header])
        seen.add(header)
    return {header for header in seen if layer_of(header) is not None}


def violations(sources: Sources) -> Iterator[str]:
    for path, text in sorted(sources.items()):
        if path.startswith(tuple(TOOLS)) and re.search(r'detail(::|/)|"cuda/', text):
            yield f"{path} uses the library's internals"
        own = LAYERS.index(LAST_LAYER_OF_CUDA) if path.startswith("cuda/") else layer_of(path)
        if own is None:
            continue
        for header in sorted(first_layered_headers(sources, path)):
            if (layer_of(header) or 0) > own:
                yield f"{path} may include nothing after {LAYERS[own]}/, but gets {header}"


def sees_planted_faults(sources: Sources) -> bool:
    planted = {
        "include/restride/detail/lower/planted.hpp": '#include "restride/plan.hpp"\n',
        "cuda/planted.cpp": '#include "restride/detail/cpu/arena.hpp"\n',
        "src/cli/planted.cpp": "int n = restride::detail::max_loops;\n",
    }
    found = list(violations(sources | planted))
    return all(any(line.startswith(path) for line in found) for path in planted)


def main() -> int:
    sources = read_sources()
    problems = list(violations(sources))
    if not sees_planted_faults(sources):
        problems.append("this check misses a planted fault")
    print("\n".join(problems) or f"Includes point one way in {len(sources)} files.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
