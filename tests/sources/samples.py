"""Made-up records in the platforms' shapes."""

NOON = "2020-03-01T12:00:00Z"


def jetstream(seq, kind="commit", **fields):
    event = {"$type": f"network.bsky.jetstream.subscribeEvents#{kind}", "seq": seq}
    event |= {"did": "did:plc:ann", "time": f"2020-03-01T12:00:00.{seq:06}Z"}
    if kind == "commit":
        event |= {"operation": "create", "collection": "app.bsky.feed.post", "rkey": str(seq)}
        event["record"] = {"text": f"harbour ferry {seq}", "createdAt": "1999-01-01T00:00:00Z"}
    return {"$type": "message", "payload": event | fields}


def status(number, **fields):
    own = {"id": str(number), "created_at": NOON, "content": f"<p>harbour ferry {number}</p>"}
    return own | {"spoiler_text": "", "account": {"acct": "ann@example.org"}} | fields
