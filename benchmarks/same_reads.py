"""Compare two outputs of `edge-alpr read --json`, such as two processors'."""

import json
from pathlib import Path

import typer


def _reads(path: Path) -> dict[tuple[str, int], list[tuple[str, str]]]:
    lines = map(json.loads, path.read_text("utf-8").splitlines())
    return {
        (line["source"], line["frame"]): sorted(
            (plate["text"], (plate["origin"] or {}).get("region", "")) for plate in line["plates"]
        )
        for line in lines
    }


def main(first: Path, second: Path, least_share: float = 0.95) -> None:
    """Fail unless nearly all pictures agree. Processors round differently, which tips a few."""
    ours, theirs = _reads(first), _reads(second)
    differing = [key for key in ours if ours[key] != theirs.get(key)]
    plates = sum(map(len, ours.values()))
    print(f"{len(ours) - len(differing)} of {len(ours)} pictures agree, with {plates} plates")
    for key in differing:
        print(f"  {key[0]}: {ours[key]} against {theirs.get(key)}")
    if not plates or len(differing) > (1 - least_share) * len(ours):
        raise typer.Exit(1)


if __name__ == "__main__":
    typer.run(main)
