// Written by tools/regenerate.sh.
#include "fit/cancelled.cpp"
#include "fit/certify.cpp"
#include "fit/coarse.cpp"
#include "fit/level_ties.cpp"
#include "fit/ties.cpp"
#include "fit/trimmed_fit.cpp"
