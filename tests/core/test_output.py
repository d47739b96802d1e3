"""No writer deletes a file that it did not write, replaces an input, or shares an output with another run."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from passerby.core.files.inventory import INVENTORY, files_in
from passerby.core.files.output import staged, unfinished
from passerby.qsr import BehaviourModel, relations, write_relations
from passerby.report import report_page
from passerby.scenarios import load_scenario, save_scenario
from passerby.tracks import Dataset, InputError, export, load, write_csv


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def table():
    t = np.tile(np.arange(40) / 10, 12)
    track = np.repeat(np.arange(12), 40)
    return pd.DataFrame({"track": track, "t": t, "x": np.where(track % 2, t, 4 - t), "y": track / 10})


@pytest.fixture
def dataset(table):
    return Dataset.from_table(table)


def put(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"my {name}")


def contents(root):
    return {name: (root / name).read_bytes() for name in files_in(root)}


@pytest.mark.parametrize("lookalike", ["report.html", "tracks.parquet", "manifest.json", "passerby.db3", INVENTORY])
def test_a_users_folder_is_never_taken_for_an_output(dataset, tmp_path, lookalike):
    put(tmp_path, f"thesis/{lookalike}", "thesis/chapters/1.tex")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="did not write"):
        dataset.save("thesis", force=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("has_inventory", [True, False])
def test_force_replaces_only_the_files_of_the_old_output(dataset, tmp_path, has_inventory):
    dataset.with_robot(np.zeros((1, 4))).save("run")
    if not has_inventory:
        (tmp_path / "run" / INVENTORY).unlink()
    put(tmp_path / "run", "notes.txt", "plots/a.png")
    dataset.save("run", force=True)
    assert files_in(tmp_path / "run") == {INVENTORY, "manifest.json", "tracks.parquet", "notes.txt", "plots/a.png"}
    dataset.save("run", force=True)  # the user's files have not become ours
    assert (tmp_path / "run/plots/a.png").read_text() == "my plots/a.png"


def test_a_report_without_an_inventory_is_known_by_its_page(tmp_path, table):
    with report_page("Old", "out") as page:
        page.table("old", "A table.", table)
    (tmp_path / "out" / INVENTORY).unlink()
    put(tmp_path / "out", "mine.csv")
    with report_page("New", "out", force=True):
        pass
    assert files_in(tmp_path / "out") == {INVENTORY, "report.html", "mine.csv"}


@pytest.mark.parametrize("mine", ["scores.csv", "scores.csv/inside"])
def test_a_users_file_with_the_name_of_a_new_one_is_kept(tmp_path, table, mine):
    with report_page("Old", "out"):
        pass
    put(tmp_path / "out", mine)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="in the way"), report_page("New", "out", force=True) as page:
        page.table("scores", "A table.", table)
    assert contents(tmp_path) == before


def test_a_file_and_a_folder_do_not_replace_each_others_content(dataset, tmp_path, table):
    dataset.save("run")
    put(tmp_path, "notes.txt", "run/notes.txt")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="is a file"):
        dataset.save("notes.txt", force=True)
    with pytest.raises(InputError, match="in the way"):
        write_csv(table, "run", force=True)
    assert contents(tmp_path) == before


def test_a_pipe_is_not_replaced(table):
    os.mkfifo("pipe")
    with pytest.raises(InputError, match="special file"):
        write_csv(table, "pipe", force=True)


def test_a_users_partial_folder_is_left_alone(dataset, tmp_path):
    put(tmp_path, "run.partial/days/mine.txt")
    dataset.save("run")
    with unfinished("run", "days") as days:
        put(days, "ours.txt")
    assert {path.name for path in tmp_path.iterdir()} == {"run", "run.partial"}
    assert files_in(tmp_path / "run.partial") == {"days/mine.txt"}


WRITERS = {
    "export": lambda data, out: export(data, out, format="csv", force=True),
    "relations": lambda data, out: write_relations(relations(data, "mos"), out, force=True),
    "csv": lambda data, out: write_csv(data.tracks[:3], out, force=True),
    "model": lambda data, out: BehaviourModel(n_behaviours=2).fit(data).save(out, force=True),
    "scenario": lambda data, out: save_scenario(load_scenario("office"), out, force=True),
    "dataset": lambda data, out: replace(data, tables={"tracks": data.tracks[:3]}).save(out, force=True),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(
    ("source", "out"),
    [("t.csv", "t.csv"), ("t.csv", "link.csv"), ("t.csv", "marks.csv"), ("run", "run"), ("run", "run/tracks.parquet")],
)
def test_no_writer_replaces_its_input(dataset, table, tmp_path, writer, source, out):
    table.to_csv("t.csv", index=False)
    (tmp_path / "marks.csv").write_text("name,x,y\nwest,0,0\neast,4,0\n")
    (tmp_path / "link.csv").symlink_to("t.csv")
    dataset.save("run")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="would replace"):
        WRITERS[writer](load(source, landmarks="marks.csv"), out)
    assert contents(tmp_path) == before


def test_a_program_can_be_run_again_over_its_own_outputs(dataset, table):
    for _ in range(2):
        write_csv(table, "t.csv", force=True)
        load("t.csv").save("run", force=True)
        export(load("run"), "run/copy.csv", format="csv", force=True)
        BehaviourModel(n_behaviours=2).fit(load("run/copy.csv")).save("m", force=True)
        BehaviourModel.load("m").save("m", force=True)
    assert len(load("run/copy.csv").tracks) == len(table)


def test_a_dataset_among_its_recordings_can_be_imported_again(table, tmp_path):
    write_csv(table, "recordings/monday.csv")
    for _ in range(2):
        load("recordings").save("recordings/imported", force=True)
    assert len(load("recordings/imported").tracks) == len(table)
    assert len(pd.read_csv("recordings/monday.csv")) == len(table)


def test_a_recording_is_spared_beside_another_programs_manifest(table, tmp_path):
    write_csv(table, "recordings/monday.csv")
    put(tmp_path, "recordings/manifest.json")
    with pytest.raises(InputError, match="would replace the input"):
        export(load("recordings", format="table"), "recordings/monday.csv", format="csv", force=True)


def test_a_second_writer_is_refused_and_the_first_is_unharmed(tmp_path, table):
    with staged("out.csv") as draft, ThreadPoolExecutor(1) as thread:
        draft.write_text("first")
        with pytest.raises(InputError, match="another run is writing"):
            thread.submit(write_csv, table, "out.csv", force=True).result()
        with pytest.raises(InputError, match="another run is writing"):
            write_csv(table, tmp_path / "out.csv", force=True)
    assert contents(tmp_path) == {"out.csv": b"first"}


def test_another_process_holds_an_output_until_it_is_killed(tmp_path, table):
    code = "from passerby.core.files.output import staged\nwith staged('o') as f: f.touch(); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with pytest.raises(InputError, match="another run is writing"):
            write_csv(table, "o")
        other.kill()
    write_csv(table, "o")
    assert files_in(tmp_path) == {"o"}


def test_a_failure_leaves_no_new_folders(tmp_path):
    with pytest.raises(KeyboardInterrupt), staged("a/b/out"):
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())
