"""`serve`: HTTP ingest, and instructions for assistants."""

from typing import Annotated

from cyclopts import Parameter, validators

from gradeloop.cli.options import Config, command_line
from gradeloop.cli.project import opened
from gradeloop.cli.terminal import notice
from gradeloop.store.tokens import all_tokens
from gradeloop.web.app import build_app
from gradeloop.web.server import is_loopback, listen, server_for, url_of

Port = Annotated[
    int, Parameter(help="Default: 8321. With 0, any free one.", validator=validators.Number(gte=0, lte=65535))
]
Host = Annotated[str, Parameter(help="The address to listen on. Default: 127.0.0.1, this machine only.")]


def serve(*, port: Port = 8321, host: Host = "127.0.0.1", config: Config = None) -> None:
    """Every request needs a token from `gradeloop token create`."""
    with opened(config) as (settings, store), listen(host, port) as listener:
        notice(f"Serving on {url_of(listener)}. Ctrl-C stops it.")
        if not is_loopback(listener):
            notice("Other machines can reach it, and it speaks plain HTTP: put a proxy with TLS in front.")
        with store.reading() as session:
            if all(token.revoked_at for token in all_tokens(session)):
                notice(
                    f"No token can use it yet. Make one: {command_line(config, 'token', 'create', 'NAME')}"
                )
        server_for(build_app(settings, store, notice)).run([listener])
