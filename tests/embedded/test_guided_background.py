import threading

import pytest

from toolkit.common.stop import Stop, Stopped
from toolkit.models.guided.warm import Background


@pytest.fixture
def in_a_piece():
    background, begun, may_end, done = Background(), threading.Event(), threading.Event(), []

    def job():
        begun.set()
        may_end.wait()
        done.append("first")
        yield
        done.append("second")

    background.replace(job())
    begun.wait()
    yield background, may_end, done
    may_end.set()
    background.wait()


def test_a_reply_goes_between_two_pieces(in_a_piece):
    background, may_end, done = in_a_piece
    threading.Timer(0.05, may_end.set).start()
    with background.paused(Stop()):
        assert done == ["first"]
    background.wait()
    assert done == ["first", "second"]


def test_a_stop_ends_the_wait_for_a_piece(in_a_piece):
    stop = Stop()
    stop.request()
    with pytest.raises(Stopped), in_a_piece[0].paused(stop):
        pass
