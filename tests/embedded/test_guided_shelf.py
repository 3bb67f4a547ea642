import os

from toolkit.models.guided import shelf as module
from toolkit.models.guided.shelf import Shelf


def saving(size):
    return lambda file: file.write_bytes(bytes(size)) > 0


def test_other_weights_do_not_see_what_was_saved(tmp_path):
    Shelf(tmp_path, "one").put_state("routing", "你好", saving(5))
    assert Shelf(tmp_path, "one").text("routing") == "你好"
    assert Shelf(tmp_path, "two").text("routing") is Shelf(tmp_path, "two").state("你好") is None


def test_a_failed_save_keeps_the_earlier_one_and_leaves_no_draft(tmp_path):
    shelf = Shelf(tmp_path, "weights")
    shelf.put_state("routing", "old", saving(5))
    shelf.put_state("routing", "new", lambda file: saving(2)(file) and False)
    assert (shelf.text("routing"), shelf.state("old").stat().st_size) == ("old", 5)
    assert len(list(tmp_path.iterdir())) == 2


def test_what_was_used_longest_ago_gives_way(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "_MAX_BYTES", 250)
    shelf = Shelf(tmp_path, "weights")
    for age, slot in enumerate(["used", "unused"]):
        shelf.put_state("kind", slot, saving(100))
        os.utime(shelf.state(slot), (age, age))
    shelf.state("used")
    shelf.put_state("kind", "new", saving(100))
    assert [slot for slot in ("used", "unused", "new") if shelf.state(slot)] == ["used", "new"]
