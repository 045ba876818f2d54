"""Damage to kern, tables and TSV."""

import re

WORDS = (
    "*^ *v *x *+ *- * **kern **text **dynam **harm *S/ossia *clefX *M0/4 *M3/0 *M7/9%5 *MM0 *>A1 "
    "*k[c##] *staff9 *stream:3 = == =:|! ! !! !!! !LO:TX:t=a !!!OMD:x . .. [ ] _ ( ) & q Q r R # - "
    "% 0 000 7 99999 -1 1e9 1e-9 nan inf 1/0 3/2 0.333 , ; : | \\ \" ' @ yy ٣ ² é \0 \ufeff"
)
SEPARATORS = [" ", "\t", "\n", "\r", ""]


def damaged(sample, pick):
    text = sample.decode(errors="replace")
    for _ in range(pick.choice([1, 1, 2, 4])):
        parts = re.split(pick.choice([r"(\n)", r"([\t\n])", r"(\s)", r"(\b)", r"(.)"]), text)
        at = pick.randrange(len(parts))
        word = pick.choice([pick.choice(WORDS.split() + SEPARATORS), pick.choice(parts)])
        parts[at] = pick.choice([word, word + parts[at], parts[at] + word])
        text = "".join(parts)
    return text.encode()
