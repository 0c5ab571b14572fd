// Written by tools/regenerate.sh.
#include "fast/location.cpp"
#include "fast/nearby.cpp"
#include "fast/pool.cpp"
#include "fast/repeats.cpp"
#include "fast/reseat.cpp"
#include "fast/sample.cpp"
#include "fast/search.cpp"
