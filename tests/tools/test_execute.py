import threading

from toolkit.common.stop import Stop
from toolkit.tools.execute import run_together
from toolkit.tools.tool import Tool, ToolCall
from toolkit.tools.toolset import Toolset


def test_a_result_that_comes_after_its_timeout_is_not_a_second_one():
    release, threads = threading.Event(), []

    def late():
        threads.append(threading.current_thread())
        release.wait()

    def patient():
        release.wait()
        threads[0].join()
        return "Done."

    tools = Toolset([Tool("patient", "", function=patient), Tool("late", "", function=late, timeout=0.05)])
    seen = []
    for call, result in run_together([ToolCall(name, {}) for name in tools.names], tools, Stop()):
        seen.append((call.name, result.cause))
        release.set()
    assert seen == [("late", "timeout"), ("patient", None)]
