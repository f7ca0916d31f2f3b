"""`opref mcp`."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import nullcontext
from typing import Annotated

import typer

from opref.cli import output
from opref.cli.context import Context, command
from opref.repos.errors import InputError

_HOST, _PORT = "127.0.0.1", 8765


@command
def mcp(
    context: Context,
    http: Annotated[
        bool, typer.Option("--http", help="Serve streamable HTTP instead of stdio.")
    ] = False,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="Any but loopback needs a token in OPREF_MCP_TOKEN."),
    ] = _HOST,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes a free one.")
    ] = _PORT,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A name by which clients call it. May be repeated."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="An Origin header to accept. May be repeated."),
    ] = None,
) -> None:
    """Serve the reference to agents, as eight read-only MCP tools.

    \b
    opref mcp --chip a2                 (an agent starts it; see `opref skills --help`)
    opref mcp --http --port 8765        (a server to share)
    """
    if not http and (allow_host or allow_origin or (host, port) != (_HOST, _PORT)):
        raise InputError("usage", "a server on stdio has no address", "Add --http.")

    from opref.cli.demo import demo_index
    from opref.cli.server.app import build_server
    from opref.cli.server.calls import Service
    from opref.cli.server.http import TOKEN_VARIABLE, Door, serve_http

    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    door = Door(host, port, allow_host or (), allow_origin or (), token) if http else None
    with demo_index(context.settings) if context.demo else nullcontext() as demo:
        server = build_server(Service(context.settings, http, demo.generation if demo else None))
        # Otherwise a full collection, in the middle of some call, would walk the whole SDK.
        gc.freeze()
        if door:
            serve_http(server, door)
            return
        if sys.stdin.isatty():
            output.write_notice("This waits for an MCP client on standard input. Ctrl-D ends it.")
        server.run()
