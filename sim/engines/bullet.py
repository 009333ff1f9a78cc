"""PyBullet, the default engine."""

from collections.abc import Sequence

import numpy as np

from schemas.robots import urdf
from schemas.robots.anatomy import ROOT
from schemas.shapes import Shape, Vector
from sim import frames
from sim.engines.bullet_client import Bullet
from sim.engines.engine import LOOSE_FRICTION, ROLLING_FRICTION_M, Contact, Setup
from sim.frames import Frame

SOLVER_ITERATIONS = 20  # Of contacts, in each step.
LOCKING_NM = 100.0  # Far more than any servo or fall can give.


class BulletEngine:
    """An `Engine`."""

    def __init__(self, setup: Setup) -> None:
        self._bullet = bullet = Bullet()
        bullet.setGravity(*setup.gravity_m_s2)
        bullet.setPhysicsEngineParameter(
            fixedTimeStep=setup.step_s,
            numSolverIterations=SOLVER_ITERATIONS,
            deterministicOverlappingPairs=1,
            enableFileCaching=0,
        )
        self._numbers: dict[int, int] = {}  # Ours, by PyBullet's.
        self._fixed(bullet.createCollisionShape(bullet.GEOM_PLANE), (0, 0, 0))
        self._blocks = [self._fixed(self._collider(shape), shape.at_m) for shape in setup.blocks]
        for shape in setup.fixed:
            self.add_fixed(shape)
        self._loose = [self._add_loose(*each) for each in setup.loose]
        self._add_robot(setup)
        self._add_rotors(setup.rotors_kg_m2)

    def _add_robot(self, setup: Setup) -> None:
        bullet, chassis = self._bullet, setup.chassis
        body = self._body = bullet.load_urdf(
            urdf.generate(chassis),
            basePosition=setup.root[:3],
            baseOrientation=setup.root[3:],
            flags=bullet.URDF_USE_INERTIA_FROM_FILE | bullet.URDF_IGNORE_VISUAL_SHAPES,
        )
        self._to_root_m = [-along_m for along_m in bullet.getDynamicsInfo(body, -1)[3]]
        """PyBullet has the root link's frame at its centre of mass. This leads back to the URDF's."""
        index = bullet.joint_indices(body)
        self._joints = [index[name] for name in chassis.joint_names()]
        self._links = {link.name: index[link.hinge.name] if link.hinge else -1 for link in chassis.links()}
        self._link_names = {number: name for name, number in self._links.items()}
        for link in chassis.links():
            bullet.changeDynamics(body, self._links[link.name], lateralFriction=link.friction)
        # No air drag. PyBullet applies a call that sets damping to the base, whatever link it names.
        bullet.changeDynamics(body, -1, linearDamping=0, angularDamping=0)
        idle = [0.0] * len(self._joints)  # PyBullet's own ideal motors give way to ours.
        bullet.setJointMotorControlArray(body, self._joints, bullet.VELOCITY_CONTROL, forces=idle)

    def _add_rotors(self, rotors_kg_m2: Sequence[float]) -> None:
        """Bullet has no inertia between two links, so a rotor's is added to both, about its axis.

        With it on the driven link alone, the servos' damping shakes the light trunk apart below 400 Hz.
        """
        bullet = self._bullet
        for joint, rotor_kg_m2 in zip(self._joints, rotors_kg_m2, strict=True):
            info = bullet.getJointInfo(self._body, joint)
            rotor = [abs(part) * rotor_kg_m2 for part in info[13]]
            for link in (joint, info[16]):
                inertia = map(sum, zip(bullet.getDynamicsInfo(self._body, link)[2], rotor, strict=True))
                bullet.changeDynamics(self._body, link, localInertiaDiagonal=list(inertia))

    def _fixed(self, collider: int, at: Sequence[float], quaternion: Sequence[float] = (0, 0, 0, 1)) -> int:
        body = self._bullet.createMultiBody(0, collider, -1, at, quaternion, useMaximalCoordinates=True)
        self._bullet.changeDynamics(body, -1, lateralFriction=1)  # Bullet multiplies the two bodies' values.
        return body

    def add_fixed(self, shape: Shape) -> int:
        body = self._fixed(self._collider(shape), shape.at_m, shape.quaternion)
        return self._numbers.setdefault(body, len(self._numbers))

    def _add_loose(self, shape: Shape, mass_kg: float) -> int:
        bullet = self._bullet
        body = bullet.createMultiBody(
            mass_kg, self._collider(shape), -1, shape.at_m, useMaximalCoordinates=True
        )
        bullet.changeDynamics(
            body,
            -1,
            lateralFriction=LOOSE_FRICTION,
            rollingFriction=0.0 if shape.form == "box" else ROLLING_FRICTION_M,
            activationState=bullet.ACTIVATION_STATE_ENABLE_SLEEPING,
        )
        self._numbers[body] = len(self._numbers)
        return body

    def _collider(self, shape: Shape) -> int:
        bullet, half = self._bullet, [side_m / 2 for side_m in shape.size_m]
        form = {"box": bullet.GEOM_BOX, "cylinder": bullet.GEOM_CYLINDER, "sphere": bullet.GEOM_SPHERE}
        return bullet.createCollisionShape(form[shape.form], half[0], half, shape.size_m[2])

    def joints(self) -> tuple[Sequence[float], Sequence[float]]:
        angles_rad, speeds_rad_s, _, _ = zip(
            *self._bullet.getJointStates(self._body, self._joints), strict=True
        )
        return angles_rad, speeds_rad_s

    def step(self, torques_nm: np.ndarray) -> None:
        bullet = self._bullet
        bullet.setJointMotorControlArray(
            self._body, self._joints, bullet.TORQUE_CONTROL, forces=torques_nm.tolist()
        )
        bullet.stepSimulation()

    def link_frame(self, link: str) -> Frame:
        if link != ROOT:
            position, quaternion = self._bullet.getLinkState(self._body, self._links[link])[:2]
            return (*position, *quaternion)
        frame = self._base_frame(self._body)
        return (*frames.placed(frame, self._to_root_m), *frame[3:]) if any(self._to_root_m) else frame

    def loose_frames(self) -> list[Frame]:
        return list(map(self._base_frame, self._loose))

    def _base_frame(self, body: int) -> Frame:
        position, quaternion = self._bullet.getBasePositionAndOrientation(body)
        return (*position, *quaternion)

    def contacts(self) -> list[Contact]:
        found = []
        for point in self._bullet.getContactPoints(self._body):
            _, _, other, link, _, at_m, _, n, _, normal_n, first_n, f, second_n, s = point
            if normal_n > 0:
                force_n = (
                    normal_n * n[0] + first_n * f[0] + second_n * s[0],
                    normal_n * n[1] + first_n * f[1] + second_n * s[1],
                    normal_n * n[2] + first_n * f[2] + second_n * s[2],
                )
                found.append((self._link_names[link], self._numbers.get(other), at_m, force_n))
        return found

    def cast(self, starts: Sequence[Vector], ends: Sequence[Vector]) -> list[float]:
        return [hit[2] for hit in self._bullet.rayTestBatch(starts, ends)]

    def move_block(self, block: int, at_m: Vector) -> None:
        self._bullet.resetBasePositionAndOrientation(self._blocks[block], at_m, (0, 0, 0, 1))

    def lock(self, joint: int) -> None:
        bullet, angle_rad = self._bullet, self.joints()[0][joint]
        bullet.setJointMotorControl2(
            self._body, self._joints[joint], bullet.POSITION_CONTROL, angle_rad, force=LOCKING_NM
        )

    def make_intangible(self, link: str) -> None:
        self._bullet.setCollisionFilterGroupMask(self._body, self._links[link], 0, 0)

    def close(self) -> None:
        self._bullet.close()
