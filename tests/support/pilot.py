"""Driving the console as an operator does: by keys, and by what is on the screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from screens.app import LabApp


class Operator:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def page(self):
        return self.app.screen

    @property
    def screen(self):
        return "\n".join(strip.text.rstrip() for strip in self.page._compositor.render_strips())

    @property
    def hues(self):
        """The colours on the screen that are no shade of grey."""
        styles = {part.style for strip in self.page._compositor.render_strips() for part in strip if part.style}
        colours = {colour.get_truecolor() for style in styles for colour in (style.color, style.bgcolor) if colour}
        return {colour.hex for colour in colours if len(set(colour)) > 1}

    @property
    def messages(self):
        return [each.message for each in self.app._notifications]

    async def until(self, holds, seconds=60):
        deadline = time.monotonic() + seconds
        while not (found := holds()):
            assert time.monotonic() < deadline, f"the deadline passed\n{self.screen}\n{self.messages}"
            await asyncio.sleep(0.03)
        return found

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def is_told(self, text):
        return await self.until(lambda: next((each for each in self.messages if text in each), None))

    async def presses(self, *keys, sees=()):
        await self.pilot.press(*keys)
        await self.sees(*([sees] if isinstance(sees, str) else sees))


@asynccontextmanager
async def console(size=(80, 24), theme=None):
    async with LabApp(theme).run_test(size=size) as pilot:
        yield Operator(pilot)
