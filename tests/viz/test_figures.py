import numpy as np
import pytest

from dfm_lab import LabError, Scene, train


def quick_run(dim):
    source, target = np.random.default_rng(0).normal(size=(2, 50, dim))
    return train(Scene.from_points({"<b>x</b>": (source, target + 5)}), steps=20)


@pytest.mark.parametrize(("dim", "kind"), [(2, "scatter"), (3, "scatter3d")])
def test_the_figure_animates_the_flow(dim, kind):
    run = quick_run(dim)
    figure = run.figure()
    assert {trace.type for trace in figure.data} == {kind}
    assert figure.data[0].name == "&lt;b&gt;x&lt;/b&gt;"
    assert np.array_equal(figure.frames[-1].data[0].x, run.paths().flow[-1, 0, :, 0])


def test_other_dimensions_get_a_message():
    with pytest.raises(LabError, match="4D"):
        quick_run(4).figure()
