"""MuJoCo, the second engine. It reads the same URDF, and is given the same torques."""

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from schemas.robots import urdf
from schemas.robots.anatomy import ROOT
from schemas.shapes import Shape, Vector
from sim.engines.engine import LOOSE_FRICTION, ROLLING_FRICTION_M, Contact, Setup
from sim.frames import Frame

FORMS = {
    "box": mujoco.mjtGeom.mjGEOM_BOX,
    "cylinder": mujoco.mjtGeom.mjGEOM_CYLINDER,
    "sphere": mujoco.mjtGeom.mjGEOM_SPHERE,
}
FIXED, LOOSE, ROBOT = range(3)
"""Each sort's group of geoms, and its priority: of two that touch, the later one's friction counts."""
WORLD_BIT, ROBOT_BIT = 1, 2  # The robot's links pass through each other, as they do in PyBullet.
NOT_THE_ROBOT = np.array([1, 1, 0, 0, 0, 0], np.uint8)  # The groups that a ray can hit.
ROLLING_DIMENSIONS = 6  # Of a contact that resists rolling too.
SKIMMING_M = 0.0015
"""MuJoCo's friction lifts a sliding foot a little, which would break up its stance. So near, it is down."""
LOCKED_PLAY_RAD = 1e-4  # A joint's range cannot be empty.


class MujocoEngine:
    """An `Engine`."""

    def __init__(self, setup: Setup) -> None:
        spec = self._spec = mujoco.MjSpec.from_string(urdf.generate(setup.chassis))
        spec.compiler.fusestatic = False
        spec.option.timestep, spec.option.gravity = setup.step_s, setup.gravity_m_s2
        spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC  # Friction is then the same in every direction.
        self._joint_names = setup.chassis.joint_names()
        self._set_up_robot(setup)
        self._add_geom(spec.worldbody, FIXED, type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
        for shape in setup.blocks:
            self._add_geom(spec.worldbody.add_body(pos=shape.at_m, mocap=True), FIXED, **_form(shape))
        self._solids = [self._add_fixed(shape) for shape in setup.fixed]
        self._solids += [self._add_loose(*each) for each in setup.loose]
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        self._loose = [
            self._model.body(geom.parent.id).jntadr[0] for geom in self._solids[len(setup.fixed) :]
        ]
        self._index()

    def _set_up_robot(self, setup: Setup) -> None:
        root = self._spec.body(ROOT)
        root.pos, root.quat = setup.root[:3], _scalar_first(setup.root[3:])
        root.add_freejoint()
        for link in setup.chassis.links():
            for geom in self._spec.body(link.name).geoms:
                if geom.contype:  # The others are only for looks.
                    geom.contype, geom.conaffinity = ROBOT_BIT, WORLD_BIT
                geom.group, geom.priority, geom.friction[0] = ROBOT, ROBOT, link.friction
                geom.gap = SKIMMING_M if link.name.startswith("leg_") else 0.0
        for name, rotor_kg_m2 in zip(self._joint_names, setup.rotors_kg_m2, strict=True):
            self._spec.joint(name).armature = rotor_kg_m2

    def _add_geom(self, body: Any, sort: int, **fields: Any) -> Any:
        return body.add_geom(group=sort, priority=sort, contype=WORLD_BIT, conaffinity=WORLD_BIT, **fields)

    def _add_fixed(self, shape: Shape) -> Any:
        place = {"pos": shape.at_m, "quat": _scalar_first(shape.quaternion)}
        return self._add_geom(self._spec.worldbody, FIXED, **_form(shape), **place)

    def _add_loose(self, shape: Shape, mass_kg: float) -> Any:
        body = self._spec.worldbody.add_body(pos=shape.at_m)
        body.add_freejoint()
        geom = self._add_geom(body, LOOSE, **_form(shape), mass=mass_kg)
        geom.friction[0] = LOOSE_FRICTION
        if shape.form != "box":
            geom.condim, geom.friction[1:] = ROLLING_DIMENSIONS, ROLLING_FRICTION_M
        return geom

    def _index(self) -> None:
        """Finds everything in the model, each time that it is compiled."""
        model = self._model
        self._joints = [model.joint(name).id for name in self._joint_names]
        self._angles, self._speeds = model.jnt_qposadr[self._joints], model.jnt_dofadr[self._joints]
        self._numbers = {geom.id: number for number, geom in enumerate(self._solids)}
        geoms = np.flatnonzero(model.geom_group == ROBOT).tolist()
        self._link_names = {geom: model.body(model.geom_bodyid[geom]).name for geom in geoms}
        self._root = model.body(ROOT).jntadr[0]
        mujoco.mj_forward(model, self._data)
        self._has_moved = False

    def joints(self) -> tuple[Sequence[float], Sequence[float]]:
        return self._data.qpos[self._angles].tolist(), self._data.qvel[self._speeds].tolist()

    def step(self, torques_nm: np.ndarray) -> None:
        self._data.qfrc_applied[self._speeds] = torques_nm
        mujoco.mj_step(self._model, self._data)
        self._has_moved = True

    def link_frame(self, link: str) -> Frame:
        if link == ROOT:
            return self._free_frame(self._root)
        if self._has_moved:  # A step leaves the links where they were before it.
            mujoco.mj_kinematics(self._model, self._data)
            self._has_moved = False
        body = self._data.body(link)
        w, x, y, z = body.xquat.tolist()
        return (*body.xipos.tolist(), x, y, z, w)

    def loose_frames(self) -> list[Frame]:
        return list(map(self._free_frame, self._loose))

    def _free_frame(self, joint: int) -> Frame:
        first = self._model.jnt_qposadr[joint]
        *position, w, x, y, z = self._data.qpos[first : first + 7].tolist()
        return (*position, x, y, z, w)

    def contacts(self) -> list[Contact]:
        """A contact's force is on its second geom, along its own three axes."""
        contact, along_axes_n, found = self._data.contact, self._data.efc_force.tolist(), []
        rows = (
            contact.geom.tolist(),
            contact.pos.tolist(),
            contact.efc_address.tolist(),
            contact.frame.tolist(),
        )
        for (first, second), (x, y, z), address, axes in zip(*rows, strict=True):
            a, b, c = along_axes_n[address : address + 3] if address >= 0 else (0.0, 0.0, 0.0)
            if first in self._link_names:
                first, second, a, b, c = second, first, -a, -b, -c
            if second in self._link_names:
                ax, ay, az, bx, by, bz, cx, cy, cz = axes
                force_n = a * ax + b * bx + c * cx, a * ay + b * by + c * cy, a * az + b * bz + c * cz
                found.append((self._link_names[second], self._numbers.get(first), (x, y, z), force_n))
        return found

    def cast(self, starts: Sequence[Vector], ends: Sequence[Vector]) -> list[float]:
        shares = []
        for start, end in zip(np.array(starts, float), np.array(ends, float), strict=True):
            share = mujoco.mj_ray(self._model, self._data, start, end - start, NOT_THE_ROBOT, 1, -1, None)
            shares.append(share if 0 <= share < 1 else 1.0)
        return shares

    def add_fixed(self, shape: Shape) -> int:
        self._solids.append(self._add_fixed(shape))
        self._recompile()
        return len(self._solids) - 1

    def move_block(self, block: int, at_m: Vector) -> None:
        self._data.mocap_pos[block] = at_m

    def lock(self, joint: int) -> None:
        angle_rad, locked = self.joints()[0][joint], self._spec.joint(self._joint_names[joint])
        locked.limited = mujoco.mjtLimited.mjLIMITED_TRUE
        locked.range = angle_rad - LOCKED_PLAY_RAD, angle_rad + LOCKED_PLAY_RAD
        self._recompile()

    def make_intangible(self, link: str) -> None:
        for geom in self._spec.body(link).geoms:
            geom.contype = geom.conaffinity = 0
        self._recompile()

    def _recompile(self) -> None:
        self._model, self._data = self._spec.recompile(self._model, self._data)
        self._index()

    def close(self) -> None:
        pass


def _form(shape: Shape) -> dict[str, Any]:
    x, y, z = (side_m / 2 for side_m in shape.size_m)
    return {"type": FORMS[shape.form], "size": (x, z, 0) if shape.form == "cylinder" else (x, y, z)}


def _scalar_first(quaternion: Sequence[float]) -> tuple[float, ...]:
    return quaternion[3], *quaternion[:3]
