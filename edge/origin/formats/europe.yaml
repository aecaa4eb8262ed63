# Serial patterns, with their rough share of traffic. docs/origin.md explains the notation.
AD: {patterns: {"@####": 1}}
AL: {patterns: {"@@ ### @@": 8, "@@ #### @": 2}}
AM: {patterns: {"## @@ ###": 9, "### @@ ##": 1}}
AT:
  letters: A-PR-Z
  patterns: {"@@ #{1,3} @@": 30, "@@ #{3,4} @": 8, "@@ ## @@@": 5, "[WGLSKIPE] #{4,5} @": 20,
    "[WGLSKIPE] #{3,4} @@": 12, "[WGLSKIPE] #{2,3} @@@": 6, "@{1,2} @{2,5} #{1,2}": 12}
AZ: {patterns: {"## @@ ###": 1}}
BA: {letters: AEJKMOT, patterns: {"@## @ ###": 9, "### @ ###": 1}}
BE: {patterns: {"[12] @@@ ###": 75, "# @@@ ###": 5, "@@@ ###": 12, "### @@@": 3, "@ @@@ ###": 5}}
BG: {letters: ABCEHKMOPTXY, patterns: {"@@ #### @@": 6, "@ #### @@": 4}}
BY: {letters: ABCEHIKMOPTX, patterns: {"#### @@ [1-8]": 8, "@@ #### [1-8]": 2, "E### @@ [1-8]": 0.3}}
CH:
  patterns:
    "(AG|AI|AR|BE|BL|BS|FR|GE|GL|GR|JU|LU|NE|NW|OW|SG|SH|SO|SZ|TG|TI|UR|VD|VS|ZG|ZH) #{1,3} ###": 1
CY: {patterns: {"@@@ ###": 9, "@@ ###": 1}}
CZ:
  letters: A-FH-NPR-VX-Z
  patterns: {"#[ABCEHJKLMPSTUZ]# ####": 70, "#[ABST]@ ####": 22, "EL# ##@@": 2, "@@@ ## ##": 4}
DE:
  patterns: {"@ @@ #{2,4}": 25, "@@ @@ #{2,4}": 28, "@@@ @@ #{1,3}": 20, "@{1,3} @ #{2,4}": 17,
    "@{1,2} @{1,2} #{2,3}[EH]": 4, "@ @{1,2} ####[EH]": 1, "@@@ @ #{2,3}[EH]": 1,
    "@{1,3} @{1,2} #": 2, "@{1,3} 0[46]###": 1}
DK: {letters: A-HJ-PR-Z, patterns: {"@@ ## ###": 1}}
EE: {patterns: {"### @@@": 9, "## @@@": 0.5}}
ES:
  letters: BCDFGHJ-NPR-TV-Z
  patterns: {"#### @@@": 85, "[A-Z]{1,2} #### [A-Z]{2}": 11, "[A-Z]{1,2} #### [A-Z]": 3}
FI: {patterns: {"@@@ ###": 85, "@@@ #{1,2}": 8, "@@ #{2,3}": 5}}
FO: {patterns: {"@@ ###": 1}}
FR:
  letters: A-HJ-NP-TV-Z
  patterns: {"@@ ### @@": 80, "#{3,4} @@ ##": 11, "#{2,3} @@@ ##": 7, "## @@ ##": 1}
GB:
  letters: A-HJ-PR-Z
  patterns: {"@@[0-25-7]# @@@": 78, "@#{1,3} @@@": 12, "@@@ #{1,3}@": 3, "[A-Z]{3} #{3,4}": 3,
    "#{1,4} @{2,3}": 2, "@{1,2} #{1,4}": 1}
GE: {patterns: {"@@ ### @@": 8, "@@@ ###": 2}}
GG: {patterns: {"#{4,5}": 1}}
GI: {patterns: {"G #### @": 8, "G #####": 2}}
GR: {letters: ABEHIKMNOPTXYZ, patterns: {"@@@ ####": 9, "@@@ ###": 1}}
HR:
  letters: A-PR-VZ
  patterns: {"@@ ### @@": 45, "@@ #### @@": 25, "@@ #{3,4} @": 30}
HU: {patterns: {"@@@ ###": 8, "@@ @@ ###": 2}}
IE: {patterns: {"[0-29]# @{1,2} #{3,5}": 6, "[12]#[12] @{1,2} #{3,5}": 5, "[0-29]# D ######": 0.3}}
IM: {patterns: {"@MN ### @": 8, "MAN ### @": 1, "@MN ###": 1}}
IS: {patterns: {"@@ ###": 1, "@@ @##": 1}}
IT: {letters: A-HJ-NPR-TV-Z, patterns: {"@@ ###@@": 60, "@@ ### @@": 30, "@@ #####": 7}}
JE: {patterns: {"J #{4,6}": 1}}
KG: {patterns: {"0# ### @@@": 7, "@ #### @@": 3}}
KZ: {patterns: {"### @@@ [0-2]#": 75, "### @@ [0-2]#": 12, "@ ### @@@": 10, "@ ### @@": 3}}
LI: {patterns: {"FL #{3,5}": 1}}
LT: {patterns: {"@@@ ###": 9, "E@ ####": 0.4, "@@ ###": 0.6}}
LU: {patterns: {"@@ ####": 9, "#{4,5}": 1}}
LV: {patterns: {"@@ ####": 75, "@@ ###": 15, "@@ #{1,2}": 8}}
MC: {patterns: {"?###": 8, "###@": 2}}
MD: {patterns: {"@@@ ###": 7, "@{1,2} @@ ###": 3}}
ME: {patterns: {"@@ @@###": 9, "@@ @####": 1}}
MK: {patterns: {"@@ #### @@": 9, "@@ ### @@": 1}}
MT: {patterns: {"@@@ ###": 1}}
NL:
  letters: BDF-HJ-NPR-TV-XZ
  patterns: {"## @@ @@": 14, "@@ @@ ##": 8, "## @@@ #": 17, "# @@@ ##": 11, "@@ ### @": 17,
    "@ ### @@": 17, "@@@ ## @": 7, "[A-Z]{2} ## [A-Z]{2}": 3, "[A-Z]{2} ## ##": 3,
    "## ## [A-Z]{2}": 1, "## [A-Z]{2} ##": 1}
NO: {patterns: {"@@ #####": 9, "@@ ####": 1}}
PL:
  letters: A-PR-Z
  patterns: {"@@ #####": 22, "@@ ####@": 20, "@@ ###@@": 12, "@@ #@###": 4, "@@ #@@##": 2,
    "@@@ #####": 14, "@@@ ####@": 3, "@@@ ###@@": 2, "@@@ ??##": 13, "@@@ ##??": 6, "@@@ #@@#": 2}
PT: {patterns: {"## @@ ##": 5, "## ## @@": 2.5, "@@ ## @@": 2, "@@ ## ##": 0.5}}
RO:
  letters: A-PR-Z
  patterns: {"@@ ## @@@": 65, "B ### @@@": 18, "B ## @@@": 13, "@{1,2} 0#####": 3}
RS: {patterns: {"@@ #{3,4} @@": 1}}
RU:
  letters: ABCEHKMOPTXY
  patterns: {"@###@@ ##": 55, "@###@@ [1-79]##": 40, "@@ ### ##": 2, "@@ #### ##": 1, "#### @@ ##": 1}
SE: {letters: A-HJ-PR-UW-Z, patterns: {"@@@ ###": 8, "@@@ ##@": 2}}
SI:
  patterns:
    "(LJ|MB|CE|KP|KR|NM|MS|GO|KK|SG|PO) ?? ###": 6
    "(LJ|MB|CE|KP|KR|NM|MS|GO|KK|SG|PO) ## ?{2,3}": 3
    "(LJ|MB|CE|KP|KR|NM|MS|GO|KK|SG|PO) @{3,6}": 1
SK: {patterns: {"@@ ###@@": 1}}
SM: {patterns: {"@####": 1}}
TJ: {patterns: {"#### @@ 0#": 8, "### @@ 0#": 2}}
TR:
  letters: A-PR-VYZ
  patterns: {"[0-8]# @@ ####": 35, "[0-8]# @@@ ###": 25, "[0-8]# @@ ###": 20, "[0-8]# @@@ ##": 14,
    "[0-8]# @ ####": 6}
UA: {letters: ABCEHIKMOPTXYZ, patterns: {"@@ #### @@": 1}}
UZ: {patterns: {"## @ ### @@": 7, "## ### @@@": 3}}
VA: {patterns: {"SCV #####": 1, "CV #####": 1}}
XK: {patterns: {"0[1-7] ### @@": 1}}
