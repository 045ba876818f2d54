"""What the tests of the web page do on it."""

from contigtools.formats import table
from contigtools.notation.palette import voice_color
from contigtools.pictures.page import write
from contigtools.pictures.roll import build


def html_of(piece, **options):
    return write(build(piece, piece.recorded, **options), whole=piece.recorded).data.decode()


def head(page, position):
    return page.locator(f".score .note[id^='n{position}-'] .notehead").first


def bar(page, position):
    return page.locator(f".roll [data-note='{position}']")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def css_color(voice):
    return f"rgb{tuple(bytes.fromhex(voice_color(voice)[1:]))}"


def command(page, name="vsep-show"):
    return page.locator(f"code.{name}").text_content()


def download(page):
    with page.expect_download() as started:
        button(page, "Save the table").click()
    return started.value


def save(page, folder):
    saved = download(page)
    saved.save_as(folder / saved.suggested_filename)
    return folder / saved.suggested_filename


def piece_in(path):
    return table.read(path.read_bytes(), "")


def pins_in(path):
    return {at: note.pin for at, note in enumerate(piece_in(path).notes) if note.pin}


def asks_before_closing(page):
    return not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")
