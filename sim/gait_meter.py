"""The actor that measures a gait."""

from typing import Annotated

from msgspec import Meta

from graph.actor import Actor, Output
from schemas.description import Description
from schemas.mechanics import Feet, GaitReport, Joints
from schemas.world import Scene, Truth


class GaitMeter(Actor):
    """Reports on the walk so far, with each `Truth`."""

    settle_s: Annotated[float, Meta(ge=0.1)] = 1.0
    """It leaves out this long, in which the gait starts."""

    report = Output(GaitReport)

    def start(self) -> None:
        from sim.gait_analysis import GaitAnalysis

        self._make_analysis = GaitAnalysis
        self._analysis: GaitAnalysis | None = None

    def on_description(self, robot: Description) -> None:
        self._robot = robot

    def on_scene(self, scene: Scene) -> None:
        self._world = scene.world

    def on_joints(self, joints: Joints) -> None:
        if self._analysis:
            self._analysis.add_joints(joints)

    def on_feet(self, feet: Feet) -> None:
        if self._analysis:
            self._analysis.add_feet(feet)

    def on_truth(self, truth: Truth) -> None:
        """It comes after the joints and feet of its tick, as ports are taken in the order of their names."""
        if self._analysis:
            self.report.send(self._analysis.add_truth(truth))
        elif self.now_s >= self.settle_s:
            self._analysis = self._make_analysis(self._robot, self._world, truth)
