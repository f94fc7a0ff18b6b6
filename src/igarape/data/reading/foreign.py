"""Naming the formats that are not read, each with the way to a table that is."""

import re
from collections.abc import Collection
from pathlib import Path

from igarape.core.errors import DataError

_ASK = "Ask its publisher for the table as CSV or xlsx, or copy the table into a spreadsheet."
_UNPACK = "Unpack it first, for instance with 7-Zip, and read the table inside."
_EXPORT = "Export the table from it as CSV or Parquet."
_RESAVE = "Open it in a spreadsheet program and save it as xlsx."
_WORD, _SLIDES = ("a Word document", _ASK), ("a PowerPoint presentation", _ASK)
_BY_START = {
    rb"%PDF": ("a PDF", _ASK),
    rb"\{\\rtf": ("an RTF document", _ASK),
    rb"PK.{28}mimetypeapplication/vnd\.oasis\.opendocument\.(text|pres)": ("an OpenDocument text or slide show", _ASK),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|BM.{4}\0{4}": ("a picture", _ASK),
    rb"II[*+]\0|MM\0[*+]": ("a TIFF picture or GeoTIFF raster", "Export its values as CSV, for instance with QGIS."),
    rb"RIFF.{4}(WAVE|AVI )|ID3[\x02-\x04]|OggS\0|fLaC\0|\0\0\0.ftyp": ("a sound, video or picture", _ASK),
    rb"Rar!\x1a": ("a RAR archive", _UNPACK),
    rb"7z\xbc\xaf": ("a 7z archive", _UNPACK),
    rb".{257}ustar(\0|  \0)": ("a tar archive", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("compressed with Zstandard", _UNPACK),
    rb"\x1f\x9d": ("compressed with Unix compress (.Z)", _UNPACK),
    rb"PK\x07\x08": ("one part of a split zip", _UNPACK),
    rb"\0{12}\xc2\xea\x81\x60": ("a SAS data set", _EXPORT),
    rb"HEADER RECORD\*{7}LIB|\*\*COMPRESSED\*\* ": ("a SAS transport file", _EXPORT),
    rb".{0,200}ASCII SPSS PORT FILE": ("an SPSS portable file", "Save it from SPSS or PSPP as .sav."),
    rb"RD[ABX][23]\n[ABX]\n": ("an R workspace (RData)", "In R, load() it and save the table with write.csv()."),
    rb"X\n\0\0\0[\x02\x03]": ("an R object (RDS)", "In R, readRDS() it and save the table with write.csv()."),
    rb"SQLite format 3\0": ("an SQLite database or GeoPackage", _EXPORT),
    rb".{8}DUCK.\0\0\0": ("a DuckDB database", _EXPORT),
    rb"\0\x01\0\0Standard (Jet|ACE)": ("an Access database", _EXPORT),
    rb"\0\0\x27\x0a": ("a shapefile's geometry", "Its table is the .dbf file of the same name: read that."),
    rb"[\x04\x8c].[\0-\x1f]{2}.{28}(DB|db)": ("a dBase 7 table", "Export it as CSV, or as dBase III or IV."),
    rb"CDF[\x01\x02\x05]": ("a NetCDF file", "Export the variables as CSV or Parquet, for instance with xarray."),
    rb"\x89HDF|\x0e\x03\x13\x01": ("an HDF or NetCDF-4 file", "Export the variables as CSV or Parquet, as xarray can."),
    rb"GRIB.{3}[\x01\x02]": ("a GRIB file", "Export the variables as CSV or Parquet, for instance with xarray."),
    rb"MATLAB \d\.\d MAT-file": ("a MATLAB file", _EXPORT),
    rb"ARROW1\0|FEA1\0": ("an Arrow (Feather) file", _EXPORT),
    rb"Obj\x01": ("an Avro file", _EXPORT),
    rb"\x93NUMPY": ("a NumPy array", _EXPORT),
    rb"\x80[\x04\x05]\x95": ("a Python pickle", _EXPORT),
    rb"\W*<\?xml.*(progid=.Excel\.Sheet|<(ss:)?Workbook\b)": ("an Excel 2003 XML workbook", _RESAVE),
    rb"MIME-Version: 1\.0.*multipart/related": ("a web archive (MHTML)", _RESAVE),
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


def _refusal(name: str, kind: str, remedy: str) -> DataError:
    return DataError(f"{name} is {kind}, which Igarapé does not read. {remedy}")
