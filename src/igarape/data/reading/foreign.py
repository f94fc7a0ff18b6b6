"""Naming the formats that are not read, each with the way to a table that is."""

import re
from collections.abc import Collection
from pathlib import Path

from igarape.core.errors import DataError
from igarape.core.text import Text, text

_ASK = text("Ask its publisher for the table as CSV or xlsx, or copy the table into a spreadsheet.")
_UNPACK = text("Unpack it first, for instance with 7-Zip, and read the table inside.")
_EXPORT = text("Export the table from it as CSV or Parquet.")
_XARRAY = text("Export the variables as CSV or Parquet, for instance with xarray.")
_RESAVE = text("Open it in a spreadsheet program and save it as xlsx.")
_WORD, _SLIDES = (text("a Word document"), _ASK), (text("a PowerPoint presentation"), _ASK)
_BY_START = {
    rb"%PDF": (text("a PDF"), _ASK),
    rb"\{\\rtf": (text("an RTF document"), _ASK),
    rb"PK.{28}mimetypeapplication/vnd\.oasis\.opendocument\.(text|pres)": (
        text("an OpenDocument text or slide show"),
        _ASK,
    ),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|BM.{4}\0{4}": (text("a picture"), _ASK),
    rb"II[*+]\0|MM\0[*+]": (
        text("a TIFF picture or GeoTIFF raster"),
        text("Export its values as CSV, for instance with QGIS."),
    ),
    rb"RIFF.{4}(WAVE|AVI )|ID3[\x02-\x04]|OggS\0|fLaC\0|\0\0\0.ftyp": (text("a sound, video or picture"), _ASK),
    rb"Rar!\x1a": (text("a RAR archive"), _UNPACK),
    rb"7z\xbc\xaf": (text("a 7z archive"), _UNPACK),
    rb".{257}ustar(\0|  \0)": (text("a tar archive"), _UNPACK),
    rb"\x28\xb5\x2f\xfd": (text("compressed with Zstandard"), _UNPACK),
    rb"\x1f\x9d": (text("compressed with Unix compress (.Z)"), _UNPACK),
    rb"PK\x07\x08": (text("one part of a split zip"), _UNPACK),
    rb"\0{12}\xc2\xea\x81\x60": (text("a SAS data set"), _EXPORT),
    rb"HEADER RECORD\*{7}LIB|\*\*COMPRESSED\*\* ": (text("a SAS transport file"), _EXPORT),
    rb".{0,200}ASCII SPSS PORT FILE": (text("an SPSS portable file"), text("Save it from SPSS or PSPP as .sav.")),
    rb"RD[ABX][23]\n[ABX]\n": (
        text("an R workspace (RData)"),
        text("In R, load() it and save the table with write.csv()."),
    ),
    rb"X\n\0\0\0[\x02\x03]": (
        text("an R object (RDS)"),
        text("In R, readRDS() it and save the table with write.csv()."),
    ),
    rb"SQLite format 3\0": (text("an SQLite database or GeoPackage"), _EXPORT),
    rb".{8}DUCK.\0\0\0": (text("a DuckDB database"), _EXPORT),
    rb"\0\x01\0\0Standard (Jet|ACE)": (text("an Access database"), _EXPORT),
    rb"\0\0\x27\x0a": (text("a shapefile's geometry"), text("Its table is the .dbf file of the same name: read that.")),
    rb"[\x04\x8c].[\0-\x1f]{2}.{28}(DB|db)": (
        text("a dBase 7 table"),
        text("Export it as CSV, or as dBase III or IV."),
    ),
    rb"CDF[\x01\x02\x05]": (text("a NetCDF file"), _XARRAY),
    rb"\x89HDF|\x0e\x03\x13\x01": (text("an HDF or NetCDF-4 file"), _XARRAY),
    rb"GRIB.{3}[\x01\x02]": (text("a GRIB file"), _XARRAY),
    rb"MATLAB \d\.\d MAT-file": (text("a MATLAB file"), _EXPORT),
    rb"ARROW1\0|FEA1\0": (text("an Arrow (Feather) file"), _EXPORT),
    rb"Obj\x01": (text("an Avro file"), _EXPORT),
    rb"\x93NUMPY": (text("a NumPy array"), _EXPORT),
    rb"\x80[\x04\x05]\x95": (text("a Python pickle"), _EXPORT),
    rb"\W*<\?xml.*(progid=.Excel\.Sheet|<(ss:)?Workbook\b)": (text("an Excel 2003 XML workbook"), _RESAVE),
    rb"MIME-Version: 1\.0.*multipart/related": (text("a web archive (MHTML)"), _RESAVE),
}
_BY_MEMBER = {"word/document.xml": _WORD, "ppt/presentation.xml": _SLIDES}
_BY_STREAM = {"WordDocument": _WORD, "PowerPoint Document": _SLIDES}


def refuse_by_start(name: str, start: bytes) -> None:
    """Stop if a file's first bytes are those of a format that is not read."""
    for pattern, kind in _BY_START.items():
        if re.match(pattern, start, re.DOTALL):
            raise _refusal(name, *kind)


def refuse_by_members(name: str, members: Collection[str]) -> None:
    """Stop if a zip is a document."""
    for member, kind in _BY_MEMBER.items():
        if member in members:
            raise _refusal(name, *kind)


def refuse_by_streams(name: str, path: Path) -> None:
    """Stop if a file that failed as an xls is another of the old Office formats, which all start alike."""
    content = path.read_bytes()
    for stream, kind in _BY_STREAM.items():
        if stream.encode("utf-16-le") in content:
            raise _refusal(name, *kind) from None


def _refusal(name: str, kind: Text, remedy: Text) -> DataError:
    return DataError(
        text("{name} is {kind}, which Igarapé does not read. {remedy}", name=name, kind=kind, remedy=remedy)
    )
