"""AI4Mars (Swan et al., 2021): Curiosity's Navcam frames with terrain masks, in the layout of release 0.1 or 0.6."""

from pathlib import Path

from marsight.datasets.masks import AI4MARS
from marsight.datasets.pairing import by_stem, refuse_orphans
from marsight.datasets.sample import Dataset, Sample
from marsight.products import parse_name

# The release has no validation part. Frames of one site overlap, so ours is made of whole sites.
VAL_SITES = frozenset({8, 15, 22, 29, 36, 43, 50, 57, 64, 71})


def open_ai4mars(folder: Path) -> Dataset | None:
    bases = [folder / "msl" / "ncam", folder / "msl"]
    base = next((base for base in bases if (base / "images" / "edr").is_dir() and (base / "labels").is_dir()), None)
    if base is None:
        return None
    images = by_stem(base / "images" / "edr")
    crowd = by_stem(base / "labels" / "train")
    experts = by_stem(base / "labels" / "test" / "masked-gold-min3-100agree")
    masks = crowd | experts
    splits = _crowd_splits(folder / "splits", crowd) | dict.fromkeys(experts, "test")
    refuse_orphans(splits.keys() - masks, f"mask in {base / 'labels'}")
    refuse_orphans((masks[stem] for stem in splits.keys() - images), "image")
    samples = tuple(Sample(images[stem], mask=masks[stem], split=split) for stem, split in sorted(splits.items()))
    return Dataset("ai4mars", folder, samples, AI4MARS)


def _crowd_splits(lists: Path, masks: dict[str, Path]) -> dict[str, str]:
    files = {split: lists / f"{split}.txt" for split in ("train", "val") if (lists / f"{split}.txt").is_file()}
    if not files:
        return {stem: "val" if parse_name(stem).site in VAL_SITES else "train" for stem in masks}
    return {
        stem: split for split, file in files.items() for stem in file.read_text("utf-8-sig", "replace").lower().split()
    }
