#ifndef TRIMREG_PARTITIONED_SLICE_H
#define TRIMREG_PARTITIONED_SLICE_H

#include <algorithm>
#include <optional>

#include "trimmed/reweight.h"

namespace trimreg {

// Sizes of residual from `below` under a limit to `above` over it.
struct SizeWindow {
  double limit = 0;
  double below = 0;
  double above = 0;

  [[nodiscard]] double low() const { return limit - below; }
  [[nodiscard]] double high() const { return limit + above; }
  [[nodiscard]] double width() const { return std::min(below, limit) + above; }
};

// What a round asks of every partition.
struct SliceRequest {
  Vector coef;
  SizeWindow window;
  // For leverages: F of a fit on rows of this weight. A row of high leverage moves further in a
  // step, so it gets a wider window.
  Matrix inverse_factor;
  double weight = 0;
  std::optional<KeepRule> rule;  // gives each row limits of its own, in place of the window's
  double rate = kInfinity;       // the chance that a row in the window is sent, per unit of weight
  double most_rows = 0;          // a partition lowers the rate to stay near this
  std::uint64_t seed = 0;
};

// The rows in the window, with their residuals as the response, and a summary of those under it.
// A band that is too large is `thinned` to a weighted sample. The summary then takes up the
// difference, so that it and the band's rows up to the limit still add up exactly.
struct Slice {
  Table band;
  Vector inner;  // cross-products
  double inner_weight = 0;
  bool thinned = false;
};

// One partition's answer. `index` picks its random stream.
Slice cut_slice(TableView table, const SliceRequest& request, std::size_t index, Engine& engine);

Slice merge_slices(const std::vector<Slice>& slices);

Buffer leverages_of(TableView table, const Matrix& inverse_factor, Engine& engine);

}  // namespace trimreg

#endif
