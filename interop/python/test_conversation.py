"""The official Python client answers questions, sees progress and hears of changes, over HTTP and stdio."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import anyio
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.subscriptions import ResourceUpdated
from mcp.types import (
    ElicitRequestParams,
    ElicitResult,
    ResourceUpdatedNotification,
    TextResourceContents,
)
from test_content_site import REVISIONS, text_of

WATCHED = "test://watched-resource"

pytestmark = [
    pytest.mark.anyio,
    pytest.mark.parametrize("mode", REVISIONS),
    pytest.mark.parametrize("transport", ["http", "stdio"]),
]


@dataclass
class User:
    answers: list[ElicitResult] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)

    async def answer(self, context: object, params: ElicitRequestParams) -> ElicitResult:
        self.asked.append(params.message)
        return self.answers.pop(0)

    async def hear(self, message: object) -> None:
        if isinstance(message, ResourceUpdatedNotification):
            self.updated.append(message.params.uri)


@asynccontextmanager
async def connect(mode: str, transport: str, user: User) -> AsyncIterator[Client]:
    program = StdioServerParameters(command=os.environ["CONFORMANCE_PROGRAM"], args=["--stdio"])
    server = program if transport == "stdio" else os.environ["CONFORMANCE_URL"]
    with anyio.fail_after(60):
        async with Client(
            server, mode=mode, elicitation_callback=user.answer, message_handler=user.hear
        ) as client:
            assert client.protocol_version == REVISIONS[mode]
            yield client


async def test_two_forms_in_a_row_are_filled_in(mode: str, transport: str) -> None:
    name = ElicitResult(action="accept", content={"name": "Zoë"})
    user = User([name, ElicitResult(action="accept", content={"color": "green"})])
    async with connect(mode, transport, user) as client:
        assert text_of(await client.call_tool("test_input_required_result_multi_round")) == "Zoë likes green."
    assert user.asked == ["Step 1: What is your name?", "Step 2: What is your favorite color?"]


async def test_a_refusal_reaches_the_model(mode: str, transport: str) -> None:
    async with connect(mode, transport, User([ElicitResult(action="decline")])) as client:
        result = await client.call_tool("test_input_required_result_elicitation")
    assert result.is_error
    assert text_of(result) == "The user declined."


async def test_progress_is_reported(mode: str, transport: str) -> None:
    reports: list[tuple[float, float | None]] = []

    async def report(progress: float, total: float | None, message: str | None) -> None:
        reports.append((progress, total))

    async with connect(mode, transport, User()) as client:
        await client.call_tool("test_tool_with_progress", progress_callback=report)
    assert reports == [(0, 100), (50, 100), (100, 100)]


@pytest.mark.filterwarnings("ignore:resources/subscribe is removed")
async def test_a_changed_resource_is_announced(mode: str, transport: str) -> None:
    user = User()
    async with connect(mode, transport, user) as client:
        before = await watched_text(client)
        if mode == "legacy":
            await client.subscribe_resource(WATCHED)
            # The client opens its stream in the background, and what is announced before then is lost.
            while not user.updated:
                await client.call_tool("test_trigger_resource_update")
                await anyio.sleep(0.05)
            assert user.updated[0] == WATCHED
        else:
            async with client.listen(resource_subscriptions=[WATCHED]) as changes:
                await client.call_tool("test_trigger_resource_update")
                assert await anext(changes) == ResourceUpdated(uri=WATCHED)
        assert await watched_text(client) != before


async def watched_text(client: Client) -> str:
    [contents] = (await client.read_resource(WATCHED)).contents
    assert isinstance(contents, TextResourceContents)
    return contents.text
