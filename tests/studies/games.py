"""The games that the studies' and the command line's tests play."""

from pathlib import Path

LOTTERY = str(Path(__file__).with_name("lottery.py"))


def said(result, topic=None):
    return " ".join(finding.text for finding in result.findings if topic in (None, finding.topic))


def covers(result, metric, truth):
    row = result.metrics.loc[metric]
    return row["low"] <= truth <= row["high"]


def untimed(result):
    return result.to_json().partition('"timing"')[0]
