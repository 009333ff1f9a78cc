"""Renders the page and its changing regions. Each region is a macro in its view's template."""

import json
import math
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

import jinja2

from actors.console import drawings, plans, words
from actors.console.authentication import Files
from actors.console.examples import WORLD, Examples
from actors.console.protocol import MAX_TEXT
from actors.console.status import status
from actors.console.view_state import ViewState
from actors.language.vocabulary import ALPHABET, Vocabulary
from graph.launch import qr
from schemas import floor_map, hands
from schemas.body import POPULATIONS
from schemas.evidence import QUESTION_S, UNANSWERED
from schemas.message import SECOND_NS
from schemas.robots.kinds import chassis_of

PAGE = Path(__file__).with_name("page")
POSES = Path(__file__).parents[1] / "hand_poses.json"

TYPES = {".css": "text/css", ".js": "text/javascript"}

REGIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "run": {
        "abilities@data-can": ("Run", "Player", "Description"),
        "load@data-load": ("Load",),
        "chips": ("Run", "Inputs", "BodyState", "Mark"),
        "arming": ("BodyState",),
        "doing": (
            "Activity",
            "CommandStatus",
            "Order",
            "Verdict",
            "Text",
            "Presence",
            "Drive",
            "Hold",
            "Second",
        ),
        "question": ("Verdict", "Presence"),
        "countdown": ("Verdict", "Presence", "Second"),
        "reply": ("Verdict", "Text"),
        "replied@data-old": ("Verdict", "Second"),
        "camera@src": ("Image", "Second"),
        "sightings": ("Image", "Sightings", "Description", "Second"),
        "ranges": ("Senses", "Description", "Second"),
        "notice": ("Inputs",),
        "enrolment": ("Inputs", "ChannelState"),
    },
    "replay": {
        "position@value": ("Player",),
        "clock": ("Player",),
        "transport": ("Player",),
        "ticks": ("Why",),
        "moments": ("Why",),
        "why": ("Why",),
    },
    "plan": {"plan": ("Scene", "Truth", "Description", "FloorMap", "Second")},
    "map": {"map": ("FloorMap", "Description", "Second")},
    "senses": {
        "hand": ("SignView", "ChannelState", "Inputs"),
        "spelling": ("SignView",),
        "channels": ("ChannelState", "Inputs"),
        "captions": ("Caption", "Second"),
    },
    "operate": {
        "examples": WORLD,
        "more_examples": WORLD,
        "letters": ("Description",),
        "own_signs": ("KnownSigns",),
        "history": ("Verdict", "Text", "Second"),
    },
    "teach": {
        "learner": ("Inputs", "KnownSigns"),
        "signs": ("KnownSigns",),
        "objects": ("TaughtThings",),
        "agents": ("KnownAgents", "Scene"),
    },
    "patterns": {"patterns": ("Scene", "KnownAgents")},
    "nerves": {
        "wave": ("Wave", "Description", "Second"),
        "sliders@data-values": ("GaitParameters",),
        "gait": ("GaitParameters",),
        "speed": ("Second",),
        "neurons": ("Neurons", "Second"),
        "weights": ("Verdict",),
        "graph": ("Run",),
        "incidents": ("Incident", "Second"),
    },
    "study": {
        "profiles": ("Inputs",),
        "trial": ("Inputs",),
        "switches": ("Inputs",),
        "keeping": ("Run", "Player"),
    },
}
"""By template: each region's id, with any attribute that it sets in place of the content, and the names in
`ViewState.changes` that outdate it. A page names the templates that it has in view."""


class Regions:
    """Renders a region again only when something that it shows has changed."""

    def __init__(self, state: ViewState, vocabulary: Vocabulary) -> None:
        self._state = state
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(PAGE), autoescape=True, trim_blocks=True, lstrip_blocks=True
        )
        wording = words.Wording(vocabulary)
        self._templates.globals.update(
            state=state,
            vocabulary=vocabulary,
            examples_for=Examples(state, vocabulary),
            status=partial(status, state, wording),
            wording=wording,
            words=words,
            t=words.both,
            draw=drawings,
            plans=plans,
            qr=qr,
            chassis_of=chassis_of,
            poses=json.loads(POSES.read_bytes())["poses"],
            hands=hands,
            floor_map=floor_map,
            populations=POPULATIONS,
            alphabet=ALPHABET,
            degrees=math.degrees,
            max_text=MAX_TEXT,
            question_s=QUESTION_S,
            unanswered=UNANSWERED,
            second_ns=SECOND_NS,
        )
        self._macros = {view: self._templates.get_template(f"{view}.html").module for view in REGIONS}
        self._rendered: dict[str, tuple[list[int], str]] = {}

    def files(self, phone_address: str) -> Files:
        """The page itself, and its scripts and styles."""
        page = self._templates.get_template("page.html").render(phone_address=phone_address)
        files: Files = {"": ("text/html; charset=utf-8", page.encode)}
        for path in PAGE.iterdir():
            if path.suffix in TYPES:
                files[path.name] = f"{TYPES[path.suffix]}; charset=utf-8", path.read_bytes
        return files

    def render(self, templates: Collection[str]) -> Iterator[tuple[str, str]]:
        """Each region of these templates and of "run", with its text."""
        wanted = {"run", *templates} - (set() if "Player" in self._state.pinned else {"replay"})
        for template in REGIONS.keys() & wanted:
            for key, causes in REGIONS[template].items():
                versions = [self._state.changes[cause] for cause in causes]
                if key not in self._rendered or self._rendered[key][0] != versions:
                    macro = getattr(self._macros[template], key.partition("@")[0])
                    self._rendered[key] = versions, str(macro()).strip()
                yield key, self._rendered[key][1]
