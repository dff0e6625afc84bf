"""The built-in looks, as data for the renderer's stages."""

from dataclasses import dataclass, replace

from app.pipeline.pocket.stages.brush import SECOND_SHEET, Brush
from app.pipeline.pocket.stages.curves import curve, gradient, rgb
from app.pipeline.pocket.stages.direction import Wind
from app.pipeline.pocket.stages.ink import Glow, Ink
from app.pipeline.pocket.stages.shader import Shading
from app.pipeline.pocket.stages.strokes import Layout
from app.pipeline.pocket.stages.surface import Restraint
from app.pipeline.pocket.stages.texture import Screen, Texture
from app.pipeline.pocket.stages.tone import Tone, inks


@dataclass(frozen=True, kw_only=True)
class Recipe(Shading):
    """A look. Its brushes mark two sheets, in order, and the rest says how it is shaded."""

    brushes: tuple[Brush, ...] = ()


GOLDEN = gradient("140a08 5e3418 b07640 ecbc84 fff4d8")  # a complexion in warm light

DABS = Layout(length=66, breadth=24, coats=2.2, wind=Wind(-0.75, 0.55), follow=5, scatter=0.2)
SMALL_DABS = replace(DABS, length=36, breadth=15, coats=1.4, follow=4, only_detail=1)
FLAT_BRUSH = Brush(
    layout=DABS, carries=True, taper=0.5, tone=0.85, hue=1, relief=1.8, bristles=0.3, pitch=3.6
)
THICK = curve(0.45, 0.8, 0.95, 0.9)
OIL = Recipe(
    brushes=(FLAT_BRUSH, replace(FLAT_BRUSH, layout=SMALL_DABS)),
    tone=Tone(
        carry=0.18,
        saturation=2.1,
        skin_saturation=1.45,
        palette=gradient("0c0a1e 38445a 94826a dcc8a4 fff8e4"),
        on_grey=0.45,
        on_colour=0.2,
        skin_palette=GOLDEN,
        on_skin=0.3,
    ),
    first_sheet=Texture(0.058, by_luma=THICK, restraint=Restraint(0.42, 0.65)),
    second_sheet=Texture(0.042, (1, 0.25, -0.9), THICK, Restraint(0.35, 0.6)),
    ink=Ink(opacity=0.5, colour=rgb("14080a"), tinted=0.35, fine=(0.02, 0.09)),
)

EDDIES = Layout(length=64, breadth=10, coats=2.3, wind=Wind(eddies=1.15), follow=1.2)
SWIRL = Recipe(
    brushes=(
        Brush(layout=EDDIES, carries=True, taper=0.8, tone=0.8, hue=0.65, bands=0.9, relief=1),
    ),
    tone=Tone(
        carry=0.13,
        modelling=0.6,
        saturation=1.9,
        skin_saturation=1.55,
        palette=gradient("0a1038 1b3c94 3277c4 86bfd2 fbe98a"),
        on_grey=0.8,
        on_colour=0.25,
        skin_palette=GOLDEN,
    ),
    first_sheet=Texture(0.08, by_luma=THICK, restraint=Restraint(0.2, 0.5)),
    second_sheet=Texture(0.12, (1, 0.72, -0.35), THICK, Restraint(0.27, 0.5)),
    ink=Ink(
        opacity=0.85,
        colour=rgb("0f1a4a"),
        on_skin=rgb("30161a"),
        fine=(0.03, 0.1),
        bold=(0.04, 0.1),
        contour=(0.008, 0.022),
    ),
)

WASHES = Layout(length=130, breadth=84, coats=1.8, wind=Wind(-0.4, 0.8), follow=2, scatter=0.4)
THIN = curve(0.5, 0.9, 1, 0.95, 0.5)
WATERCOLOUR = Recipe(
    brushes=(Brush(layout=WASHES, hiding=0, softness=1.5, ragged=0.45, tone=0.55, hue=0.6, rim=2),),
    tone=Tone(
        simplify=0.06,
        lift=curve(0.11, 0.39, 0.66, 0.87, 1),
        stepped=0.7,
        stepped_on_skin=0.7,
        pooling=0.07,
        saturation=1.9,
        skin_saturation=1.5,
        palette=gradient("1c1c48 505c8c 9c9cb4 dcd8d4 fffcf4"),
        on_grey=0.35,
        on_colour=0.05,
    ),
    first_sheet=Texture(-0.115, (1.15, 1, 0.72), THIN, Restraint(0.38, 0.6)),
    second_sheet=Texture(0.052, (0.9, -0.25, -0.35), THIN, Restraint(0.15, 0.6)),
    paper=Texture(0.026, by_luma=THIN, restraint=Restraint(0.5)),
    ink=Ink(opacity=0.6, colour=rgb("1c1018"), tinted=0.3, fine=(0.02, 0.09)),
)

COMIC = Recipe(
    tone=Tone(
        simplify=0.08,
        lift=curve(0.05, 0.32, 0.63, 0.9, 1),
        stepped=1,
        stepped_on_skin=0.75,
        saturation=2.6,
        skin_saturation=1.55,
        palette=gradient("000008 807c78 fffbe0"),
        on_grey=0.5,
        skin_palette=gradient("140a08 66341e bc7450 f8b890 fff4dc"),
    ),
    screen=Screen(
        pitch=10,
        radius=curve(0.4, 0.4, 0.34, 0.22, 0.06),
        tint=rgb("a0a8c8"),
        restraint=Restraint(0, 0.6),
    ),
    ink=Ink(
        opacity=1,
        colour=rgb("0c0a12"),
        on_skin=rgb("140a0c"),
        fine=(0.018, 0.042),
        bold=(0.03, 0.05),
        contour=(0.005, 0.01),
        blacks=0.13,
    ),
)

CEL = Recipe(
    tone=Tone(
        simplify=0.08,
        lift=curve(0.05, 0.3, 0.57, 0.84, 1),
        stepped=1,
        stepped_on_skin=0.9,
        saturation=2.4,
        skin_saturation=1.45,
        palette=gradient("100c34 403478 8078a4 c8c4cc fffcec"),
        on_grey=0.5,
        on_colour=0.12,
    ),
    ink=Ink(
        opacity=0.95, colour=rgb("160a18"), tinted=0.2, fine=(0.018, 0.052), contour=(0.006, 0.014)
    ),
)

HATCHING = Layout(length=70, breadth=34, coats=1.9, wind=Wind(-0.9, 0.2), scatter=0.13)
HATCH = Brush(layout=HATCHING, softness=7, tone=0.22, lines=1, pitch=7)
CROSSHATCH = replace(HATCH, sheet=SECOND_SHEET, layout=replace(HATCHING, wind=Wind(0.55, 0.2)))
GRAPHITE = gradient("34333a 5a595f 828084 a9a6a6 cfcbc6 ebe7de f7f3ea f7f3ea")
PENCIL = Recipe(
    brushes=(HATCH, CROSSHATCH),
    tone=Tone(
        simplify=0.03,
        modelling=0.8,
        lift=curve(0, 1),
        palette=GRAPHITE,
        on_grey=1,
        on_colour=1,
        skin_palette=GRAPHITE,
        on_skin=1,
        even_skin=0.12,
    ),
    first_sheet=Texture(
        -0.14, by_luma=curve(0.6, 0.8, 1, 1, 1, 0.95, 0.55, 0.05), restraint=Restraint(0.55, 0.55)
    ),
    second_sheet=Texture(
        -0.11, by_luma=curve(0.6, 1, 1, 0.6, 0, 0), restraint=Restraint(0.35, 0.55)
    ),
    paper=Texture(0.035, by_luma=curve(1, 1, 0.7, 0.25), restraint=Restraint(0.6)),
    ink=Ink(
        opacity=0.88,
        colour=rgb("1c1b22"),
        on_skin=rgb("1c1b22"),
        fine=(0.002, 0.07),
        contour=(0.001, 0.022),
    ),
)

PLANKS = Layout(length=260, breadth=80, coats=2, wind=Wind(0, 0.22), scatter=0.03)
WOODBLOCK = Recipe(
    brushes=(Brush(layout=PLANKS, softness=12, ragged=0.01, waver=0.22, bristles=0.7, pitch=9),),
    tone=Tone(
        simplify=0.08,
        lift=curve(0.07, 0.32, 0.58, 0.82, 0.95),
        stepped=0.9,
        stepped_on_skin=0.6,
        saturation=1.3,
        skin_saturation=1.3,
        inks=inks("22263a 28507c 6c9cb4 5c7848 c4452e dca640 7c5238 847c74 c4bca0 f0e2c0"),
        palette=gradient("141828 484a56 908874 ccbc98 fcf0d0"),
        on_grey=0.5,
        skin_palette=gradient("140a08 5e3a22 b07c4c e8bc88 fcf0d4"),
        on_skin=0.5,
    ),
    first_sheet=Texture(
        0.09, by_luma=curve(0.8, 0.9, 0.65, 0.4, 0.2), restraint=Restraint(0.15, 0.4)
    ),
    paper=Texture(0.012),
    ink=Ink(
        opacity=0.94,
        colour=rgb("1c1a26"),
        fine=(0.025, 0.06),
        bold=(0.04, 0.065),
        contour=(0.006, 0.013),
    ),
)

NEON = Recipe(
    tone=Tone(
        modelling=0.9,
        lift=curve(0, 1),
        palette=gradient("030210 0b0826 120e3c 171550 1b2064"),
        on_grey=1,
        on_colour=1,
        skin_palette=gradient("08020f 300e48 641e70 a03c90 e890c4"),
        on_skin=1,
        even_skin=0.5,
    ),
    glow=Glow(tubes=1.6, halo=1.8, gas=gradient("14e6ff 28b4ff ff3cc8 ff4696 ffa032")),
)

RECIPES = {
    "oil": OIL,
    "swirl": SWIRL,
    "watercolour": WATERCOLOUR,
    "comic": COMIC,
    "cel": CEL,
    "pencil": PENCIL,
    "woodblock": WOODBLOCK,
    "neon": NEON,
}
