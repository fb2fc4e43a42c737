"""Gives argument lists to an engine's own parser. Reads a JSON list of them, and writes each one's error, or "".

Abbreviations are refused, so that a misspelt flag cannot pass as the start of another.
"""

import contextlib
import io
import json
import sys
from collections.abc import Callable
from pathlib import Path

Parser = Callable[[list[str]], object]


def vllm_parser() -> Parser:
    from vllm import platforms
    from vllm.platforms.cpu import CpuPlatform

    # The parser works out its defaults from the device, and this build of vLLM looks only for a GPU.
    platforms.current_platform = CpuPlatform()

    from vllm.entrypoints.cli.serve import ServeSubcommand
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    serve, parser = ServeSubcommand(), FlexibleArgumentParser(prog="vllm")
    serve.subparser_init(parser.add_subparsers(required=True, dest="subparser")).allow_abbrev = False
    return lambda args: serve.validate(parser.parse_args(args))


def sglang_parser() -> Parser:
    import argparse

    from sglang.srt.server_args import ServerArgs

    parser = argparse.ArgumentParser(prog="sglang", allow_abbrev=False)
    ServerArgs.add_cli_args(parser)
    return parser.parse_args


def refusal(parse: Parser, args: list[str]) -> str:
    with contextlib.redirect_stderr(io.StringIO()) as stderr:
        try:
            parse(args)
        except SystemExit:
            return stderr.getvalue().rpartition("error: ")[2].strip() or "the parser exited"
        except (TypeError, ValueError) as error:
            return repr(error)
    return ""


if __name__ == "__main__":
    engine, source, destination = sys.argv[1:]
    parse = {"vllm": vllm_parser, "sglang": sglang_parser}[engine]()
    Path(destination).write_text(json.dumps([refusal(parse, args) for args in json.loads(Path(source).read_text())]))
