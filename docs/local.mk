dist_man_MANS = docs/libtsdl.3 docs/tsdl.1
EXTRA_DIST += docs/development.md docs/limits.md
