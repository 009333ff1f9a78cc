"""Stepping a graph from Python, as a notebook does."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import graph
from graph import Actor, Output, Session
from schemas.body import Drive, Senses
from schemas.errors import InputError, RunError

EMPTY = {"world": "empty"}


@pytest.fixture(autouse=True)
def _keep_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


def same_part(summary):
    return {key: value for key, value in summary.items() if key != "wall_s"}


@pytest.mark.parametrize("robot", ["millipede", "car"])
def test_orders_between_steps_give_the_run_that_the_command_line_does(robot):
    options = {"world": "home", "robot": robot}
    with Session("robot", options=options, seed=np.int64(3)) as session:
        session.say("avanza medio metro")
        for _ in range(23):
            session.step(0.1)
        session.say("izquierda")
        session.step(0.73)
        session.say("alto")
        session.step(0.97)
    say = ["avanza medio metro@0", "izquierda@2.3", "alto@3.03"]
    whole = graph.run("robot", options=options | {"say": say}, seed=3, duration_s=4, fast=True, local=True)
    assert same_part(session.summary()) == same_part(whole)
    assert [command["outcome"] for command in whole["commands"]] == ["done", "cancelled", "done"]


def test_any_port_is_read_and_any_input_is_fed():
    with Session(
        {"extends": "robot", "actors": {"cpg": {"inputs": {"drive": None}}}}, options=EMPTY
    ) as session:
        assert session.latest("body.truth") is None
        for _ in range(20):
            session.send("cpg.drive", Drive(speed_m_s=0.3))
            session.step(0.1)
        assert session.now_s == 2 and session.latest("body.truth").pose.x_m == pytest.approx(0.55, abs=0.1)
        assert len(session.latest("body.camera").rgb) == 160 * 120 * 3


def test_a_graph_may_be_a_dict_and_an_actor_a_class_with_no_file_of_its_own():
    class Reverser(Actor):
        speed_m_s: float = 0.0
        drive = Output(Drive)

        def on_senses(self, senses: Senses):
            self.drive.send(Drive(-self.speed_m_s))

    decision = {
        "use": Reverser,
        "params": {"speed_m_s": np.float32(0.25)},
        "inputs": {"senses": "body.senses"},
    }
    document = {"extends": "robot", "actors": {"decision": decision}}
    with Session(document, options=EMPTY) as session:
        session.step(2)
    whole = graph.run(document, options=EMPTY, duration_s=2, fast=True, local=True)
    assert session.summary()["digest"] == whole["digest"] and whole["pose"]["x_m"] < -0.3
    with pytest.raises(InputError, match="Give local=True"):
        graph.run(document, options=EMPTY, duration_s=2, fast=True)


def test_a_class_that_is_typed_in_again_replaces_the_first():
    """As in a notebook, there is no source file."""
    cell = """
class Counter(graph.Actor):
    counts = graph.Output(Count)
    def start(self): self.every(1, self.tick)
    def tick(self): self.counts.send(Count({step} * self.now_s))
with graph.Session({{"actors": {{"counter": {{"use": Counter}}}}}}) as session:
    session.step(2.5)
print(session.latest("counter.counts").value)
"""
    head = "import graph, schemas.message\nclass Count(schemas.message.Message, frozen=True): value: float\n"
    cells = head + cell.format(step=1) + cell.format(step=10)
    ran = subprocess.run([sys.executable, "-c", cells], capture_output=True, text=True, timeout=60)
    assert ran.stdout.split() == ["2.0", "20.0"], ran.stderr


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda s: s.latest("body.sense"), 'Did you mean "body.senses"'),
        (lambda s: s.send("cpg.driv", Drive()), 'Did you mean "cpg.drive"'),
        (lambda s: s.send("cpg.drive", 0.3), "takes Drive, not float"),
        (lambda s: s.send("cpg.drive", Drive("fast")), "speed_m_s"),
        (lambda s: s.step(-1), "not -1"),
        (lambda s: s.step(float("nan")), "not nan"),
        (lambda s: s.say(["avanza"]), "not list"),
    ],
)
def test_a_mistake_is_named_and_the_session_goes_on(mistake, words):
    with Session("robot", options=EMPTY) as session:
        with pytest.raises(InputError, match=words):
            mistake(session)
        session.step(0.1)
        assert session.latest("body.senses")


def test_a_session_does_not_go_on_after_an_actor_fails_or_once_it_is_closed():
    with Session("robot", options=EMPTY) as session:
        session.send("cpg.drive", Drive(float("nan")))
        with pytest.raises(RunError, match="not a number"):
            session.step(0.1)
        with pytest.raises(RunError, match="failed"):
            session.step(0.1)
    (other := Session("robot", options=EMPTY)).close()
    with pytest.raises(RunError, match="closed"):
        other.say("avanza")


def test_a_log_reads_into_pandas(tmp_path):
    log, options = tmp_path / "run.mcap", EMPTY | {"say": "avanza"}
    summary = graph.run("robot", options=options, duration_s=1, fast=True, local=True, record=log)
    table = pd.DataFrame(graph.read_log(log, "body.truth"))
    assert table["t_s"].tolist() == pytest.approx(np.arange(10) / 10)
    assert table["pose.x_m"].iloc[-1] == summary["pose"]["x_m"]
    with pytest.raises(InputError, match=r'Did you mean "body\.truth"'):
        graph.read_log(log, "body.trut")
