import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from marsight import DataError
from marsight.datasets.label_files import read_rows
from marsight.datasets.labelled import open_label_file, write_label_file
from marsight.datasets.sample import Sample
from tests import fakes

names = st.text("abcXYZ09é,;|\"'=@ ._", min_size=1, max_size=10).map(lambda text: f"a{text}z")


def read(folder, text):
    (folder / "labels.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_rows(folder / "labels.csv")


@given(
    rows=st.lists(st.tuples(names, st.sampled_from(["rocks", "sand; fine", "veins, light"])), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t"),
    start=st.sampled_from(["", "\ufeff", "My labels\n\n", "\ufeffLabels, sol 3; draft\n"]),
    header=st.sampled_from([("file", "class"), ("FILE", "Class"), (" File Name ", "Label")]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    padded=st.booleans(),
)
def test_a_file_as_spreadsheets_save_it_reads_like_a_clean_one(
    tmp_path_factory, rows, separator, start, header, ending, padded
):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending)
    for row in (header, *rows):
        writer.writerows([(*row, ""), ("", "", ""), ()] if padded else [row])
    found = read(tmp_path_factory.getbasetemp(), start + text.getvalue())
    assert [(row.file, row.label) for row in found] == rows


@given(st.text('file,class;\t\n\r"ab\0', max_size=40))
def test_any_text_gives_whole_rows_or_a_data_error(tmp_path_factory, text):
    try:
        rows = read(tmp_path_factory.getbasetemp(), "file,class\n" + text)
    except DataError as error:
        assert "labels.csv" in str(error)
    else:
        assert all(row.file and bool(row.label) == bool(rows[0].label) for row in rows)


def test_spellings_of_a_class_or_split_are_one(tmp_path):
    rows = read(tmp_path, "file,class,split,sol\na,Rover Tracks,Validation,1399.0\nb,rover_tracks,VAL,1399\n")
    assert {(row.label, row.split, row.columns["sol"]) for row in rows} == {("Rover Tracks", "val", "1399")}


def test_a_sol_that_r_writes_as_absent_is_empty(tmp_path):
    assert read(tmp_path, '"","file","class","sol"\n"1","a","rocks",NA\n')[0].columns == {"column 1": "1", "sol": ""}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\nfile,class\na,rocks\n\nb,\n", "row 6: the class is empty"),
        ("file,class\na,b,rocks\n", "row 2: it has more cells"),
        ("file,class,split\na,rocks,dev\n", 'row 2: unknown split "dev"'),
        ("file,class,sol\na,rocks,soon\n", 'row 2: the sol "soon"'),
        ("a,rocks\n", "no header row"),
        ("file,class,class\na,b,c\n", 'two "class" columns'),
        ("file,class\n", "no rows"),
        ("file,class\né,rocks".encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_row(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, text)


def test_images_are_found_in_any_case_and_without_their_folder(tmp_path):
    paths = [fakes.save(tmp_path / "deep" / name, fakes.ground()) for name in ("A.png", "b.png", "c.png")]
    rows = [("file", "class"), ("a.PNG", "x"), ("deep\\b.png", "x"), ("c", "x")]
    assert [sample.path for sample in open_label_file(fakes.write_csv(tmp_path / "l.csv", rows)).samples] == paths


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("gone.png", "x"), r'row 3: the image "gone.png" is not in'),
        (("x.png", "x"), r'row 3: the image "x.png" could be'),
        (("a/x.png", "y"), "row 3: .* another class or split in row 2"),
    ],
)
def test_an_absent_ambiguous_or_twice_labelled_image_is_named(tmp_path, row, message):
    for folder in "ab":
        fakes.save(tmp_path / folder / "x.png", fakes.ground())
    with pytest.raises(DataError, match=message):
        open_label_file(fakes.write_csv(tmp_path / "l.csv", [("file", "class"), ("a/x.png", "x"), row]))


def test_a_written_file_holds_no_formula_reads_back_the_same_and_is_not_overwritten(tmp_path):
    sample = Sample(fakes.save(tmp_path / "=1+1.png", fakes.ground()), "@SUM(A1)", split="val")
    write_label_file(tmp_path / "l.csv", [sample])
    assert (tmp_path / "l.csv").read_text().splitlines()[1] == "'=1+1.png,'@SUM(A1),val"
    assert open_label_file(tmp_path / "l.csv").samples == (sample,)
    with pytest.raises(DataError, match="already exists"):
        write_label_file(tmp_path / "l.csv", [sample])


@pytest.mark.parametrize("twin", ["Poussie\u0300re", "POUSSIÈRE.", "\uff30oussière", "Poussière\u200b"])
def test_a_class_in_another_unicode_form_is_the_same_class(tmp_path, twin):
    rows = read_rows(fakes.write_csv(tmp_path / "x.csv", [("file", "class"), ("a", "Poussière"), ("b", twin)]))
    assert [row.label for row in rows] == ["Poussière"] * 2


@pytest.mark.parametrize("later", ["b,rocks,\nc,regolith,", 'b.jpg,rocks,\nc.jpg,regolith,"small one\nd.jpg,rocks,'])
def test_a_quotation_mark_that_is_not_closed_is_named_and_a_note_of_two_lines_is_read(tmp_path, later):
    (tmp_path / "x.csv").write_text(f'file,class,note\na.jpg,rocks,"big one\n{later}')
    with pytest.raises(DataError, match="row 2: a quotation mark"):
        read_rows(tmp_path / "x.csv")
    (tmp_path / "x.csv").write_text('file,class,note\na.jpg,rocks,"big,\nround, and dark"\nb.jpg,rocks,')
    assert len(read_rows(tmp_path / "x.csv")) == 2


@pytest.mark.parametrize("other", ["sol10/a.png", "sol11/a.png"])
def test_a_missing_image_is_not_replaced_by_its_namesake_of_another_folder(tmp_path, other):
    for name in (other, "sol11/b.png"):
        fakes.save(tmp_path / name, fakes.ground())
    file = fakes.write_csv(tmp_path / "l.csv", [("file", "class"), (other, "sand"), ("sol10/b.png", "sand")])
    with pytest.raises(DataError, match=r'row 3: the image "sol10/b\.png" is not in'):
        open_label_file(file)


def test_other_columns_are_carried_as_they_were_written(tmp_path):
    fakes.save(tmp_path / "a.png", fakes.ground())
    read(tmp_path, "File,Class,Depth (m),,\na.png,sand,-1.5,-1+1,\n")
    write_label_file(tmp_path / "out.csv", open_label_file(tmp_path / "labels.csv").samples)
    assert (tmp_path / "out.csv").read_text() == "file,class,Depth (m),column 4\na.png,sand,-1.5,'-1+1\n"
