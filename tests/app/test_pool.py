import numpy as np
import pytest

from dfm_app.jobs.job import Job
from dfm_app.jobs.pool import Pool
from dfm_lab import Settings


@pytest.fixture(scope="module")
def pool():
    with Pool(size=1) as pool:
        yield pool


@pytest.fixture
def ask(pool, paper):
    def ask(visitor, *settings, revision=0):
        wish = pool.request(visitor, [Job.of(paper, Settings(**own)) for own in settings], revision)
        return pool.follow(visitor, wish)

    return ask


def test_a_job_shows_pictures_on_its_way_to_the_librarys_result(ask, runs):
    reports = [report for (report,) in ask("ann", {})]
    assert len({report.view.get("progress") for report in reports if "picture" in report.view}) >= 3
    assert reports[-1].view["state"] == "done"
    assert np.array_equal(reports[-1].paths.flow, runs["dfm"].paths().flow)


def test_sigma_does_not_retrain_a_straight_method(ask):
    both = [{"method": method, "steps": 20} for method in ("dfm", "fm-cond")]
    *_, (_, straight) = ask("bob", *both)
    bent, again = next(ask("bob", *(own | {"sigma_space": 3} for own in both)))
    assert again is straight and not bent.ended


def test_the_newest_request_wins_even_when_an_older_one_arrives_late(ask, pool):
    slow = ask("cat", {"steps": 100_000}, revision=1)
    next(slow)
    newest = ask("cat", {"steps": 21}, revision=3)
    assert list(ask("cat", {"steps": 100_000}, revision=2)) == list(slow) == []
    assert list(newest)[-1][0].view["state"] == "done" and not pool.running


def test_shared_work_stops_when_its_last_visitor_leaves(ask, pool):
    for visitor in ("dan", "eve"):
        ask(visitor, {"steps": 100_000})
    pool.forget("dan")
    assert len(pool.running) == 1
    pool.forget("eve")
    assert not pool.running


def test_divergence_is_reported(ask):
    *_, (report,) = ask("fay", {"learning_rate": 1e6})
    assert report.view["state"] == "failed" and "diverged" in report.view["status"]


def test_a_dead_worker_is_replaced_and_its_job_finished(ask, pool):
    following = ask("gus", {"seed": 5})
    pool.workers[0].process.kill()
    assert list(following)[-1][0].view["state"] == "done"
