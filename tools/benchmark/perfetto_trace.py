#!/usr/bin/env python3
"""Write a Perfetto trace like an Android phone's: compact sched, other kernel events, atrace
markers, track events and a frame. The same arguments always give the same packets."""
import argparse
import random
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

CPUS, TASKS, WRITERS, NAMES = 8, 200, 6, 40
START_NS, STEP_NS = 1_000_000_000_000, 4_000

Field = int | float | str | bytes | list[bytes]


def varint(number: int) -> bytes:
    number &= 2**64 - 1
    out = bytearray()
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    out.append(number)
    return bytes(out)


def field(number: int, value: Field) -> bytes:
    if isinstance(value, list):
        return b"".join(field(number, item) for item in value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    body = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(body)) + body


def message(**fields: Field) -> bytes:
    """Each keyword ends in its field's number."""
    return b"".join(field(int(key.rpartition("_")[2]), value) for key, value in fields.items())


def packet(sequence: int, **fields: Field) -> bytes:
    return field(1, message(sequence_10=sequence, **fields))


def columns(numbers: list[int], rows: list[tuple[int, ...]]) -> bytes:
    """Packed columns, of which the first holds times and is written as deltas."""
    times = [0] + [row[0] for row in rows]
    deltas = [(row[0] - before, *row[1:]) for before, row in zip(times, rows)]
    return b"".join(field(number, b"".join(map(varint, cells))) for number, cells in zip(numbers, zip(*deltas)))


def kernel_message(rng: random.Random, cpu: int, pid: int) -> list[bytes]:
    """An event, or two that belong together."""
    kind = rng.randrange(20)
    if kind < 8:
        return [message(print_3=message(buf_2=f"{text}\n")) for text in (f"B|{pid}|work {rng.randrange(NAMES)}", f"E|{pid}")]
    if kind < 10:
        cookie = rng.randrange(1000)
        return [message(print_3=message(buf_2=f"{letter}|{pid}|load|{cookie}\n")) for letter in "SF"]
    if kind < 15:
        return [message(cpu_idle_13=message(state_1=state, cpu_2=cpu)) for state in (1, 2**32 - 1)]
    if kind < 17:
        return [message(entry_36=message(irq_1=3, name_2="arch_timer")), message(exit_37=message(irq_1=3, ret_2=1))]
    if kind < 19:
        return [message(cpu_frequency_11=message(state_1=300_000 * rng.randint(1, 8), cpu_2=cpu))]
    level = message(name_1="level", int_4=rng.randint(-5, 5))
    return [message(generic_327=message(name_1="vendor_boost", fields_2=[level]))]


def bundle(rng: random.Random, cpu: int, times: range, running: list[int]) -> bytes:
    switches: list[tuple[int, ...]] = []
    wakings: list[tuple[int, ...]] = []
    events: list[bytes] = []
    comms: dict[int, int] = {}
    for waking_ns, switch_ns, other_ns in zip(times[::4], times[1::4], times[2::4]):
        pid = running[cpu] = 1000 + cpu + CPUS * int(TASKS / CPUS * rng.random() ** 3)
        comm = comms.setdefault(pid, len(comms))
        wakings.append((waking_ns, pid, cpu, 120, comm, 1))
        switches.append((switch_ns, rng.choice([0, 1, 1, 1, 2, 256]), pid, 120, comm))
        bodies = kernel_message(rng, cpu, pid)
        events += [message(timestamp_1=other_ns + i * STEP_NS, pid_2=pid) + body for i, body in enumerate(bodies)]
    compact = message(comms_5=[b"task-%d" % pid for pid in comms])
    compact += columns([1, 2, 3, 4, 6], switches) + columns([7, 8, 9, 10, 11, 12], wakings)
    return packet(2, ftrace_events_1=message(cpu_1=cpu, events_2=events, compact_4=compact))


def writer_packets(rng: random.Random, writer: int, times: range) -> Iterator[bytes]:
    """One thread's track events, from a cleared state and on an incremental clock."""
    sequence, track, counter = 10 + writer, 100 + writer, 200 + writer
    clocks = [message(id_1=6, ns_2=times.start), message(id_1=64, ns_2=times.start, incremental_3=1)]
    names = [message(iid_1=i + 1, name_2=f"task {i}") for i in range(min(NAMES, len(times)))]
    yield packet(sequence, flags_13=1, snapshot_6=message(clocks_1=clocks),
                 defaults_59=message(clock_58=64, event_11=message(track_11=track, counters_31=counter)),
                 interned_12=message(categories_1=message(iid_1=1, name_2="app"), names_2=names))
    thread = message(pid_1=500, tid_2=500 + writer, name_5=f"worker {writer}")
    yield packet(sequence, descriptor_60=message(uuid_1=track, thread_4=thread))
    yield packet(sequence, descriptor_60=message(uuid_1=counter, parent_5=track, counter_8=message(type_1=1, incremental_5=1)))
    for index, _ in enumerate(times):
        if index % 4 >= 2:
            event = message(type_9=2)
        else:
            event = message(type_9=1, category_3=1, name_10=rng.randint(1, len(names)))
        if index % 16 == 0:
            sizes = message(name_10="sizes", array_12=[message(int_4=index), message(double_5=0.5)])
            event += message(annotations_4=[message(name_10="frame", dict_11=[sizes])])
        yield packet(sequence, timestamp_8=times.step, flags_13=2, event_11=event + message(thread_time_12=times.step // 2))


def rare_packets() -> Iterator[bytes]:
    """The less common encodings, once each, so that a small trace is a good seed for fuzzing."""
    clocks = [message(id_1=3, ns_2=START_NS), message(id_1=6, ns_2=START_NS)]
    yield packet(4, cleared_41=1, snapshot_6=message(clocks_1=clocks), thread_44=message(pid_1=600, tid_2=601, base_6=START_NS // 1000))
    nested = message(name_10="name", nested_8=message(kind_1=1, keys_2="n", values_3=message(int_5=1)))
    for phase in b"BXIEbneSFC":
        legacy = message(phase_2=phase, duration_3=1, local_id_10=7, scope_14=2)
        yield packet(4, event_11=message(delta_1=1, thread_delta_2=1, name_23="old", category_22="c", annotations_4=nested, legacy_6=legacy))
    yield packet(4, descriptor_60=message(uuid_1=300, process_3=message(pid_1=600, name_6="browser")))
    yield packet(4, descriptor_60=message(uuid_1=301, parent_5=300, name_2="load", counter_8=message(unit_4=10)))
    yield packet(4, timestamp_8=START_NS, event_11=message(type_9=4, track_11=301, double_44=0.5))

    described = message(id_1=65536, proto_2=message(name_1="vendor_idle", fields_2=message(name_1="depth", number_3=1, type_5=5)))
    bodies = [message(described_65536=message(depth_1=-1)), message(blocked_18=message(pid_1=601, caller_2=1)),
              message(sys_enter_329=message(id_1=63, args_2=bytes([3, 16]))), message(marker_333=message(pid_1=600, name_2="bw", type_3=ord("C"))),
              message(print_3=message(buf_2="N|600|net|ping\n"))]
    events = [message(timestamp_1=START_NS, pid_2=601) + body for body in bodies]
    yield packet(5, interned_12=message(symbols_26=message(iid_1=1, name_2="io_schedule")),
                 ftrace_events_1=message(events_2=events, clock_5=3, ftrace_6=START_NS, boot_7=START_NS, descriptors_11=described))
    yield packet(5, ftrace_stats_34=message(cpus_2=message(cpu_1=0, overrun_3=0)))


def android_packets() -> Iterator[bytes]:
    """A late frame with an error logged during it, and polled memory."""
    wall_ns = 1_700_000_000_000_000_000
    yield packet(6, snapshot_6=message(clocks_1=[message(id_1=1, ns_2=wall_ns), message(id_1=6, ns_2=START_NS)]))
    frame = message(token_2=9, pid_4=600, layer_5="browser#0")
    for offset_ns, event in ((0, message(expected_3=message(cookie_1=1) + frame)), (STEP_NS, message(end_5=message(cookie_1=1))),
                             (0, message(actual_4=message(cookie_1=2, jank_9=64) + frame)), (3 * STEP_NS, message(end_5=message(cookie_1=2)))):
        yield packet(6, timestamp_8=START_NS + offset_ns, frame_76=event)
    line = message(pid_2=600, tid_3=601, time_5=wall_ns + STEP_NS, tag_6="View", prio_7=6, message_8="slow", arguments_9=message(name_1="n", int_2=1))
    yield packet(7, log_39=message(events_1=line))
    yield packet(8, timestamp_8=START_NS, process_stats_9=message(processes_1=message(pid_1=600, rss_3=2048)))
    yield packet(8, timestamp_8=START_NS, system_stats_7=message(meminfo_1=message(key_1=3, kib_2=4096)))
    yield packet(1, timestamp_8=START_NS, service_69=message(started_2=1))


def packets(events: int) -> Iterator[bytes]:
    rng = random.Random(1)
    yield packet(1, system_info_45=message(utsname_1=message(release_3="5.15.78")))
    yield from rare_packets()
    yield from android_packets()
    streams = CPUS + WRITERS
    running = [0] * CPUS
    per_stream = max(4, events // streams // 4 * 4)
    for first in range(0, per_stream, 400):
        times = range(START_NS + first * STEP_NS, START_NS + min(first + 400, per_stream) * STEP_NS, STEP_NS)
        for cpu in range(CPUS):
            yield bundle(rng, cpu, range(times.start + cpu, times.stop, STEP_NS), running)
        for writer in range(WRITERS):
            yield from writer_packets(rng, writer, times)
    processes = [message(pid_1=pid, cmdline_3=f"com.example.app{pid}") for pid in running]
    yield packet(3, process_tree_2=message(processes_1=processes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("events", type=int, help="about how many")
    parser.add_argument("--deflate", action="store_true", help="write one packet of compressed packets")
    args = parser.parse_args()
    with args.out.open("wb") as out:
        if args.deflate:
            out.write(field(1, message(compressed_50=zlib.compress(b"".join(packets(args.events))))))
        else:
            out.writelines(packets(args.events))


if __name__ == "__main__":
    main()
