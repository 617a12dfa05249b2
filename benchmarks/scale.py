"""A run ten times the usual size beside a usual one, against a service that answers at once."""

import tempfile

from gradient import MODELS, parser_for, service, timed, versions, write_plan
from terminal import time_to


def measure(command, folder, base_url, samples, rounds):
    out = tempfile.mkdtemp(dir=folder)
    seconds, megabytes = timed(
        [*command, "run", write_plan(folder, base_url, samples), "--plain", "--out", out], folder
    )
    report = min(timed([*command, "report", out], folder)[0] for _ in range(rounds))
    opening = min(time_to(f"{MODELS[0]} #1", [*command, "open", out], folder) for _ in range(rounds))
    return {"run, s": seconds, "run, MB": megabytes, "report, s": report, "opening in the app, s": opening}


def main():
    options = parser_for(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder, service() as fake:
        for version, command in versions(options).items():
            measure(command, folder, fake.base_url, 1, 1)  # fills the cache of word lists
            usual, large = (
                measure(command, folder, fake.base_url, samples, options.rounds) for samples in (5, 50)
            )
            print(f"{version + ', conversations':24} {65:7} {650:7}   ratio")
            for name in usual:
                print(f"{name:24} {usual[name]:7.1f} {large[name]:7.1f} {large[name] / usual[name]:7.1f}")


if __name__ == "__main__":
    main()
