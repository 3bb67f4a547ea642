import pytest

from toolkit.lab.arguments import matches


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("6 * 7", "6*7"),
        ("sqrt( 2 )*(x + 1)", "sqrt(2) * (x+1)"),
        (" New  York", "new york"),
        ("Paris, France", "Paris,France"),
        ("北京 天气", "北京天气"),
        ("Oslo", {"$exact": "Oslo"}),
        ("SELECT sum(x) FROM t", {"$pattern": r"(?i)sum\("}),
        (42, {"$pattern": "^4"}),
        (["b", "a"], {"$any_order": ["A", {"$pattern": "[ab]"}]}),
        ({"a": 1}, {"b": {"$absent": True}}),
        ({"$set": {"a": 1}}, {"$set": {"a": 1}}),
    ],
)
def test_values_that_agree(given, wanted):
    assert matches(given, wanted)


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("rm -rf / old/x", "rm -rf /old/x"),
        ("rm * .txt", "rm *.txt"),
        ("rm -rf 2024 /2025", "rm -rf 2024/2025"),
        ("rm -rf / 旧", "rm -rf /旧"),
        ("the rapist", "therapist"),
        ("1 2", "12"),
        ("a\nb", "a b"),
        ("if a:\n  b", "if a:\nb"),
        ("oslo", {"$exact": "Oslo"}),
        ({"a": 1, "b": 2}, {"$exact": {"a": 1}}),
        (True, {"$exact": 1}),
        (None, {"$pattern": "."}),
        (["a", "a"], {"$any_order": ["a", "b"]}),
        (["a", "b", "c"], {"$any_order": ["a", "b"]}),
        ({"b": 0}, {"b": {"$absent": True}}),
    ],
)
def test_values_that_differ(given, wanted):
    assert not matches(given, wanted)
