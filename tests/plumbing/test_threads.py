import threading

import pytest

from dealprints.plumbing.errors import DealprintsWarning, warn
from dealprints.plumbing.threads import in_threads


def test_closing_waits_for_the_work_that_has_begun():
    begun, done = threading.Event(), []

    def work(item):
        if item:
            begun.set()
            threading.Event().wait(0.05)
        done.append(item)

    results = in_threads(work, range(100), 1)
    next(results)
    begun.wait()
    results.close()
    assert done == [0, 1]


def test_another_thread_may_close_it_while_work_goes_on():
    """As the garbage collector does, perhaps holding a lock that the work needs."""
    release = threading.Event()
    results = in_threads(lambda item: item and release.wait(), range(100), 2)
    next(results)
    closer = threading.Thread(target=results.close)
    closer.start()
    closer.join(30)
    stuck = closer.is_alive()
    release.set()
    assert not stuck


def test_a_warning_from_a_worker_points_at_the_caller():
    with pytest.warns(DealprintsWarning) as caught:
        list(in_threads(warn, ["careful"], 1))
    assert [each.filename for each in caught] == [__file__]
