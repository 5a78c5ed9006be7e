"""How release 0.1 named its solvers, so that the runs that it stored are found again.

It used a digest of its source files where a simulator now declares a number.
"""

_PRINTING = "21b925e78fc8c4e831c8fbc6da758c48844b0532eb0ca8222d86f40d06311684"

# These still give the results of that release, so they keep its keys.
NAME_IN_KEYS = {f"{section} 1": f"{section} {_PRINTING}" for section in ("oxide", "eta", "strength")}

# Its creep runs do not say which outline they had. Only their key does, which needs these.
CREEP_VERSIONS = (
    "creep d282f53ef3b8cf3961d33dc277db577cccb5f863691d2f3c9ac1f141cbb90654",
    "creep d1e0823578e1b8f4405ba41e4d10a0770a96c5b6530aed95fbf42c387e536858",  # a checkout with Windows line ends
)
CARD_SECTIONS = {"name", "description", "thermal", "creep"}
