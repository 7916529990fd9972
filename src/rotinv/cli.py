"""The `rotinv` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from rotinv.errors import exit_on_error


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1, not {text!r}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="rotinv", description="Rotation-invariant image representations.")
    commands = parser.add_subparsers(dest="command", required=True)

    init = commands.add_parser("init", help="make a DVC project: the papers' study, or one of your images")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument("--images", type=Path, metavar="FOLDER", help="your images; subfolders are classes")
    init.add_argument(
        "--group-pattern",
        metavar="REGEX",
        help="images whose file names give the same match stay on one side of the split",
    )

    profile = commands.add_parser("profile", help="write params.yaml for a profile")
    profile.add_argument("name", metavar="NAME", help="quick, cpu, long or paper")
    profile.add_argument("--force", action="store_true", help="discard edits to params.yaml")

    run = commands.add_parser("run", help="`dvc repro`, with independent stages side by side")
    run.add_argument("--dataset", metavar="NAME", help="run this data set alone, and then the report")
    run.add_argument(
        "--jobs", type=_positive, help="stages at a time (default: one a GPU, or one a core up to 8)"
    )

    embed = commands.add_parser("embed", help="write each image's latent coordinates to a CSV file")
    embed.add_argument("model", type=Path, metavar="MODEL", help="a trained model's .safetensors file")
    embed.add_argument("folder", type=Path, metavar="FOLDER")
    embed.add_argument("--out", type=Path, required=True, metavar="FILE.csv")
    embed.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    with exit_on_error():
        match arguments.command:
            case "init":
                from rotinv.project import init

                init(arguments.folder, arguments.images, arguments.group_pattern)
            case "profile":
                from rotinv.profiles import switch

                switch(arguments.name, force=arguments.force)
            case "run":
                from rotinv.runner import run

                run(arguments.dataset, arguments.jobs)
            case "embed":
                from rotinv.embed import embed

                embed(arguments.model, arguments.folder, arguments.out, arguments.device)
