"""The driver's side of the tools that look into a running graph or send it a request."""

import msgspec

from graph import classes
from graph.launch.supervisor import CONNECTED, Supervisor
from graph.plan import REQUESTS, Plan
from graph.runtime import control
from graph.runtime.outbox import Outbox
from graph.storage import learned


class MonitorServer:
    """Serves `graph.running`, from when it is `open` until the run ends."""

    def __init__(self, plan: Plan, supervisor: Supervisor, recording: bool) -> None:
        self.open = False
        self._recording, self._learned = recording, str(learned.root())
        self._plan, self._supervisor = plan, supervisor
        self._watchers: dict[control.Channel, tuple[Outbox, control.Subscribe]] = {}

    def handle(self, channel: control.Channel, message: control.ControlMessage | None) -> bool:
        """Answers one message, and returns whether the tool stays connected."""
        if self.open and isinstance(message, control.Subscribe):
            if channel in self._watchers:
                outbox, _ = self._watchers[channel]
            else:
                outbox = Outbox(channel)
                outbox.post(control.Setup(self._plan, self._recording))
            self._watchers[channel] = outbox, message
            self._rewatch(id(channel) if message.meter else 0)
            return True
        if self.open and isinstance(message, control.Request) and self._forward(message):
            channel.send(control.Ready())
        channel.hang_up()
        if channel in self._watchers:
            self._watchers.pop(channel)[0].close()
            self._rewatch()
        return False

    def copy(self, batch: control.Batch) -> None:
        """Passes each message to the tools that subscribe to its port."""
        for outbox, watch in self._watchers.values():
            for packet in batch.packets:
                if packet[0] in watch.ports:
                    outbox.copy(*packet)

    def report(self, report: control.Report) -> None:
        """Passes a loop's counts to the tool that asked."""
        for channel, (outbox, _) in self._watchers.items():
            if id(channel) == report.monitor_id:
                outbox.post(report)

    def end_recording(self) -> None:
        """Tells the tools that the log is no longer being written."""
        if self._recording:
            self._recording = False
            for outbox, _ in self._watchers.values():
                outbox.post(control.Setup(self._plan))

    def close(self) -> None:
        for channel, (outbox, _) in self._watchers.items():
            outbox.close()
            channel.hang_up()

    def _rewatch(self, monitor_id: int = 0) -> None:
        watches = [watch for _, watch in self._watchers.values()]
        ports = {port for watch in watches for port in watch.ports}
        self._supervisor.watch = control.Subscribe(ports, any(watch.meter for watch in watches))
        self._supervisor.send(msgspec.structs.replace(self._supervisor.watch, monitor_id=monitor_id))

    def _forward(self, request: control.Request) -> bool:
        port = f"{REQUESTS}.{request.port}"
        if (
            self._plan.logical
            or port not in self._plan.ports
            or request.learned_in not in ("", self._learned)
        ):
            return False
        try:
            msgspec.msgpack.decode(request.payload, type=classes.find(self._plan.ports[port].kind))
        except msgspec.DecodeError:
            return False
        reader = self._plan.actors[request.port.partition(".")[0]]
        if (peer := self._supervisor.peers.get(reader.loop)) is None or peer.stage < CONNECTED:
            return False
        peer.channel.send(control.Request(port, request.payload))
        return True
