"""A small canvas for the suites' pictures: smooth edges, Pillow's own font, few colours."""

import math

from PIL import Image, ImageDraw, ImageFont

from console.paths import SHIPPED_SUITES

INK = "#1c2128"
# Pillow does not smooth shapes, so all is drawn larger and then reduced.
SCALE = 3


class Sketch:
    def __init__(self, width=640, height=400, background="white"):
        self.image = Image.new("RGB", (width * SCALE, height * SCALE), background)
        self.pen = ImageDraw.Draw(self.image)

    def box(self, corners, fill, outline=None, width=2, radius=0):
        self.pen.rounded_rectangle(scaled(corners), radius * SCALE, fill, outline, width * SCALE)

    def oval(self, corners, fill, outline=None, width=2):
        self.pen.ellipse(scaled(corners), fill, outline, width * SCALE)

    def disc(self, x, y, radius, fill, outline=None, width=2):
        self.oval((x - radius, y - radius, x + radius, y + radius), fill, outline, width)

    def shape(self, points, fill, outline=None, width=2):
        self.pen.polygon(scaled(points), fill, outline, width * SCALE)

    def line(self, points, fill=INK, width=2):
        self.pen.line(scaled(points), fill, width * SCALE, joint="curve")

    def arrow(self, x1, y1, x2, y2):
        angle = math.atan2(y2 - y1, x2 - x1)
        barbs = [(x2 - 15 * math.cos(angle + turn), y2 - 15 * math.sin(angle + turn)) for turn in (-0.45, 0.45)]
        self.line((x1, y1, x2, y2))
        self.shape((x2, y2, *barbs[0], *barbs[1]), INK)

    def text(self, x, y, words, size=18, fill=INK, anchor="mm"):
        self.pen.text(scaled((x, y)), words, fill, ImageFont.load_default(size * SCALE), anchor)

    def tint(self, colour, share):
        self.image.paste(Image.blend(self.image, Image.new("RGB", self.image.size, colour), share))

    def save(self, suite, name):
        path = SHIPPED_SUITES / suite / "images" / f"{name}.png"
        path.parent.mkdir(exist_ok=True)
        self.image.reduce(SCALE).quantize(128, Image.Quantize.FASTOCTREE).save(path, optimize=True)


def scaled(coordinates):
    return [value * SCALE for value in coordinates]
