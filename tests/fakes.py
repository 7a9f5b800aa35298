"""Small made-up files in the real formats and layouts."""

import csv

import numpy as np
from PIL import Image

from marsight.vocabulary import SCENES


def ground(seed=0, shape=(128, 128)):
    """A grey picture with texture at several scales, different for every seed."""
    generator = np.random.default_rng(seed)
    layers = [
        Image.fromarray(generator.random((cells, cells), np.float32)).resize(shape[::-1], Image.Resampling.BICUBIC)
        for cells in (5, 16, 40)
    ]
    return (20 + 70 * np.sum(layers, axis=0)).clip(5, 250).astype(np.uint8)


def colour(seed=0, shape=(128, 128)):
    return (ground(seed, shape)[..., None] * (1, 0.75, 0.5)).astype(np.uint8)


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(path, **options)
    return path


def mastcam_name(sol, frame=0, kind="E"):
    return f"{sol:04d}ML{frame:016d}{kind}01_DRCL.png"


def navcam_name(sol, site, frame=0):
    return f"NLB_{397446600 + 88775 * sol + 40000 + frame}EDR_F{site:03d}0000NCAM00200M1"


def write_csv(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def pds3(path, samples, *, storage="BAND_SEQUENTIAL", attached=False, image_lines="", lines=""):
    """Write `samples` (height, width[, bands]) as a PDS3 product, and return its label's path."""
    cube = np.atleast_3d(samples)
    axes = {"BAND_SEQUENTIAL": (2, 0, 1), "LINE_INTERLEAVED": (0, 2, 1), "SAMPLE_INTERLEAVED": (0, 1, 2)}[storage]
    data = cube.transpose(axes).astype(cube.dtype.newbyteorder(">")).tobytes()
    kind = {"u": "MSB_UNSIGNED_INTEGER", "i": "MSB_INTEGER", "f": "IEEE_REAL"}[cube.dtype.kind]
    pointer = "2" if attached else f'"{path.name}"'
    label = f"""PDS_VERSION_ID = PDS3
RECORD_TYPE = FIXED_LENGTH
RECORD_BYTES = 2048
^IMAGE = {pointer}
{lines}
OBJECT = IMAGE
  LINES = {cube.shape[0]}
  LINE_SAMPLES = {cube.shape[1]}
  BANDS = {cube.shape[2]}
  BAND_STORAGE_TYPE = {storage}
  SAMPLE_TYPE = {kind}
  SAMPLE_BITS = {cube.dtype.itemsize * 8}
  {image_lines}
END_OBJECT = IMAGE
END
""".replace("\n", "\r\n").encode()
    path.write_bytes(label.ljust(2048) + data if attached else data)
    if attached:
        return path
    path.with_suffix(".LBL").write_bytes(label)
    return path.with_suffix(".LBL")


def pds4(path, samples, label_suffix=".xml"):
    """Write 8-bit colour `samples` by pixel, as Zhurong does, and return the label's path."""
    axes = "".join(
        f"<Axis_Array><axis_name>{name}</axis_name><elements>{size}</elements>"
        f"<sequence_number>{number}</sequence_number></Axis_Array>"
        for number, (name, size) in enumerate(zip(("Line", "Sample", "Band"), samples.shape, strict=True), 1)
    )
    path.write_bytes(samples.tobytes())
    label = path.with_suffix(label_suffix)
    label.write_text(f"""<?xml version="1.0" encoding="UTF-8"?>
<Product_Observational xmlns="http://pds.nasa.gov/pds4/pds/v1"><File_Area_Observational>
<File><file_name>{path.name}</file_name></File>
<Array_3D_Image><offset unit="byte">0</offset><axes>3</axes><axis_index_order>Last Index Fastest</axis_index_order>
<Element_Array><data_type>UnsignedByte</data_type></Element_Array>{axes}</Array_3D_Image>
</File_Area_Observational></Product_Observational>""")
    return label


def terrain_mask(seed, shape=(128, 128)):
    mask = np.full(shape, seed % 4, np.uint8)
    mask[: shape[0] // 4], mask[:, : shape[1] // 2] = 255, 0
    return mask


def ai4mars(folder, level="msl/ncam"):
    """Nine train frames, two val frames (site 8) and one test frame."""
    base = folder / level
    for index, site in enumerate([*[3] * 9, 8, 8, 4]):
        name = navcam_name(500 + index, site)
        save(base / "images" / "edr" / f"{name}.JPG", ground(index))
        mask = f"test/masked-gold-min3-100agree/{name}_merged.png" if site == 4 else f"train/{name}.png"
        save(base / "labels" / mask, terrain_mask(index))
    return folder


def msl_v2(folder):
    names = ["Artifact", "Wheel", "Nearby surface", "Sand"]
    write_csv(folder / "class_map.csv", enumerate(names))
    for part, split in enumerate(("train", "val", "test")):
        files = [save(folder / "images" / mastcam_name(10 * part + index), colour(index)) for index in range(4)]
        (folder / f"{split}-set-v2.1.txt").write_text("".join(f"{f.name} {i}\n" for i, f in enumerate(files)))
    return folder


def scene_set(folder):
    """Two train frames and one val frame of each scene, with a labels.csv."""
    rows = [("file", "class", "split")]
    for sol, split in enumerate(("train", "train", "val"), 1):
        for index, scene in enumerate(SCENES):
            rows.append((save(folder / mastcam_name(sol, index), colour(100 + 5 * sol + index)).name, scene, split))
    write_csv(folder / "labels.csv", rows)
    return folder


def pattern(kind, seed, shape=(96, 96)):
    """Ground under stripes whose direction, width and colour tell the kind."""
    rows, columns = np.indices(shape)
    stripes = np.sin((rows, columns, rows + columns)[kind % 3] * (0.2 + 0.25 * (kind // 3)))
    tint = np.roll((1, 0.7, 0.4), kind) if kind < 3 else np.roll((1, 1, 0.3), kind)
    return ((0.4 * ground(seed, shape) + 90 + 60 * stripes)[..., None] * tint).astype(np.uint8)


def mission(folder, sols=4, kinds=3):
    """On each sol, one frame of each kind of pattern. A frame's number in its name is its kind."""
    return [
        save(folder / f"sol{sol}" / mastcam_name(sol, kind), pattern(kind, 10 * sol + kind))
        for sol in range(1, sols + 1)
        for kind in range(kinds)
    ]


def pattern_set(folder, classes=SCENES, frames=7, splits=("train", "val", "test")):
    """A set that can be learned, with every frame from a sol of its own."""
    rows = [("file", "class", "split")]
    for split in splits:
        for kind, name in enumerate(classes):
            for _ in range(frames):
                rows.append((save(folder / mastcam_name(len(rows)), pattern(kind, len(rows))).name, name, split))
    write_csv(folder / "labels.csv", rows)
    return folder


def msl_v1(folder):
    """Five classes of eight frames, and one of two."""
    names = ["drill", "scoop", "turret", "wheel", "inlet", "rear deck"]
    kinds = [*np.repeat(range(5), 8), 5, 5]
    files = [save(folder / "calibrated" / mastcam_name(sol), pattern(kind, sol)) for sol, kind in enumerate(kinds)]
    (folder / "msl_synset_words-indexed.txt").write_text("".join(f"{i} {name}\n" for i, name in enumerate(names)))
    lines = [f"calibrated/{file.name} {kind}\n" for file, kind in zip(files, kinds, strict=True)]
    (folder / "train-calibrated-shuffled.txt").write_text("".join(lines))
    return folder


def sand_fields(folder, sites=(1, 2, 3, 4, 5, 8, 15)):
    """In AI4Mars's layout: six frames a site, in which sand is bright and covers 0, 15 or 60% of the ground."""
    for site in sites:
        for index, share in enumerate((0, 0, 0, 0.15, 0.6, 0.6)):
            mask = np.zeros((128, 128), np.uint8)
            mask[:, : round(128 * share)] = 2
            name = navcam_name(100 * site, site, index)
            picture = (ground(10 * site + index) // 3 + 30 + 60 * mask).astype(np.uint8)
            save(folder / "msl" / "images" / "edr" / f"{name}.png", picture)
            save(folder / "msl" / "labels" / "train" / f"{name}.png", mask)
    return folder
