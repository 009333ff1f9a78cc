import contextlib
import csv
import io
import json
import random
import resource
import socket
import wave

import av
import msgpack
import pytest
from mcap.exceptions import EndOfFile
from mcap.opcode import Opcode
from mcap.reader import NonSeekingReader, make_reader
from mcap_protobuf.decoder import DecoderFactory

import graph
from graph.links import wire
from graph.logs import tables
from graph.logs.format import Recording
from graph.logs.reader import Log
from graph.logs.recorder import Recorder
from graph.runtime import control
from graph.runtime.outbox import Outbox
from schemas.errors import InputError


@pytest.fixture
def log(chain, tmp_path):
    graph.run(chain, duration_s=4, fast=True, local=True, record=tmp_path / "año.mcap")
    return tmp_path / "año.mcap"


def test_the_official_reader_and_plain_msgpack_read_it_from_the_first_message(log):
    with log.open("rb") as file:
        found = list(make_reader(file, validate_crcs=True).iter_messages(["scaler.out"]))
    assert [msgpack.unpackb(message.data)[1]["value"] for _, _, message in found] == list(range(0, 400, 2))
    assert msgpack.unpackb(found[1][2].data)[0] == [
        "scaler.out",
        0,
        1,
        20_000_000,
        20_000_000,
        [["counter.out", 0, 1]],
    ]
    assert "Number" in json.loads(found[0][0].data)["$defs"]


@pytest.fixture
def short_chunks(monkeypatch):
    monkeypatch.setattr("graph.logs.writer.CHUNK_NS", 1_500_000_000)


@pytest.fixture
def states(short_chunks, log, tmp_path):
    """The log written again, message by message: each one, and all that was on disk once it had been added."""
    source, path, found = Log(log), tmp_path / "again.mcap", []
    recorder = Recorder(source.plan, Recording(path))
    recorder.open()
    for record in source.in_order(source.plan.ports, (0, source.end_ns)):
        recorder.write(control.Batch([record], []), "loop")
        found.append((record, path.read_bytes()))
    recorder.close(source.footer)
    return found, path.read_bytes()


def test_cut_at_any_byte_it_keeps_all_but_its_last_second(states, tmp_path, capsys):
    (found, data), cut = states, tmp_path / "cut.mcap"
    everything = list(Log(tmp_path / "again.mcap").records())
    assert sorted(everything) == sorted(record for record, _ in found)
    for size in {*range(0, len(data), 37), *range(len(data) - 40, len(data))}:
        cut.write_bytes(data[:size])
        reached_ns = max((record[1] for record, on_disk in found if len(on_disk) <= size), default=-1)
        try:
            opened = Log(cut)
        except InputError:
            assert reached_ns < 0
            continue
        end_ns, kept = opened.end_ns, list(opened.records())
        assert kept == everything[: len(kept)]
        assert all(record[1] > reached_ns - 0.5e9 for record in everything[len(kept) :])
        assert opened.footer or end_ns == max((record[1] for record in kept), default=0)
    assert "damaged" not in capsys.readouterr().err


def test_after_a_crash_the_official_reader_finds_all_but_the_last_second(states):
    for record, on_disk in states[0][::25]:
        times_ns = [0]
        with pytest.raises(EndOfFile):
            for _, _, message in NonSeekingReader(io.BytesIO(on_disk), True).iter_messages(
                log_time_order=False
            ):
                times_ns.append(message.log_time)
        assert max(times_ns) > record[1] - 0.5e9


def test_a_log_that_is_still_growing_is_not_taken_for_damaged(states, tmp_path, capsys):
    found, path = states[0], tmp_path / "growing.mcap"
    path.write_bytes(found[len(found) * 6 // 10][1])
    opened = Log(path)
    before = list(opened.records())
    path.write_bytes(states[1])
    assert list(opened.records())[: len(before)] == before
    assert not capsys.readouterr().err


def test_damage_in_a_chunk_costs_only_the_second_before_it(states, tmp_path, capsys):
    (found, data), damaged = states, tmp_path / "damaged.mcap"
    record, on_disk = found[len(found) * 7 // 10]
    at = len(on_disk) + 50
    damaged.write_bytes(data[:at] + bytes(byte ^ 255 for byte in data[at : at + 8]) + data[at + 8 :])
    opened = Log(damaged)
    assert record[1] - 1e9 < max(time_ns for _, time_ns, _ in opened.records()) == opened.end_ns <= record[1]
    assert opened.footer is None
    assert capsys.readouterr().err.count("is damaged") == 1


def test_raw_video_among_small_messages_comes_back_whole(log, tmp_path):
    source, path, rng = Log(log), tmp_path / "video.mcap", random.Random(0)
    sent = [("counter.out", n * 500_000_000, rng.randbytes(2 << 20 if n in (2, 3) else 9)) for n in range(6)]
    recorder = Recorder(source.plan, Recording(path))
    recorder.open()
    recorder.write(control.Batch(sent, []), "loop")
    recorder.close(source.footer)
    assert list(Log(path).records()) == sent
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        assert [message.data for _, _, message in reader.iter_messages()] == [data for *_, data in sent]
        assert reader.get_summary().statistics.message_count == len(sent)


def test_damage_anywhere_gives_a_prefix_or_a_clear_error(short_chunks, log, tmp_path):
    data, rng, damaged = log.read_bytes(), random.Random(0), tmp_path / "damaged.mcap"
    everything = list(Log(log).records())
    opened = 0
    for _ in range(300):
        at = rng.randrange(len(data))
        damaged.write_bytes(data[:at] + rng.randbytes(8) + data[at + 8 :])
        with contextlib.suppress(InputError):
            kept = list(Log(damaged).records())
            assert kept == everything[: len(kept)]
            opened += 1
    assert opened > 100


def test_a_chunk_with_a_damaged_opcode_ends_the_log_and_leaves_no_hole(short_chunks, log, tmp_path):
    whole, damaged = Log(log), tmp_path / "damaged.mcap"
    before = [record for chunk in whole.chunks[:3] for record in whole.read(chunk)]
    for opcode in set(range(256)) - {Opcode.CHUNK}:
        data = bytearray(log.read_bytes())
        data[whole.chunks[3].offset - 9] = opcode  # Its length takes the other eight bytes.
        damaged.write_bytes(data)
        assert list(Log(damaged).records()) == before, opcode


def test_a_log_is_never_overwritten_unasked(log, chain, milpies):
    before, arguments = log.read_bytes(), (chain, "--local", "--fast", "--duration", 1, "--record", log)
    assert "already exists" in milpies(*arguments, status=2).stderr
    milpies(*arguments, "--overwrite", "--set", "scaler.gain=x", status=2)
    milpies("replay", log, "--graph", chain, "--record", log, "--overwrite", status=2)
    assert log.read_bytes() == before
    milpies(*arguments, "--overwrite", "--tag", "participante=P 01")
    info = milpies.json("log", "info", log)
    assert (info["clock_s"], info["tags"]) == (1, {"participante": "P 01"})
    assert info["ports"]["scaler.out"]["messages"] == 50


def test_a_full_disk_is_reported_and_the_run_goes_on(chain, milpies, tmp_path):
    def fill_early():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    arguments = chain, "--local", "--fast", "--duration", 30, "--record"
    summary = milpies.json(*arguments, tmp_path / "a.mcap", status=1, preexec_fn=fill_early)
    assert len(summary["scaled"]) == 1500
    assert "recording stopped" in summary["log_error"]
    assert 0 < Log(tmp_path / "a.mcap").end_ns < 30e9
    assert "No space left" in milpies(*arguments, "/dev/full", "--overwrite", status=1).stderr


def test_a_stalled_recorder_blocks_nobody_and_marks_its_gap(monkeypatch):
    monkeypatch.setattr("graph.runtime.outbox.MAX_BACKLOG_BYTES", 1 << 20)
    near, far = map(control.Channel, socket.socketpair())
    outbox = Outbox(near)
    for index in range(100):
        outbox.copy("a.out", index, bytes(100_000))
    outbox.post(control.Ready())
    batches = list(iter(far.receive, control.Ready()))
    outbox.close()
    kept = sum(len(batch.packets) for batch in batches)
    assert kept + sum(batch.lost for batch in batches) == 100
    assert next(batch.lost_from_ns for batch in batches if batch.lost) == kept < 100


def test_csv_and_json_lines(log, milpies, tmp_path):
    milpies("log", "export", log)
    with (tmp_path / "año/scaler.out.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.DictReader(file))[2] == {
            "t_s": "0.04",
            "sensed_s": "0.04",
            "sequence": "2",
            "value": "4",
        }
    assert "already exists" in milpies("log", "export", log, status=2).stderr
    out = milpies("log", "export", log, "--format", "jsonl", "--port", "counter.out").stdout
    assert out.splitlines() == [str(tmp_path / "año/counter.out.jsonl")]
    lines = (tmp_path / "año/counter.out.jsonl").read_text().splitlines()
    assert [json.loads(line)["message"]["value"] for line in lines] == list(range(200))
    assert "nothing to export" in milpies("log", "export", log, "--format", "wav", status=2).stderr


def test_csv_keeps_every_value_when_fields_come_and_go(log, tmp_path):
    payloads = [
        {"a": [1.5, 1e-7], "b": {"x": True, "y": None}},
        {"a": [float("nan"), float("-inf")], "b": {"x": False, "y": 2}},
        {"a": [[1.0], 2.0], "b": {"y": "=1,2"}, "sequence": b"abc"},
        {"a": [1.0, [2.0]], "b": {}, "sequence": 7},
        {"a": list(range(300)), "b": {"x": 0.1 + 0.2}},
    ]
    packets = [wire.encode((("counter.out", 0, n, 0, 0, ()), each)) for n, each in enumerate(payloads)]
    source, path = Log(log), tmp_path / "odd.mcap"
    recorder = Recorder(source.plan, Recording(path))
    recorder.open()
    recorder.write(control.Batch([("counter.out", 0, packet) for packet in packets], []), "loop")
    recorder.close(source.footer)
    tables.export_csv(Log(path), ["counter.out"], tmp_path.joinpath)
    with (tmp_path / "counter.out.csv").open(encoding="utf-8-sig") as file:
        rows = [{name: cell for name, cell in list(row.items())[3:] if cell} for row in csv.DictReader(file)]
    assert rows == [
        {"a[0]": "1.5", "a[1]": "1e-7", "b.x": "True"},
        {"a[0]": "nan", "a[1]": "-inf", "b.x": "False", "b.y": "2"},
        {"a[0][0]": "1.0", "a[1]": "2.0", "b.y": "'=1,2", "sequence.bytes": "3"},
        {"a[0]": "1.0", "a[1][0]": "2.0", "message.sequence": "7"},
        {"a": json.dumps(list(range(300)), separators=(",", ":")), "b.x": "0.30000000000000004"},
    ]


def test_sound_and_pictures(write_graph, milpies, tmp_path):
    path, log = write_graph(mic=("Microphone", {}, {}), camera=("Camera", {}, {})), tmp_path / "a.mcap"
    milpies(path, "--local", "--duration", 1, "--record", log, "--record-media")
    ports = milpies.json("log", "info", log)["ports"]
    for style in ("wav", "mp4", "foxglove"):
        milpies("log", "export", log, "--format", style)
    with wave.open(str(tmp_path / "a/mic.audio.wav")) as sound:
        assert sound.readframes(10**6).count(b"SECRET") == ports["mic.audio"]["messages"]
    with av.open(tmp_path / "a/camera.images.mp4") as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    assert len(frames) == ports["camera.images"]["messages"]
    assert frames[0][60, 80, 0] == pytest.approx(200, abs=5)
    with (tmp_path / "a/foxglove.mcap").open("rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        schema, _, _, image = next(reader.iter_decoded_messages(["/camera/images"]))
    assert (schema.name, image.width, image.encoding, image.data[0]) == (
        "foxglove.RawImage",
        160,
        "rgb8",
        200,
    )


def test_plot(log, milpies, tmp_path):
    milpies("log", "plot", log, "--out", tmp_path / "a.svg")
    assert "scaler.out.value" in (tmp_path / "a.svg").read_text()
    assert "nothing to plot" in milpies("log", "plot", log, "--trace", "scaler.out.vlaue", status=2).stderr
