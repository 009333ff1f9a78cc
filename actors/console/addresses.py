"""Where the console listens: in the clear on loopback, and anywhere else only over TLS."""

import ipaddress
import secrets
import socket
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from schemas.errors import InputError

if TYPE_CHECKING:
    from ssl import SSLContext

LOOPBACK, EVERY_INTERFACE = "127.0.0.1", "0.0.0.0"
HOME_NETWORKS = ("192.168.", "10.")  # The likeliest first. Containers and VPNs mostly take other ranges.


class Listener(NamedTuple):
    """A listening socket, and the page's address on it."""

    socket: socket.socket
    address: str
    tls: "SSLContext | None"


def new_addresses(host: str = LOOPBACK, port: int = 0, phone: bool = False) -> str:
    """The page's URLs, between spaces. Their path is one fresh token. Port 0 picks a free one."""
    token, addresses = secrets.token_urlsafe(16), []
    with _bind(host, port) as probe:
        ip = ipaddress.ip_address(probe.getsockname()[0])
    hosts = [_network_ip() if ip.is_unspecified else host]
    if phone and ip.is_loopback:
        hosts.append(_network_ip())
    for each in hosts:
        with _bind(each, port) as probe:
            bound, free_port = probe.getsockname()
        scheme = "http" if ipaddress.ip_address(bound).is_loopback else "https"
        addresses.append(f"{scheme}://{each}:{free_port}/{token}/")
    return " ".join(addresses)


def listen(addresses: str, host: str = LOOPBACK) -> list[Listener]:
    """On each of `new_addresses`, which were made for `host`."""
    listeners = []
    for address in addresses.split():
        parts, tls = urlsplit(address), None
        if parts.scheme == "https":
            from actors.console import certificate

            tls = certificate.context(parts.hostname or "")
        bound = host if tls and host == EVERY_INTERFACE else parts.hostname or ""
        listeners.append(Listener(_bind(bound, parts.port or 0), address, tls))
    return listeners


def _network_ip() -> str:
    from graph.launch.ray.membership import own_ips

    if not (ips := own_ips()):
        raise InputError(
            "This computer is on no network, so no phone could reach it. Join the phone's Wi-Fi."
        )
    return next((ip for network in HOME_NETWORKS for ip in ips if ip.startswith(network)), ips[0])


def _bind(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port))
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise InputError(f'The console cannot listen on "{host}", port {port}: {cause}.') from None
