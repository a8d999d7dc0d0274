"""Writes the files in made/ with python-docx, openpyxl and python-pptx, and has
LibreOffice save each again. Run it in this folder, with soffice on the path."""

import datetime as dt
import shutil
import subprocess
import tempfile
from pathlib import Path

import docx
import openpyxl
import pptx
from docx.enum.text import WD_COLOR_INDEX
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import RGBColor
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font, PatternFill
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

NS = nsdecls("w", "m", "w14") + ' xmlns:v="urn:schemas-microsoft-com:vml"'


def add_xml(paragraph, xml):
    paragraph._p.extend(list(parse_xml(f"<w:p {NS}>{xml}</w:p>")))


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def form_field(code, state):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:name w:val="f"/><w:enabled/>'
        f"{state}</w:ffData></w:fldChar></w:r>"
        f'<w:r><w:instrText> {code} </w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def lease(path):
    d = docx.Document()
    levels = [("decimal", "Clause %1", 7), ("decimal", "%1.%2", 1), ("lowerLetter", "(%3)", 1)]
    numbering = d.part.numbering_part.element
    numbering.insert(
        0,
        parse_xml(
            f'<w:abstractNum {NS} w:abstractNumId="90">'
            + "".join(
                f'<w:lvl w:ilvl="{i}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
                f'<w:lvlText w:val="{text}"/>'
                f'<w:pPr><w:ind w:left="{720 * (i + 1)}" w:hanging="720"/></w:pPr></w:lvl>'
                for i, (form, text, start) in enumerate(levels)
            )
            + "</w:abstractNum>"
        ),
    )
    numbering.append(parse_xml(f'<w:num {NS} w:numId="90"><w:abstractNumId w:val="90"/></w:num>'))

    def clause(level, text):
        number = d.add_paragraph(text)._p.get_or_add_pPr().get_or_add_numPr()
        number.get_or_add_ilvl().val, number.get_or_add_numId().val = level, 90

    d.sections[0].header.paragraphs[0].text = "Harbour Flats"
    d.sections[0].footer.paragraphs[0].text = "Not valid unsigned"
    d.add_heading("Lease", 0)
    d.add_heading("Terms", 1)
    clause(0, "Rent")
    clause(1, "The tenant must not:")
    clause(2, "pay in cash;")
    clause(2, "pay late.")
    clause(1, "Rent rises each May.")
    d.add_paragraph("The rest is about the building.")
    clause(0, "Repairs")
    clause(1, "The owner mends the roof.")
    d.add_heading("House rules", 2)
    d.add_paragraph("Do not bring:")
    d.add_paragraph("animals", "List Bullet")
    d.add_paragraph("even fish", "List Bullet 2")
    d.add_paragraph("candles", "List Bullet")

    p = d.add_paragraph("The deposit is ")
    p.add_run("four ").font.strike = True
    p.add_run("five ").font.hidden = True
    p.add_run("six ").font.color.rgb = RGBColor(255, 255, 255)
    blacked = p.add_run("seven ").font
    blacked.color.rgb, blacked.highlight_color = RGBColor(0, 0, 0), WD_COLOR_INDEX.BLACK
    add_xml(
        p,
        '<w:del w:id="1" w:author="a"><w:r><w:delText>two </w:delText></w:r></w:del>'
        f'<w:ins w:id="2" w:author="a">{run("three ")}</w:ins>{run("rents.")}',
    )
    p = d.add_paragraph("Each 10 m")
    p.add_run("2").font.superscript = True
    p.add_run(" may hold 50 ")
    p.add_run("m").font.name = "Symbol"
    p.add_run("g of SO")
    p.add_run("2").font.subscript = True
    add_xml(
        d.add_paragraph("Notice is 1"),
        "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>"
        + run(" months."),
    )
    add_xml(
        d.add_paragraph("Guests may use the sauna "),
        '<w:r><w:pict><v:shape type="#_x0000_t202" '
        'style="position:absolute;margin-left:300pt;width:90pt;height:40pt">'
        f"<v:textbox><w:txbxContent><w:p>{run('Ask at the desk.')}</w:p></w:txbxContent>"
        "</v:textbox></v:shape></w:pict></w:r>" + run("only with a tenant."),
    )

    d.add_heading("Choices", 1)
    d.add_paragraph("The tenant may:")
    for value, text in ((0, " keep a boat"), (1, " park a car")):
        box = f'<w:checkBox><w:sizeAuto/><w:default w:val="0"/><w:checked w:val="{value}"/></w:checkBox>'
        add_xml(d.add_paragraph(), form_field("FORMCHECKBOX", box) + run(text))
    d.add_heading("Subletting", 2)
    entries = (
        '<w:ddList><w:result w:val="1"/><w:listEntry w:val="always"/><w:listEntry w:val="not"/></w:ddList>'
    )
    add_xml(d.add_paragraph("It is "), form_field("FORMDROPDOWN", entries) + run(" allowed."))

    d.add_heading("Fees", 1)
    rows = [
        ["Flat", "Fee", "", "Remark"],
        ["", "Summer", "Winter", ""],
        ["North", "10", "", "cold"],
        ["", "12", "14", ""],
    ]
    table = d.add_table(len(rows), 4)
    for a, b in (((0, 0), (1, 0)), ((0, 1), (0, 2)), ((0, 3), (1, 3)), ((2, 0), (3, 0))):
        table.cell(*a).merge(table.cell(*b))
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            if text:
                table.cell(r, c).text = text
    inner = table.cell(3, 3).add_table(2, 2)
    for i, text in enumerate(["gas", "3", "water", "4"]):
        inner.cell(i // 2, i % 2).text = text
    d.save(path)


def prices(path):
    book = openpyxl.Workbook()
    s = book.active
    s.title = "Prices"
    for row in (
        ["Price list"],
        ["All amounts without tax"],
        [],
        ["Item", "Cost", "Price", "Since", "Stocked"],
        ["Rope", 3, 12.5, dt.date(2024, 3, 1), True],
        ["Old rope", 1, 2, dt.date(2020, 1, 1), False],
        [],
        ["Oar", 9, 1240, None, False],
        ["Sail", 9, 99, dt.date(2023, 12, 31), True],
        [],
        [],
        ["Delivery"],
        ["Zone", None, "Way", "Days"],
        ["Coast", None, "boat", 2],
        [None, None, "van", 1],
        ["Hills", None, "van", CellRichText(TextBlock(InlineFont(strike=True), "3 "), "5 or more")],
        [],
        ["Prices change in May."],
    ):
        s.append(row)
    s.merge_cells("A1:E1")
    s.merge_cells("A14:A15")
    s.column_dimensions["B"].hidden = s.row_dimensions[6].hidden = True
    for r in (5, 8, 9):
        s.cell(r, 3).number_format, s.cell(r, 4).number_format = '"$"#,##0.00', "d mmm yyyy"
    s["C9"].font = Font(strike=True)
    s["E18"], s["E18"].font = "secret", Font(color="FFFFFF")
    for cell in s[4]:
        cell.font, cell.fill = Font(color="FFFFFF", bold=True), PatternFill("solid", fgColor="003366")
    book.create_sheet("Margins").append(["Margin", 0.7])
    book["Margins"].sheet_state = "hidden"
    s = book.create_sheet("Staff")
    for row in (
        ["Name", "Desk", None, "Room", "Seats"],
        ["Ada", 4, None, "Loft", 12],
        ["Bo", 7, None, "Cellar", 30],
    ):
        s.append(row)
    book.save(path)


NUMBERS = [0, 1, -1, 0.5, 1.005, -0.004, 12.345, 999.999, 1234.5, -1234567.891, 0.000123, 2 / 3, 123456789012]
NUMBER_FORMATS = [
    "General",
    "0",
    "0.00",
    "#,##0",
    "#,##0.00",
    "#.##",
    "0.0#",
    "000000",
    "0%",
    "0.00%",
    "0.00E+00",
    "##0.0E+0",
    '"$"#,##0.00',
    "[$€-407] #,##0.00",
    "#,##0.00\\ [$kr-414]",
    "#,##0.00_);[Red](#,##0.00)",
    '0.0,," M"',
    '#,##0,"k"',
    '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)',
    '+0;-0;"nil"',
    "0;;",
    ";;;",
    '0.0" %"',
    '0" m2; net"',
    '[>=1000]0.0,"k";[<0]"loss";0',
    "000-00-0000",
    'General" kg"',
    "@",
]
FRACTIONS = [0, 0.5, 1.5, -2.25, 3, 3.14159, 0.99, 0.3]
FRACTION_FORMATS = ["# ?/?", "# ??/??", "?/?", "# ?/8", '# #/#" in"']
DATES = [61, 36526, 45351.5, 45657.75, 45000.0423611111, 2958465]
DATE_FORMATS = [
    "yyyy-mm-dd",
    "d/m/yy",
    "dd.mm.yyyy",
    "d-mmm-yy",
    "mmm-yy",
    "dddd, mmmm d, yyyy",
    "ddd d mmmmm",
    "h:mm",
    "h:mm:ss AM/PM",
    "yyyy-mm-dd hh:mm:ss",
    "[h]:mm:ss",
    "[mm]:ss",
    "mm:ss.0",
    "[$-409]mmmm d\\, yyyy;@",
    'yyyy"年"m"月"d"日"',
]


def values(path, epoch=None):
    book = openpyxl.Workbook()
    s = book.active
    s.append(["Case", "Shown"])
    kinds = [
        (NUMBER_FORMATS, NUMBERS),
        (FRACTION_FORMATS, FRACTIONS),
        (DATE_FORMATS, DATES),
        (['"No. "@', "0.00"], ["text"]),
    ]
    if epoch:
        book.epoch, kinds = epoch, [(["yyyy-mm-dd hh:mm"], [0, 1.25, 43889])]
    for codes, numbers in kinds:
        for code in codes:
            for number in numbers:
                s.append([f"{number} as {code}", number])
                s.cell(s.max_row, 2).number_format = code
    for formula in ("=1/4", "=1/0", '="a"&"b"', "=2>1"):
        s.append(["formula " + formula, formula])
    s.column_dimensions["B"].width = 60
    book.save(path)


def deck(path):
    show = pptx.Presentation()

    def slide(layout, title):
        added = show.slides.add_slide(show.slide_layouts[layout])
        if title:
            added.shapes.title.text = title
        return added

    def box(shapes, text, x, y):
        added = shapes.add_textbox(Inches(x), Inches(y), Inches(2), Inches(0.5))
        added.text_frame.text = text
        return added

    s = slide(1, "Safety")
    s.placeholders[1].text = "Never:\nrun\non wet decks\nWear a vest"
    for paragraph, level in zip(s.placeholders[1].text_frame.paragraphs, (0, 1, 2, 0), strict=False):
        paragraph.level = level
    s.notes_slide.notes_text_frame.text = "Vests are under the seats."
    slide(1, "Draft")._element.set("show", "0")
    s = slide(4, "Habits")
    for index, text in zip((1, 2, 3, 4), ("Do", "coil ropes\nwave", "Do not", "shout\nspit"), strict=True):
        s.placeholders[index].text = text
    s = slide(5, "Fares")
    table = s.shapes.add_table(3, 3, Inches(1), Inches(2), Inches(6), Inches(2)).table
    table.cell(1, 0).merge(table.cell(2, 0))
    for i, text in enumerate(["Route", "Class", "Fare", "Isle", "deck", "5", "", "cabin", "9"]):
        table.cell(i // 3, i % 3).text = text
    s = slide(6, None)
    box(s.shapes, "Last words.", 1, 6)
    group = s.shapes.add_group_shape()
    box(group.shapes, "boats", 1, 3.5)
    box(group.shapes, "crew", 5, 3.5)
    box(group.shapes, "40", 5, 3)
    box(group.shapes, "12", 1, 3)
    box(s.shapes, "First words.", 1, 1)
    box(s.shapes, "Parked off the slide.", 12, 1)
    s = slide(5, "Trips")
    data = CategoryChartData()
    data.categories = ["May", "June"]
    data.add_series("Isle", (30, 45))
    data.add_series("Bay", (12, 8))
    s.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, Inches(1), Inches(2), Inches(6), Inches(4), data)
    # The last slide to be made is the first to be shown.
    s = slide(0, "Ferries")
    s.placeholders[1].text = "A briefing"
    order = show.slides._sldIdLst
    order.insert(0, order[-1])
    show.save(path)


def convert(form, *paths):
    with tempfile.TemporaryDirectory() as folder:
        profile = "-env:UserInstallation=" + Path(tempfile.gettempdir(), "office-fixtures").as_uri()
        subprocess.run(
            ["soffice", profile, "--headless", "--convert-to", form, "--outdir", folder, *paths], check=True
        )
        for saved in Path(folder).iterdir():
            shutil.move(saved, f"made/{saved.stem}.libreoffice{saved.suffix}")


lease("made/lease.docx")
prices("made/prices.xlsx")
values("made/values.xlsx")
values("made/values1904.xlsx", CALENDAR_MAC_1904)
deck("made/deck.pptx")
for form in ("docx", "odt"):
    convert(form, "made/lease.docx", "rules.fodt")
for form in ("xlsx", "ods"):
    convert(form, "made/prices.xlsx", "made/values.xlsx", "made/values1904.xlsx")
convert(
    "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,true",
    "made/values.xlsx",
    "made/values1904.xlsx",
)
for form in ("pptx", "odp"):
    convert(form, "made/deck.pptx")
