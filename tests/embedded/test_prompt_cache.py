import os
from contextlib import closing

from toolkit.models.guided import prompt_cache as module
from toolkit.models.guided.prompt_cache import PromptCache
from toolkit.workspace.host import Host


def saving(size):
    return lambda file: file.write_bytes(bytes(size)) > 0


def test_other_weights_do_not_see_what_was_saved(tmp_path):
    PromptCache(tmp_path, "one").put_state("routing", "你好", saving(5))
    assert PromptCache(tmp_path, "one").text("routing") == "你好"
    assert PromptCache(tmp_path, "two").text("routing") is PromptCache(tmp_path, "two").state("你好") is None


def test_a_failed_save_keeps_the_earlier_one_and_leaves_no_draft(tmp_path):
    saved = PromptCache(tmp_path, "weights")
    saved.put_state("routing", "old", saving(5))
    saved.put_state("routing", "new", lambda file: saving(2)(file) and False)
    assert (saved.text("routing"), saved.state("old").stat().st_size) == ("old", 5)
    assert len(list(tmp_path.iterdir())) == 2


def test_what_was_used_longest_ago_gives_way(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "_MAX_BYTES", 250)
    saved = PromptCache(tmp_path, "weights")
    for age, slot in enumerate(["used", "unused"]):
        saved.put_state("kind", slot, saving(100))
        os.utime(saved.state(slot), (age, age))
    saved.state("used")
    saved.put_state("kind", "new", saving(100))
    assert [slot for slot in ("used", "unused", "new") if saved.state(slot)] == ["used", "new"]


def test_a_deleted_upload_leaves_no_saved_prompt(tmp_path, monkeypatch):
    monkeypatch.setenv("TOOLGLASS_CACHE", str(tmp_path))
    PromptCache(tmp_path / "prompts", "weights").put_state("log", "pay(name, salary)", saving(5))
    with closing(Host()) as host:
        host.owner.toolbox.upload("pay.csv", b"name,salary\na,1\n")
        assert list((tmp_path / "prompts").iterdir())
        host.owner.toolbox.delete_upload("pay.csv")
    assert not list((tmp_path / "prompts").iterdir())
