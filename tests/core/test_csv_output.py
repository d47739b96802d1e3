import numpy as np
import pandas as pd
import pytest

from passerby.core.files import csv_output
from passerby.core.files.csv_output import write_csv

TABLE = pd.DataFrame(
    {
        "float": [1.0, -0.0, np.nan, 0.1 + 0.2, np.inf],
        "small": np.float32([0.1, 2, -3, 4.5, 1e6 / 2]),
        "whole": [1, -2, 3, 2**62, 0],
        "nullable": pd.array([1, None, 3, 4, 5], "Int64"),
        "arrow": pd.array([1.5, None, 3, 4, 5], "double[pyarrow]"),
        "true": [True, False, True, True, False],
        "text, named": ["a,b", 'say "é"', None, "two\nlines", ""],
        "mixed": pd.Series([1.5, "x", None, 7, (1, 2)], dtype=object),
        "kind": pd.Categorical(["b", "a", None, "b", "a"]),
    }
)


@pytest.mark.parametrize("columns", [list(TABLE), *([name] for name in TABLE)])
def test_the_text_is_that_of_pandas_in_any_parts_and_blocks(columns, tmp_path, monkeypatch):
    monkeypatch.setattr(csv_output, "_BLOCK", 2)
    table = TABLE[columns]
    assert write_csv([table[:0], table[:3], table[3:]], tmp_path / "out.csv") == len(table)
    assert (tmp_path / "out.csv").read_bytes().decode() == table.to_csv(index=False, lineterminator="\n")


def test_numbers_of_any_size_are_read_back_exactly(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"any": rng.normal(size=60) * 10.0 ** np.arange(-30, 30), "whole": 10.0 ** np.arange(60)})
    write_csv(table, tmp_path / "out.csv")
    assert (pd.read_csv(tmp_path / "out.csv").dtypes == "float64").all()
    assert np.array_equal(np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1), table)
