import pytest
from playwright.sync_api import expect

from tests.app_driver import App, ask, attach

pytestmark = pytest.mark.browser


def test_rows_can_be_put_back_and_no_file_is_lost_unannounced(visit, tmp_path):
    files = {"shop.csv": "item,n\nSum,4\nPens,100\nInk,250\nTotal,354\n", "a.xlsx": "x", "b.csv": " "}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with App("--model", "word-match") as app:
        page = visit(app.url)
        main = page.get_by_test_id("stMain").or_(page.get_by_test_id("stAppScrollToBottomContainer"))
        attach(page, *(tmp_path / name for name in files))
        ask(page, "Hello")
        for text in ("a.xlsx is not a readable", "b.csv is empty", "Rows: 3", "Total, 354", "in doubt"):
            expect(main).to_contain_text(text)
        page.get_by_role("button", name="Put back").click()
        expect(main).to_contain_text("Rows: 4")

        page.reload()
        page.get_by_text("Files").click()
        page.get_by_role("button", name="Preview").click()
        expect(main).to_contain_text("Rows: 4")
        attach(page, tmp_path / "shop.csv")
        ask(page, "Hello")
        page.get_by_role("button", name="Keep both").click()
        expect(main).to_contain_text("shop_2.csv was read")
