#!/usr/bin/env bash
# Collect open fonts that resemble plate lettering into a folder. Needs Debian's apt-get, and npm.
set -euo pipefail
out=$(realpath -m "${1:?usage: export/fetch_fonts.sh FOLDER}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$out"
cd "$work"

apt-get download fonts-roadgeek fonts-opendin fonts-routed-gothic fonts-bebas-neue fonts-osifont \
  fonts-liberation fonts-roboto-unhinted
for package in *.deb; do dpkg-deb --extract "$package" debian; done
npm install --silent --prefix npm \
  @fontsource/{barlow-condensed,oswald,overpass,saira-extra-condensed,share-tech-mono,teko}

for pattern in 'RG2014[BCDE].ttf' OSP-DIN.ttf routed-gothic{,-narrow}.ttf osifont.ttf \
  'BebasNeue-'{Regular,Bold}.otf 'LiberationSans'{,Narrow}-Bold.ttf LiberationSansNarrow-Regular.ttf \
  LiberationSerif-Bold.ttf 'RobotoCondensed-'{Regular,Bold}.ttf '*-latin-[46]00-normal.woff' \
  'barlow*-latin-500-normal.woff'; do
  find . -type f -name "$pattern" -exec cp {} "$out" \;
done
