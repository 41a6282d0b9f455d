"""Reads an input to its end, for the tests."""

import json
from datetime import datetime

from stream_clda.sources.inputs import open_inputs
from stream_clda.sources.source import ReadOptions
from topics_schema.posts import Batch


def micros(iso):
    moment = datetime.fromisoformat(iso)
    return int(moment.replace(microsecond=0).timestamp()) * 10**6 + moment.microsecond


def joined(batches):
    whole = Batch()
    for batch in batches:
        whole.posts += batch.posts
        whole.removals += batch.removals
        whole.rejected += batch.rejected
        whole.ignored += batch.ignored
        whole.position = batch.position
    return whole


def source_of(name, **options):
    [source] = open_inputs([str(name)], ReadOptions(**options))
    return source


def read(name, **options):
    return joined(source_of(name, **options).batches())


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def essentials(batch):
    return [(post.id, post.time, post.text) for post in batch.posts]


def problems(batch):
    return [f"{rejection.place}: {rejection.reason}" for rejection in batch.rejected]
