import numpy as np

import graph
from schemas.floor_map import FREE, OCCUPIED


def test_the_map_that_is_shown_has_a_wall_where_the_world_has_it(tmp_path):
    (world := tmp_path / "world.yaml").write_text("version: 1\nwalls: [{points: [[1.5, -0.2], [1.5, 1]]}]")
    with graph.Session("robot", options={"world": world}) as session:
        session.latest("decision.map")
        session.say("avanza medio metro")
        session.step(4)
        floor = session.latest("decision.map")
    grid = np.frombuffer(floor.cells, np.uint8).reshape(-1, floor.columns)
    free, occupied = (
        (np.argwhere(grid == state)[:, ::-1] + 0.5) * floor.cell_m + floor.corner_m
        for state in (FREE, OCCUPIED)
    )
    assert abs(floor.pose.x_m - 0.5) < 0.1
    assert abs(np.median(occupied[:, 0]) - 1.5) < 0.15 and 0.1 < np.median(occupied[:, 1]) < 0.7
    assert np.hypot(*(free - (1, 0)).T).min() < floor.cell_m
