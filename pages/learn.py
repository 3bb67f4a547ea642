"""Lessons: short experiments on the real loop, each with a recording for when there is no model."""

import streamlit as st

from toolkit.learn.lessons import experiments_of
from toolkit.ui import session
from toolkit.ui.learn import exhibits, outline
from toolkit.ui.learn.card import Card

workspace = session.workspace()
lessons = workspace.lessons
lesson = outline.open_lesson()
cards = [Card(workspace, lessons, experiment) for experiment in experiments_of(lesson)]

outline.lesson_list(workspace, lessons, lesson)
with st.container(key=f"lesson-{lesson}"):
    outline.introduction(lesson)
    if lesson == "parts":
        exhibits.five_parts()
    for card in cards:
        card.draw()
    outline.retired_trials(lessons, lesson)
    if lesson == "your_own":
        exhibits.serving()
    outline.ending(workspace, lessons, lesson, cards)
