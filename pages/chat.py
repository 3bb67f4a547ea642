"""The chat: ask, watch each tool call, and change what the model reads."""

import streamlit as st

from toolkit.ui import conversation, session
from toolkit.ui.live import follow
from toolkit.ui.message_box import message_box
from toolkit.ui.model_picker import engine_banner
from toolkit.ui.replay import reroute_check
from toolkit.ui.sidebar import sidebar
from toolkit.ui.uploads import upload_notices

workspace, chat = session.workspace(), session.open_chat()
follow(workspace, chat)
was_working = chat.is_working

message_box(chat)
sidebar(workspace, chat)

setup = workspace.setup()
workspace.warm(chat, setup)
workspace.reroutes.follow(setup)

with st.container(key=f"chat-{bool(chat.turns)}"):
    if chat.turns:
        conversation.turns(workspace, chat, setup.tools, was_working=was_working)
    else:
        conversation.welcome(setup.tools)
upload_notices(workspace)
reroute_check(workspace, chat, conversation.shown_turns(chat), setup)
if engine := workspace.models.engine:
    engine_banner(engine, shown_in_turn=was_working)
