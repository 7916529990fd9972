import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from rotinv.data.image_files import find_images, read_image
from rotinv.errors import RotinvError
from tests.data.copies import noise, save

GREY, COLOUR = noise(6, 9), noise(6, 9, 3)


def png(width, height, depth, colour_type, rows):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    chunks = [header, b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows)), b"IEND"]
    framed = (
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize(
    ("name", "pixels", "options"),
    [
        ("a.PNG", GREY, {}),
        ("é <&$>, %04d?b=1.Bmp", COLOUR, {}),
        ("a.TIFF", COLOUR, {}),
        ("a.png", GREY * np.uint16(257), {}),
        ("a.tif", GREY * np.uint16(16), {"compression": "tiff_lzw"}),
        ("a.tif", GREY * np.float32(-1.5), {}),
        ("a.JPEG", np.full((8, 8), 77, np.uint8), {"quality": 100}),
        ("a.jpg", COLOUR, {"format": "PNG"}),
    ],
)
def test_values_and_types_are_kept(tmp_path, name, pixels, options):
    image = read_image(save(tmp_path / name, pixels, **options))
    assert image.dtype == pixels.dtype and np.array_equal(image, pixels)


def test_16_bit_colour_keeps_every_bit(tmp_path):
    pixels = COLOUR * np.uint16(15)
    tifffile.imwrite(tmp_path / "a.tif", pixels)
    (tmp_path / "a.png").write_bytes(png(9, 6, 16, 2, [row.astype(">u2").tobytes() for row in pixels]))
    assert all(np.array_equal(read_image(path), pixels) for path in find_images(tmp_path))


@pytest.mark.parametrize("suffix", ["png", "tif", "bmp"])
def test_palettes_and_single_bits_give_colours(tmp_path, suffix):
    palette = Image.fromarray(COLOUR).quantize(8)
    palette.save(tmp_path / f"a.{suffix}")
    assert np.array_equal(read_image(tmp_path / f"a.{suffix}"), palette.convert("RGB"))
    assert np.array_equal(read_image(save(tmp_path / f"b.{suffix}", GREY > 99)), (GREY > 99) * 255)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_alpha(tmp_path, suffix):
    colour = np.uint8([[[200, 100, 0, 255], [200, 100, 0, 51], [9, 99, 9, 0]]])
    assert read_image(save(tmp_path / f"a.{suffix}", colour)).tolist() == [
        [[200, 100, 0], [40, 20, 0], [0] * 3]
    ]
    drawing = np.uint8([[[0, 255], [0, 51], [0, 0]]])
    assert read_image(save(tmp_path / f"b.{suffix}", drawing)).tolist() == [[0, 204, 255]]


@pytest.mark.parametrize("suffix", ["bmp", "tif"])
def test_an_unused_fourth_byte_does_not_blank_the_image(tmp_path, suffix):
    assert np.array_equal(read_image(save(tmp_path / f"a.{suffix}", np.dstack([COLOUR, 0 * GREY]))), COLOUR)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("kind", ["unassalpha", "assocalpha"])
def test_a_fourth_stain_is_not_taken_for_transparency(tmp_path, dtype, kind):
    tifffile.imwrite(tmp_path / "a.tif", noise(6, 9, 4).astype(dtype), photometric="rgb", extrasamples=[kind])
    with pytest.raises(RotinvError, match=r"a\.tif: it has 4 channels"):
        read_image(tmp_path / "a.tif")


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_matches_pillow(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = save(tmp_path / f"a.{suffix}", GREY, exif=exif, **({"quality": 100} if suffix == "jpg" else {}))
    expected = np.array(ImageOps.exif_transpose(Image.open(save(tmp_path / "b.png", GREY, exif=exif))))
    assert np.allclose(read_image(path), expected, atol=2)


def test_the_size_limit_is_read_from_the_header(tmp_path):
    (tmp_path / "a.png").write_bytes(png(9000, 9000, 8, 0, [bytes(9000)] * 20))
    with pytest.raises(RotinvError, match=r"a\.png: 9000 × 9000 is past the limit"):
        read_image(tmp_path / "a.png")


def test_junk_is_skipped_and_a_looping_link_ends(tmp_path):
    for name in (".DS_Store", "Thumbs.db", "._a.png", "notes.txt"):
        (tmp_path / name).write_text("junk")
    save(tmp_path / "__MACOSX" / "a.png", GREY)
    (tmp_path / "loop").symlink_to(tmp_path)
    with pytest.raises(RotinvError, match="holds no images"):
        find_images(tmp_path)
    paths = [save(tmp_path / name, GREY) for name in ("a.png", "b/c.TIF")]
    assert find_images(tmp_path) == paths
