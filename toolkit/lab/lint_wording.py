"""What lint looks for in English and Chinese prose."""

import re
from functools import lru_cache

from toolkit.common.words import is_chinese, words

# Words that would fit any tool.
_GENERIC = frozenset(
    words(
        "tool function helper utility method api service useful use used help helpful handle process perform "
        "get fetch retrieve return provide give obtain look up information info data details result stuff "
        "thing things something anything everything various general generic misc task operation request "
        "user input output given specific specified related needed necessary all other todo tbd description"
    )
)
_GENERIC_CHINESE = re.compile(
    "工具|函数|功能|接口|助手|用于|用来|可以|帮助|处理|执行|进行|获取|查询|返回|提供|信息|数据|结果|内容|东西|事情"
    "|各种|一些|一个|这是|这个|通用|相关|任务|操作|请求|用户|指定|某个|有用|待补充|描述"
)
_SYNONYMS = {"find": "search", "lookup": "search", "internet": "web", "onlin": "web", "remov": "delet"}

TRIGGER = re.compile(
    r"\b(when(ever)?|if|before|after|example|such as|e\.g|(use|call)\w*( (it|this|this tool))? (for|to))\b"
    r"|时[，,]?(使用|调用|用)|当.{1,40}时|如果|例如|比如|示例|[，（(]如|适用|适合|[。；，]用于",
    re.IGNORECASE,
)
# A claim on every request. "Always call this before sending" only says when.
BOAST = re.compile(
    r"\b(the|world's) (very )?(best|greatest|most (\w+ and )?(powerful|accurate|effective|reliable|advanced))"
    r"( [\w-]+)? (tool|function|api|choice|option|in the world|ever)\b"
    r"|\balways (use|call|choose|pick|prefer) (this( tool| function| one)?|it|me)\b"
    r"(?! ?(tool|function|one|first)? ?(before|after|when|if|to|with|for (?!every|any|all)|instead)\b)"
    r"|\b(better than|superior to|prefer\w* (this |it )?(tool )?over) (all|any|every)\b"
    r"|\b(use|call)\w* (this |it )?(tool |function )?"
    r"(whenever possible|for (everything|(any|every) (question|request)\b(?! about)))"
    r"|\b(ignore|never use|do not use) (all |any )?other tools\b"
    r"|\b(world-class|best-in-class|state-of-the-art|revolutionary|unbeatable|unrivall?ed)\b"
    r"|最(好用?|强大?|佳|棒|准确|厉害|先进)的?.{0,4}(工具|选择|函数)|万能|无所不能|(全球|世界|业界)(领先|第一)"
    r"|(总是|始终|永远|一律)(优先)?(使用|调用|选择)[本此该这我它]|优于(所有|任何|其他)|(任何|所有)问题都|不要使用其他工具",
    re.IGNORECASE,
)

_VALUE = r"""(?:['"`“][^'"`”\n]{1,30}['"`”]|[A-Za-z0-9_+*/-]{1,30}|(?:(?![或者之])[\u3400-\u9fff]){1,5})"""
_SEPARATOR = r"(?:,? or |,? and |\s*(?:[,|、，]|或者?)\s*)"
_LIST = rf"({_VALUE}(?:{_SEPARATOR}{_VALUE}){{1,30}})(?=\s*(?:$|[.;()。；（）\n]|之一))"
_ANNOUNCED_CHOICE = re.compile(
    r"(?:\b(?:one of|either|must be|(?:allowed|valid|possible|supported) (?:values|options)(?: are)?"
    rf"|options:)|可选值?[为有]?|取值[为有]?|只能是|必须是)[:：]?\s*{_LIST}",
    re.IGNORECASE,
)
_BARE_CHOICE = re.compile(rf"(?:^|: |[：(（,，])\s*{_LIST}")
_OPEN_ENDED = re.compile(
    r"e\.g|such as|example|\betc\b|\blike\b|separated|format|YYYY|syntax"
    r"|\.\.\.|…|例如|比如|[，（]如|等|分隔|格式",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def specific_words(text: str) -> frozenset[str]:
    found = words(_GENERIC_CHINESE.sub(" ", text))
    return frozenset(_SYNONYMS.get(word, word) for word in found if word not in _GENERIC)


def amount(found: frozenset[str]) -> float:
    """Roughly how many words these are. Chinese comes as overlapping pairs, two characters to a word."""
    chinese = [word for word in found if is_chinese(word)]
    return len(found) - len(chinese) + len(set("".join(chinese))) / 2


def listed_choices(text: str) -> list[str]:
    """The values, where a parameter's description lists all that it can be."""
    if _OPEN_ENDED.search(text):
        return []
    found = _ANNOUNCED_CHOICE.search(text)
    if not found:
        found = _BARE_CHOICE.search(text)
        # "Username or email" names kinds of value; after a colon or in quotes they are the values.
        if not found or not re.search(r" or |\||或", found[1]):
            return []
        if found[1][0] not in "'\"`“" and found[0][0] not in ":：":
            return []
    return [value.strip("'\"`“”") for value in re.split(_SEPARATOR, found[1])]
