"""Tells whether a host is this machine, however it is spelled."""

import contextlib
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address

import psutil


def _address(host: str) -> IPv4Address | IPv6Address | None:
    with contextlib.suppress(OSError, ValueError):
        # The system also reads `127.1`, `0` and `0x7f000001` as addresses.
        return IPv4Address(socket.inet_aton(host))
    with contextlib.suppress(ValueError):
        address = ip_address(host.partition("%")[0])
        return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address
    return None


def _interface_addresses() -> set[IPv4Address | IPv6Address | None]:
    with contextlib.suppress(OSError):
        entries = (entry for card in psutil.net_if_addrs().values() for entry in card)
        families = socket.AF_INET, socket.AF_INET6
        return {_address(entry.address) for entry in entries if entry.family in families}
    return set()


def _look_up(name: str) -> list[str]:
    """A name that only a proxy can resolve has no address here."""
    with contextlib.suppress(OSError, ValueError):
        return [str(found[4][0]) for found in socket.getaddrinfo(name, None)]
    return []


def is_this_machine(host: str) -> bool:
    """It blocks while a name is looked up."""
    name, own_name = host.lower().rstrip("."), socket.gethostname().lower()
    if name.rpartition(".")[2] == "localhost" or name in (own_name, own_name.partition(".")[0]):
        return True
    own = _interface_addresses()
    addresses = filter(None, map(_address, [name] if _address(name) else _look_up(host)))
    return any(a.is_loopback or a.is_unspecified or a in own for a in addresses)
