"""ROS 2's topics, in DDS's terms."""

from typing import Any, NamedTuple

from cyclonedds.builtin import BuiltinDataReader, BuiltinTopicDcpsPublication, BuiltinTopicDcpsSubscription
from cyclonedds.core import DDSException, InstanceState, ReadCondition, SampleState, ViewState, WaitSet
from cyclonedds.domain import DomainParticipant
from cyclonedds.pub import DataWriter
from cyclonedds.qos import Policy, Qos
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

from hw.ros2 import messages
from hw.ros2.network import open_domain
from hw.ros2.protocol import Settings
from schemas.message import to_ns

PREFIX = "rt"  # DDS knows the ROS topic "/odom" as "rt/odom".
MOST = 10_000  # More endpoints than any robot has.
RELIABLE = Policy.Reliability.Reliable(max_blocking_time=0)
KINDS = {
    kind.__idl_typename__: kind
    for kind in (
        messages.Twist,
        messages.TwistStamped,
        messages.Odometry,
        messages.LaserScan,
        messages.Image,
        messages.CompressedImage,
    )
}


class Endpoint(NamedTuple):
    """Another node's publisher or subscription."""

    topic: str
    kind: Any
    reliable: bool


class Subscription:
    """Keeps the newest `depth` messages. Unless it is `reliable`, it matches any publisher."""

    def __init__(self, topic: Any, reliable: bool = False, latched: bool = False, depth: int = 1) -> None:
        qos = Qos(
            RELIABLE if reliable else Policy.Reliability.BestEffort,
            Policy.Durability.TransientLocal if latched else Policy.Durability.Volatile,
            Policy.History.KeepLast(depth),
        )
        self._reader, self._depth = DataReader(topic.participant, topic, qos), depth
        self._waiting = WaitSet(topic.participant)
        self._waiting.attach(ReadCondition(self._reader, SampleState.Any | ViewState.Any | InstanceState.Any))

    def take(self, wait_s: float = 0.0) -> list[Any]:
        if wait_s:
            self._waiting.wait(to_ns(wait_s))
        return [sample for sample in self._reader.take(self._depth) if sample.sample_info.valid_data]


class Publisher:
    """It is reliable, and so matches any subscription. A newer message replaces one not yet delivered."""

    def __init__(self, topic: Any) -> None:
        plain_cdr = Policy.DataRepresentation(use_cdrv0_representation=True)
        self._writer = DataWriter(
            topic.participant, topic, Qos(RELIABLE, Policy.History.KeepLast(1), plain_cdr)
        )

    @property
    def is_heard(self) -> bool:
        return self._writer.get_publication_matched_status().current_count > 0

    def publish(self, message: Any) -> None:
        self._writer.write(message)

    def is_acknowledged(self, wait_s: float) -> bool:
        """Whether every reliable subscription has the last message."""
        try:
            return self._writer.wait_for_acks(to_ns(wait_s))
        except (AttributeError, DDSException):  # At a time-out, cyclonedds 11.0 misspells its own exception.
            return False


class Node:
    """A participant in a ROS 2 network."""

    def __init__(self, settings: Settings) -> None:
        self._domain = open_domain(settings.domain, settings.peers, settings.interface)
        self._participant = DomainParticipant(settings.domain)
        self._publishers = BuiltinDataReader(self._participant, BuiltinTopicDcpsPublication)
        self._subscriptions = BuiltinDataReader(self._participant, BuiltinTopicDcpsSubscription)

    def publishers(self, *kinds: Any) -> list[Endpoint]:
        """Those of other nodes that have been discovered, of these message types."""
        return self._endpoints(self._publishers, kinds)

    def subscriptions(self, *kinds: Any) -> list[Endpoint]:
        """Likewise."""
        return self._endpoints(self._subscriptions, kinds)

    def topic(self, name: str, kind: Any) -> Topic:
        """`name` is absolute, such as "/odom"."""
        return Topic(self._participant, PREFIX + name, kind)

    def _endpoints(self, reader: BuiltinDataReader, kinds: tuple[Any, ...]) -> list[Endpoint]:
        return [
            Endpoint(
                each.topic_name.removeprefix(PREFIX),
                KINDS[each.type_name],
                isinstance(each.qos[Policy.Reliability], Policy.Reliability.Reliable),
            )
            for each in reader.read(MOST)
            if each.sample_info.valid_data
            and each.sample_info.instance_state == InstanceState.Alive
            and each.participant_key != self._participant.guid
            and KINDS.get(each.type_name) in kinds
        ]
