"""The official Python client lists and calls content-site's tools. Run by `interop/run python`."""

import json
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import pytest
from mcp import Client, MCPError
from mcp.client.oauth import BearerAuth
from mcp.types import CallToolResult, TextContent

PUBLIC_TOOLS = ["get_document", "get_document_by_id", "list_documents", "search_documents"]

# The client's way to negotiate, and the revision that it should settle on.
REVISIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}

pytestmark = [pytest.mark.anyio, pytest.mark.parametrize("mode", REVISIONS)]


@asynccontextmanager
async def connect(mode: str, token: str | None = None) -> AsyncIterator[Client]:
    auth = BearerAuth(token) if token else None
    async with Client(os.environ["MCP_URL"], mode=mode, auth=auth, read_timeout_seconds=30) as client:
        assert client.protocol_version == REVISIONS[mode]
        yield client


async def tool_names(client: Client) -> list[str]:
    return sorted(tool.name for tool in (await client.list_tools()).tools)


def text_of(result: CallToolResult) -> str:
    [block] = result.content
    assert isinstance(block, TextContent)
    return block.text


async def call(client: Client, name: str, **arguments: object) -> dict[str, Any]:
    """The structured result of a call that must succeed. The client checks it against its schema."""
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result
    value: dict[str, Any] = json.loads(text_of(result))
    assert value == result.structured_content
    return value


async def test_a_search_leads_to_a_document(mode: str) -> None:
    async with connect(mode) as client:
        [hit] = (await call(client, "search_documents", query="creme"))["result"]
        assert await call(client, "get_document", path=hit["path"]) == {
            "id": hit["id"],
            "path": "guides/café menu.md",
            "title": "Café menu",
            "url": os.environ["MCP_URL"].replace("/mcp", "/docs/guides/caf%C3%A9%20menu.md"),
            "image": None,
            "body": "Tea, coffee and crème brûlée.",
        }


async def test_the_list_comes_in_pages(mode: str) -> None:
    async with connect(mode) as client:
        first = await call(client, "list_documents", limit=2)
        assert len(first["documents"]) == 2
        assert await call(client, "list_documents", limit=2, cursor=first["next_cursor"]) == {
            "documents": [{"id": 3, "path": "welcome.md", "title": "Welcome"}],
            "next_cursor": None,
        }


async def test_a_model_is_told_what_it_got_wrong(mode: str) -> None:
    async with connect(mode) as client:
        result = await client.call_tool("get_document", {"path": "missing.md"})
        assert result.is_error
        assert "No document at" in text_of(result)


async def test_to_a_visitor_the_admins_tool_does_not_exist(mode: str) -> None:
    async with connect(mode) as client:
        assert await tool_names(client) == PUBLIC_TOOLS
        with pytest.raises(MCPError, match="Unknown tool: admin_info") as refusal:
            await client.call_tool("admin_info")
        assert refusal.value.code == -32602


async def test_the_admin_lists_and_calls_it(mode: str) -> None:
    async with connect(mode, os.environ["ADMIN_TOKEN"]) as client:
        assert await tool_names(client) == ["admin_info", *PUBLIC_TOOLS]
        assert (await call(client, "admin_info"))["documents"] == 3
