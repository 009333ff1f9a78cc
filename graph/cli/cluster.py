"""`milpies cluster`: starts, joins, describes and leaves a Ray cluster. It touches only what it started."""

import argparse
import getpass
import os
import secrets
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import msgspec
import psutil

from graph.cli import options
from graph.launch.ray import connection, membership, tls
from graph.launch.ray.membership import Membership
from graph.storage.destinations import locked
from schemas.errors import InputError

LEAVE_S = 5  # For the node to end Ray's services, before it is killed.


def cluster(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    actions = parser.add_subparsers(required=True, metavar="start|join|status|leave")
    start = actions.add_parser("start", help="start a cluster with this machine as its head")
    start.add_argument("--host", metavar="IP", help="this machine's address, if it has several")
    start.add_argument("--port", type=int, default=membership.DEFAULT_PORT)
    join = actions.add_parser("join", help="add this machine to a cluster")
    join.add_argument("address", metavar="ADDRESS", help="as the head printed it")
    join.add_argument("--token-file", type=Path, metavar="FILE", help="a copy of the head's (default: ask)")
    for sub in (start, join):
        sub.add_argument("--label", action="append", default=[], help="for graphs' placement; may repeat")
    status = actions.add_parser("status", help="list the cluster's machines")
    options.add_address(status)
    status.add_argument("--json", action="store_true")
    leave = actions.add_parser("leave", help="take this machine out; on the head, end the cluster")
    for sub, call in ((start, _start), (join, _join), (status, _status), (leave, _leave)):
        sub.set_defaults(call=call)
    args = parser.parse_args(arguments)
    if sys.platform != "linux":
        raise InputError("A cluster's machines must run Linux. Graphs and sweeps run here without one.")
    if args.call is _status:
        _status(args)
    else:
        membership.folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(membership.folder() / "node.json", wait_s=0):  # Two at once would start two nodes.
            args.call(args)
    return 0


def _start(args: argparse.Namespace) -> None:
    labels = _new_labels(args)
    ips = [args.host] if args.host else membership.own_ips()
    if len(ips) != 1:
        known = f"has the addresses {', '.join(ips)}" if ips else "is on no network"
        raise InputError(f"This machine {known}. Name the one that the others reach with --host.")
    try:
        with socket.create_server((ips[0], args.port)) as probe:
            ip = probe.getsockname()[0]
    except (OSError, OverflowError) as error:
        raise InputError(f"The cluster cannot listen at {ips[0]}:{args.port}: {error}.") from None
    if not membership.token_path().exists():
        membership.save_secret(membership.token_path().name, secrets.token_hex(32).encode())
    _launch(Membership(address=f"{ip}:{args.port}", ip=ip, head=True, labels=labels, encrypted=True))
    print(f"The cluster is running. Its secret token is in {membership.token_path()}.")
    print("Copy that file to each other machine, with scp or a memory stick, and there run:")
    print(f"  milpies cluster join {ip}:{args.port} --token-file token --label NAME")


def _join(args: argparse.Namespace) -> None:
    labels = _new_labels(args)
    address, ip = membership.reach(args.address)
    if args.token_file:
        token = args.token_file.read_text("utf-8-sig", "replace").strip()
    elif membership.token_path().exists():
        token = membership.load_token()
    else:
        token = (getpass.getpass("The cluster's token: ") if sys.stdin.isatty() else sys.stdin.read()).strip()
    if not membership.is_token(token):
        raise InputError("That is no token. Give --token-file a copy of the file that the head named.")
    tls.check_token(address, token)  # Before a wrong one replaces the one that was saved.
    membership.save_secret(membership.token_path().name, token.encode())
    _launch(Membership(address=address, ip=ip, head=False, labels=labels, encrypted=True))
    print(f"This machine has joined {address}, with the labels: {', '.join(args.label) or 'none'}.")


def _status(args: argparse.Namespace) -> None:
    with connection.connected(args.address, []) as ray:
        rows = [
            {
                "host": node["NodeManagerHostname"],
                "address": node["NodeManagerAddress"],
                "cores": int(node["Resources"].get("CPU", 0)),
                "labels": membership.label_names(node["Labels"]),
            }
            for node in connection.alive(ray)
        ]
    if args.json:
        options.print_json({"machines": rows})
    else:
        options.print_table(list(rows[0]), [list(row.values()) for row in rows])


def _leave(args: argparse.Namespace) -> None:
    member = membership.current()
    if not member or not (process := member.process()):
        print("This machine is in no cluster.")
        return
    process.terminate()
    deadline = time.monotonic() + LEAVE_S
    while member.process() and time.monotonic() < deadline:
        time.sleep(0.05)
    if member.process():
        process.kill()
    print("The cluster has ended." if member.head else f"This machine has left {member.address}.")


def _new_labels(args: argparse.Namespace) -> dict[str, str]:
    if member := membership.current():
        raise InputError(
            f'This machine is already in the cluster at {member.address}. Run "milpies cluster leave".'
        )
    return membership.parse_labels(args.label)


def _launch(member: Membership) -> None:
    answers, report = os.pipe()
    ours = str(Path(__file__).parents[2])
    description = msgspec.json.encode(member).decode()
    command = [sys.executable, "-m", "graph.launch.ray.node", description, str(report)]
    with (membership.folder() / "node.log").open("w") as log:
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        node = psutil.Popen(command, cwd=ours, pass_fds=[report], start_new_session=True, **streams)
    os.close(report)
    try:
        with os.fdopen(answers) as pipe:
            if (answer := pipe.readline()) != "\n":
                raise InputError(answer or f"Ray could not start. See {log.name}.")
        member.pid, member.started = node.pid, membership.started(node)
        membership.save(member)
    except BaseException:
        node.terminate()
        raise
