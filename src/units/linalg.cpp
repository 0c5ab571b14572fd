// Written by tools/regenerate.sh.
#include "linalg/decompositions.cpp"
