"""A plain function beside a hand-written OpenAI schema, as tutorials have them.

toolglass ask "How many words are in 'to be or not to be'?" --tools examples/plain_functions.py
"""


def count_words(text: str) -> int:
    return len(text.split())


tools = [
    {
        "type": "function",
        "function": {
            "name": "count_words",
            "description": "Count the words in a text.",
            "parameters": {
                "type": "object",
                "properties": {"text": {"type": "string", "description": "The text to count."}},
                "required": ["text"],
            },
        },
    }
]
