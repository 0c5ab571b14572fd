#include "consensus/search.h"

#include <algorithm>
#include <string>

#include "consensus/lattice.h"
#include "consensus/levelling.h"
#include "consensus/region.h"
#include "consensus/repeats.h"

namespace trimreg {
namespace {

constexpr std::size_t kFewPoints = 24;  // so few can be paired off at every step
constexpr double kSolidShare = 0.5;
constexpr double kMostVertexTrials = 20;

// Dives are as deep for a large cloud as for a small one, which keeps its copies few and warm.
double work_unit(const Cloud& cloud) {
  constexpr double kLargeCloud = 5e4;
  return std::max(1.0, static_cast<double>(cloud.points->size()) / kLargeCloud);
}

class SlabSpace {
 public:
  using Node = Region;
  using Incumbent = Slab;

  SlabSpace(const Cloud& cloud, Leeway leeway, Engine& engine)
      : cloud_(cloud), leeway_(leeway), wide_rule_(cloud.rule), engine_(engine) {
    wide_rule_.width += leeway.extra_width;
  }

  [[nodiscard]] double cutoff(const Slab& best) const { return -enough(best); }

  double expand(Region region, Slab& best, std::vector<Region>& stack) const {
    const Kernels& kernels = engine_.kernels();
    double work = pass_work(region);
    if (!needs_refining(region)) {
      narrow(region, cloud_, kernels);
    }
    while (needs_refining(region)) {
      refine(region, cloud_, kernels);
    }
    work += pass_work(region);
    if (-region.bound - region.shortfall > best.count()) {
      const Slab slab = central_slab(region, wide_rule_, kernels);
      best = slab.cost < best.cost ? slab : best;
      region.shortfall = slab.cost - region.bound;
    }
    region.shortfall *= shortfall_decay_;

    const std::optional<std::size_t> slope = slope_to_split(region);
    const std::size_t first_part = stack.size();
    double rest = 0;
    if (-region.bound <= enough(best) || (!region.coarse() && settle(region, !slope, best))) {
      rest = std::min(-region.bound, enough(best));
    } else {
      region.box.radius[*slope] /= 2;
      const double centre = region.box.centre[*slope];
      for (const double side : {-1.0, 1.0}) {
        region.box.centre[*slope] = centre + side * region.box.radius[*slope];
        rest = std::max(rest, keep_promising(region, enough(best), cloud_, kernels, stack));
        work += pass_work(region);
      }
    }
    // What was set aside within the leeway still counts towards the bound that is reported.
    if (rest > best.count()) {
      stack.emplace_back().bound = -rest;
    }
    std::stable_sort(stack.begin() + static_cast<std::ptrdiff_t>(first_part), stack.end(),
                     [](const Region& a, const Region& b) { return a.bound > b.bound; });
    return work / work_unit(cloud_);
  }

  [[nodiscard]] Progress progress(const Slab& best, double lower_bound) const {
    const auto whole = [](double count) { return std::to_string(std::llround(count)); };
    return {whole(best.count()) + " points, of at most " + whole(-lower_bound),
            std::min(enough(best) / -lower_bound, 1.0)};
  }

 private:
  // A region that can hold no more than this is of no further interest.
  [[nodiscard]] double enough(const Slab& best) const {
    const double count = best.count();
    return std::max(count, std::floor(count / (1 - leeway_.count_share) * (1 - 0x1p-50)));
  }

  static double pass_work(const Region& region) {
    constexpr double kOverhead = 2000;
    return kOverhead +
           2.0 * static_cast<double>(region.points().size() * region.points().dimensions());
  }

  [[nodiscard]] bool needs_refining(const Region& region) const {
    return region.coarse() && (too_coarse(region) || !slope_to_split(region));
  }

  // The slope that moves the points most, unless all are down to rounding.
  [[nodiscard]] std::optional<std::size_t> slope_to_split(const Region& region) const {
    const Box& box = region.box;
    const bool tilt_widens = cloud_.rule.distance == Distance::kOrthogonal;
    double rounding = cloud_.rule.width;
    for (std::size_t j = 0; j < cloud_.dimensions(); ++j) {
      rounding += std::fabs(box.centre[j] * region.undecided->pivot[j]);
    }
    std::optional<std::size_t> slope;
    double most = 0;
    for (std::size_t j = 0; j < cloud_.dimensions(); ++j) {
      const double radius = box.radius[j];
      const double extent = cloud_.high[j] - cloud_.low[j] + (tilt_widens ? cloud_.rule.width : 0);
      double movement =
          radius * (region.undecided->spread[j] + (tilt_widens ? cloud_.rule.width / 2 : 0));
      // A box that reaches both ends of a slope has two vertices, even if no point moves.
      if (cloud_.lattice && radius == 1) {
        movement = std::max(movement, 0.01);
      } else if (radius <= 0x1p-52 * std::fabs(box.centre[j]) ||
                 radius * extent <= finest_ * rounding) {
        continue;
      }
      if (movement > most) {
        most = movement;
        slope = j;
      }
    }
    return slope;
  }

  // Finishes a region without splitting it, if that is cheap or if it `must`.
  bool settle(Region& region, bool must, Slab& best) const {
    const Band& band = region.points();
    if (!must && band.size() > kFewPoints) {
      if (region.stalled < static_cast<int>(cloud_.dimensions())) {
        return false;
      }
      region.stalled = 0;
      for (std::size_t size = 2 * kFewPoints; size < band.size(); size *= 8) {
        if (!could_settle(band.thinned(size), region)) {
          return false;
        }
      }
    }
    const Point& pivot = region.undecided->pivot;
    Crossings crossings = find_crossings(band, region.box, pivot, kFewPoints);
    if (!cloud_.lattice) {
      const std::optional<Point> normal = levelling_normal(band, region.box, pivot, crossings);
      if (normal || must) {
        try_normal(normal.value_or(region.box.centre), region, cloud_, best);
      }
      return normal || must;
    }
    auto vertices = find_vertices(band, region.box, crossings, kMostVertexTrials, engine_);
    if (!vertices && must) {
      crossings = find_crossings(band, region.box, pivot, band.size());
      vertices = find_vertices(band, region.box, crossings, kInfinity, engine_);
    }
    if (!vertices) {
      return false;
    }
    for (const Vertex& vertex : *vertices) {
      try_vertex(vertex, region, cloud_, best);
    }
    return true;
  }

  // A trial on a sample, which spares most sorts of all the points.
  [[nodiscard]] bool could_settle(const Band& sample, const Region& region) const {
    const Point& pivot = region.undecided->pivot;
    const Crossings crossings = find_crossings(sample, region.box, pivot, kFewPoints);
    return cloud_.lattice ? find_vertices(sample, region.box, crossings, kMostVertexTrials, engine_)
                                .has_value()
                          : levelling_normal(sample, region.box, pivot, crossings).has_value();
  }

  const Cloud& cloud_;
  Leeway leeway_;
  SlabRule wide_rule_;
  Engine& engine_;
  // Unless ties count, a box may stop within the stated tolerance, as a share of a point's terms.
  double finest_ = cloud_.lattice || cloud_.face_grains > 0
                       ? 0x1p-53
                       : 32 * grain_factor(cloud_.dimensions()) /
                             static_cast<double>(cloud_.dimensions() - 1);
  // A split of every slope halves the gap. The guess must fall faster.
  double shortfall_decay_ = 0.8 * std::exp2(-1 / static_cast<double>(cloud_.dimensions() - 1));
};

// The layer that each axis starts from. Cells know nothing of shadows, so solid shapes do without.
std::vector<std::shared_ptr<const Cells>> top_layers(const Cloud& cloud, Context& context) {
  const SlabRule& rule = cloud.rule;
  std::vector<std::shared_ptr<const Cells>> layers(cloud.dimensions());
  if (cloud.lattice && rule.distance == Distance::kAxis && !rule.closed &&
      rule.width == std::floor(rule.width)) {
    context.for_each(
        layers.size(), 30.0 * static_cast<double>(cloud.points->size()), [&](std::size_t axis) {
          Band band = shadowed_copy(*cloud.points, axis, rule.width, context);
          const double* weights = band.signed_weights();
          const auto shadowed =
              std::count_if(weights, weights + band.size(), [](double w) { return w < 0; });
          if (static_cast<double>(shadowed) > kSolidShare * static_cast<double>(band.size())) {
            layers[axis] = bare_points(std::make_shared<const Band>(std::move(band)));
          }
        });
  }
  if (std::find(layers.begin(), layers.end(), nullptr) != layers.end()) {
    std::replace(layers.begin(), layers.end(), {}, stack_cells(cloud, context));
  }
  return layers;
}

}  // namespace

Proof<Slab> search_slabs(const Cloud& cloud, Leeway leeway, const Slab& first, double most_work,
                         Engine& engine) {
  const auto layers = top_layers(cloud, engine);
  std::vector<Region> roots;
  for (std::size_t axis = 0; axis < layers.size(); ++axis) {
    roots.push_back(whole_region(cloud, axis, *layers[axis]));
  }
  const SlabSpace space(cloud, leeway, engine);
  return BranchAndBound<SlabSpace>(space, std::move(roots), first, engine)
      .run(most_work / work_unit(cloud));
}

}  // namespace trimreg
