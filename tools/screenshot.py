"""Draws docs/screenshot.svg: the example run in the app."""

import asyncio
import re
from pathlib import Path

from trapbench.app.app import TrapbenchApp
from trapbench.app.session import Session
from trapbench.core.folders import example_folder
from trapbench.store.folder import open_run


async def main() -> None:
    app = TrapbenchApp(Session([open_run(example_folder())]))
    async with app.run_test(size=(146, 34)) as pilot:
        app.theme = "textual-dark"
        await pilot.pause(0.5)
        await pilot.press(*["down"] * 12, *["right"] * 4)
        await pilot.pause(0.5)
        # The picture should fetch no font from anywhere.
        picture = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), flags=re.DOTALL)
    picture = picture.replace("Fira Code", "Fira Code, DejaVu Sans Mono, Menlo, Consolas")
    (Path(__file__).parents[1] / "docs" / "screenshot.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main())
