# These countries are never named. Their patterns settle their text, and keep other regions off it.
BR: {patterns: {"@@@ ####": 6, "@@@#@##": 4}}
VN: {letters: A-HK-NPR-VX-Z, patterns: {"## @? #####": 6, "## @? ####": 3, "##@ #####": 1}}
