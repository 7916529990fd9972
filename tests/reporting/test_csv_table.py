from rotinv.reporting.document import Number, Table
from rotinv.reporting.render.csv_table import csv_table


def test_a_spreadsheet_is_told_that_the_names_are_utf_8():
    table = Table("t", "", ["Image", "δ"], [["é.png", Number(0.5)]])
    assert csv_table(table).encode() == b"\xef\xbb\xbf" + "Image,δ\né.png,0.5\n".encode()
