"""A run ten times the usual size beside a usual one, against a service that answers at once."""

import tempfile

from gradient import MODELS, TRAPBENCH, service, timed, write_plan
from terminal import time_to


def measure(folder, base_url, samples):
    out = f"run{samples}"
    seconds, megabytes = timed(
        [*TRAPBENCH, "run", write_plan(folder, base_url, samples), "--plain", "--out", out], folder
    )
    report = min(timed([*TRAPBENCH, "report", out], folder)[0] for _ in range(3))
    opening = min(time_to(f"{MODELS[0]} #1", ["open", out], folder) for _ in range(3))
    return {"run, s": seconds, "run, MB": megabytes, "report, s": report, "opening in the app, s": opening}


def main():
    with tempfile.TemporaryDirectory() as folder, service() as fake:
        measure(folder, fake.base_url, 1)  # fills the cache of word lists
        usual, large = (measure(folder, fake.base_url, samples) for samples in (5, 50))
    print(f"{'conversations':22} {65:7} {650:7}   ratio")
    for name in usual:
        print(f"{name:22} {usual[name]:7.1f} {large[name]:7.1f} {large[name] / usual[name]:7.1f}")


if __name__ == "__main__":
    main()
