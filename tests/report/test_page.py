"""report.html in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect

import marsight
from marsight.report.page import page_writer, picture_side
from marsight.report.pictures import page_pictures
from tests import fakes

MARKUP = '<img src=x onerror="document.title=1"><script><!--'


@pytest.fixture(scope="module")
def report(model, scenes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    files = [
        shutil.copy(scenes[name], folder / fakes.mastcam_name(sol)) for name, sol in (("boulders", 30), ("sky", 4))
    ]
    files += [shutil.copy(scenes["gravel"], folder / f"{MARKUP}.png"), folder / fakes.mastcam_name(100)]
    return marsight.write_results(model, files, folder / "out", title=f"</script></title>{MARKUP}")


def names(page):
    return [name[:4] for name in page.locator("#frames .name").all_inner_texts()]


def test_frames_are_filtered_by_verdict_scene_and_sol(visit, report):
    page = visit(report)
    assert names(page) == ["0030", "0004", "<img", "0100"]
    for control, value, expected in (
        ("#area", "dangerous", ["0030"]),
        ("#area", "failed", ["0100"]),
        ("#scene", "invalid", ["0004"]),
    ):
        page.select_option(control, value)
        assert names(page) == expected
        page.select_option(control, "")
    page.fill("#first-sol", "5")
    assert names(page) == ["0030", "0100"]
    page.fill("#last-sol", "30")
    assert names(page) == ["0030"]


def test_frames_are_sorted_with_unknown_values_last(visit, report):
    page = visit(report)
    page.select_option("#sort", "severity")
    assert names(page)[:2] == ["0030", "0004"]
    page.select_option("#sort", "scene")
    assert names(page)[::3] == ["0004", "0100"]
    page.select_option("#sort", "sol")
    assert names(page) == ["0004", "0030", "0100", "<img"]
    page.check("#reverse")
    assert names(page) == ["0100", "0030", "0004", "<img"]


def test_names_and_titles_stay_text(visit, report):
    page = visit(report)
    page.locator("#frames .view").nth(2).click()
    assert page.title() == f"</script></title>{MARKUP}"
    assert MARKUP in page.inner_text("#detail")


def test_the_overlay_covers_the_terrain_and_follows_the_legend(visit, report, model, scenes):
    page, (result,) = visit(report), model.analyze(scenes["boulders"])
    covers = """share => {
        const canvas = document.querySelector("#frames canvas");
        const levels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
        return Math.abs(4 * levels.filter((level, at) => at % 4 == 3 && level).length / levels.length - share) < 0.01;
    }"""
    assert page.wait_for_function(covers, arg=result.ground, timeout=5000)
    page.uncheck("[data-code='3']")
    assert page.wait_for_function(covers, arg=result.ground * (1 - result.big_rock), timeout=5000)


def test_five_thousand_frames_are_paged_and_filtered(visit, model, scenes, tmp_path):
    (analysis,) = model.map(lambda analysis: analysis, scenes["boulders"])
    frame = analysis.result.to_dict() | page_pictures(analysis, model.parts.scene, picture_side(5000))
    with page_writer(tmp_path / "report.html", model, "large") as add:
        for sol in range(5000):
            add(frame | {"path": fakes.mastcam_name(sol), "sol": sol})
    assert (tmp_path / "report.html").stat().st_size < 75e6
    page = visit(tmp_path / "report.html")
    page.click("#next")
    assert names(page) == [f"{sol:04d}" for sol in range(48, 96)]
    page.fill("#first-sol", "4998")
    assert names(page) == ["4998", "4999"]


def test_the_evidence_map_takes_the_overlays_place(model, scenes, tmp_path, visit):
    page = visit(marsight.write_results(model, scenes["boulders"], tmp_path))
    expect(page.locator("canvas.evidence")).to_have_count(0)
    page.check("#evidence")
    expect(page.locator("article canvas")).to_have_class(["evidence"])
    levels = "c => [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data.filter((_, at) => at % 4 == 0)]"
    expect(page.locator("canvas.evidence")).to_have_attribute("width", "256")
    found = page.locator("canvas.evidence").evaluate(levels)
    assert min(found) < 20 and max(found) > 200
