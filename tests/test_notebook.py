import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient


def test_the_tour_runs_in_a_real_kernel_and_shows_what_it_says():
    notebook = nbformat.read(Path(__file__).parents[1] / "examples" / "tour.ipynb", 4)
    outputs = [
        output for cell in NotebookClient(notebook).execute().cells for output in cell.get("outputs", ())
    ]
    assert any("application/vnd.plotly.v1+json" in output.get("data", {}) for output in outputs)
    printed = "".join(output.get("text", "") for output in outputs)
    one, two = map(float, re.findall(r"TE ([\d.]+)", printed))
    assert one > 5 * two
    lengths = list(map(float, re.findall(r"length ([\d.]+)", printed)))
    assert len(lengths) == 3 and lengths == sorted(lengths)
