// Written by tools/regenerate.sh.
#include "fit/certify.cpp"
#include "fit/ties.cpp"
#include "fit/trimmed_fit.cpp"
