"""Draw docs/demo.png: the demo's synthetic scenes, over the masks and verdicts that the bundled model gives them."""

import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import marsight
from marsight.demo import render_scenes
from marsight.report.masks import PALETTE

SIDE, GAP, CAPTION = 150, 6, 24

with tempfile.TemporaryDirectory() as folder:
    results = list(marsight.load().analyze(render_scenes(Path(folder))))
    sheet = Image.new("RGB", (len(results) * (SIDE + GAP) - GAP, 2 * SIDE + CAPTION), "white")
    for column, result in enumerate(results):
        left, scene = column * (SIDE + GAP), Image.open(result.path).convert("RGB").resize((SIDE, SIDE))
        mask = Image.fromarray(PALETTE[result.mask]).resize((SIDE, SIDE), Image.Resampling.NEAREST)
        sheet.paste(scene, (left, 0))
        sheet.paste(Image.blend(scene, mask, 0.6), (left, SIDE))
        caption = f"{result.action} ({result.area})" if result.action != result.area else result.action
        ImageDraw.Draw(sheet).text((left + 2, 2 * SIDE + 3), caption, "black", ImageFont.load_default(15))
sheet.quantize(128).save(Path(__file__).parent.parent / "docs" / "demo.png", optimize=True)
