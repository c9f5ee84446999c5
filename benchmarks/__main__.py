"""Print each topic's figures as a Markdown table."""

import argparse
import os
import pkgutil
import tempfile
from importlib import import_module

from benchmarks import topics


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(topics.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(known)}; by default, all")
    parser.add_argument("--quick", action="store_true", help="smaller inputs, to try a benchmark out")
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(known):
        parser.error(f"unknown topics: {', '.join(unknown)}")
    for name in arguments.topics or known:
        print(f"\n## {name}\n\n| What | Measured | Target | |\n|---|---|---|---|", flush=True)
        with tempfile.TemporaryDirectory() as config:
            os.environ["GAZERIG_CONFIG"] = config
            for figure in import_module(f"benchmarks.topics.{name}").run(arguments.quick):
                verdict = "" if figure.met is None else "met" if figure.met else "**missed**"
                print(f"| {figure.what} | {figure.measured} | {figure.target} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
