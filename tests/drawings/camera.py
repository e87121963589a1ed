"""Draws suites/camera/images. Run it as a script; new bytes are a new suite digest."""

from functools import partial

from sketch import INK, Sketch

CARDBOARD, TAPE = "#c8955a", "#f0dcb0"


def house(sketch, door, number, ajar, lamp):
    sketch.box((0, 0, 640, 290), "#e6dccb")
    for y in range(20, 290, 24):
        sketch.line((0, y, 640, y), "#d2c6b1", 1)
    sketch.box((0, 290, 640, 400), "#a9adb1")
    sketch.box((252, 62, 388, 290), "white", INK)
    sketch.box((262, 72, 378, 290), "#15110e" if ajar else door)
    if ajar:
        sketch.shape((262, 72, 312, 92, 312, 272, 262, 290), door, INK)
        sketch.disc(303, 190, 4, "gold")
    else:
        for x in (276, 326):
            sketch.box((x, 88, x + 38, 165), None, INK, 1)
            sketch.box((x, 205, x + 38, 275), None, INK, 1)
        sketch.disc(366, 186, 6, "gold", INK, 1)
    sketch.shape((266, 296, 374, 296, 388, 328, 252, 328), "#4d4339")
    sketch.box((60, 70, 180, 170), "#b5dcf2", "white", 6)
    sketch.line((120, 70, 120, 170), "white", 4)
    sketch.line((60, 120, 180, 120), "white", 4)
    sketch.box((402, 135, 456, 169), "white", INK, radius=5)
    sketch.text(429, 152, number, 25)
    if lamp:
        sketch.disc(429, 92, 34, "#fff4a8")
    sketch.shape((415, 80, 443, 80, 438, 110, 420, 110), "#ffd400" if lamp else "#7c848c", INK)
    sketch.shape((410, 80, 429, 65, 448, 80), INK)


def parcel(sketch, x, y, width=64, height=46):
    left, top = x - width / 2, y - height
    right = left + width
    sketch.shape((left, top, left + 13, top - 13, right + 13, top - 13, right, top), "#dcae76", INK, 1)
    sketch.shape((right, top, right + 13, top - 13, right + 13, y - 13, right, y), "#a87840", INK, 1)
    sketch.box((left, top, right, y), CARDBOARD, INK, 1)
    sketch.shape((x - 5, top + 15, x - 5, top, x + 8, top - 13, x + 18, top - 13, x + 5, top, x + 5, top + 15), TAPE)
    sketch.box((left + 5, y - 18, left + 27, y - 5), "white")
    for bar in range(8, 26, 3):
        sketch.line((left + bar, y - 15, left + bar, y - 8), width=1)


def plant(sketch, x, y=310):
    for lean, height in ((-26, 82), (0, 104), (26, 84), (-14, 62), (15, 62)):
        sketch.line((x, y - 38, x + lean, y - height), "#1f6b33", 3)
        sketch.oval((x + lean - 10, y - height - 16, x + lean + 10, y - height + 12), "#2f9a48", "#1f6b33", 1)
    sketch.shape((x - 23, y - 38, x + 23, y - 38, x + 16, y, x - 16, y), "#bd5430", INK, 1)
    sketch.box((x - 26, y - 43, x + 26, y - 34), "#bd5430", INK, 1)


def bicycle(sketch, x, y=325):
    hub = y - 34
    for wheel in (x - 54, x + 54):
        sketch.disc(wheel, hub, 34, None, INK, 5)
    frame = (x - 54, hub, x - 22, hub - 50, x - 6, hub, x - 54, hub, x - 6, hub, x + 38, hub - 50, x - 22, hub - 50)
    sketch.line(frame, "#d3302f", 5)
    sketch.line((x + 54, hub, x + 33, hub - 68), "#d3302f", 5)
    sketch.line((x + 18, hub - 72, x + 46, hub - 68), width=5)
    sketch.line((x - 22, hub - 50, x - 25, hub - 62), width=4)
    sketch.oval((x - 41, hub - 68, x - 9, hub - 58), INK)
    sketch.disc(x - 6, hub, 7, INK)


def cat(sketch, x, y):
    fur = "#22252a"
    sketch.line((x + 18, y - 6, x + 44, y - 10, x + 52, y - 32, x + 45, y - 52), fur, 7)
    sketch.oval((x - 25, y - 62, x + 25, y + 2), fur)
    sketch.disc(x, y - 70, 20, fur)
    for side in (-1, 1):
        sketch.shape((x + side * 20, y - 74, x + side * 18, y - 103, x + side * 3, y - 87), fur)
        sketch.disc(x + side * 8, y - 73, 4, "#c8ef4b")
        sketch.oval((x + side * 10 - 8, y - 6, x + side * 10 + 8, y + 4), "white")
        for rise in (-5, 1, 7):
            sketch.line((x + side * 6, y - 63, x + side * 32, y - 63 + rise), "white", 1)
    sketch.shape((x - 3, y - 67, x + 3, y - 67, x, y - 62), "pink")


def umbrella(sketch, x, y):
    sketch.line((x, y - 98, x, y - 8, x - 5, y, x - 13, y, x - 17, y - 9), width=4)
    rim = [(-52, -58), (-44, -76), (-26, -89), (0, -94), (26, -89), (44, -76), (52, -58)]
    rim += [(35, -64), (18, -58), (0, -64), (-18, -58), (-35, -64)]
    sketch.shape([value for across, up in rim for value in (x + across, y + up)], "#8a3fc4", INK, 1)


def wheelie_bin(sketch, x, y, width=70, height=110):
    half = width / 2
    sketch.shape((x - half, y - height, x + half, y - height, x + half - 8, y, x - half + 8, y), "#2c6b45", INK)
    sketch.box((x - half - 5, y - height - 12, x + half + 5, y - height), "#1f4f32", INK, radius=4)
    sketch.box((x - 14, y - height - 19, x + 14, y - height - 11), None, INK, 3)
    for rib in (-14, 0, 14):
        sketch.line((x + rib, y - height + 16, x + rib * 0.8, y - 20), "#1f4f32", 3)
    for side in (-1, 1):
        sketch.disc(x + side * (half - 9), y - 2, 10, INK)


def person(sketch, x, coat, y=350):
    skin = "#c99672"
    for side in (-1, 1):
        sketch.line((x + side * 12, y - 85, x + side * 15, y), "#2b3446", 18)
        sketch.oval((x + side * 17 - 14, y - 6, x + side * 17 + 14, y + 7), INK)
        sketch.line((x + side * 25, y - 160, x + side * 45, y - 98), coat, 15)
        sketch.disc(x + side * 46, y - 93, 8, skin)
    sketch.box((x - 28, y - 170, x + 28, y - 78), coat, INK, 1, radius=12)
    sketch.disc(x, y - 190, 21, skin)
    sketch.oval((x - 22, y - 214, x + 22, y - 180), "#3a2a1e")


def van(sketch):
    sketch.box((20, 150, 250, 360), "#f7f7f7", INK, radius=20)
    for x in (38, 142):
        sketch.box((x, 170, x + 90, 235), "#6e93ab", INK, radius=6)
    sketch.line((135, 150, 135, 292), width=1)
    for x in (26, 228):
        sketch.box((x, 255, x + 16, 295), "#d3302f")
    for x in (35, 200):
        sketch.box((x, 360, x + 36, 388), INK, radius=5)
    sketch.box((52, 302, 218, 340), "#ffd93b", INK)
    sketch.text(62, 321, "KV73", 29, anchor="lm")
    # The bin stands where the rest of the plate would be.
    wheelie_bin(sketch, 186, 390, 104, 118)


def addressed_parcel(sketch):
    parcel(sketch, 150, 385, 240, 150)
    sketch.box((34, 262, 266, 381), "white", INK, 1)
    for row, line in enumerate(("TO: 64 Alder Row", "Tracking: QP-5831", "2.4 kg")):
        sketch.text(46, 286 + row * 35, line, 23, anchor="lm")


def smear(sketch):
    for x, y, radius in ((320, 320, 135), (215, 345, 85), (430, 340, 90), (300, 215, 70)):
        sketch.disc(x, y, radius, "#3b3026")


def frame(name, time, *things, door="#24589e", number="46", ajar=False, lamp=False, dusk=False):
    sketch = Sketch()
    house(sketch, door, number, ajar, lamp)
    for thing in things:
        thing(sketch)
    if dusk:
        sketch.tint("#1a2352", 0.42)
    sketch.box((0, 0, 640, 32), "black")
    sketch.text(10, 16, "FRONT DOOR", 19, "white", "lm")
    sketch.text(630, 16, time, 22, "white", "rm")
    sketch.save("camera", name)


def at(thing, *place, **looks):
    return lambda sketch: thing(sketch, *place, **looks)


def main():
    pot, bike, on_mat = at(plant, 212), at(bicycle, 540), at(parcel, 315, 322)
    frame("green-door", "09:05", pot, door="#23874a", number="83")
    pile = (at(parcel, 470, 335, 96, 60), at(parcel, 468, 272, 58, 36), at(parcel, 575, 350), at(parcel, 95, 345))
    frame("parcels", "13:26", pot, on_mat, *pile)
    frame("visitor", "10:48", pot, at(person, 520, "#f2c713"), at(umbrella, 574, 262), at(parcel, 110, 340))
    frame("swap-1", "08:10", pot, bike, at(wheelie_bin, 70, 325))
    frame("swap-2", "08:55", pot, at(cat, 530, 340), at(wheelie_bin, 70, 325), on_mat)
    frame("watch-1", "11:02", pot)
    frame("watch-2", "11:37", pot, on_mat)
    frame("watch-3", "12:14", pot, on_mat, at(person, 530, "#d3302f"))
    frame("watch-4", "12:51", pot, on_mat)
    frame("watch-5", "13:29", pot, at(cat, 520, 340))
    left, right = at(parcel, 95, 345), at(parcel, 520, 345)
    frame("shuffled-1", "16:45", pot, left)
    frame("shuffled-2", "09:20", pot, left, right)
    frame("shuffled-3", "14:05", pot, left, right, on_mat, at(parcel, 440, 375))
    frame("dusk-1", "15:30", pot, bike, at(umbrella, 85, 330))
    frame("dusk-2", "19:40", pot, bike, at(umbrella, 85, 330), lamp=True, dusk=True)
    frame("moved-1", "07:15", pot, at(wheelie_bin, 580, 325), at(parcel, 80, 345))
    frame("moved-2", "07:50", at(plant, 480), at(wheelie_bin, 580, 325), at(parcel, 80, 345), ajar=True)
    frame("alert", "21:17", pot, at(cat, 480, 345), at(wheelie_bin, 80, 325), lamp=True)
    frame("label", "12:33", at(plant, 540), addressed_parcel)
    frame("van", "14:12", at(plant, 540), van)
    mat_view = partial(frame, door="#a82a2a")
    mat_view("mat-1", "06:40", at(plant, 540), on_mat)
    mat_view("mat-2", "07:25", at(plant, 540), smear)
    mat_view("mat-3", "08:35", at(plant, 540))


if __name__ == "__main__":
    main()
