import numpy as np
import pytest

from dfm_app.jobs import pool as pool_module
from dfm_app.jobs.job import Job
from dfm_app.jobs.pool import Pool
from dfm_app.stage.packing import pack
from dfm_lab import Settings, train


@pytest.fixture(scope="module")
def pool():
    with Pool(size=1) as pool:
        yield pool


@pytest.fixture
def ask(pool, paper):
    def ask(visitor, *settings, revision=0):
        wish = pool.request(visitor, [Job.of(paper, Settings(**own)) for own in settings], revision)
        return pool.follow(visitor, wish)

    yield ask
    pool.forget(*pool.wishes)


def test_a_job_shows_pictures_on_its_way_to_the_librarys_result(ask, runs):
    reports = [report for (report,) in ask("ann", {})]
    assert len({report.view.get("progress") for report in reports if "picture" in report.view}) >= 3
    assert reports[-1].view["state"] == "done"
    assert np.array_equal(reports[-1].motion.paths.flow, runs["dfm"].paths().flow)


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
    assert list(newest)[-1][0].view["state"] == "done" and not pool.open


def test_shared_work_stops_when_its_last_visitor_leaves(ask, pool):
    for visitor in ("dan", "eve"):
        ask(visitor, {"steps": 100_000})
    pool.forget("dan")
    assert len(pool.open) == 1
    pool.forget("eve")
    assert not pool.open


def test_divergence_is_reported(ask):
    *_, (report,) = ask("fay", {"learning_rate": 1e6})
    assert report.view["state"] == "failed" and "diverged" in report.view["status"]


def test_a_dead_worker_is_replaced_and_its_job_finished(ask, pool):
    following = ask("gus", {"seed": 5})
    pool.workers[0].process.kill()
    assert list(following)[-1][0].view["state"] == "done"


def test_visitors_queue_in_order_and_keep_their_place_when_they_change_their_mind(ask, pool, monkeypatch):
    monkeypatch.setattr(pool_module, "SEAT_SECONDS", 1e9)

    def three(visitor, seed, steps=100_000):
        return ask(visitor, *({"method": "fm", "seed": seed + k, "steps": steps} for k in range(3)))

    def places(*visitors):
        return [pool.latest(visitor)[0].view.get("place") for visitor in visitors]

    list(ask("kim", {"steps": 20}))
    for seed, visitor in enumerate(("hal", "ida", "jon")):
        three(visitor, 10 * seed)
    three("ida", 50)
    assert places("hal", "ida", "jon") == [None, 1, 2]
    assert pool.latest("jon")[0].view["status"] == "Number 2 in the queue"
    assert next(ask("kim", {"steps": 20}))[0].ended  # What is cached does not queue.
    pool.forget("hal")
    assert places("ida", "jon") == [None, 1]
    # Slow jobs give up their seats, and go on beside the next.
    monkeypatch.setattr(pool_module, "SEAT_SECONDS", 0.1)
    assert all(report.motion for report in list(three("jon", 60, steps=20))[-1])
    assert not any(report.ended for report in pool.latest("ida"))
    pool.forget("ida")


def test_a_sweep_takes_turns_with_other_visitors(ask, pool):
    sweep = ask("lea", *({"method": "fm", "seed": seed, "steps": 40} for seed in range(12)))
    assert list(ask("max", {"method": "fm", "seed": 99, "steps": 40}))[-1][0].motion
    assert sum(report.ended for report in next(sweep)) < 9
    pool.forget("lea")


def test_prepared_results_wait_for_a_lull_and_outlast_the_cache(ask, pool, paper, monkeypatch):
    lesson = {"method": "fm", "steps": 22}
    ask("ned", {"steps": 100_000})
    pool.prepare([Job.of(paper, Settings(**lesson))])
    assert pool.prepared[0].waits
    pool.forget("ned")
    with pool.changed:
        assert pool.changed.wait_for(lambda: pool.prepared[0].report.ended, 60)
    monkeypatch.setattr(pool_module, "CACHE_BYTES", 0)
    list(ask("ned", {"method": "fm", "steps": 23}))
    assert list(pool.finished.values()) == pool.prepared


def test_a_trace_and_a_replay_are_those_of_the_run_itself(ask, pool, paper):
    *_, (report,) = ask("oda", {"steps": 60})
    *_, (traced,) = pool.do("oda probe", [Job.errand("trace", [report.content, b""], [4, 6])])
    expected = train(paper, steps=60).trajectories([[4, 6]], 32)
    assert traced.view["traces"] == [pack(expected[:, None]), None]
    *_, (replay,) = pool.do("oda replay", [Job.of(paper, Settings(steps=60), "replay")])
    frames = replay.view["frames"]
    assert [frame["step"] for frame in frames if frame["step"]] == [20, 40, 60] and frames[0]["step"] == 0
    assert frames[-1]["picture"]["flow"] == report.view["picture"]["flow"] != frames[-2]["picture"]["flow"]
