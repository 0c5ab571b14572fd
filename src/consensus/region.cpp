#include "consensus/region.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "linalg/matrix.h"

namespace trimreg {
namespace {

constexpr std::size_t kSample = 64;
constexpr double kShareWorthCopying = 0.7;
constexpr double kBinsPerSlack = 8;
constexpr double kLeastBins = 24;
constexpr double kMostBins = 4096;
constexpr double kBinsPerNeeded = 8;
constexpr double kMostParts = 32;

// What rounding can do to a level that is measured from an end of the window.
double window_blur(Window window) {
  return 0x1p-50 * (std::fabs(window.low) + std::fabs(window.high)) + 1e-290;
}

Reach outer_reach(const Region& region, const Cloud& cloud) {
  Reach reach = reach_of(region.box, region.undecided->pivot, cloud.rule.span(region.box.longest()),
                         kBoundGrains, cloud.dimensions());
  reach.half += window_blur(region.window);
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

}  // namespace

std::shared_ptr<const Undecided> make_undecided(std::shared_ptr<const Band> points,
                                                const Point& pivot, double inside) {
  Undecided undecided{std::move(points), {}, pivot, {}, inside};
  const Band& band = *undecided.points;
  if (band.size() > 8 * kSample) {
    undecided.sample = band.thinned(kSample);
  }
  const Band& sample = undecided.sample.size() > 0 ? undecided.sample : band;
  const std::size_t step = sample.size() / (kSample + 1) + 1;
  for (std::size_t j = 0; j < band.dimensions(); ++j) {
    // The largest distance is left out of the mean, so that one far point does not steer splits.
    double sum = 0;
    double largest = 0;
    double count = 0;
    for (std::size_t i = 0; i < sample.size(); i += step) {
      const double distance = std::fabs(sample.column(j)[i] - pivot[j]);
      sum += std::min(distance, largest);
      largest = std::max(distance, largest);
      ++count;
    }
    if (sum == 0) {
      for (std::size_t i = 0; i < band.size(); ++i) {
        largest = std::max(largest, std::fabs(band.column(j)[i] - pivot[j]));
      }
      sum = largest;
    }
    undecided.spread[j] = sum / std::max(count - 1, 1.0);
  }
  return std::make_shared<const Undecided>(std::move(undecided));
}

Region whole_region(const Cloud& cloud, std::size_t axis, std::shared_ptr<const Band> points) {
  Region region;
  region.bound = -cloud.weight;
  region.box = Box::whole(axis, cloud.dimensions());
  region.undecided = make_undecided(std::move(points), cloud.median, 0);
  double reach = cloud.rule.span(region.box.longest());
  for (std::size_t j = 0; j < cloud.dimensions(); ++j) {
    reach += std::max(cloud.high[j] - cloud.median[j], cloud.median[j] - cloud.low[j]);
  }
  // Uneven ends keep the edges of bins off the round numbers where grids have their ties.
  region.window = {-reach * 1.0141421356237, reach * 1.0173205080757};
  return region;
}

void narrow(Region& region, const Cloud& cloud, const Kernels& kernels) {
  const Band& band = region.points();
  const Reach outer = outer_reach(region, cloud);
  const double longest = cloud.rule.span(region.box.longest());
  const double shortest = cloud.rule.span(region.box.shortest());
  const double margin = outer.half - longest / 2;
  const double half_window = region.window.length() / 2;
  const SievePlan plan{region.window.centre(), shortest / 2 - margin - half_window,
                       outer.half + half_window};
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would be zeroed first
  const std::unique_ptr<std::uint32_t[]> chosen(new std::uint32_t[band.size()]);
  Sieved sieved;
  const auto shrinks = [&](const Band& points) {
    sieved = kernels.sieve_points(points.view(), outer.projection, plan, chosen.get());
    return static_cast<double>(sieved.undecided) <=
           kShareWorthCopying * static_cast<double>(points.size());
  };
  if (!shrinks(region.undecided->sample) || !shrinks(band)) {
    ++region.stalled;
    return;
  }
  auto points = std::make_shared<const Band>(band, chosen.get(), sieved.undecided);
  const double inside = region.undecided->inside + sieved.inside_weight;
  Point pivot = region.undecided->pivot;
  // Moving it widens the window, past where the points inside are known to be so.
  if (inside == 0 && points->size() > 0) {
    pivot = median_point(*points, std::min<std::size_t>(points->size() / 16 + 7, 255));
    move_pivot(region, pivot);
  }
  region.undecided = make_undecided(std::move(points), pivot, inside);
  region.stalled = 0;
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
  const double half = reach.half - window_blur(region.window);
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
