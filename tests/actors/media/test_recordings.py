import io
import socket
import struct
import wave
from fractions import Fraction
from itertools import count, groupby

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from actors.capture.actor import Capture
from actors.media import recordings
from actors.signs import flow, holds
from actors.signs.actor import Signs
from schemas.errors import InputError
from schemas.message import to_ns


def tone(rate, seconds=1.0):
    return (12000 * np.sin(2 * np.pi * 440 * np.arange(int(rate * seconds)) / rate)).astype(np.int16)


def write_sound(path, codec, rate, layout):
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec, rate=rate, layout=layout)
        samples = tone(rate).repeat(stream.layout.nb_channels)[None]
        frame = av.AudioFrame.from_ndarray(samples, format="s16", layout=layout)
        frame.sample_rate = rate
        file.mux([*stream.encode(frame), *stream.encode()])


def write_video(path, pictures, rate=30, rotation=0, mirrored=False, stamps=None, gop="250"):
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", rate=rate, options={"preset": "ultrafast", "g": gop})
        stream.height, stream.width = pictures[0].shape[:2]
        stream.set_display_rotation(rotation, hflip=mirrored)
        for picture, stamp in zip(pictures, stamps or count(), strict=False):
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts = stamp
            file.mux(stream.encode(frame))
        file.mux(stream.encode())


def decoded(path):
    return [cv2.imdecode(np.frombuffer(data, np.uint8), -1) for _, data in recordings.frames(path)]


@pytest.fixture
def scene():
    picture = np.full((120, 160, 3), 40, np.uint8)
    picture[:40, :60] = 220
    return picture


@pytest.mark.parametrize(
    ("name", "codec", "rate", "layout"),
    [
        ("señal.wav", "pcm_s16le", 44100, "stereo"),
        ("a.wav", "pcm_u8", 8000, "mono"),
        ("a.flac", "flac", 48000, "stereo"),
        ("a.ogg", "libopus", 48000, "mono"),
        ("a.mp3", "libmp3lame", 22050, "stereo"),
        ("a.m4a", "aac", 44100, "stereo"),
    ],
)
def test_any_sound_file_gives_the_same_tone(tmp_path, name, codec, rate, layout):
    write_sound(tmp_path / name, codec, rate, layout)
    chunks = list(recordings.audio_chunks(tmp_path / name))
    assert {len(chunk) for chunk in chunks} == {640}
    assert 50 <= len(chunks) <= 54
    middle = np.frombuffer(b"".join(chunks[10:35]), "<i2")
    assert np.abs(np.fft.rfft(middle)).argmax() * 2 == 440
    assert middle.std() == pytest.approx(tone(16000).std(), rel=0.1)


def test_native_sound_is_not_altered(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(tone(16000, 0.03).tobytes())
    assert b"".join(recordings.audio_chunks(tmp_path / "a.wav")) == tone(16000, 0.03).tobytes() + bytes(320)


@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
def test_a_phone_video_is_set_upright(tmp_path, scene, rotation):
    write_video(tmp_path / "a.mp4", [np.rot90(scene, -rotation // 90).copy()] * 3, rotation=rotation)
    pictures = decoded(tmp_path / "a.mp4")
    assert len(pictures) == 3
    assert cv2.absdiff(pictures[0], scene).mean() < 4


@pytest.mark.parametrize(("rate", "kept"), [(15, 15), (25, 25), (60, 30), (120, 30)])
def test_a_fast_video_is_thinned(tmp_path, scene, rate, kept):
    write_video(tmp_path / "a.mp4", [scene] * rate, rate)
    times = [time_ns for time_ns, _ in recordings.frames(tmp_path / "a.mp4")]
    assert len(times) == kept
    assert times[-1] == pytest.approx(1e9, rel=0.07)


@pytest.mark.parametrize("kind", ["exif", "grey", "rgba", "palette", "cmyk", "4k"])
def test_a_photo_of_any_kind_is_held_for_two_seconds(tmp_path, scene, kind):
    photo, path, exif = Image.fromarray(scene), tmp_path / "niño.JPG", Image.Exif()
    exif[0x0112] = 6
    {
        "exif": lambda: photo.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif),
        "grey": lambda: photo.convert("L").save(path),
        "rgba": lambda: photo.convert("RGBA").save(path, "PNG"),
        "palette": lambda: photo.quantize().save(path, "PNG"),
        "cmyk": lambda: photo.convert("CMYK").save(path),
        "4k": lambda: photo.resize((3840, 2880), Image.Resampling.NEAREST).save(path),
    }[kind]()
    pictures = decoded(path)
    assert len(pictures) == 60
    assert pictures[0].shape == ((720, 960, 3) if kind == "4k" else scene.shape)
    assert cv2.absdiff(cv2.resize(pictures[0], (160, 120)), scene).mean() < 4


def test_depth_keeps_its_millimetres(tmp_path):
    depth = np.arange(600, 1800, dtype=np.uint16).reshape(30, 40)
    cv2.imwrite(str(tmp_path / "a.png"), depth)
    assert np.array_equal(decoded(tmp_path / "a.png")[0], depth)


def test_a_point_cloud_becomes_a_depth_image(tmp_path):
    x, y = np.mgrid[-0.1:0.1:40j, -0.1:0.1:40j].reshape(2, -1)
    text = io.StringIO()
    np.savetxt(text, np.column_stack([x, y, np.where(y > 0, 0.7, 0.9)]), newline="\r\n")
    (tmp_path / "a.xyz").write_bytes(text.getvalue().encode("utf-8-sig"))
    depth = recordings.still(tmp_path / "a.xyz")
    assert (depth[:20] == 700).all() and (depth[-20:] == 900).all()


@pytest.mark.parametrize("read", [recordings.audio_chunks, recordings.frames])
@pytest.mark.parametrize("name", ["a.mp4", "a.txt", "a.jpg"])
@pytest.mark.parametrize("content", [None, b"", b"hola\n", b"\xff\xd8\xff\xe0" + bytes(99)])
def test_an_unreadable_file_is_named(tmp_path, read, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        list(read(tmp_path / name))


def test_a_huge_picture_is_refused_from_its_header(tmp_path):
    (tmp_path / "a.ppm").write_bytes(b"P5 7000 7000 255\n")
    with pytest.raises(InputError, match="40 megapixels"):
        recordings.still(tmp_path / "a.ppm")


def test_sound_past_the_limits_is_refused_but_not_a_header_that_was_never_finished(tmp_path):
    path = tmp_path / "a.wav"
    write_sound(path, "pcm_u8", 8000, "mono")
    whole = path.read_bytes()
    size_at = whole.index(b"data") + 4
    path.write_bytes(whole[:size_at] + (1 << 31).to_bytes(4, "little") + whole[size_at + 4 :])
    assert len(list(recordings.audio_chunks(path))) == 50
    with path.open("r+b") as file:
        file.truncate(25 * 3600 * 8000)  # Sparse, so it takes no room.
    with pytest.raises(InputError, match="24 hours"):
        next(recordings.audio_chunks(path))
    path.write_bytes(whole[:24] + (1).to_bytes(4, "little") + whole[28:])
    with pytest.raises(InputError, match="1 Hz"):
        next(recordings.audio_chunks(path))


@pytest.mark.parametrize("read", [recordings.audio_chunks, recordings.frames])
def test_addresses_and_playlists_are_not_followed(tmp_path, read):
    write_sound(tmp_path / "other.wav", "pcm_s16le", 16000, "mono")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        (tmp_path / "a.m3u8").write_text(
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"
        )
        (tmp_path / "a.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
        for path in (url, tmp_path / "a.m3u8", tmp_path / "a.wav"):
            with pytest.raises(InputError):
                next(read(path))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def write_tracks(path, *tracks, codec="pcm_s16le", default=0, starts_s=(0,), rate=16000):
    """Each track is int16, a row for each channel, and is played from each of `starts_s`."""
    with av.open(str(path), "w") as file:
        layouts = [{1: "mono", 2: "stereo", 6: "5.1"}[len(track)] for track in tracks]
        streams = [file.add_stream(codec, rate=rate, layout=layout) for layout in layouts]
        streams[default].disposition = av.stream.Disposition.default
        for stream, layout, track in zip(streams, layouts, tracks, strict=True):
            for start_s in starts_s:
                frame = av.AudioFrame.from_ndarray(track.T.reshape(1, -1).copy(), format="s16", layout=layout)
                frame.sample_rate, frame.pts, frame.time_base = rate, int(start_s * rate), Fraction(1, rate)
                file.mux(stream.encode(frame))
            file.mux(stream.encode())


def loudness(path):
    """Of each 20 ms, as a share of the tone's."""
    chunks = recordings.audio_chunks(path)
    return np.array([np.frombuffer(chunk, "<i2").std() for chunk in chunks]) / tone(16000).std()


@pytest.mark.parametrize("gains", [(1, -1), (0, 1), *map(tuple, np.eye(6, dtype=int))])
def test_no_channel_is_dropped_or_cancelled(tmp_path, gains):
    write_tracks(tmp_path / "a.wav", np.outer(gains, tone(16000)).astype(np.int16))
    assert loudness(tmp_path / "a.wav").min() > 0.6 / len(gains)


def test_the_default_track_is_heard(tmp_path):
    write_tracks(tmp_path / "a.mkv", np.zeros((2, 16000), np.int16), tone(16000)[None], default=1)
    assert loudness(tmp_path / "a.mkv") == pytest.approx([1] * 50, abs=0.05)


def test_a_gap_in_the_timestamps_is_silence(tmp_path):
    write_tracks(tmp_path / "a.mkv", tone(16000)[None], starts_s=(0, 4))
    assert loudness(tmp_path / "a.mkv") == pytest.approx([1] * 50 + [0] * 150 + [1] * 50, abs=0.05)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp3", "libmp3lame"), ("a.aac", "aac"), ("a.ts", "mp2"), ("a.ogg", "libopus")]
)
def test_joined_recordings_are_both_heard(tmp_path, name, codec):
    path, parts = tmp_path / name, []
    for rate, layout in ((48000, "mono"), (48000, "mono" if codec == "libopus" else "stereo")):
        write_sound(path, codec, rate, layout)
        parts.append(path.read_bytes())
    path.write_bytes(b"".join(parts))
    assert 96 <= (loudness(path) > 0.5).sum() <= 104


@pytest.mark.parametrize("tail", [bytes(4096), b"\xff" * 999], ids=["zeros", "ones"])
def test_padding_after_a_recording_is_passed_over(tmp_path, tail):
    write_sound(path := tmp_path / "a.mp3", "libmp3lame", 16000, "mono")
    whole = loudness(path)
    path.write_bytes(path.read_bytes() + tail)
    assert loudness(path)[:45] == pytest.approx(whole[:45])


def test_the_pauses_of_a_phone_recording_keep_their_length(tmp_path):
    speech, no_data = b"\x3c" + bytes(range(31)), b"\x7c"  # AMR's packets, of 20 ms each.
    (tmp_path / "a.amr").write_bytes(b"#!AMR\n" + speech * 20 + no_data * 100 + speech * 20)
    heard = loudness(tmp_path / "a.amr")
    # A newer FFmpeg decodes the pause itself, and lets the sound before it die away.
    assert len(heard) == 140 and heard[30:119].max() < 0.01 < heard[121:].max()


@pytest.mark.parametrize("kind", ["recordings", "videos"])
def test_damage_in_the_middle_is_refused_before_a_run_starts(tmp_path, kind):
    path, noise = tmp_path / "a.mp4", np.random.default_rng(0)
    if kind == "videos":
        write_video(path, list(noise.integers(0, 255, (90, 32, 32, 3), np.uint8)), gop="1")
    else:
        write_tracks(path, tone(16000, 3)[None], codec="aac")
    Capture(**{kind: [str(path)]}).prepare()
    data = bytearray(path.read_bytes())
    third = len(data) // 3
    data[third : 2 * third] = bytes(third)
    path.write_bytes(data)
    with pytest.raises(InputError, match=r"a.mp4: is damaged at [01]\.\d s"):
        Capture(**{kind: [str(path)]}).prepare()


def shown(path):
    """Each brightness in turn, to the nearest 100, and for how many seconds it is in view."""
    levels = [round(picture.mean(), -2) for picture in decoded(path)]
    assert max(np.diff([time_ns for time_ns, _ in recordings.frames(path)])) < 0.07e9
    return [(level, pytest.approx(len(list(run)) / 30, abs=0.07)) for level, run in groupby(levels)]


def plain(level):
    return np.full((48, 64, 3), level, np.uint8)


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png", "a.avif"])
def test_an_animation_is_a_video_and_no_photo(tmp_path, name):
    first, *others = (Image.fromarray(plain(level)) for level in (0, 100, 200))
    first.save(tmp_path / name, save_all=True, append_images=others, duration=[300, 1500, 600])
    assert shown(tmp_path / name) == [(0, 0.3), (100, 1.5), (200, 0.6)]
    assert recordings.transparent_still(tmp_path / name) is None
    others[0].save(tmp_path / name)
    assert shown(tmp_path / name) == [(100, 2)]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_each_picture_of_a_slow_video_stays_until_the_next(tmp_path, name):
    write_video(tmp_path / name, [plain(0), plain(100), plain(100), plain(200)], rate=2)
    assert shown(tmp_path / name) == [(0, 0.5), (100, 1), (200, 0.5)]


def test_a_last_picture_of_no_length_stays_long_enough_to_stop_but_not_to_move(tmp_path):
    write_video(tmp_path / "a.mp4", [plain(0), plain(200)], stamps=[0, 60])
    assert shown(tmp_path / "a.mp4") == [(0, 2), (200, 0.25)]
    assert holds.STOP_NS < recordings.LAST_PICTURE_NS < to_ns(Signs.hold_s) - flow.EARLY_NS


@pytest.mark.parametrize("second_from", [0, 30 * 600])
def test_joined_videos_play_in_turn(tmp_path, second_from):
    path, parts = tmp_path / "a.ts", []
    for level, first in ((0, 0), (200, second_from)):
        write_video(path, [plain(level)] * 30, stamps=range(first, first + 30))
        parts.append(path.read_bytes())
    path.write_bytes(b"".join(parts))
    assert shown(path) == [(0, 1), (200, 1)]


@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
def test_a_video_tagged_as_mirrored_is_shown_as_a_player_shows_it(tmp_path, scene, rotation):
    stored = np.rot90(scene[:, ::-1], -rotation // 90).copy()
    write_video(tmp_path / "a.mp4", [stored] * 3, rotation=rotation, mirrored=True)
    assert cv2.absdiff(decoded(tmp_path / "a.mp4")[0], scene).mean() < 4


def test_jpegs_with_no_times_are_refused_but_not_a_photo_with_a_depth_map(tmp_path, scene):
    jpeg = cv2.imencode(".jpg", scene)[1].tobytes()
    (tmp_path / "a.jpg").write_bytes(jpeg * 2)
    assert len(decoded(tmp_path / "a.jpg")) == 60
    (tmp_path / "a.jpg").write_bytes(jpeg * 3)
    with pytest.raises(InputError, match=r"a.jpg: is a stream of JPEGs"):
        decoded(tmp_path / "a.jpg")


@pytest.mark.parametrize("tile_px", [0, 64])
def test_an_iphones_photo_is_read_whatever_its_name(tmp_path, scene, tile_px):
    import pillow_heif

    pillow_heif.from_pillow(Image.fromarray(scene)).save(path := tmp_path / "a.jpg", tile_size=tile_px)
    assert cv2.absdiff(recordings.still(path), scene).mean() < 4
    path.write_bytes(path.read_bytes()[:400])
    with pytest.raises(InputError, match=r"a.jpg: cannot be read as a photo"):
        decoded(path)


def test_a_recording_whose_title_is_not_utf8_is_read(tmp_path):
    title = "canción".encode("latin-1") + b"\0"
    chunks = {
        b"fmt ": struct.pack("<HHIIHH", 1, 1, 16000, 32000, 2, 16),
        b"LIST": b"INFOINAM" + struct.pack("<I", len(title)) + title,
        b"data": bytes(32000),
    }
    body = b"WAVE" + b"".join(name + struct.pack("<I", len(data)) + data for name, data in chunks.items())
    (path := tmp_path / "tagged.wav").write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    assert len(list(recordings.audio_chunks(path))) == 50
