"""A Gymnasium environment, in which a policy takes the CPG's place. Importing this registers it."""

import math
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from graph import Session
from graph.files.format import MAX_SEED
from schemas.body import TICK_S, Targets
from schemas.robots.files import load_description
from schemas.robots.kinds import chassis_of

BODY_ALONE = {
    "extends": "gait",
    "actors": {"driver": None, "cpg": None, "meter": None, "body": {"inputs": None}},
}
EPISODE_STEPS = 500  # Ten seconds.
FALLEN_DEG = 60


class WalkingEnv(gymnasium.Env):
    """A step is one tick. The reward is the metres gained along x, less `power_cost` for each joule."""

    def __init__(self, robot: str | Path = "", power_cost: float = 0.01, **options: Any) -> None:
        """`options` are those of the graph `gait`, such as `engine`, `slope` and `roughness`."""
        self._options, self._power_cost = {"robot": str(robot)} | options, power_cost
        self._robot = load_description(str(robot))
        chassis = chassis_of(self._robot)
        self._servos = len(self._robot.joints())
        wheels = [self._robot.wheels.speed_rad_s] * 2 if self._robot.wheels else []
        self._scales = np.array([*(joint.limit_rad for joint in self._robot.joints()), *wheels])
        self.action_space = gymnasium.spaces.Box(-1, 1, self._scales.shape)
        size = self._servos + len(self._scales) + len(chassis.feet()) + 3
        self.observation_space = gymnasium.spaces.Box(-1, 1, (size,))
        self._session: Session | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self.close()
        run_seed = int(self.np_random.integers(MAX_SEED))
        self._session = Session(BODY_ALONE, options=self._options | (options or {}), seed=run_seed)
        self._session.step(TICK_S)
        self._x_m = self._session.latest("body.truth").pose.x_m
        return self._observe()[0], {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict]:
        assert self._session, "Call reset() first."
        wanted = (np.clip(action, -1, 1) * self._scales).tolist()
        left, right = wanted[self._servos :] or (0.0, 0.0)
        self._session.send("body.targets", Targets(tuple(wanted[: self._servos]), wheels_rad_s=(left, right)))
        self._session.step(TICK_S)
        observation, power_w, has_fallen = self._observe()
        before_m, self._x_m = self._x_m, self._session.latest("body.truth").pose.x_m
        reward = self._x_m - before_m - self._power_cost * power_w * TICK_S
        return observation, reward, has_fallen, False, {"x_m": self._x_m}

    def _observe(self) -> tuple[np.ndarray, float, bool]:
        """The observation, the motors' power, and whether it has fallen."""
        assert self._session
        joints, feet, senses = (self._session.latest(f"body.{port}") for port in ("joints", "feet", "senses"))
        top_rad_s = [self._robot.servo.speed_rad_s] * self._servos + self._scales[self._servos :].tolist()
        observation = np.concatenate(
            [
                np.array(list(joints.angles_rad.values())[: self._servos]) / (math.pi / 2),
                np.array(list(joints.speeds_rad_s.values())) / top_rad_s,
                list(feet.contacts.values()),
                np.array([senses.pitch_deg, senses.roll_deg, senses.heading_deg or 0.0]) / 180,
            ]
        )
        has_fallen = math.hypot(senses.pitch_deg, senses.roll_deg) > FALLEN_DEG
        return observation.clip(-1, 1).astype(np.float32), joints.power_w, has_fallen

    def close(self) -> None:
        if self._session:
            self._session.close()


gymnasium.register("Milpies-v0", WalkingEnv, max_episode_steps=EPISODE_STEPS)
