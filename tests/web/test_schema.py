"""Generated requests, valid and not, against the server's own OpenAPI document."""

import subprocess

from tests.web.story import COMMAND

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
    "negative_data_rejection",
]


def test_every_route_keeps_to_its_description(own_url, tmp_path):
    command = [
        *(COMMAND.with_name("schemathesis"), "run", f"{own_url}/openapi.json"),
        *("--checks", ",".join(CHECKS), "--phases", "examples,fuzzing"),
        *("--max-examples", "15", "--seed", "0", "--no-color"),
    ]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
