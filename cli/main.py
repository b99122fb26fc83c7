"""The `lexent` command. Each command's module is imported only when it runs, to keep start-up short."""

import errno
import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer._click.exceptions import NoArgsIsHelpError, NoSuchOption, UsageError
from typer.core import TyperGroup

from .. import __version__
from ..errors import InputError, LexentError
from .common import Settings, note, printable

#: Each command, and the module whose `app` is or has it.
COMMANDS = {
    "demo": "demo",
    "fetch": "fetch",
    "load": "sources",
    "build": "sources",
    "resources": "resources",
    "remove": "resources",
    "validate": "resources",
    "reindex": "resources",
    "rules": "rules",
    "explain": "rules",
    "score": "score",
    "apply": "apply",
    "entails": "entails",
    "sparql": "sparql",
    "export": "export",
    "push": "push",
    "serve": "serve",
    "corpus": "corpus",
    "eval": "eval",
    "generality": "generality",
}


_OUTPUT_FAILURES = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            # Typer suggests the nearest of these names.
            self.commands = dict.fromkeys(COMMANDS, self)
            return None
        group = typer.main.get_group(import_module(f".{COMMANDS[cmd_name]}", __package__).app)
        command = group.commands.get(cmd_name, group)
        command.name = cmd_name
        if ctx.resilient_parsing:
            from .completion import offer_values

            offer_values(command, cmd_name)
        return command

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except EOFError as error:
            # Typer would take it for Ctrl-D at a prompt, and say only "Aborted."
            raise InputError(
                f"An input ended too soon ({str(error) or 'no more data'}). "
                "Check that the files are whole, and copy or fetch again any that is not."
            ) from error


app = typer.Typer(cls=_Commands, no_args_is_help=True, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"lexent {__version__}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["--help", "-h"]})
def lexent(
    ctx: typer.Context,
    home: Annotated[
        Path | None, typer.Option(help="The workspace. Default: LEXENT_HOME, else your data folder.")
    ] = None,
    endpoint: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Read rules from this SPARQL endpoint, not the workspace."),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Lexical entailment rules, such as lake ⇒ water, from any resource in one typed RDF graph."""
    ctx.obj = Settings(home, endpoint)


def main(arguments: list[str] | None = None) -> None:
    """Run a command line and exit. A user's mistake ends in one message, and no traceback."""
    # A job that is started with its output closed has None here.
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        try:
            sys.exit(app(arguments, prog_name="lexent", standalone_mode=False))
        finally:
            sys.stdout.flush()
    except NoArgsIsHelpError:
        sys.exit(2)
    except UsageError as error:
        _fail(_misuse(error), 2)
    except MemoryError:
        _fail("The machine ran out of memory. Try a smaller input, or fewer --jobs if the command has them.")
    except UnicodeError as error:
        _fail(f"Some text is not valid Unicode ({error}). Check the encoding of what was typed or piped in.")
    except (LexentError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.errno in _OUTPUT_FAILURES and not error.filename:
            # Python would try to flush again on the way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            message = f"Cannot write the output: {error.strerror}. What the command stored is kept."
        # A closed pipe is no fault: its reader, such as `head`, has all it wants.
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        _fail(message)


def _misuse(error: UsageError) -> str:
    """What is wrong with a command line, and where to look."""
    if isinstance(error, NoSuchOption) and error.option_name in ("--home", "--endpoint"):
        return f"{error.option_name} comes before the command, as in: lexent {error.option_name} ... rules"
    message = error.format_message()
    command = error.ctx.command_path if error.ctx else "lexent"
    return f"{message}{'' if message.endswith(('.', '?')) else '.'} See: {command} --help"


def _fail(message: str, status: int = 1) -> NoReturn:
    note("Error: " + "\n".join(map(printable, message.split("\n"))))
    sys.exit(status)
