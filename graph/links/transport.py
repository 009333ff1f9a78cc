"""The kind of link that this system has. `graph.links.link` says what each part does."""

import socket
import sys
from collections.abc import Callable

from graph.links.link import PORTABLE, Fanout, Receiver

new_fanout: Callable[[], Fanout]
receive_offer: Callable[[socket.socket], Receiver]

if sys.platform == "linux" and not PORTABLE:
    from graph.links.unix_link import UnixFanout, UnixReceiver

    new_fanout, receive_offer = UnixFanout, UnixReceiver
else:
    from graph.links.tcp_link import TcpFanout, TcpReceiver

    new_fanout, receive_offer = TcpFanout, TcpReceiver
