"""Sources with their spacing, indentation and comments scrambled, and their meaning kept."""

import re

_SPACE_OR_MARK = re.compile(r'"[^"]*"|#.*|\$\{\w+\}|\w\[[^\]]*\]|( +|[(){},=])')


def untidy_grammar(text, random):
    def respaced(found):
        mark = found[1]
        if mark is None:
            return found[0]
        return mark + random.choice(["", " ", "\t", "   "])

    lines = [_SPACE_OR_MARK.sub(respaced, line.strip()) for line in text.splitlines()]
    return _joined([random.choice(["", " ", "\t", "     "]) + line for line in lines], random)


def untidy_yaml(text, random):
    """Each level of two spaces takes a width of its own, and so does the space after a dash."""
    widths = [random.randint(2, 6) for _ in range(20)]
    lines = []
    for line in text.splitlines():
        content = line.lstrip()
        level = (len(line) - len(content)) // 2
        content = re.sub(
            r'"[^"]*"|[:,] |[\[{](?<!\$\{)', lambda found: found[0] + " " * random.randint(0, 2), content
        )
        content = re.sub("^- ", "-".ljust(widths[level]), content)
        lines.append(" " * sum(widths[:level]) + content)
    return _joined(lines, random)


def _joined(lines, random):
    ends = ["\n", "\n", "  \n", "\n\n\n", " # é 🙂\n", "\n     # a: [b\n"]
    return "".join(line + random.choice(ends) for line in lines)
