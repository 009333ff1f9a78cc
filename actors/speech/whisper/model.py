"""Whisper on CTranslate2: encodes and transcribes an utterance in a short window."""

import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from actors.language.text import split
from actors.speech import spectra
from schemas.errors import InputError
from schemas.media import SAMPLE_RATE_HZ
from schemas.phrase import LanguageCode

# Whisper was trained on 30 s windows, and its time grows with the window. Below these it repeats itself.
WINDOW_S = 5
QUIET_AFTER_S = 3.5
PEAK = 0.5  # Of full scale. Every utterance is brought to this, so that its level does not matter.
MEL_BANDS = 80  # As Whisper was trained.
TOKENS_PER_S = 8  # Quick speech has 6.
SPARE_TOKENS = 5  # For punctuation, and for a word that Whisper spells in small pieces.
WORD_S = 1.5  # A sound no longer than this, with the quiet around it, is most likely one word.
WORD_TOKENS = 5  # Enough for "retrocede, retro". Decoding such a loop to its end takes twice as long.
NOISE_FROM = 0.85  # Of Whisper's `no_speech`, which is over 0.9 for the clatter of dishes.
ALTERNATIVES = 5  # The width of the beam, as in Whisper's own decoding.
PROMPT_TOKENS = 120  # Each one adds to the time of every utterance.


class Transcript(NamedTuple):
    """The decoder's words, with Whisper's own confidence."""

    text: str
    log_probability: float
    no_speech_probability: float

    @property
    def is_speech(self) -> bool:
        return self.no_speech_probability < NOISE_FROM and bool(split(self.text))


def unpadded_frames(encoded: ctranslate2.StorageView, samples: int) -> np.ndarray:
    """The encoder's frames, one each 20 ms, less those of the padding."""
    return np.array(encoded)[0, : samples // (2 * spectra.HOP)]


def _most_tokens(samples: int) -> int:
    return SPARE_TOKENS + TOKENS_PER_S * samples // SAMPLE_RATE_HZ


def _loops_on(phrase: tuple[str, ...], words: tuple[str, ...]) -> bool:
    """Whether `words` say the phrase twice, and then only its words in any order. The last may be cut."""
    if not phrase or words[: 2 * len(phrase)] != 2 * phrase:
        return False
    return set(words[:-1]) <= set(phrase) and any(word.startswith(words[-1]) for word in phrase)


class WhisperModel:
    """The converted model in `folder`. Its decoder expects the words of `prompt`."""

    def __init__(self, folder: Path, prompt: str, language: LanguageCode = "es") -> None:
        # oneDNN would keep 1,024 kernels, and each length of window has its own.
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16")
        try:
            self._model = ctranslate2.models.Whisper(str(folder), compute_type="int8", intra_threads=1)
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        except (RuntimeError, ValueError, OSError) as error:
            raise InputError(f"{folder}: cannot be loaded as Whisper: {error}") from None
        self._language = language
        self.expect(prompt)

    def expect(self, prompt: str) -> None:
        """Replaces the prompt."""
        context = self._tokens(f"<|startofprev|> {prompt}")[:PROMPT_TOKENS]
        task = f"<|startoftranscript|><|{self._language}|><|transcribe|><|notimestamps|>"
        self._task = self._tokens(task)
        self._prompt = context + self._task

    def encode(self, samples: np.ndarray) -> ctranslate2.StorageView:
        """The encoder's output for an utterance that is padded with silence."""
        window = max(WINDOW_S * SAMPLE_RATE_HZ, len(samples) + round(QUIET_AFTER_S * SAMPLE_RATE_HZ))
        levelled = np.pad(samples * (PEAK / (np.abs(samples).max() + 1e-9)), (0, spectra.WINDOW))
        mels = spectra.power(levelled) @ spectra.mel_filters(MEL_BANDS)
        mels = np.pad(mels, ((0, window // spectra.HOP - len(mels)), (0, 0)))
        logs = np.log10(np.maximum(mels, max(mels.max() * 1e-8, 1e-10)))
        features = np.ascontiguousarray((logs.T[None] + 4) / 4, np.float32)
        return self._model.encode(ctranslate2.StorageView.from_array(features))

    def transcribe(self, encoded: ctranslate2.StorageView, samples: int) -> Transcript:
        """Decodes greedily, up to as many tokens as could be said in that many `samples`."""
        return self._decode(encoded, _most_tokens(samples))[0]

    def transcribe_quickly(self, encoded: ctranslate2.StorageView, samples: int) -> Transcript:
        """The same, but it stops as soon as a lone word begins to repeat, and is then a little less sure."""
        if samples <= WORD_S * SAMPLE_RATE_HZ:
            transcript, is_whole = self._decode(encoded, WORD_TOKENS)
            if is_whole:
                return transcript
        return self.transcribe(encoded, samples)

    def _decode(self, encoded: ctranslate2.StorageView, most: int) -> tuple[Transcript, bool]:
        """Up to `most` tokens, and whether the words ended or began to repeat within those."""
        (result,) = self._model.generate(
            encoded,
            [self._prompt],
            beam_size=1,
            max_length=max(len(self._prompt) + most, 2 * most),  # It writes no more than half of this.
            length_penalty=0,
            return_scores=True,
            return_no_speech_prob=True,
        )
        written = result.sequences_ids[0]
        tokens = self._said_once(written)
        log_probability = result.scores[0] * (1 + len(tokens)) / (1 + len(written))
        is_whole = len(written) < most or len(tokens) < len(written)
        return Transcript(self._text(tokens), log_probability, result.no_speech_prob), is_whole

    def alternatives(self, encoded: ctranslate2.StorageView, samples: int) -> dict[str, float]:
        """The likeliest transcripts with no prompt, each with its share of their probability."""
        (result,) = self._model.generate(
            encoded,
            [self._task],
            beam_size=ALTERNATIVES,
            num_hypotheses=ALTERNATIVES,
            max_length=2 * _most_tokens(samples),
            length_penalty=0,
            return_scores=True,
        )
        shares: defaultdict[str, float] = defaultdict(float)
        total = np.logaddexp.reduce(result.scores)
        for tokens, score in zip(result.sequences_ids, result.scores, strict=True):
            shares[self._text(self._said_once(tokens))] += float(np.exp(score - total))
        return dict(shares)

    def _said_once(self, tokens: list[int]) -> list[int]:
        """In a short window Whisper is apt to go on repeating a short phrase, up to its limit of tokens."""
        whole = "".join(words := split(self._text(tokens)))
        for length in range(1, len(tokens)):
            phrase = "".join(once := split(self._text(tokens[:length])))
            # The last letters of "da vuelta a la izquierda" are no new start.
            starts_anew = 2 * len(phrase) <= len(whole) or words[: len(once)] == once
            if 3 <= len(phrase) <= len(whole) - 2 and starts_anew and (phrase * len(whole)).startswith(whole):
                return tokens[:length]
            if _loops_on(once, words):
                return tokens[:length]
        return tokens

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _text(self, tokens: list[int]) -> str:
        return self._tokenizer.decode(tokens).strip()
