import threading

import pytest

from toolkit.common.worker import Worker
from toolkit.i18n import current_language, speaking


@pytest.mark.parametrize(
    ("work", "ending"),
    [
        (lambda stop: None, ("done", "")),
        (lambda stop: stop.sleep(60), ("stopped", "")),
        (lambda stop: 1 / 0, ("failed", "division by zero")),
    ],
)
def test_a_worker_says_how_its_work_ended(work, ending):
    worker = Worker()
    worker.start(work)
    worker.stop()
    worker.wait()
    assert (worker.state, worker.error) == ending


def test_work_goes_in_order_in_its_own_language_and_a_stop_spares_later_work():
    worker, may_go, seen = Worker(), threading.Event(), []

    def note(stop):
        seen.append((current_language.get(), stop.requested))

    with speaking("en"):
        worker.start(lambda stop: may_go.wait() / 0)
        worker.start(note)
    worker.stop()
    assert worker.is_stopping
    with speaking("zh"):
        worker.start(note)
    may_go.set()
    worker.wait()
    assert (seen, worker.state) == ([("en", True), ("zh", False)], "done")
