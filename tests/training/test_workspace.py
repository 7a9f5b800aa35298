import pytest

import marsight
from marsight.errors import ModelError
from marsight.experiments.stages import Stages
from marsight.progress import silent
from marsight.training.workspace import check_workspace, claim, data_of, fingerprint, note_data

RUN = {"steps": 3, "data": fingerprint([])}
USERS_FILES = [
    ("data.json", '{"mine": 1}'),
    ("data.json", '["soil", "sand"]'),
    ("run.json", '{"data": "mine"}'),
    ("run.json", "notes"),
    ("scratch/notes.txt", "notes"),
    ("last.ckpt", "weights"),
]


def users(file, text):
    file.parent.mkdir(parents=True)
    file.write_text(text)
    return file


@pytest.mark.parametrize(("name", "text"), USERS_FILES)
def test_training_leaves_a_work_folder_of_the_users_alone(tmp_path, name, text):
    mine = users(tmp_path / "model.work" / name, text)
    with pytest.raises(ModelError, match=r"model\.work already exists"):
        marsight.train("onboard-msl", tmp_path, tmp_path / "model", resume=True)
    with pytest.raises(ModelError, match="give --data"):
        data_of(tmp_path / "model")
    assert mine.read_text() == text


@pytest.mark.parametrize(("name", "text"), USERS_FILES)
def test_an_experiment_leaves_a_work_folder_of_the_users_alone(tmp_path, name, text):
    mine = users(tmp_path / "work" / name, text)
    with pytest.raises(ModelError, match="work already exists"):
        Stages.open(tmp_path, RUN, 1, silent)
    assert mine.read_text() == text


def test_a_work_folder_of_an_earlier_run_is_used_again(tmp_path):
    note_data(tmp_path / "head", tmp_path, "msl")
    check_workspace(tmp_path / "head")
    assert data_of(tmp_path / "head") == (str(tmp_path), "msl")
    claim(tmp_path / "work", RUN, begun=False)
    claim(tmp_path / "work", RUN, begun=True)
    with pytest.raises(ModelError, match="had another steps"):
        claim(tmp_path / "work", RUN | {"steps": 4}, begun=True)
