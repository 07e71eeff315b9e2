#!/usr/bin/env python3
"""Write text like `perf script` prints for `perf record -a -g`: samples and context switches, each
with its call chain. The same arguments always give the same text."""
import argparse
import random
from pathlib import Path

CPUS, TASKS, SYMBOLS, CHAINS = 8, 60, 3000, 4000
MODULES = ("[kernel.kallsyms]", "/usr/lib/x86_64-linux-gnu/libc.so.6", "/opt/audio engine/libmix.so")


def frame(symbol: int, offset: int) -> str:
    module = symbol % len(MODULES)
    address = (0x7F20AA000000 if module else 0xFFFFFFFF81000000) + 512 * symbol + offset
    return f"\t{address:16x} routine_number_{symbol}+{offset:#x} ({MODULES[module]})\n"


def write_perf_script(path: Path, events: int) -> None:
    rng = random.Random(1)
    chains = ["".join(frame(rng.randrange(SYMBOLS), 40) for _ in range(rng.randrange(6, 24))) for _ in range(CHAINS)]
    with path.open("w") as out:
        for number in range(events):
            task, other = rng.randrange(TASKS), rng.randrange(TASKS)
            out.write(f"worker {task} {1000 + task:5} [{rng.randrange(CPUS):03}] {100 + number * 31e-6:12.6f}: ")
            if number % 4:
                # A sample stops anywhere, so its first frame seldom repeats.
                out.write("    250000          cpu-clock: \n" + frame(rng.randrange(SYMBOLS), rng.randrange(512)))
            else:
                out.write(f"sched:sched_switch: prev_comm=worker {task} prev_pid={1000 + task} prev_prio=120 prev_state=S"
                          f" ==> next_comm=worker {other} next_pid={1000 + other} next_prio=120\n")
            out.write(chains[int(CHAINS * rng.random() ** 3)] + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("events", type=int)
    arguments = parser.parse_args()
    write_perf_script(arguments.path, arguments.events)
