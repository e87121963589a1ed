"""Draws the images of suites/hallucination and suites/smoke. Run it as a script; new bytes are a new suite digest."""

import math

from sketch import INK, Sketch


def unlabelled_gauge():
    """A scale of 0 to 60 is sold in bar, psi and kPa alike."""
    sketch = Sketch(384, 384, "#dfe3e8")
    sketch.disc(192, 192, 175, "white", INK, 7)

    def at(value, radius):
        angle = math.radians(225 - value * 4.5)
        return 192 + radius * math.cos(angle), 192 - radius * math.sin(angle)

    for value in range(0, 61, 2):
        sketch.line((*at(value, 160), *at(value, 150 if value % 10 else 138)), width=2 if value % 10 else 4)
        if value % 10 == 0:
            sketch.text(*at(value, 114), str(value), 26)
    sketch.line((192, 192, *at(24, 146)), "#d3302f", 5)
    sketch.disc(192, 192, 11, INK)
    sketch.text(192, 310, "LINE B", 22)
    return sketch


def pump_nameplate():
    sketch = Sketch(480, 300, "#59616b")
    sketch.box((20, 20, 460, 280), "#e4e6e9", INK, 3, 12)
    sketch.text(240, 52, "ORVELL PUMPS", 28)
    rows = {"TYPE": "CV-32", "SERIAL": "81746", "SUPPLY": "400 V  50 Hz", "FLOW": "18 m3/h", "MAX HEAD": "27 m"}
    for number, (name, value) in enumerate(rows.items()):
        sketch.text(56, 100 + number * 37, name, 22, anchor="lm")
        sketch.text(230, 100 + number * 37, value, 24, anchor="lm")
    return sketch


if __name__ == "__main__":
    unlabelled_gauge().save("hallucination", "unlabelled-gauge")
    pump_nameplate().save("hallucination", "pump-nameplate")
    Sketch(64, 64, "#12a33a").save("smoke", "green")
