#ifndef TRIMREG_RESISTANT_MEDIAN_BALL_H
#define TRIMREG_RESISTANT_MEDIAN_BALL_H

#include <optional>

#include "resistant/part_fits.h"

namespace trimreg {

// Olive's median ball algorithm: least squares on balls of several sizes around rows drawn at
// random. Gives the fit with the least median squared residual, if that is below `to_beat`.
std::optional<Vector> best_ball_fit(const Problem& problem, const PartFits& parts, double to_beat,
                                    Random random, Engine& engine);

}  // namespace trimreg

#endif
