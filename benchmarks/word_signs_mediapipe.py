"""The peer of `word_signs.py`, run by the Python of an environment that has mediapipe==0.10.21.

For each folder of JPEGs named on standard input, it prints the CPU seconds that Holistic took over them.
"""

import sys
import time
from pathlib import Path

import cv2
import mediapipe
import numpy as np

cv2.setNumThreads(1)
for line in sys.stdin:
    pictures = [path.read_bytes() for path in sorted(Path(line.strip()).iterdir())]
    with mediapipe.solutions.holistic.Holistic() as holistic:
        holistic.process(np.zeros((64, 64, 3), np.uint8))  # Loading is not timed.
        began_s = time.process_time()
        for encoded in pictures:
            holistic.process(cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR_RGB))
        print(time.process_time() - began_s, flush=True)
