"""NASA's labelled MSL sets: v1 (Wagstaff et al., 2018; 24 classes) and v2.1 (Lu and Wagstaff, 2020; 19 classes)."""

import re
from pathlib import Path

from marsight.datasets.sample import Dataset, Sample
from marsight.errors import DataError
from marsight.vocabulary import SPLITS

# "Artifact" is an image defect here. "Nearby surface" mixes regolith, rocks and tracks, so it has no scene.
V2_SCENES = {
    **dict.fromkeys(("Artifact", "Distant landscape", "Night sky", "Sun"), "invalid"),
    **dict.fromkeys(
        ("Arm cover", "Other rover part", "DRT", "Mastcam cal target", "Wheel", "Wheel joint"), "artifacts"
    ),
    "Wheel tracks": "rover_tracks",
    **dict.fromkeys(("Close-up rock", "DRT spot", "Drill hole", "Float", "Layers", "Light-toned veins"), "rocks"),
    "Sand": "regolith",
}


def open_msl_v2(folder: Path) -> Dataset | None:
    samples = _samples(folder, "class_map.csv", "{}-set-v2.1.txt", folder / "images")
    return Dataset("msl-v2.1", folder, samples, scenes=V2_SCENES) if samples else None


def open_msl_v1(folder: Path) -> Dataset | None:
    samples = _samples(folder, "msl_synset_words-indexed.txt", "{}-calibrated-shuffled.txt", folder)
    return Dataset("msl-v1", folder, samples) if samples else None


def _samples(folder: Path, class_file: str, list_pattern: str, images: Path) -> tuple[Sample, ...]:
    lists = {split: path for split in SPLITS if (path := folder / list_pattern.format(split)).is_file()}
    if not lists:
        return ()
    if not (folder / class_file).is_file():
        raise DataError(f"{folder} has an MSL set's lists but not its {class_file}")
    names = {number: name for _, number, name in _pairs(folder / class_file, r"(\d+)[\s,;]+(.+)")}
    samples = []
    for split, path in lists.items():
        for line, file, number in _pairs(path, r"(.+?)[\s,;]+(\d+)"):
            if number not in names:
                raise DataError(f"{path}, line {line}: class {number} is not in {class_file}")
            if not (images / file).is_file():
                raise DataError(f"{path}, line {line}: there is no image {images / file}")
            samples.append(Sample(images / file, names[number], split=split))
    return tuple(samples)


def _pairs(path: Path, pattern: str) -> list[tuple[int, str, str]]:
    pairs = []
    for line, text in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        if found := re.fullmatch(pattern, text.strip()):
            pairs.append((line, found[1], found[2]))
        elif text.strip():
            raise DataError(f'{path}, line {line}: "{text.strip()[:60]}" is not a name and a class number')
    return pairs
