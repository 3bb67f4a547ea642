"""The Streamlit app: navigation and middleware."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from toolkit.i18n import t
from toolkit.ui import session
from toolkit.ui.guard import Guard

PAGES = {"chat": "forum", "lab": "science", "tools": "handyman", "settings": "settings"}


def main() -> None:
    if session.begin():
        pages = [
            st.Page(f"pages/{name}.py", title=t(f"app.pages.{name}"), icon=f":material/{icon}:")
            for name, icon in PAGES.items()
            if (Path(__file__).parent / "pages" / f"{name}.py").is_file()
        ]
        session.run(st.navigation(pages, position="top"))


app = st.App(main, middleware=[Middleware(Guard)], lifespan=session.lifespan)

if __name__ == "__main__":
    app.run()
