"""Estimates the speed of the NEON kernels, without an Arm CPU.

It builds jobs.cpp, has qemu-user list the instructions that each job executes, and gives that list
to llvm-mca. That models a core's pipelines, and takes every load for a hit in L1 and every branch
for predicted. So a figure is what the instructions allow, and memory can only lower it.
"""

import argparse
import re
import shlex
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
CORES = "cortex-a55,cortex-a710,neoverse-n1,neoverse-v2"


def output_of(*command: str | Path, given: str | None = None) -> str:
    return subprocess.run(
        command, input=given, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def disassemble(program: Path) -> tuple[dict[int, str], int]:
    """The instruction at each address, and the address of mark()."""
    listing = output_of("llvm-objdump", "--disassemble", "--no-show-raw-insn", program)
    lines = re.findall(r"^ *([0-9a-f]+):\s+(.*)$", listing, re.MULTILINE)
    mark = re.findall(r"^([0-9a-f]+) <mark>:", listing, re.MULTILINE)[0]
    return {int(address, 16): text for address, text in lines}, int(mark, 16)


def traces_in(log: Path, mark: int) -> Iterator[list[int]]:
    """The addresses that were executed between each pair of calls of mark()."""
    trace: list[int] | None = None
    with log.open(encoding="ascii") as lines:
        for line in lines:
            address = int(line.split("/")[1], 16)
            if address != mark:
                if trace is not None:
                    trace.append(address)
            elif trace is None:
                trace = []
            else:
                yield trace
                trace = None


def for_mca(instruction: str) -> str:
    """Targets become a label. Calls and returns become jumps, since llvm-mca cannot time them."""
    with_label = re.sub(r"0x[0-9a-f]+ <.*", "somewhere", instruction)
    return re.sub(r"^bl(r?)\t", r"b\1\t", with_label).replace("ret", "br x30")


def cycles_on(core: str, instructions: list[str]) -> int:
    options = [
        "-mtriple=aarch64",
        f"-mcpu={core}",
        "-iterations=1",
        "-all-views=0",
        "-summary-view",
    ]
    report = output_of("llvm-mca", *options, given="\n".join(map(for_mca, instructions)))
    return int(re.findall(r"Total Cycles: +(\d+)", report)[0])


def is_spill(instruction: str) -> bool:
    """Whether it moves a vector to or from the stack."""
    return re.match(r"v?(ld|st)\w*(\.\d+)?\t(\{ ?)?[qvd]\d.*\[sp", instruction) is not None


def print_hot_code(trace: list[int], code: dict[int, str]) -> None:
    counts = Counter(trace)
    for address, count in sorted(counts.items()):
        if count * 20 >= max(counts.values()):
            print(f"{count:8} {address:x} {code[address]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", default="aarch64-linux-gnu-g++", help="with any flags")
    parser.add_argument("--qemu", default="qemu-aarch64 -cpu cortex-a72", help="with any flags")
    parser.add_argument("--cores", default=CORES, help="llvm-mca's names; none for 32-bit Arm")
    parser.add_argument("--show", metavar="WORDS", help="list the hot code of the jobs so named")
    arguments = parser.parse_args()
    cores = arguments.cores.split(",") if arguments.cores != "none" else []

    with tempfile.TemporaryDirectory() as folder:
        program, log = Path(folder, "jobs"), Path(folder, "log")
        flags = ["-std=c++17", "-O2", "-Wno-psabi", "-static", f"-I{HERE.parents[1] / 'include'}"]
        output_of(*shlex.split(arguments.compiler), *flags, HERE / "jobs.cpp", "-o", program)
        tracing = ["-singlestep", "-d", "exec,nochain", "-D", str(log)]
        jobs = output_of(*shlex.split(arguments.qemu), *tracing, program)
        code, mark = disassemble(program)

        print("For 64 bytes, the instructions and the spills; then each core's bytes in a cycle.\n")
        print("| " + " | ".join(["job", "instructions", "spills", *cores]) + " |")
        print("| --- " * (3 + len(cores)) + "|")
        for job, trace in zip(jobs.splitlines(), traces_in(log, mark), strict=True):
            name, size = job.split("\t")
            executed = [code[address] for address in trace]
            counts = [len(executed), sum(map(is_spill, executed))]
            figures = [count * 64 / int(size) for count in counts]
            figures += [int(size) / cycles_on(core, executed) for core in cores]
            print("| " + " | ".join([name, *(f"{figure:.1f}" for figure in figures)]) + " |")
            if arguments.show and re.search(arguments.show, name):
                print_hot_code(trace, code)


if __name__ == "__main__":
    main()
