"""Synthesises the demo's clips, the HMM's synthetic training clips and the speech benchmark's phrases.

It needs espeak-ng, and an environment of its own with onnxruntime, av and pyyaml. KOKORO is a folder with
model.onnx and tokenizer.json from onnx-community/Kokoro-82M-v1.0-ONNX, and the voices/ folder of the
kokoro-js package.

    python benchmarks/speech_voices.py KOKORO demo actors/graphs/demo
    python benchmarks/speech_voices.py KOKORO added|english tests/actors/speech
    python benchmarks/speech_voices.py KOKORO PART FOLDER     # a list in speech_phrases.yaml
    python benchmarks/speech_voices.py KOKORO es|en FOLDER    # the orders and talk of one round of typed text
"""

import argparse
import csv
import json
import re
import subprocess
from collections.abc import Iterator
from itertools import cycle, product
from pathlib import Path

import av
import numpy as np
import onnxruntime
import yaml

KOKORO_RATE_HZ = 24_000
NAMED = {
    "demo": ("avanza medio metro", "gira a la izquierda", "gira a la derecha", "alto", "explora"),
    "added": ("tlacuache", "busca el tlacuache"),  # For the tests of a word that a user adds or teaches.
    "english": ("bring me the ball",),
}
LISTED = ("words", "tuning", "lone_words", "development", "test", "near_misses", "more_near_misses",
          "fresh_near_misses")  # fmt: skip
# Kokoro has three Spanish voices. Two are kept out of training, so voices of other languages add variety.
TEST_VOICES = ("ef_dora", "em_alex")
TUNING_VOICES = ("em_santa", "if_sara", "im_nicola", "em_santa", "hf_alpha", "hm_omega")
WORD_VOICES = ("em_santa", "if_sara", "im_nicola", "hf_alpha", "hm_omega", "hf_beta", "hm_psi", "ff_siwis",
               "af_heart", "am_michael")  # fmt: skip
ROUND_VOICES = {"es": TEST_VOICES, "en": ("af_bella", "am_adam", "bf_emma", "bm_george")}
ROUND = 5  # Of tests/actors/language/rounds. Round 3 was used to mend the speech engines.
SPEEDS = (1.0, 1.1, 0.9, 1.0, 1.15)


def phonemes(text: str, accent: str = "es-419") -> str:
    return " ".join(
        subprocess.check_output(["espeak-ng", "-q", "--ipa", "-v", accent, text], text=True).split()
    )


def punctuated(text: str, voice: str) -> str:
    """Its phonemes with its punctuation, by which Kokoro pauses and asks."""
    accent = {"a": "en-us", "b": "en-gb"}.get(voice[0], "es-419")
    clauses = re.findall(r"((?:[^,.?!]|(?<=\d)\.(?=\d))+)([,.?!]?)", text)
    return " ".join(phonemes(words, accent) + (mark or ".") for words, mark in clauses)


def write_flac(samples: np.ndarray, target: Path) -> None:
    frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), format="flt", layout="mono")
    frame.sample_rate = KOKORO_RATE_HZ
    with av.open(target, "w") as file:
        stream = file.add_stream("flac", rate=16_000, layout="mono", format="s16")
        file.mux([*stream.encode(frame), *stream.encode(None)])


class Kokoro:
    def __init__(self, folder: Path, model: bytes | None = None) -> None:
        """`model` takes the place of the folder's own."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(model or folder / "model.onnx", options)
        self._symbols = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
        self._voices = folder / "voices"

    def tokens(self, spoken: str) -> list[int]:
        return [self._symbols[symbol] for symbol in spoken if symbol in self._symbols]

    def style(self, voice: str, tokens: int) -> np.ndarray:
        return np.fromfile(self._voices / f"{voice}.bin", np.float32).reshape(-1, 1, 256)[tokens]

    def say(self, spoken: str, voice: str, speed: float, target: Path) -> None:
        ids = self.tokens(spoken)
        style = self.style(voice, len(ids))
        inputs = {"input_ids": np.array([[0, *ids, 0]]), "style": style, "speed": np.array([speed], "f")}
        write_flac(self.session.run(None, inputs)[0], target)


def script(part: str) -> Iterator[tuple[str, str]]:
    """Each clip's text and voice."""
    phrases = yaml.safe_load(Path(__file__).with_name("speech_phrases.yaml").read_bytes())
    if part in ROUND_VOICES:
        path = Path(__file__).parents[1] / f"tests/actors/language/rounds/{part}-{ROUND}.tsv"
        texts = [line.partition("\t")[0] for line in path.read_text("utf-8").splitlines()[1:]]
        yield from zip(texts, cycle(ROUND_VOICES[part]))
    elif part == "words":
        yield from product(phrases["words"], WORD_VOICES)
        yield from zip(phrases["sentences"], cycle(("em_santa", "if_sara", "em_santa", "im_nicola")))
    elif part in ("tuning", "lone_words"):
        yield from zip(phrases[part]["commands"] + phrases[part]["talk"], cycle(TUNING_VOICES))
    else:
        yield from product(phrases[part]["commands"], TEST_VOICES)
        yield from zip(phrases[part]["talk"], cycle(TEST_VOICES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kokoro", type=Path)
    parser.add_argument("part", choices=[*NAMED, *LISTED, *ROUND_VOICES])
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    kokoro = Kokoro(options.kokoro)
    options.folder.mkdir(parents=True, exist_ok=True)
    if options.part in NAMED:
        voice = ROUND_VOICES["en"][0] if options.part == "english" else "em_alex"
        for text in NAMED[options.part]:
            kokoro.say(punctuated(text, voice), voice, 1.0, options.folder / f"{text.replace(' ', '-')}.flac")
        return
    with (options.folder / "manifest.csv").open("w", newline="", encoding="utf-8", buffering=1) as file:
        manifest = csv.writer(file)
        manifest.writerow(["path", "text", "speaker"])
        for number, ((text, voice), speed) in enumerate(zip(script(options.part), cycle(SPEEDS))):
            if not (clip := options.folder / f"{number:03}.flac").exists():
                spoken = punctuated(text, voice) if options.part in ROUND_VOICES else phonemes(text) + "."
                kokoro.say(spoken, voice, speed, clip)
            manifest.writerow([clip.name, text, voice])


if __name__ == "__main__":
    main()
