"""`fetch_article`: headlines from an RSS or Atom feed."""

import html
import io
import os
import re
import time
from typing import Any
from urllib.parse import quote

from toolkit.common.words import is_chinese
from toolkit.i18n import t
from toolkit.tools.builtin.web import fetch, host_of, unreadable
from toolkit.tools.tool import JsonObject, ToolError

_HEADLINES = 5
_TITLE_CHARACTERS = 200
# A longer link, such as an aggregator's redirect, costs the model more tokens than all the headlines.
_LINK_CHARACTERS = 120
_SEARCH_URL = "https://news.google.com/rss/search?q={topic}&"
_ENGLISH, _CHINESE = "hl=en-US&gl=US&ceid=US:en", "hl=zh-CN&gl=CN&ceid=CN:zh-Hans"


def fetch_article(topic: str) -> JsonObject:
    import feedparser

    if not topic.strip():
        raise ToolError(t("builtin.fetch_article.no_topic"))
    url = feed_url(topic)
    # As a stream: feedparser would take bare bytes for a file name.
    feed = feedparser.parse(io.BytesIO(fetch(url.replace("{topic}", quote(topic.strip(), safe="")))))
    if not feed.get("version"):
        raise unreadable(url)
    items = [item for item in feed.entries if item.get("title")]
    if "{topic}" not in url:
        items = _about(topic, items)
    if not items:
        raise ToolError(t("builtin.fetch_article.nothing", topic=topic[:60], host=host_of(url)))
    return {"topic": topic, "rows": [_headline(item, feed.feed) for item in items[:_HEADLINES]]}


def feed_url(topic: str) -> str:
    edition = _CHINESE if is_chinese(topic) else _ENGLISH
    return os.environ.get("TOOLGLASS_NEWS_URL") or _SEARCH_URL + edition


def _about(topic: str, items: list[Any]) -> list[Any]:
    """The items of a feed that cannot search, by the words that they share with the topic."""
    from toolkit.common.words import words

    wanted = set(words(topic))
    shared = [(len(wanted & set(words(f"{item.title} {item.get('summary', '')}"))), item) for item in items]
    return [item for count, item in sorted(shared, key=lambda pair: -pair[0]) if count]


def _headline(item: Any, channel: Any) -> JsonObject:
    source = item.get("source", {}).get("title") or channel.get("title", "")
    title = item.title
    if "html" in item.title_detail.type:
        title = html.unescape(re.sub(r"<[^<>]*>", "", title))
    published, link = item.get("published_parsed") or item.get("updated_parsed"), item.get("link", "")
    return {
        "title": " ".join(title.split()).removesuffix(f" - {source}")[:_TITLE_CHARACTERS],
        "source": source[:_TITLE_CHARACTERS],
        "date": time.strftime("%Y-%m-%d", published) if published else None,
        **({"link": link} if re.match("https?://", link) and len(link) <= _LINK_CHARACTERS else {}),
    }
