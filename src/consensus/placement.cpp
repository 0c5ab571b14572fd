#include "consensus/placement.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "consensus/first_slab.h"

namespace trimreg {
namespace {

constexpr double kSafeGrains = 1.5;

class Members {
 public:
  Members(const Slab& slab, const Cloud& cloud, const Kernels& kernels)
      : cloud_(cloud), list_(members_of(slab, *cloud.points, kernels)) {}

  [[nodiscard]] const PointList& list() const { return list_; }

  // Calls visit(terms, exact) for each point, with the products of its coordinates and the normal.
  template <class Visit>
  void for_each_product(const Point& normal, Visit visit) const {
    Vector terms(cloud_.dimensions());
    for (const std::uint32_t i : list_) {
      bool exact = true;
      for (std::size_t j = 0; j < terms.size(); ++j) {
        const double x = cloud_.original->column(j)[i];
        terms[j] = normal[j] * x;
        exact = exact && std::fma(normal[j], x, -terms[j]) == 0;
      }
      visit(terms, exact);
    }
  }

  // The range of normal . x, with each point widened by so many grains.
  [[nodiscard]] Window levels(const Point& normal, double grains) const {
    const double margin = grains * grain_factor(cloud_.dimensions());
    Window range{kInfinity, -kInfinity};
    for_each_product(normal, [&](const Vector& terms, bool /*exact*/) {
      double level = 0;
      double blur = 0;
      for (const double term : terms) {
        level += term;
        blur += margin * std::fabs(term);
      }
      range = {std::min(range.low, level - blur), std::max(range.high, level + blur)};
    });
    // The intercept is a term of every sum.
    const double blur =
        margin * std::min(std::fabs(range.low), std::fabs(range.high)) + margin * range.length();
    return {range.low - blur, range.high + blur};
  }

  // Whether every point is in the slab, summed forwards, backwards and in extended precision.
  [[nodiscard]] bool held_by(const Point& normal, double intercept, const SlabRule& rule) const {
    bool held = true;
    for_each_product(normal, [&](const Vector& terms, bool exact) {
      // A BLAS that fuses each product with its sum rounds an inexact one differently.
      double doubt = 0;
      for (const double term : terms) {
        doubt += exact ? 0 : grain_factor(terms.size()) * std::fabs(term);
      }
      const auto extended = static_cast<double>(std::accumulate(terms.begin(), terms.end(), 0.0L));
      for (const double sum :
           {std::accumulate(terms.begin(), terms.end(), 0.0) + intercept,
            std::accumulate(terms.begin(), terms.end(), intercept),
            std::accumulate(terms.rbegin(), terms.rend(), intercept), extended + intercept}) {
        held = held && sum >= doubt &&
               (rule.closed ? sum + doubt <= rule.width : sum + doubt < rule.width);
      }
    });
    return held;
  }

 private:
  const Cloud& cloud_;
  PointList list_;
};

// Of length 1, with its largest coefficient positive.
Point normalised(const Point& normal, const SlabRule& rule) {
  Point unit = with_unit_axis(normal);
  const double norm = rule.norm(unit);
  for (double& coefficient : unit) {
    coefficient /= norm;
  }
  return unit;
}

UserSlab user_slab(const Point& normal, double intercept, double width, std::size_t dimensions) {
  UserSlab slab{Vector(normal.begin(), normal.begin() + static_cast<std::ptrdiff_t>(dimensions)),
                width};
  slab.coefficients.push_back(intercept);
  for (double& coefficient : slab.coefficients) {
    coefficient += 0.0;  // no -0
  }
  return slab;
}

}  // namespace

Placement place(const Slab& slab, const Cloud& cloud, SlabRule rule, double widest,
                const Kernels& kernels) {
  const Members members(slab, cloud, kernels);
  const std::size_t dimensions = cloud.dimensions();
  Point normal = normalised(slab.normal, rule);
  Window range = members.levels(normal, kSafeGrains);

  // Many normals may hold the same points. Least squares often gives a truer one.
  if (const std::optional<Slab> fitted = refitted(slab, members.list(), cloud)) {
    const Point fitted_normal = normalised(fitted->normal, rule);
    const Window fitted_range = members.levels(fitted_normal, kSafeGrains);
    if (fitted_range.length() < std::min(range.length(), widest)) {
      normal = fitted_normal;
      range = fitted_range;
    }
  }

  for (const double width : {rule.width, widest}) {
    if (range.length() < width) {
      const double intercept = (width - range.length()) / 2 - range.low;
      return {user_slab(normal, intercept, width, dimensions), std::nullopt};
    }
  }
  Placement placement;
  placement.safe =
      user_slab(normal, -range.low, std::nextafter(range.length(), kInfinity), dimensions);
  rule.width = widest;
  if (const double intercept = -members.levels(normal, 0).low;
      members.held_by(normal, intercept, rule)) {
    placement.snug = user_slab(normal, intercept, widest, dimensions);
  }
  return placement;
}

}  // namespace trimreg
