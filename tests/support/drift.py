"""Running `drift --as`, with its findings as short lines."""

import json


def drift(workspace, evidence, *arguments):
    """Each difference as `code: message`, with the paths cut down to what follows `/public/` or `/shop/`."""
    result = workspace.run("drift", evidence, *arguments, "--format", "json")
    assert result.exit_code in (0, 1), result.output
    errors = [each for each in json.loads(result.stdout)["findings"] if each["severity"] == "error"]
    assert result.exit_code == bool(errors)
    return sorted(f"{each['code']}: {_shortened(each['message'])}" for each in errors)


def _shortened(message):
    words = message.removeprefix("in the evidence, ").replace(" in the evidence", "").split("`")
    return "".join(word.rpartition("public/")[2].rpartition("shop/")[2] for word in words)
