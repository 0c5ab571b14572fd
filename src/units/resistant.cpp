// Written by tools/regenerate.sh.
#include "resistant/influence.cpp"
#include "resistant/median_ball.cpp"
#include "resistant/medians.cpp"
#include "resistant/part_fits.cpp"
#include "resistant/regression.cpp"
#include "resistant/scatter.cpp"
