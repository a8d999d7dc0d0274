"""Writes the emails beside this file with Python's email package."""

from email.message import EmailMessage
from pathlib import Path


def message(subject: str) -> EmailMessage:
    m = EmailMessage()
    m["From"] = "Zoë Müller <zoe@example.org>"
    m["To"] = "staff@example.org"
    m["Date"] = "Mon, 04 Jan 2027 09:30:00 +0100"
    m["Subject"] = subject
    return m


plain = message("Frais de déplacement")
plain.set_content(
    "Les employés ne doivent pas :\n\n- dépenser plus de 40 €\n- voyager en première\n",
    charset="iso-8859-15",
    cte="quoted-printable",
)

rich = message("Лимиты")
rich.set_content("Отель: 940 евро.")
rich.add_alternative("<h1>Отель</h1><p><s>9</s>40 евро.<img src=cid:logo>", "html", "koi8-r", "base64")
rich.get_body(("html",)).add_related(b"\x89PNG", "image", "png", cid="<logo>")
rich.add_attachment("City;Fee\nKöln;5\n", "csv", "cp1252", filename="Gebühren.csv")
rich.add_attachment(b"%PDF-1", "application", "pdf", filename="../terms.pdf")
rich.add_attachment(b"%PDF-2", "application", "pdf", filename="terms.pdf")
rich.add_attachment(plain)

for name, m in {"plain": plain, "rich": rich}.items():
    Path(__file__).with_name(name + ".eml").write_bytes(bytes(m))
