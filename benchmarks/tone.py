"""How often a change of tone or colour cast changes an answer, on the test parts of the five scenes and AI4Mars."""

import numpy as np
from inputs import arguments

import marsight
from marsight.datasets.layouts import open_one

CHANGES = {
    "Gamma 2.2": lambda levels: 255 * (levels / 255) ** 2.2,
    "Gamma 1/2.2": lambda levels: 255 * (levels / 255) ** (1 / 2.2),
    "Half the light": lambda levels: levels / 2,
    "A yellow-olive cast": lambda levels: np.atleast_3d(levels) * (0.85, 1, 0.7),
}


def main():
    options = arguments(__doc__)
    model = marsight.load(options.model)
    paths = {s.path for name in ("all-cameras", "ai4mars") for s in open_one(options.data, name).part("test")}
    pictures = [marsight.read_frame(path).pixels for path in sorted(paths)]
    before = list(model.analyze(pictures))
    print(f"{len(pictures)} frames\n")
    print("| Change | Another scene | And no less confident | Another action | `send` to `pass` |\n" + "|---" * 5 + "|")
    for name, change in CHANGES.items():
        after = model.analyze([change(picture).round().astype(np.uint8) for picture in pictures])
        counts = sum(
            np.array(
                [
                    old.scene != new.scene,
                    old.scene != new.scene and new.confidence >= old.confidence,
                    old.action != new.action,
                    (old.action, new.action) == ("send", "pass"),
                ]
            )
            for old, new in zip(before, after, strict=True)
        )
        print(f"| {name} | {' | '.join(map(str, counts))} |")


if __name__ == "__main__":
    main()
