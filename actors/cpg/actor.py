"""Sends every servo's angle each tick, and freezes them when decision goes quiet."""

from graph.actor import Actor, Output
from schemas.body import TICK_S, Drive, Neurons, Targets
from schemas.description import Description
from schemas.vital import Vital

SHOW_NEURONS_S = 0.06  # Eight or nine samples of an ordinary cycle.


class Cpg(Actor):
    targets = Output(Targets)
    neurons = Output(Neurons)

    def start(self) -> None:
        from actors.cpg.gait import Gait

        self._make_gait = Gait
        self._gait: Gait | None = None
        self._drive = Drive()
        self._decision = Vital()
        self.every(TICK_S, self._tick)
        self.every(SHOW_NEURONS_S, self._show_neurons)

    def on_description(self, robot: Description) -> None:
        self._gait = self._gait or self._make_gait(robot)

    def on_drive(self, drive: Drive) -> None:
        self._drive = drive
        self._decision.hear(self.envelope, self.now_ns)

    def _tick(self) -> None:
        if not self._gait:
            return
        if stale := self._decision.check_stale(self.now_ns) or self._drive.stale:
            self._gait.halt()
        else:
            self._gait.step(self._drive)
        targets = Targets(tuple(self._gait.angles_rad.tolist()), stale)
        if cause := self._decision.last:
            self.targets.send(targets, cause.sensed_ns, [cause.id])
        else:
            self.targets.send(targets)

    def _show_neurons(self) -> None:
        if self._gait:
            excitatory = self._gait.oscillators.excitatory.tolist()
            self.neurons.send(Neurons({"left": tuple(excitatory[0::2]), "right": tuple(excitatory[1::2])}))
