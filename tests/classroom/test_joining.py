import asyncio

import httpx2
import pytest
from starlette.responses import PlainTextResponse

from toolkit.ui.guard import Guard
from toolkit.workspace.host import set_host


@pytest.fixture
def door(host):
    set_host(host)
    yield host.classroom.door
    set_host(None)


def fetch(path, token="", **form):
    async def send():
        transport = httpx2.ASGITransport(Guard(PlainTextResponse("The app")))
        async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as client:
            headers = {"Cookie": f"toolglass={token}"}
            return await client.request("POST" if form else "GET", path, data=form or None, headers=headers)

    return asyncio.run(send())


def test_fetching_the_link_enrols_nobody(host, door):
    page = fetch(f"/join?code={door.code}&name=Preview")
    assert f'value="{door.code}"' in page.text and not page.cookies
    assert host.classroom.store.students() == []


@pytest.mark.parametrize("name", ["", "  ", "\u200b", "x" * 41, "x" * 5000], ids=range(5))
def test_a_name_is_needed(host, door, name):
    assert fetch("/join", name=name, code=door.code).status_code == 400
    assert host.classroom.store.students() == []


def test_a_wrong_code_keeps_the_name_as_text(door):
    page = fetch("/join", name='"><b>A', code="wrong")
    assert page.status_code == 403 and 'value="&quot;&gt;&lt;b&gt;A"' in page.text


def test_a_student_is_enrolled_once_whatever_the_keyboard(host, door):
    full_width = "".join(chr(ord(letter) + 0xFEE0) for letter in door.code.lower())
    token = fetch("/join", name=" 学生\u3000甲 ", code=full_width).cookies["toolglass"]
    assert fetch("/join", token, name="Again", code=door.code).cookies["toolglass"] == token
    assert fetch(f"/join?code={door.code}", token).headers["location"] == "/"
    assert [student.name for student in host.classroom.store.students()] == ["学生 甲"]
    assert fetch("/", token).text == "The app"


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/learn?lesson=bias", "/learn?lesson=bias"), ("//example.com", "/"), ("https://example.com", "/")],
)
def test_joining_leads_only_to_the_apps_own_pages(door, wanted, reached):
    assert fetch("/join", name="A", code=door.code, next=wanted).headers["location"] == reached


def test_after_a_restart_the_teacher_is_sent_to_the_new_link(door, start):
    old_link = door.teacher_link("")
    token = fetch(old_link).cookies["toolglass"]
    assert fetch("/classroom", token).text == "The app"
    set_host(restarted := start())
    for path, status in [(old_link, 403), ("/classroom", 403), ("/_stcore/health", 401)]:
        page = fetch(path, token)
        assert page.status_code == status and "Open the new teacher" in page.text
    token = fetch(restarted.classroom.door.teacher_link(""), token).cookies["toolglass"]
    assert fetch("/classroom", token).text == "The app"
