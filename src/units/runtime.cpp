// Written by tools/regenerate.sh.
#include "runtime/buffer.cpp"
#include "runtime/context.cpp"
