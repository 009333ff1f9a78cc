"""Whisper on CTranslate2: transcribes a short window, and scores other phrases against the same sound."""

from pathlib import Path
from typing import NamedTuple

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from actors.speech import spectra
from schemas.media import SAMPLE_RATE_HZ

# Whisper was trained on 30 s windows, and its time grows with the window. Below these it repeats itself.
WINDOW_S = 7
QUIET_AFTER_S = 4
PEAK = 0.5
MEL_BANDS = 80
TOKENS_PER_S = 8  # Quick speech has 6.
SPARE_TOKENS = 5
PROMPT_TOKENS = 120
RIVAL_FROM = 0.02  # The probability of a second choice of token that is worth a look.


class Transcript(NamedTuple):
    text: str
    log_probability: float
    no_speech: float
    """Whisper's own probability that the sound holds no speech."""
    rivals: dict[str, float]
    """The text with one token changed for a likely other, and how much that lowers the log probability."""


class WhisperModel:
    def __init__(self, folder: Path, prompt: str) -> None:
        self._model = ctranslate2.models.Whisper(str(folder), compute_type="int8", intra_threads=1)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        context = self._tokens(f"<|startofprev|> {prompt}")[:PROMPT_TOKENS]
        self._start = context + self._tokens("<|startoftranscript|><|es|><|transcribe|>")
        self._no_timestamps, self._end = self._tokens("<|notimestamps|><|endoftext|>")

    def encode(self, samples: np.ndarray) -> ctranslate2.StorageView:
        window = max(WINDOW_S * SAMPLE_RATE_HZ, len(samples) + QUIET_AFTER_S * SAMPLE_RATE_HZ)
        levelled = np.pad(samples * (PEAK / (np.abs(samples).max() + 1e-9)), (0, spectra.WINDOW))
        mels = spectra.power(levelled) @ spectra.mel_filters(MEL_BANDS)
        mels = np.pad(mels, ((0, window // spectra.HOP - len(mels)), (0, 0)))
        logs = np.log10(np.maximum(mels, max(mels.max() * 1e-8, 1e-10)))
        features = np.ascontiguousarray((logs.T[None] + 4) / 4, np.float32)
        return self._model.encode(ctranslate2.StorageView.from_array(features))

    def transcribe(self, encoded: ctranslate2.StorageView, duration_s: float) -> Transcript:
        prompt = [*self._start, self._no_timestamps]
        most = SPARE_TOKENS + round(TOKENS_PER_S * duration_s)
        (result,) = self._model.generate(
            encoded,
            [prompt],
            beam_size=1,
            max_length=len(prompt) + most,
            return_logits_vocab=True,
            return_no_speech_prob=True,
        )
        tokens = result.sequences_ids[0]
        total, rivals = 0.0, {}
        for at, (token, step) in enumerate(zip(tokens, result.logits[0], strict=False)):
            logits = np.array(step).ravel()[: self._end]
            chances = np.exp(logits - logits.max())
            chances /= chances.sum()
            total += float(np.log(chances[token] + 1e-30))
            for other in np.flatnonzero(chances > RIVAL_FROM):
                if other != token:
                    text = self._text([*tokens[:at], int(other), *tokens[at + 1 :]])
                    rivals[text] = float(logits[other] - logits[token])
        return Transcript(self._text(tokens), total, result.no_speech_prob, rivals)

    def score(self, encoded: ctranslate2.StorageView, text: str) -> float:
        """The log probability of `text`, on the scale of a transcript's."""
        (result,) = self._model.align(encoded, self._start, [self._tokens(f" {text}")], num_frames=20)
        return float(np.log(np.add(result.text_token_probs, 1e-30)).sum())

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _text(self, tokens: list[int]) -> str:
        return self._tokenizer.decode(tokens).strip()
