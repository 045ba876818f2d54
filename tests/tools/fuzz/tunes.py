"""Random ABC tunes, and damage to them."""

KEYS = ["C", "Gm", "F#m", "Eb", "Ador", "Bbmix", "E phr", "D ^g", "A treble-8", "F transpose=3"]
WORDS = (
    '[ ] { } ( ) (3 (2:: & && (& &) - > <<< | |: :| |1 [2 " "^a" ! !p! !<(! !>)! T H + \\ % / 0 99 '
    ", ' ^ _/ z Z Z0 x y {/g} [V:1] [V:3] [K:] [K:perc] [K:Cbloc] [K:G#lyd] [K:D_e] "
    '[M:none] [M:5/7] [L:1/3] [Q:0] [Q:"a"] [P:A] [U:T=] é ٣ \0'
)
LINES = [
    *("", "X:2", "V:", "w:a-b | _ * c~d \\", 's:"x" !f! .', "+:", "P:AB", "%%MIDI program 1 40"),
    *("%%score {(1 *2 | } 3)", "%%score ( { 2", "%%MIDI channel 10", "K:C octave=2 t=-1", "T:\\u"),
]


def random_tune(pick):
    """Two voices of sound ABC."""

    def note():
        accidental = pick.choice(["", "", "", "", "^", "_", "="])
        return accidental + pick.choice("CDEFGABcdefgab") + pick.choice(["", "", ",", "'"])

    def beat():
        shape = pick.choice(["{}2", "{}{}", "{}>{}", "{}<<{}", "(3{}{}{}", "z{}/{}/", "[{}2C,,2]"])
        return shape.format(note(), note(), note())

    def line():
        return "|".join(" ".join(beat() for _ in range(3)) for _ in range(4)) + "|\n"

    body = "".join(f"V:{voice}\n{line()}" for voice in "1212")
    return f"X:1\nT:Air\nM:3/4\nL:1/8\nK:{pick.choice(KEYS)}\n{body}"


def damaged(sample, pick):
    text = sample.decode(errors="replace")
    for _ in range(pick.choice([1, 2, 4, 12])):
        at = pick.randrange(len(text))
        word = pick.choice([pick.choice(WORDS.split())] * 2 + [f"\n{pick.choice(LINES)}\n"])
        text = text[:at] + word + text[at + pick.choice([0, 0, 1]) :]
    return text.encode()
