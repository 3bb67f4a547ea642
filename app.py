"""The Streamlit app: navigation and middleware."""

import streamlit as st
from starlette.middleware import Middleware

from toolkit.i18n import t
from toolkit.ui import session
from toolkit.ui.guard import Guard
from toolkit.workspace.host import class_door

PAGES = {
    "chat": "forum",
    "lab": "science",
    "tools": "handyman",
    "learn": "school",
    "classroom": "groups",
    "settings": "settings",
}


def main() -> None:
    if session.begin():
        pages = [
            st.Page(f"pages/{name}.py", title=t(f"app.pages.{name}"), icon=f":material/{icon}:")
            for name, icon in PAGES.items()
            if name != "classroom" or class_door()
        ]
        session.run(st.navigation(pages, position="top"))


app = st.App(main, middleware=[Middleware(Guard)], lifespan=session.lifespan)

if __name__ == "__main__":
    app.run()
