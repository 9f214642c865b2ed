"""`init`: writes first settings."""

from importlib.resources import files

from gradeloop.cli.options import Config, command_line
from gradeloop.cli.terminal import say
from gradeloop.core.errors import InputError, RefusalError
from gradeloop.core.settings_file import DEFAULT_PATH


def init(*, config: Config = None) -> None:
    """The file is commented. One that exists is never overwritten."""
    path = config or DEFAULT_PATH
    try:
        with path.open("xb") as file:
            file.write(files("gradeloop.cli").joinpath("first_settings.toml").read_bytes())
    except FileExistsError:
        raise RefusalError(f"{path}: exists already. Edit it, or move it away first.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}). Check the path.") from None
    say(f"Wrote {path}. Name your assistant and its delivery tools in it, then run:")
    say(f"  {command_line(config, 'check', 'runs.jsonl')}")
