"""Runs the API and the web table on a socket."""

import gc
import socket

import uvicorn
from fastapi import FastAPI
from threadpoolctl import threadpool_limits

from commonground.envs.core.errors import InputError


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host} port {port}: {error.strerror}.") from None
    # Connections inherit it. asyncio sets it only on sockets of its own, and without it each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def make_server(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, proxy_headers=False, server_header=False
    )
    return uvicorn.Server(config)


def run(app: FastAPI, *listeners: socket.socket) -> None:
    gc.freeze()  # Or each full collection would pause to walk Numba's many objects.
    gc.set_threshold(20_000)  # Requests in flight hold thousands of objects, and free them all by themselves.
    with threadpool_limits(1):  # One row at a time gains nothing from BLAS threads, and they spin.
        make_server(app).run(list(listeners))
