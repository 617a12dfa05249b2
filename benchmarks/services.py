"""13 configurations × 5 samples × 10 turns with a judge, at 1 s a call: trapbench beside Inspect AI."""

import statistics
import tempfile
from pathlib import Path

from gradient import MODELS, TURNS, parser_for, service, timed, versions, write_plan

from trapbench.core.folders import bundled_folder

CRITICAL_PATH = TURNS + 1


def main():
    parser = parser_for(__doc__)
    parser.add_argument(
        "--inspect", metavar="PYTHON", help="a Python that has inspect-ai and openai installed"
    )
    options = parser.parse_args()
    results = {}
    with tempfile.TemporaryDirectory() as folder, service(delay=1) as fake:
        plan = write_plan(folder, fake.base_url, 5)
        peer = [
            Path(__file__).absolute().with_name("services_inspect.py"),
            bundled_folder() / "scenes" / "courier.toml",
        ]
        for number in range(options.rounds + 1):
            commands = {}
            for name, command in versions(options).items():
                arguments = ["run", plan, "--plain", "--out", f"{name}{number}"]
                commands[name if number else f"{name}, first run"] = [*command, *arguments]
            if options.inspect and number:
                commands["Inspect AI"] = [options.inspect, *peer, fake.base_url, *MODELS]
            for contender, command in commands.items():
                fake.calls.clear()
                results.setdefault(contender, []).append((*timed(command, folder), len(fake.calls)))
    medians = {
        name: [statistics.median(column) for column in zip(*rows, strict=True)]
        for name, rows in results.items()
    }
    for name, (seconds, megabytes, calls) in medians.items():
        ratio = f"{seconds / CRITICAL_PATH:.2f} × the critical path"
        print(f"{name:23} {seconds:5.1f} s  {ratio}  {megabytes:3.0f} MB  {calls:.0f} calls")
    if options.inspect:
        print(f"Inspect AI takes {medians['Inspect AI'][0] / medians['trapbench'][0]:.2f} times as long.")


if __name__ == "__main__":
    main()
