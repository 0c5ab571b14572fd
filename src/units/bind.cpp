// Written by tools/regenerate.sh.
#include "bind_common.cpp"
#include "bind_consensus.cpp"
#include "bind_design.cpp"
#include "bind_partitioned.cpp"
#include "bind_resistant.cpp"
#include "bind_trimmed.cpp"
#include "RcppExports.cpp"
