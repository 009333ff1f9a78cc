"""The actor that walks a legged robot."""

import math
from collections.abc import Mapping, Sequence

import msgspec

from actors.cpg import style
from actors.cpg.style import Amplitude, Frequency, Lag, Share, Sway, Weight
from actors.locomotion import Controller, Locomotion
from graph.actor import Actor, File, Output
from schemas.body import Cells, GaitChange, GaitParameters, Neurons, Senses
from schemas.errors import InputError
from schemas.phrase import Phrase
from schemas.resolution import RATE, rounded
from schemas.robots.anatomy import Chassis
from schemas.robots.legged import LeggedChassis

SHOW_NEURONS_S = 0.06  # Eight or nine samples of an ordinary cycle.
UNFIT = Phrase("esta marcha no admite ese valor", "this gait cannot take that value")


class Cpg(Locomotion):
    """Turns a drive into an angle for every servo, with a central pattern generator."""

    moves_by = LeggedChassis.locomotion

    gait: File = ""
    """A bundled gait or a file, such as `tune` writes, with any of the parameters below. Those outrank it."""
    frequency_hz: Frequency | None = None
    """Strides a second. This and each of the next eight, unless it is set, suits the body and its speed."""
    phase_lag_deg: Lag | None = None
    """Of each segment's legs after those behind. Negative sends the wave from the head to the tail."""
    swing_rad: Amplitude | None = None
    """How far a leg swings to either side in a full step, within its joint's limit."""
    lift_rad: Amplitude | None = None
    """How far a swinging leg rises."""
    undulation_rad: Sway | None = None
    """How far each segment turns to either side, with its legs or if negative against them. In the wave, it
    also makes the two sides step by turns."""
    coupling_own: Weight | None = None
    coupling_behind: Weight | None = None
    coupling_opposite: Weight | None = None
    coupling_beside: Weight | None = None
    """The weights of an excitatory neuron on itself, and from those behind, across, and ahead and behind."""
    stride_share: Share | None = None
    """The true stride over the one that odometry expects of this frequency and swing."""

    neurons = Output(Neurons)
    """Each leg's excitatory neuron."""
    cells = Output(Cells)
    parameters = Output(GaitParameters)

    def validate_setup(self, senders: Mapping[str, Sequence[Actor]]) -> None:
        super().validate_setup(senders)
        style.chosen(vars(self))

    def start(self) -> None:
        from actors.cpg.gait import Gait

        self._make_gait, self._style = Gait, style.chosen(vars(self))
        self._changes: dict[str, float] = {}
        super().start()

    def on_senses(self, senses: Senses) -> None:
        if self._controller:
            self._gait.pitch_rad = math.radians(senses.pitch_deg)

    def on_changes(self, change: GaitChange) -> None:
        if not self._controller:
            return
        kept = dict[str, float]([*self._changes.items(), *change.values.items()] if change.values else [])
        try:
            self._gait.restyle(msgspec.convert(style.changes(self._style) | kept, style.Style))
        except (InputError, msgspec.ValidationError):
            self._show_parameters(UNFIT)
        else:
            self._changes = kept
            self._show_parameters(Phrase())

    def _show_parameters(self, problem: Phrase) -> None:
        self.parameters.send(GaitParameters(self._gait.parameters, tuple(self._changes), problem))

    def _tick(self) -> None:
        super()._tick()
        if self._controller and self.cells.is_read:
            rates = map(tuple, rounded(self._gait.oscillators.rates, RATE).reshape(3, -1).tolist())
            self.cells.send(Cells(dict(zip(("excitatory", "inhibitory", "motor"), rates, strict=True))))

    def make_controller(self, chassis: Chassis) -> Controller:
        assert isinstance(chassis, LeggedChassis)
        self._gait = self._make_gait(chassis, style=self._style)
        self._show_parameters(Phrase())
        self.every(SHOW_NEURONS_S, self._show_neurons)
        return self._gait

    def _show_neurons(self) -> None:
        excitatory = self._gait.oscillators.excitatory.tolist()
        rates = {"left": tuple(excitatory[0::2]), "right": tuple(excitatory[1::2])}
        self.neurons.send(Neurons(rates, drives_motors=self._gait.is_stepping))
