import pytest

from toolkit.common.numbers import spelt_numbers, stated_numbers
from toolkit.tools.origins import Sources, argument_origins

NOTE = "Takes an order, such as ORD-1234. Files: report.txt. Tables: sales(region [North|South])"


def origin(name, value, question="", *, schema=None, required=True, history=(), results=None):
    parameters = {"properties": {name: schema or {}}, "required": [name] * required}
    definition = {"name": "tool", "description": NOTE, "parameters": parameters}
    return argument_origins(definition, {name: value}, Sources(question, history, results or {}))[name]


@pytest.mark.parametrize(
    ("name", "value", "question"),
    [
        ("city", "Paris", "weather in PARIS?"),
        ("city", "呼和浩特", "今天呼和浩特天气怎么样"),
        ("to", "bob@example.org", "发邮件给Bob@example.org。"),
        ("to", "Bob <bob@x.org>, eve@x.org", "Mail eve@x.org and bob@x.org."),
        ("expression", "1284*37", "What is 1,284 times 37?"),
        ("expression", "1284.5 * 2", "Was ist 1.284,5 mal 2?"),
        ("expression", "15 percent of 80", "What is 15% of 80?"),
        ("expression", "0.15 * 80", "15% of eighty"),
        ("expression", "350 + 12000", "三百五十加1.2万"),
        ("expression", "max(120,340)", "the larger of 120 and 340"),
        ("expression", "(98.6 - 32) * 5 / 9", "98.6 F in C"),
        ("amount", 1200, "pay $1,200.00"),
        ("path", "/srv/app/config.yaml", "Read /srv/app/config.yaml."),
        ("path", "/srv/app/", "What is beside /srv/app/config.yaml?"),
        ("url", "https://example.org/", "open example.org"),
        ("phone", "5550100199", "call (555) 010-0199"),
        ("order_id", 1042, "查一下订单1042的状态"),
        ("cities", ["Rome", "Oslo"], "oslo or rome"),
        ("sql", "SELECT round(sum(x), 2) FROM t WHERE a LIKE '%mouse%' AND b > 60 LIMIT 50", "Mouse over 60"),
    ],
)
def test_a_copy_from_the_question(name, value, question):
    found = origin(name, value, question)
    assert (found.kind, found.invented) == ("question", ())


@pytest.mark.parametrize(
    ("name", "value", "question"),
    [
        ("to", "bob@example.com", "Mail bob@example.org"),
        ("to", "bob@example.com", "Mail jim.bob@example.com"),
        ("to", "bob@example.com", "Mail bob@example.com.cn"),
        ("order_id", "1042", "Where is ORD-1042?"),
        ("orderId", 104, "Where is order 1042?"),
        ("order", "ORD-1234", "Where is my order?"),
        ("path", "config.yaml", "Read /srv/app/config.yaml"),
        ("path", "/srv/app/other.yaml", "Read /srv/app/config.yaml"),
        ("name", "notes.txt", "Read my notes"),
    ],
)
def test_a_near_copy_is_invented(name, value, question):
    found = origin(name, value, question)
    assert (found.kind, found.invented_identifiers, found.invented_operands) == ("model", (str(value),), ())


@pytest.mark.parametrize(
    ("name", "value", "question", "operands"),
    [
        ("expression", "2 + 3 * 4", "How much did I spend?", ("2", "3", "4")),
        ("expression", "250 * 1.08", "250 euros in dollars", ("1.08",)),
        ("amount", 500, "Pay the rent", ("500",)),
        ("sql", "SELECT * FROM t WHERE kind = 'food' AND x > 100", "My total?", ("food", "100")),
    ],
)
def test_invented_operands(name, value, question, operands):
    found = origin(name, value, question)
    assert (found.kind, found.invented_operands, found.invented_identifiers) == ("model", operands, ())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("timezone", "Asia/Tokyo"),
        ("timezone", "UTC+9"),
        ("date", "2026-03-01"),
        ("subject", "Lunch at 12 in room B204"),
        ("path", "."),
        ("sql", "SELECT * FROM t WHERE kind = 'Train'"),
        ("latitude", 35.68),
        ("sql", "SELECT strftime('%Y-%m', d) FROM t WHERE d >= '2026-03-01' AND month(d) = 3"),
    ],
)
def test_a_derived_value_is_calm(name, value):
    found = origin(name, value, "Trains to Tokyo in March")
    assert (found.kind, found.invented) == ("model", ())


def test_the_tools_own_values():
    assert origin("name", "report.txt", "Read the report").kind == "tool"
    assert origin("unit", "celsius", schema={"enum": ["celsius", "kelvin"]}).kind == "tool"
    assert origin("days", 3, schema={"default": 3}).kind == "tool"
    assert origin("sql", "SELECT * FROM sales WHERE region = 'North'", "北区").kind == "tool"
    assert origin("limit", 25, required=False).invented == ()


def test_results_and_earlier_turns():
    results = {"a": '{"text": "Found:\\nC-7781", "files": ["a.txt"]}', "b": '{"total": 1493.5421}'}
    assert origin("customer_id", "C-7781", results=results).call_ids == ("a",)
    assert origin("path", "/srv/a.txt", "List /srv", results=results).call_ids == ("a",)
    assert origin("body", "C-7781 owes 1,493.54.", results=results).call_ids == ("a", "b")
    assert origin("expression", "47508 / 4", "and divided by 4?", history=["It is 47,508."]).kind == "history"


def test_numbers_in_words():
    assert list(spelt_numbers("two hundred and five, a dozen; 一万二千零五, twenty-one")) == [
        205,
        12,
        12005,
        21,
    ]


def test_the_digits_of_a_hash_are_no_figures():
    answer = "b4546912d9d92ff7 and 3f2a91c0-77de-4b1a-9c01-5e6f70812345 cost 1234567e3 on 2027-01-04, 9cd"
    assert [number.written for number in stated_numbers(answer)] == ["1234567e3", "2027", "01", "04", "9"]
