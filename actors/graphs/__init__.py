"""The bundled graphs, and all else that the runtime is told of this robot. `graph.bundle` reads it."""

from actors.graphs import names
from schemas import stop

PACKAGES = ("actors", "graph", "hw", "schemas", "sim")
"""All that Milpiés is made of. Any other code is a library's or the user's."""

STABLE_NAMES = names.ACTORS | names.MESSAGES

HEARTBEAT_S, DRIVER_SILENCE_S = stop.HEARTBEAT_S, stop.TERMINAL_SILENCE_S
"""How often the driver says that it is alive, and the silence after which every actor is suspended."""

DEFAULT_GRAPH = "robot"
"""The graph whose options the general help lists."""

TYPED_PORT = "capture.text"
"""Where `Session.say` puts a typed order. Its message type takes the text."""

TEMPLATE_OPTIONS = '--say "derecha y luego avanza" --fast --local'
"""What `milpies new` suggests for a first run of the files in `template/`."""

EXPORTS = {
    "attempts": "exports.attempts:export_attempts",
    "wav": "exports.media:export_wav",
    "mp4": "exports.media:export_mp4",
    "foxglove": "exports.foxglove:export_foxglove",
}
"""The formats of `log export` that know this robot's messages, each with its function in this package."""

SIDE_PANELS = ("exports.paths", "exports.portraits")
"""The modules that `draw` the fields that they `fit`, with no time axis, at the side of `log plot`."""

VIEWER = "actors.console.player:viewing"
"""A context manager that serves a replay's page for a log, and yields its address."""
