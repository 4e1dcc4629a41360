"""Prints the model card's figures. KINEGRAPH, in the environment, names a program other than the release build."""

import argparse
import re
from collections.abc import Iterable
from pathlib import Path

from . import reports
from .cases import Case, known_cases, read_cases

LISTS = ("composed", "single", "unknown")
PARTS = (*LISTS, "known", "judges")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m train.evaluation", description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        metavar="PART",
        help="`composed`, `single` and `unknown` are lists of prompts. `known` is every action and gesture, alone and "
        "chained, with Check and the body's figures. `judges` tries the judges on real takes. Default: all",
    )
    parser.add_argument(
        "--development",
        action="store_true",
        help="use the lists that may be tuned on, and show each miss. The default parts are then only the lists",
    )
    parser.add_argument("--seeds", type=int, help="samples of each prompt. Default: 2 for a list, and 5 for `known`")
    parser.add_argument("--only", default="", metavar="PATTERN", help="searched for in each group, prompt and step")
    parser.add_argument("--model", type=Path, help="an exported folder, instead of the built-in weights")
    parser.add_argument("--corpus", type=Path, default=Path(__file__).parents[4] / "shared" / "corpus")
    arguments = parser.parse_args()
    arguments.parts = arguments.parts or (LISTS if arguments.development else PARTS)
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part named {unknown.pop()}; choose from {', '.join(PARTS)}")
    if arguments.seeds is not None and arguments.seeds < 1:
        parser.error("--seeds must be at least 1")
    if {"known", "judges"} & set(arguments.parts) and not (arguments.corpus / "index.tsv").is_file():
        parser.error(f"there is no corpus in {arguments.corpus}; give its folder with --corpus")
    try:
        arguments.only = re.compile(arguments.only, re.IGNORECASE)
    except re.error as error:
        parser.error(f"--only is not a regular expression: {error}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    model = str(arguments.model.resolve()) if arguments.model else "builtin"
    folder = "development/" if arguments.development else ""

    def chosen(cases: Iterable[Case]) -> list[Case]:
        return [case for case in cases if arguments.only.search(f"{case.group} {case}")]

    for part in arguments.parts:
        if part == "judges":
            reports.report_judges(arguments.corpus)
        elif not (cases := chosen(known_cases() if part == "known" else read_cases(f"{folder}{part}.txt"))):
            print(f"Nothing in `{part}` matches.\n")
        elif part == "known":
            reports.report_known(cases, arguments.seeds or 5, model, arguments.corpus)
        elif part == "unknown":
            reports.report_unknown(cases, model, arguments.development)
        else:
            reports.report_list(part, cases, arguments.seeds or 2, model, arguments.development)


if __name__ == "__main__":
    main()
