// doctest's runner, compiled once, and never by a GPU's compiler: its maps crash Debian's hipcc.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
