#include "consensus/region.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "linalg/matrix.h"

namespace trimreg {
namespace {

constexpr std::size_t kSample = 64;
constexpr double kSlackPerBlur = 3;
constexpr double kShareWorthCopying = 0.4;
constexpr double kLopsided = 8;
constexpr double kBinsPerSlack = 8;
constexpr double kLeastBins = 24;
constexpr double kMostBins = 4096;
constexpr double kBinsPerNeeded = 8;
constexpr double kMostParts = 32;

// What rounding can do to a level that is measured from an end of the window.
double window_blur(Window window) {
  return 0x1p-50 * (std::fabs(window.low) + std::fabs(window.high)) + 1e-290;
}

// How far the level of a point can be from that of its cell's centre.
double cell_blur(const Region& region) {
  const Point longest = region.box.longest();
  return region.undecided->layer->side * (0.5 + 0x1p-10) *
         std::accumulate(longest.begin(), longest.end(), 0.0);
}

Reach outer_reach(const Region& region, const Cloud& cloud) {
  Reach reach = reach_of(region.box, region.undecided->pivot, cloud.rule.span(region.box.longest()),
                         kBoundGrains, cloud.dimensions());
  reach.half += window_blur(region.window) + cell_blur(region);
  return reach;
}

// Bins finer than the slack, or than the gaps between points, would sharpen nothing.
// But a bin must hold far fewer points than are needed, or none could be ruled out.
BinPlan plan_bins(const Region& region, double enough) {
  const double length = std::max(region.window.length(), window_blur(region.window));
  const double needed = std::max(enough - region.undecided->inside, 1.0);
  const double most = std::clamp(
      static_cast<double>(region.points().size()) * std::max(0.25, kBinsPerNeeded / needed),
      kLeastBins, kMostBins);
  BinPlan plan;
  plan.bins = static_cast<std::size_t>(
      std::clamp(kBinsPerSlack * length / region.slack(), kLeastBins, most));
  plan.scale = static_cast<double>(plan.bins) / length;
  return plan;
}

// The weight of the undecided points that cover each bin.
std::vector<std::int32_t> cover(const Region& region, const Projection& projection, BinPlan plan,
                                const Kernels& kernels) {
  std::vector<std::int32_t> counts((plan.bins + 1) * kHistogramCopies);
  kernels.cover_bins(region.points().view(), projection, plan, counts.data());
  std::int64_t running = 0;
  for (std::size_t bin = 0; bin < plan.bins; ++bin) {
    for (std::size_t copy = 0; copy < kHistogramCopies; ++copy) {
      running += counts[bin * kHistogramCopies + copy];
    }
    counts[bin] = static_cast<std::int32_t>(running);
  }
  counts.resize(plan.bins);
  return counts;
}

// Levels are tightest when they are measured from the middle of the points that matter.
void move_pivot(Region& region, const Point& pivot) {
  const Point& old = region.undecided->pivot;
  double shift = 0;
  double widening = window_blur(region.window);
  for (std::size_t j = 0; j < region.points().dimensions(); ++j) {
    const double step = old[j] - pivot[j];
    shift += region.box.centre[j] * step;
    widening +=
        (region.box.radius[j] + 0x1p-48 * std::fabs(region.box.centre[j])) * std::fabs(step);
  }
  region.window = {region.window.low + shift - widening, region.window.high + shift + widening};
}

// A mean distance from the pivot, from a typical few of the band's points.
Point spread_of(const Band& band, const Band& typical, const Point& pivot) {
  Point spread{};
  for (std::size_t j = 0; j < band.dimensions(); ++j) {
    // The largest distance is left out of the mean, so that one far point does not steer splits.
    double sum = 0;
    double largest = 0;
    for (std::size_t i = 0; i < typical.size(); ++i) {
      const double distance = std::fabs(typical.column(j)[i] - pivot[j]);
      sum += std::min(distance, largest);
      largest = std::max(distance, largest);
    }
    if (sum == 0) {
      for (std::size_t i = 0; i < band.size(); ++i) {
        sum = std::max(sum, std::fabs(band.column(j)[i] - pivot[j]));
      }
    }
    spread[j] = sum / std::max(static_cast<double>(typical.size()) - 1, 1.0);
  }
  return spread;
}

bool is_lopsided(const Band& typical, const Point& pivot, const Point& spread) {
  for (std::size_t j = 0; j < typical.dimensions(); ++j) {
    const auto near =
        std::count_if(typical.column(j), typical.column(j) + typical.size(),
                      [&](double x) { return kLopsided * std::fabs(x - pivot[j]) < spread[j]; });
    if (2 * static_cast<std::size_t>(near) > typical.size()) {
      return true;
    }
  }
  return false;
}

// Completes `undecided` with its pivot, spread and sample, and gives it to the region.
void adopt(Region& region, Undecided undecided) {
  const Band& band = *undecided.points;
  const bool many = band.size() > kSample;
  const std::size_t count = std::clamp(band.size() / 32, kSample, 4 * kSample);
  Band thinned = many ? band.thinned(count) : Band();
  const Band drawn = band.size() > 0 && undecided.layer->finer ? band.drawn(count) : Band();
  const Band& typical = drawn.size() > 0 ? drawn : (many ? thinned : band);
  if (region.undecided) {
    undecided.pivot = region.undecided->pivot;
    // Moving it widens the window, past where the points inside are known to be so.
    if (undecided.inside == 0 && band.size() > 0) {
      undecided.pivot = median_point(typical, band.size() / 16 + 7);
      move_pivot(region, undecided.pivot);
    }
  }
  undecided.spread = spread_of(band, typical, undecided.pivot);
  undecided.lopsided = is_lopsided(typical, undecided.pivot, undecided.spread);
  if (undecided.layer->finer && band.size() > 0) {
    Band distances = typical.thinned(kSample);
    for (std::size_t j = 0; j < band.dimensions(); ++j) {
      std::for_each(distances.column(j), distances.column(j) + distances.size(),
                    [&](double& x) { x = std::fabs(x - undecided.pivot[j]); });
    }
    undecided.core = median_point(distances, kSample);
  }
  if (band.size() > 8 * kSample) {
    undecided.sample = std::move(thinned);
  }
  region.undecided = std::make_shared<const Undecided>(std::move(undecided));
  region.stalled = 0;
}

// The positions of the points that are undecided in a region, and the weight of those inside.
class Sieve {
 public:
  Sieve(const Region& region, const Cloud& cloud, const Kernels& kernels)
      : outer_(outer_reach(region, cloud)),
        chosen_(new std::uint32_t[region.points().size()]),
        kernels_(kernels) {
    const double margin = outer_.half - cloud.rule.span(region.box.longest()) / 2;
    const double half_window = region.window.length() / 2;
    plan_ = {region.window.centre(),
             cloud.rule.span(region.box.shortest()) / 2 - margin - half_window,
             outer_.half + half_window};
  }

  void run(const Band& band) {
    sieved_ = kernels_.sieve_points(band.view(), outer_.projection, plan_, chosen_.get());
  }

  [[nodiscard]] const std::uint32_t* chosen() const { return chosen_.get(); }
  [[nodiscard]] std::size_t size() const { return sieved_.undecided; }
  [[nodiscard]] double inside() const { return sieved_.inside_weight; }

  // Their positions in the layer.
  [[nodiscard]] PointList cells(const Undecided& undecided) const {
    PointList cells(chosen(), chosen() + size());
    if (!undecided.cells.empty()) {
      for (std::uint32_t& cell : cells) {
        cell = undecided.cells[cell];
      }
    }
    return cells;
  }

 private:
  Reach outer_;
  SievePlan plan_;
  Sieved sieved_;
  std::unique_ptr<std::uint32_t[]> chosen_;  // NOLINT(modernize-avoid-c-arrays): it is not zeroed
  const Kernels& kernels_;
};

bool worth_copying(std::size_t size, const Band& source) {
  return static_cast<double>(size) <= kShareWorthCopying * static_cast<double>(source.size());
}

// Far points that no longer matter would go on steering the splits, however few they are.
bool sheds_far_points(const Sieve& sieve, const Band& band, const Undecided& undecided) {
  for (std::size_t j = 0; undecided.lopsided && j < band.dimensions(); ++j) {
    const auto distance = [&](double x) { return std::fabs(x - undecided.pivot[j]); };
    const double* x = band.column(j);
    const double all = std::accumulate(x, x + band.size(), 0.0,
                                       [&](double sum, double at) { return sum + distance(at); });
    const double kept =
        std::accumulate(sieve.chosen(), sieve.chosen() + sieve.size(), 0.0,
                        [&](double sum, std::uint32_t i) { return sum + distance(x[i]); });
    if (kLopsided / 2 * kept < all) {
      return true;
    }
  }
  return false;
}

}  // namespace

Region whole_region(const Cloud& cloud, std::size_t axis, const Cells& layer) {
  Region region;
  region.bound = -cloud.weight;
  region.box = Box::whole(axis, cloud.dimensions());
  adopt(region, {&layer, layer.centres, {}, 0, cloud.median});
  double reach = cloud.rule.span(region.box.longest());
  for (std::size_t j = 0; j < cloud.dimensions(); ++j) {
    reach += std::max(cloud.high[j] - cloud.median[j], cloud.median[j] - cloud.low[j]);
  }
  // Uneven ends keep the edges of bins off the round numbers where grids have their ties.
  region.window = {-reach * 1.0141421356237, reach * 1.0173205080757};
  return region;
}

void narrow(Region& region, const Cloud& cloud, const Kernels& kernels) {
  const Undecided& undecided = *region.undecided;
  Sieve sieve(region, cloud, kernels);
  for (const Band* band : {&undecided.sample, undecided.points.get()}) {
    sieve.run(*band);
    if (!worth_copying(sieve.size(), *band) && !sheds_far_points(sieve, *band, undecided)) {
      ++region.stalled;
      return;
    }
  }
  adopt(
      region,
      {undecided.layer, std::make_shared<const Band>(region.points(), sieve.chosen(), sieve.size()),
       region.coarse() ? sieve.cells(undecided) : PointList(), undecided.inside + sieve.inside()});
}

bool too_coarse(const Region& region) {
  return dot(region.box.radius, region.undecided->core) < kSlackPerBlur * cell_blur(region);
}

void refine(Region& region, const Cloud& cloud, const Kernels& kernels) {
  const Undecided& undecided = *region.undecided;
  const Cells& finer = *undecided.layer->finer;
  Sieve sieve(region, cloud, kernels);
  sieve.run(region.points());
  const PointList cells = sieve.cells(undecided);
  const PointList& starts = undecided.layer->starts;
  std::size_t size = 0;
  for (const std::uint32_t cell : cells) {
    size += starts[cell + 1] - starts[cell];
  }
  if (!worth_copying(size, *finer.centres)) {
    adopt(region, {&finer, finer.centres});
    return;
  }
  PointList parts(size);
  auto next = parts.begin();
  for (const std::uint32_t cell : cells) {
    const auto begin = std::exchange(next, next + (starts[cell + 1] - starts[cell]));
    std::iota(begin, next, starts[cell]);
  }
  auto points = std::make_shared<const Band>(*finer.centres, parts.data(), size);
  adopt(region, {&finer, std::move(points), finer.finer ? std::move(parts) : PointList(),
                 undecided.inside + sieve.inside()});
}

double keep_promising(const Region& region, double enough, const Cloud& cloud,
                      const Kernels& kernels, std::vector<Region>& parts) {
  const Reach reach = outer_reach(region, cloud);
  const double low = region.window.low;
  BinPlan plan = plan_bins(region, enough);
  plan.start = (-reach.half - low) * plan.scale;
  plan.end = (reach.half - low) * plan.scale + 1;
  // A shadowed point hands over where the one above it begins, and rounding must leave no gap.
  const double seam = 4 * kBoundGrains * grain_factor(cloud.dimensions()) * cloud.length(kInfinity);
  plan.flagged_end = (reach.half + seam - low) * plan.scale;
  plan.use_flags = true;
  const std::vector<std::int32_t> counts = cover(region, reach.projection, plan, kernels);

  // Stretches that lie close would keep much the same points, so they stay together.
  const double least_gap =
      std::max(2 * region.slack() * plan.scale, static_cast<double>(plan.bins) / kMostParts);
  const double blur = window_blur(region.window);
  const std::size_t first_part = parts.size();
  double rest = 0;
  std::size_t last = 0;
  for (std::size_t bin = 0; bin < plan.bins; ++bin) {
    const double most = std::min(region.undecided->inside + counts[bin], -region.bound);
    if (most <= enough) {
      rest = std::max(rest, most);
      continue;
    }
    if (parts.size() == first_part || static_cast<double>(bin - last) > least_gap) {
      parts.push_back(region);
      parts.back().bound = 0;
      parts.back().window.low = std::max(low, low + static_cast<double>(bin) / plan.scale - blur);
    }
    Region& part = parts.back();
    part.bound = std::min(part.bound, -most);
    part.window.high =
        std::min(region.window.high, low + static_cast<double>(bin + 1) / plan.scale + blur);
    last = bin;
  }
  return rest;
}

Slab central_slab(const Region& region, const SlabRule& rule, const Kernels& kernels) {
  Slab slab{0,
            region.box.centre,
            region.undecided->pivot,
            0,
            rule.span(region.box.centre),
            kInsideGrains};
  const Reach reach = reach_of({0, slab.normal, {}}, slab.pivot, slab.span, slab.grains,
                               region.points().dimensions());
  const double half = reach.half - window_blur(region.window) - cell_blur(region);
  // A point counts in the bins whose middles it covers.
  BinPlan plan = plan_bins(region, kInfinity);
  plan.start = (-half - region.window.low) * plan.scale + 0.5;
  plan.end = (half - region.window.low) * plan.scale + 0.5;
  const std::vector<std::int32_t> counts = cover(region, reach.projection, plan, kernels);
  const auto best = std::max_element(counts.begin(), counts.end());
  slab.cost = -(region.undecided->inside + *best);
  slab.level = region.window.low + (static_cast<double>(best - counts.begin()) + 0.5) / plan.scale;
  return slab;
}

}  // namespace trimreg
