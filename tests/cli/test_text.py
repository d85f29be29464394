from pathlib import Path

import numpy as np
import pytest

from harness import info, octofly, refusal
from text_files import exported, read_csv, saved

POINTS = [(1234.5, -2.25, 3.125), (4.5, 5.75, 6.0), (7.0, 8.5, -9.5)]
ROWS = "1234.5,-2.25,3.125\n4.5,5.75,6\n7,8.5,-9.5\n"
SPACED = ROWS.replace(",", " ")
CSV = "x,y,z\n" + ROWS


def each_row(pattern):
    return "".join(pattern.format(*point, n=n + 1) + "\n" for n, point in enumerate(POINTS))


def positions(*paths):
    return exported(*paths)[["x", "y", "z"]].tolist()


SAVED_AS = {
    "bare": ROWS,
    "semicolons": "sep=;\n" + CSV.replace(",", ";"),
    "decimal commas": CSV.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": SPACED.replace(".", ","),
    "quoted decimal commas": each_row('"{}";"{}";"{}"').replace(".", ",").replace(";", ","),
    "thousands": CSV.replace("1234.5", '"1,234.5"'),
    "thousands points": "1.234,5;-2,25;3,125\n4,5;5,75;6\n7;8,5;-9,5",
    "aligned tabs": each_row("\t{}\t\t{}\t{}"),
    "tabs and spaces": each_row("  {} {}\t{} "),
    "bars": CSV.replace(",", " | "),
    "signs and exponents": each_row("{:+e} {:+E} {:+e}").replace("E", "D").replace("-", "\u2212"),
    "BOM": CSV.encode("utf-8-sig"),
    "UTF-16": CSV.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + CSV).encode("utf-16-be"),
    "UTF-16 unmarked": CSV.encode("utf-16-le"),
    "Windows-1252": ("Rechtswert,Hochwert,H\u00f6he\n" + ROWS).encode("cp1252"),
    "CR": CSV.replace("\n", "\r"),
    "titles": "Quarry, north face\nSurveyed 2024 03 15 by crew 4\n\n" + SPACED,
    "title above header": "Quarry,,\n,,\nX,Y,Z\nm,m,m\n" + ROWS + ",,\n,,\n\x1a",
    "comments": "# x and y are in meters\n// 1 2 3\n" + SPACED.replace(" 6\n", " 6 # 7\n% 8\n"),
    "commented header": "# columns: z y x\n" + each_row("{2} {1} {0}"),
    "CloudCompare": "//X,Y,Z\n3\n" + ROWS,
    "units in names": "Northing (m) Easting (m) Elevation [m]\n" + each_row("{1} {0} {2}"),
    "suffixes": "Z_m,pos.x,Y coordinate\n" + each_row("{2},{0},{1}"),
    "labels": each_row("P{n},{},{},{},fence post"),
    "index": ",x,y,z,note\n" + each_row('{n},{},{},{},"a, ""b"""'),
    "unknown names": "a,b,c\n" + ROWS,
    "depth": "x,y,depth\n" + ROWS,
    "trailing separators": CSV.replace("\n", ",\n"),
    "joined files": CSV.replace("4.5,5", "\ufeffx,y,z\n4.5,5"),
    "two scans": "1\n" + SPACED.replace("4.5 5", "2\n4.5 5"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_forms_give_the_same_points(form):
    assert positions(saved("a.txt", SAVED_AS[form])) == POINTS


@pytest.mark.parametrize("content,cause", [
    (ROWS.replace("1234.5", "oops"), 'line 1: x is "oops", which is not a number'),
    (ROWS.replace("4.5,5", "#N/A,5"), "line 2: x has no value"),
    (CSV.replace("5.75", ""), "line 3: y has no value"),
    (CSV.replace("5.75", "inf"), 'line 3: y is "inf"'),
    (SPACED + "1 2", "line 4: the row has 2 of its 3 values"),
    ("1 2\n" + SPACED, "line 1: the row has 2 of its 3 values"),
    (SPACED + "17\n", "line 4: the row has 1 of its 3 values"),
    (each_row("{} {} {} 10 20 30") + "1 2 3 10", "line 4: the row has 4 of its 6 values"),
    (CSV + "1,5,2,5,3,5\n", "line 5: the row has more than"),
    ("x,y,z\n" + ROWS.replace(".", ",").replace("7,", "7,0,"), "header has 3 names"),
    ("x;y;z\n1,234;2.5;3.5\n" + ROWS.replace(",", ";"), 'line 2: x is "1,234"'),
    ("x,y,intensity\n" + ROWS, "line 1: the header has no z column"),
    (each_row("{n},{},{},{}"), "seems to number the points"),
    (each_row("P{n},{},{},{}") + "Total,1,2,3\n", "line 4: a row of totals"),
    ('x,y,z,note\n1,2,3,"oak\n4,5,6,pipe 12"\n', "line 2: a quote is left open"),
    ('x,y,z,note\n1,2,3,"two\nlines"\n4,5,six,\n', 'line 4: z is "six"'),
    ("5\n" + SPACED, "holds 3 of the 5 rows"),
    ("3\n" + SPACED + "4\n" + SPACED, "holds 6 of the 7 rows"),
    ("ncols 3\nnrows 3\n" + SPACED, "raster"),
    ("Nothing to see here.\n", "no points"),
    ("", "empty"),
])
def test_faults_are_named(content, cause):
    message = refusal("export", saved("a.txt", content), "-o", "a.ply")
    assert "a.txt: " in message and cause in message
    assert not Path("a.ply").exists()


@pytest.mark.parametrize("name,rest,attributes", [
    ("a.xyz", ["-5", "9", "7"], "intensity"),
    ("a.xyz", ["10 20 30", "0 0 0", "255 1 2"], "red green blue"),
    ("a.xyz", ["0.1 0.2 0.3", "1 1 1", "0 0 0"], "red green blue"),
    ("a.xyz", ["0 0 1", "0.6 0.8 0", "0 1 0"], "nx ny nz"),
    ("a.xyz", ["0 0 -1 1 2 3"] * 3, "nx ny nz red green blue"),
    ("a.xyz", ["1 2 3 255", "9 8 7 255", "4 5 6 255"], "red green blue column7"),
    ("a.xyz", ["900 1 2 3", "9 8 7 255", "4 5 6 255"], "intensity red green blue"),
    ("a.xyz", ["200 10 12 11", "7 90 95 80", "90 50 52 40"], "intensity red green blue"),
    ("a.xyz", ["10 12 11 200", "90 95 80 7", "50 52 40 90"], "red green blue column7"),
    ("a.pts", ["1 2 3 255", "9 8 7 255", "4 5 6 255"], "intensity red green blue"),
])
def test_unnamed_columns(name, rest, attributes):
    content = "".join(f"{row} {more}\n" for row, more in zip(SPACED.splitlines(), rest))
    assert info(saved(name, content))["attributes"] == ["x", "y", "z", *attributes.split()]


def test_attributes_keep_their_values():
    content = ("X\tY\tZ\tClass\tGPS time\tstamp\n1\t2\t3\t6\t\t1700000000123456789\n"
               "4\t5\t6\tn/a\t0.123456789012345\t1700000000123456791\n")
    octofly("export", saved("a.tsv", content), "-o", "b.csv")
    assert Path("b.csv").read_text() == (
        "x,y,z,classification,GPS time,stamp\n1,2,3,6,,1700000000123456789\n"
        "4,5,6,,0.123456789012345,1700000000123456791\n")


def test_rare_words_among_codes_and_remarks_are_missing_values():
    rows = "1,2,3,101,\n" * 50000
    found = exported(saved("a.csv", f"x,y,z,code,remark\n{rows}4,5,6,TREE,leaning\n{rows * 2}"))
    assert len(found) == 150001 and np.isnan(found["code"]).nonzero()[0].tolist() == [50000]


@pytest.mark.parametrize("east,name", [("9.25", "longitude"), ("512000", "x")])
def test_degrees_are_known_by_name_and_survive_ply(east, name):
    octofly("export", saved("a.csv", f"Lat,Lon,Alt\n48.5,{east},300\n"), "-o", "b.ply")
    octofly("export", "b.ply", "-o", "c.csv")
    assert read_csv("c.csv")[name] == [east]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_every_seam_between_blocks(encoding, newline):
    """Moves a line end across the end of the first megabyte, a character at a time."""
    row = "1 2 3".ljust(1024 - len(newline)) + newline
    before = 1024 if encoding == "utf-8" else 512
    for shift in range(-3, 4):
        text = "1 2 3".ljust(1024 - len(newline) + shift) + newline + row * (before - 1)
        text += f"4 5 6{newline}7 8 9{newline}"
        saved(f"all/{shift}.xyz", text.encode(encoding))
    assert positions("all") == ([(1, 2, 3)] * before + [(4, 5, 6), (7, 8, 9)]) * 7
    bad = saved("bad.xyz", (text + "1 2 x").encode(encoding))
    assert f"line {before + 3}: z" in refusal("export", bad, "-o", "a.csv")


@pytest.mark.parametrize("seed", range(12))
def test_random_tables(seed):
    rng = np.random.default_rng(seed)
    separator = [",", ";", "\t", " "][seed % 4]
    names = rng.permutation(["x", "y", "z", "intensity", "range"])
    values = rng.normal(size=(rng.integers(1, 20000), 5)) * 10.0 ** rng.integers(-4, 8, 5)
    lines = [[n.upper() if n != "range" and rng.random() < 0.5 else n for n in names]]
    lines += values.tolist()
    quote = rng.choice(["", '"'])
    text = rng.choice(["\n", "\r\n", "\r", "\n\n"]).join(
        separator.join(f"{quote}{cell}{quote}" for cell in line) for line in lines)
    if separator != "," and rng.random() < 0.5:
        text = text.replace(".", ",")
    found = exported(saved("a.csv", text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))))
    np.testing.assert_array_equal(np.column_stack([found[name] for name in names]), values)


def test_a_folder_takes_tables_and_leaves_notes():
    saved("scans/1.txt", "# exported\n" * 2000 + SPACED)
    saved("scans/2.CSV", "Quarry\nNorth face\nCrew 4\nRain\n" + CSV + "0,0,0")
    saved("scans/readme.txt", "Flown on 12 March 2024 at 300 m.\nThe origin is at\n1 2 3\n")
    saved("scans/tiles.csv", "tile,minx,miny,maxx,maxy\na.las,0,0,10,10\nb.las,10,0,20,10\n")
    saved("scans/grid.asc", "ncols 3\nnrows 3\n" + SPACED)
    saved("scans/empty.txt", "")
    assert positions("scans") == POINTS * 2 + [(0, 0, 0)]
    saved("scans/3.txt", SPACED + "1 2 oops\n")
    assert "3.txt: line 4" in refusal("export", "scans", "-o", "a.ply")


@pytest.mark.parametrize("content", ["x,y,z\n1,2\n3,4\n", "x,y,z\n1 m,2 m,3 m\n"])
def test_a_folder_reports_a_table_with_no_good_row(content):
    saved("scans/1.xyz", SPACED)
    saved("scans/2.csv", content)
    assert "2.csv: line 2" in refusal("export", "scans", "-o", "a.ply")
