"""What the bodies that a person must arm have in common."""

from msgspec.structs import replace

from graph import Actor, Output
from schemas.body import Hold, Senses
from schemas.description import Description
from schemas.hardware import BodyState
from schemas.latched import LatchInputs
from schemas.media import Image
from schemas.phrase import Phrase
from schemas.stop import StopLatch
from schemas.world import Scene, Truth

DISARMED = Phrase("el robot fue desarmado", "the robot was disarmed")
NOT_ARMED = Phrase("el robot no está armado", "the robot is not armed")


class RealBody(Actor, LatchInputs):
    """It has the simulated body's ports, and keeps the stop rule, by which not being armed is a fault."""

    device = True

    description = Output(Description)
    senses = Output(Senses)
    camera = Output(Image)
    state = Output(BodyState)
    hold = Output(Hold)
    truth = Output(Truth)
    scene = Output(Scene)

    def silent(self) -> set[str]:
        return {"truth", "scene"}

    def _embody(self, robot: Description, lacks: Phrase) -> None:
        """Call it from `start`, with the robot as it has turned out to be."""
        self._robot, self._lacks = robot, lacks
        self._latch = StopLatch(
            robot, lambda hold: self.hold.send(hold), bool(self.now_ns and "orders" in self.fed)
        )
        self._state: BodyState | None = None
        self._was_armed, self._unarmed_ticks = False, 0

    @property
    def _is_armed(self) -> bool:
        return self._state is not None and self._state.state == "armed"

    def _announce(self, state: BodyState) -> bool:
        """Returns whether it is news."""
        if (state := replace(state, lacks=self._lacks)) == self._state:
            return False
        self._state = state
        self._was_armed |= self._is_armed
        self._check_armed()
        self.state.send(state)
        return True

    def _check_armed(self) -> None:
        """Call it at every tick, so that no order given meanwhile outlasts the arming."""
        if self._state and not self._is_armed:
            self._unarmed_ticks += 1
            if self._was_armed:
                is_cut_off = self._state.state in ("holding", "unreachable")
                self._latch.fault(self._state.reason if is_cut_off else DISARMED, self.now_ns)

    def _sense(self, senses: Senses, heard_ns: int) -> None:
        freezes = self._latch.freezes + self._unarmed_ticks
        fault = self._latch.last_fault if self._was_armed else NOT_ARMED
        self.senses.send(replace(senses, freezes=freezes, fault=fault), heard_ns)
