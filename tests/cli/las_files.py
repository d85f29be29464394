"""A plain LAS writer and reader, made from the specification and sharing nothing with octofly."""

import struct
from pathlib import Path
from types import SimpleNamespace

import numpy as np

COMMON = [("X", "<i4"), ("Y", "<i4"), ("Z", "<i4"), ("intensity", "<u2"), ("returns", "u1")]
NARROW = COMMON + [("classification", "u1"), ("scan_angle", "i1"), ("user_data", "u1"),
                   ("point_source_id", "<u2")]
TIME = [("gps_time", "<f8")]
WIDE = COMMON + [("flags", "u1"), ("classification", "u1"), ("user_data", "u1"),
                 ("scan_angle", "<i2"), ("point_source_id", "<u2")] + TIME
RGB = [("red", "<u2"), ("green", "<u2"), ("blue", "<u2")]
NIR = [("nir", "<u2")]
WAVE = [("waveform", "u1", (29,))]
FORMATS = [NARROW, NARROW + TIME, NARROW + RGB, NARROW + TIME + RGB, NARROW + TIME + WAVE,
           NARROW + TIME + RGB + WAVE, WIDE, WIDE + RGB, WIDE + RGB + NIR, WIDE + WAVE,
           WIDE + RGB + NIR + WAVE]
EXTRA_TYPES = [np.dtype(code) for code in "u1 i1 <u2 <i2 <u4 <i4 <u8 <i8 <f4 <f8".split()]
HEADER_SIZES = [227, 227, 227, 235, 375, 393]


def pack_vlr(user, record_id, data, extended=False):
    layout = "<H16sHQ32x" if extended else "<H16sHH32x"
    return struct.pack(layout, 0, user.encode(), record_id, len(data)) + data


def geotiff_vlr(keys):
    """`keys` maps GeoTIFF key numbers to values."""
    rows = [(1, 1, 0, len(keys)), *((key, 0, 1, value) for key, value in keys.items())]
    return "LASF_Projection", 34735, np.array(rows, "<u2").tobytes()


def wkt_vlr(text):
    return "LASF_Projection", 2112, text.encode() + b"\0"


def write_las(path, xyz, rgb=None, intensity=None, classification=None, scale=0.001, offset=None,
              point_format=None, version=None, fields=None, extra=None, vlrs=(), evlrs=(),
              noise_seed=None, encoding=0, time_offset=0):
    """Returns the coordinates as stored, after rounding.

    `rgb` is stored as given. `offset` defaults to the floor of the least coordinates. `version` is
    (1, minor). `fields` and `extra` map names of standard fields and of extra bytes to arrays.
    VLRs are (user, id, data). `noise_seed` fills all that is not given with random bytes.
    """
    xyz = np.asarray(xyz, float).reshape(-1, 3)
    if point_format is None:
        point_format = 0 if rgb is None else 2
    minor = version[1] if version else 4 if point_format > 5 or evlrs else 2 + (point_format > 3)
    if offset is None:
        offset = np.floor(xyz.min(axis=0)) if len(xyz) else 0
    scale, offset = (np.broadcast_to(np.asarray(value, float), 3) for value in (scale, offset))
    stored = np.rint((xyz - offset) / scale)
    assert np.all((stored >= -2**31) & (stored < 2**31)), "the scale is too fine for the extent"

    extra = extra or {}
    dtype = np.dtype(FORMATS[point_format] + [(name, a.dtype) for name, a in extra.items()])
    records = np.zeros(len(xyz), dtype)
    records["returns"] = 0x11 if point_format > 5 else 0x09
    if noise_seed is not None:
        records = np.frombuffer(np.random.default_rng(noise_seed).bytes(records.nbytes), dtype)
        records = records.copy()
    columns = {"intensity": intensity, "classification": classification, **(fields or {}), **extra}
    columns.update(zip("XYZ", stored.T))
    if rgb is not None:
        columns.update(zip(("red", "green", "blue"), np.asarray(rgb).T))
    for name, values in columns.items():
        if values is not None:
            records[name] = values

    described = b"".join(struct.pack("<2xBx32s156x", EXTRA_TYPES.index(a.dtype) + 1, name.encode())
                         for name, a in extra.items())
    vlrs = [*vlrs, ("LASF_Spec", 4, described)] if extra else vlrs
    before = b"".join(pack_vlr(*vlr) for vlr in vlrs)
    start, count = HEADER_SIZES[minor] + len(before), len(records)
    xyz = stored * scale + offset
    bounds = np.stack([xyz.max(axis=0), xyz.min(axis=0)], 1).ravel() if count else np.zeros(6)
    returns = np.bincount(records["returns"] & (15 if point_format > 5 else 7), minlength=16)
    legacy = [0] * 6 if point_format > 5 else [count, *returns[1:6]]
    header = struct.pack("<4s2xH16xBB68xHIIBH6I12dQQI16Q16xH", b"LASF", encoding, 1, minor,
                         HEADER_SIZES[minor], start, len(vlrs), point_format, dtype.itemsize,
                         *legacy, *scale, *offset, *bounds, 0,
                         start + records.nbytes if evlrs else 0, len(evlrs), count, *returns[1:],
                         time_offset)
    with open(path, "wb") as file:
        file.write(header[:HEADER_SIZES[minor]] + before)
        file.write(records.tobytes())
        file.write(b"".join(pack_vlr(*vlr, extended=True) for vlr in evlrs))
    return xyz


def unpack_vlrs(data, at, count, end, extended=False):
    layout = struct.Struct("<2x16sHQ32x" if extended else "<2x16sHH32x")
    vlrs = []
    while len(vlrs) < count and at + layout.size <= end:
        user, record_id, size = layout.unpack_from(data, at)
        at += layout.size + size
        vlrs.append((user.split(b"\0")[0].decode("latin-1"), record_id, data[at - size:at]))
    return vlrs


def unpack_extra(vlrs, rest):
    """The extra bytes that are single typed values, scaled, by name."""
    described = b"".join(data for *key, data in vlrs if key == ["LASF_Spec", 4])
    extra, at = {}, 0
    for kind, options, name, scale, offset in struct.iter_unpack("<2xBB32s76xd16xd48x", described):
        dtype = EXTRA_TYPES[(kind - 1) % 10]
        size = dtype.itemsize * ((kind + 9) // 10) if kind else options
        if 1 <= kind <= 10 and at + size <= rest.shape[1]:
            values = rest[:, at:at + size].copy().view(dtype)[:, 0]
            values = values * scale if options & 8 else values
            extra[name.split(b"\0")[0].decode()] = values + offset if options & 16 else values
        at += size
    return extra


def read_las(path):
    """`records` has the standard fields by name, and `raw` the bytes of each whole record."""
    data = Path(path).read_bytes()
    version = tuple(data[24:26])
    size, start, vlr_count, point_format, length, count = struct.unpack_from("<HIIBHI", data, 94)
    scale, offset, bounds = np.split(np.frombuffer(data, "<f8", 12, 131), [3, 6])
    by_return, evlrs = struct.unpack_from("<5I", data, 111), []
    if version >= (1, 4):
        evlr_start, evlr_count, count, *by_return = struct.unpack_from("<QI16Q", data, 235)
        evlrs = unpack_vlrs(data, evlr_start, evlr_count, len(data), extended=True)
    vlrs = unpack_vlrs(data, size, vlr_count, start)
    dtype = np.dtype(FORMATS[point_format])
    raw = np.frombuffer(data, "u1", count * length, start).reshape(count, length)
    records = np.frombuffer(raw[:, :dtype.itemsize].tobytes(), dtype)
    colored = "red" in dtype.names
    return SimpleNamespace(
        data=data, encoding=data[6], version=version, point_format=point_format, scale=scale,
        offset=offset, min=bounds[1::2], max=bounds[::2], by_return=list(by_return), vlrs=vlrs,
        evlrs=evlrs, raw=raw,
        records=records, xyz=np.stack([records[a] for a in "XYZ"], 1) * scale + offset,
        rgb=np.stack([records[name] for name, _ in RGB], 1) if colored else None,
        intensity=records["intensity"],
        classification=records["classification"] & (255 if point_format > 5 else 31),
        extra=unpack_extra(vlrs + evlrs, raw[:, dtype.itemsize:]))
