// Written by tools/regenerate.sh.
#include "partitioned/descend.cpp"
#include "partitioned/partitioned_fit.cpp"
#include "partitioned/rare_rows.cpp"
#include "partitioned/reweight_rounds.cpp"
#include "partitioned/rounds.cpp"
#include "partitioned/slice.cpp"
