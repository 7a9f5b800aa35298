"""The whole loop in Chromium, against the real command."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pandas as pd
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

import marsight
from marsight.archive.labels import Labels
from marsight.datasets.layouts import open_one
from marsight.review import create_app
from tests import fakes

MARKUP = "<img src=x onerror=alert(1)>'; drop table frames --"


@pytest.fixture
def folder(tmp_path):
    fakes.mission(tmp_path / "images", kinds=2)
    marsight.index(tmp_path / "images", tmp_path / "archive")
    return tmp_path


@pytest.fixture
def client(folder):
    with marsight.open_archive(folder / "archive") as archive:
        yield TestClient(create_app(archive), base_url="http://127.0.0.1:8765")


@contextmanager
def reviewing(browser, folder):
    """Ends with a kill. A script error or a dialog fails the test."""
    line = [sys.executable, "-m", "marsight", "review", folder / "archive", "--port", "0"]
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append), page.on("dialog", faults.append)
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(server.stdout.readline().split()[1])
            yield page, server
        finally:
            page.close(), server.kill()
    assert faults == []


def name_a_class(page, name):
    page.keyboard.press("n"), page.keyboard.type(name), page.keyboard.press("Enter")
    expect(page.locator("#classes")).to_contain_text(f"{name} (1)")


def test_label_undo_kill_adapt_and_export(browser, folder, command):
    with reviewing(browser, folder) as (page, server):
        expect(page.locator("article canvas")).to_have_count(8)
        shown = [float(text.split(", ")[1].split("%")[0]) for text in page.locator(".scene").all_inner_texts()]
        assert shown == sorted(shown)
        page.click("#undo")
        assert page.evaluate("document.activeElement.id") != "undo"  # or Enter would undo again
        page.select_option("[name=order]", "sol")
        expect(page.locator("article .name")).to_have_text([path.name for path in sorted(folder.glob("images/*/*"))])
        name_a_class(page, MARKUP), name_a_class(page, "=columns")
        for key in ("6", "7", "7", "u", "6", "7", "6", "7", "ArrowLeft", "Backspace"):
            page.keyboard.press(key)
            page.evaluate("changes")
        expect(page.locator("#classes")).to_contain_text(f"6: {MARKUP} (3)7: =columns (4)")
        server.kill(), server.wait()
        page.keyboard.press("7")
        expect(page.locator("#message")).to_contain_text("Not saved")
        expect(page.get_by_text("Saved as")).to_have_count(7)

    fakes.save(folder / "images" / f"{MARKUP}.png", fakes.pattern(1, 99))
    marsight.index(folder / "images", folder / "archive")
    with reviewing(browser, folder) as (page, _):
        expect(page.get_by_text("Saved as")).to_have_count(7)
        expect(page.locator("article canvas")).to_have_count(9)
        page.locator("article", has_text=f"{MARKUP}.png").get_by_text("More like this").click()
        expect(page.locator("article").first).to_contain_text("similarity 1.00")
        with page.expect_download() as download:
            page.click("#export")
        download.value.save_as(folder / "elsewhere" / "labels.csv")

        os.rename(folder / "images", folder / "away")
        page.uncheck("#keep"), page.click("#adapt")
        expect(page.locator("#detail")).to_contain_text("Leave-one-out accuracy: 1.00, over 7 examples")
        page.click("#close"), page.select_option("[name=scene]", MARKUP)
        expect(page.locator("article")).to_have_count(4)
    os.rename(folder / "away", folder / "images")

    assert pd.read_parquet(folder / "archive").scene.value_counts().to_dict() == {"=columns": 5, MARKUP: 4}
    assert command("review", folder / "archive", "--export", folder / "set").code == 0
    for exported in ("elsewhere", "set"):
        dataset = open_one(folder / exported)
        assert (dataset.classes, dataset.splits, len(dataset.samples)) == ([MARKUP, "=columns"], ["train", "val"], 7)
    assert command("train", "onboard-msl", "--data", folder / "set", "--out", folder / "head").code == 0


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.test:8765"},
        {"Origin": "http://other.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:9"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_requests_from_other_sites_are_refused(client, folder, headers):
    frame = client.get("/frames").json()["frames"][0]
    assert client.put(f"/frames/{frame['id']}/label", json={"name": "kept"}).status_code == 200
    assert client.get("/frames", headers=headers).status_code == 403
    assert client.post("/undo", headers=headers).status_code == 403
    assert client.get("/summary").json()["classes"] == [["kept", 1]]


def test_only_indexed_frames_are_served(client, folder):
    secret = fakes.save(folder / "images" / "later.png", fakes.ground())
    assert client.get("/frames/1/pictures").status_code == 404
    for address in (f"/frames/{secret}/pictures", "/frames/..%2Flater.png/pictures", f"/{secret}", "/docs"):
        assert client.get(address).status_code in (404, 422)


def test_bad_requests_name_their_cause(client):
    frame = client.get("/frames").json()["frames"][0]
    assert "printable" in client.put(f"/frames/{frame['id']}/label", json={"name": " "}).json()["detail"]
    assert "has a label yet" in client.post("/adapt", json={"keep_classes": True}).json()["detail"]
    assert "choose from" in client.get("/frames", params={"scene": MARKUP}).json()["detail"]


def test_a_class_keeps_its_first_spelling_and_undo_brings_back_the_last_label(folder):
    with marsight.open_archive(folder / "archive") as archive:
        labels = Labels(archive.store)
    assert [labels.set("a", " Light veins "), labels.set("b", "light_VEINS")] == ["Light veins"] * 2
    labels.set("a", "plain")
    assert (labels.undo(), labels.current()) == ("a", {"a": "Light veins", "b": "Light veins"})


def test_the_versions_of_an_exposure_share_one_label_and_a_lost_image_is_named(client, folder):
    first = client.get("/frames", params={"order": "sol"}).json()["frames"][0]
    client.put(f"/frames/{first['id']}/label", json={"name": "old"})
    fakes.save(folder / "images" / fakes.mastcam_name(1, 0, "C"), fakes.pattern(0, 10, (200, 200)))
    marsight.index(folder / "images", folder / "archive")
    (larger,) = client.get("/frames", params={"order": "sol", "labelled": True}).json()["frames"]
    assert larger["id"] != first["id"] and larger["label"] == "old"
    assert client.put(f"/frames/{larger['id']}/label", json={"name": "new"}).json()["classes"] == [["new", 1]]
    os.remove(larger["path"])
    assert "no such file" in client.get(f"/frames/{larger['id']}/pictures").json()["unseen"]
