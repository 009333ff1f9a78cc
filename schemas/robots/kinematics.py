"""Where each of a robot's shapes is, for the console's 3D view and the snapshot."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import RigidTransform, Rotation
from trimesh.scene.transforms import SceneGraph

from schemas.robots.anatomy import ROOT, Chassis


class Kinematics:
    """The links of the URDF as a scene graph."""

    def __init__(self, chassis: Chassis) -> None:
        links, names = chassis.links(), chassis.joint_names()
        self.shapes = [shape for link in links for shape in link.shapes]
        self.owners = [link.name for link in links for _ in link.shapes]
        """The link of each shape."""
        self._offsets = RigidTransform.from_components(
            [shape.at_m for shape in self.shapes], Rotation.from_quat([s.quaternion for s in self.shapes])
        )
        hinged = {link.hinge.name: (link.name, link.hinge) for link in links if link.hinge}
        self._children, self._hinges = zip(*(hinged[name] for name in names), strict=True)
        self._graph = SceneGraph()

    def place(self, root: Sequence[float], angles_rad: Sequence[float]) -> RigidTransform:
        """The pose of each of `shapes`, from a `Truth`'s first frame and its angles."""
        turns = Rotation.from_rotvec(
            np.array([hinge.axis for hinge in self._hinges]) * np.reshape(angles_rad, (-1, 1))
        )
        joints = RigidTransform.from_components([hinge.origin_m for hinge in self._hinges], turns)
        self._graph.update(ROOT, translation=root[:3], quaternion=np.roll(root[3:], 1))
        for child, hinge, matrix in zip(self._children, self._hinges, joints.as_matrix(), strict=True):
            self._graph.update(child, hinge.parent, matrix=matrix)
        frames = {name: self._graph[name][0] for name in (ROOT, *self._children)}
        return RigidTransform.from_matrix([frames[owner] for owner in self.owners]) * self._offsets
