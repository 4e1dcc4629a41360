from support import ROOT, call, tool


def test_actionlint_accepts_every_workflow():
    actionlint = tool("actionlint", "put it on the PATH, or install micromamba so that packaging/test can fetch it")
    workflows = list((ROOT / ".github" / "workflows").glob("*.yml"))
    assert workflows
    assert call(actionlint, *workflows) == ""
