#ifndef TRIMREG_KERNELS_LOOPS_SLABS_H
#define TRIMREG_KERNELS_LOOPS_SLABS_H

// Passes over points, for a whole box of slabs at once.

#include "kernels/loops/vec.h"

namespace trimreg::TRIMREG_LOOPS {

using Indices = std::int32_t __attribute__((vector_size(kWidth * sizeof(std::int32_t))));

struct Projected {
  Vec level;
  Vec radius;
  Vec weight;
};

// `Dimensions` is 0 where it is known only at run time.
template <std::size_t Dimensions>
inline Projected project(const PointsView& points, const Projection& projection, std::size_t at) {
  const std::size_t dimensions = Dimensions == 0 ? points.dimensions : Dimensions;
  Projected out{Vec{}, Vec{}, load(points.data + dimensions * points.stride + at)};
  TRIMREG_UNROLL
  for (std::size_t j = 0; j < dimensions; ++j) {
    const Vec centred = load(points.data + j * points.stride + at) - projection.pivot[j];
    out.level += centred * projection.normal[j];
    out.radius += magnitude(centred) * projection.sway[j];
  }
  return out;
}

inline void store_indices(Vec values, std::int32_t* out) {
  const Indices indices = __builtin_convertvector(values, Indices);
  std::memcpy(out, &indices, sizeof indices);
}

template <std::size_t Dimensions>
inline void cover_bins_in(PointsView points, const Projection& projection, BinPlan plan,
                          std::int32_t* steps) {
  constexpr std::size_t kChunk = 128;
  const Vec last_bin = splat(static_cast<double>(plan.bins));
  const Vec flagged_below = splat(plan.use_flags ? 0 : -kInfinity);
  std::int32_t first[kChunk];
  std::int32_t end[kChunk];
  std::int32_t weight[kChunk];
  const std::size_t size = (points.size + kPointBlock - 1) / kPointBlock * kPointBlock;
  for (std::size_t begin = 0; begin < size; begin += kChunk) {
    const std::size_t count = std::min(kChunk, size - begin);
    for (std::size_t i = 0; i < count; i += kWidth) {
      const Projected p = project<Dimensions>(points, projection, begin + i);
      const Vec low = (p.level - p.radius) * plan.scale;
      const Vec high = p.weight < flagged_below ? low + plan.flagged_end
                                                : (p.level + p.radius) * plan.scale + plan.end;
      const Vec from = smaller(larger(low + plan.start, Vec{}), last_bin);
      store_indices(from, first + i);
      store_indices(smaller(larger(high, from), last_bin), end + i);
      store_indices(magnitude(p.weight), weight + i);
    }
    for (std::size_t i = 0; i < count; i += kHistogramCopies) {
      TRIMREG_UNROLL
      for (std::size_t copy = 0; copy < kHistogramCopies; ++copy) {
        steps[static_cast<std::size_t>(first[i + copy]) * kHistogramCopies + copy] +=
            weight[i + copy];
        steps[static_cast<std::size_t>(end[i + copy]) * kHistogramCopies + copy] -=
            weight[i + copy];
      }
    }
  }
}

template <std::size_t Dimensions>
inline Sieved sieve_points_in(PointsView points, const Projection& projection, SievePlan plan,
                              std::uint32_t* undecided) {
  constexpr std::size_t kWord = 56;  // hits are gathered as bits, so misses cost no branch
  Vec inside_weight{};
  std::size_t found = 0;
  for (std::size_t begin = 0; begin < points.size; begin += kWord) {
    const std::size_t end = std::min(begin + kWord, points.size);
    Mask hits{};
    for (std::size_t i = begin; i < end; i += kWidth) {
      const Projected p = project<Dimensions>(points, projection, i);
      const Vec distance = magnitude(p.level - plan.centre);
      const Vec weight = magnitude(p.weight);
      const Vec inside = distance + p.radius < plan.inner ? weight : Vec{};
      inside_weight += inside;
      const Vec open = distance - p.radius <= plan.outer ? weight : Vec{};
      hits |= open > inside ? lane_bits() << static_cast<std::int64_t>(i - begin) : Mask{};
    }
    for (auto word = static_cast<std::uint64_t>(lane_sum(hits)); word != 0; word &= word - 1) {
      undecided[found++] = static_cast<std::uint32_t>(begin) + __builtin_ctzll(word);
    }
  }
  return {found, lane_sum(inside_weight)};
}

inline void cover_bins(PointsView points, const Projection& projection, BinPlan plan,
                       std::int32_t* steps) {
  const auto loop = points.dimensions == 2   ? cover_bins_in<2>
                    : points.dimensions == 3 ? cover_bins_in<3>
                                             : cover_bins_in<0>;
  loop(points, projection, plan, steps);
}

inline Sieved sieve_points(PointsView points, const Projection& projection, SievePlan plan,
                           std::uint32_t* undecided) {
  const auto loop = points.dimensions == 2   ? sieve_points_in<2>
                    : points.dimensions == 3 ? sieve_points_in<3>
                                             : sieve_points_in<0>;
  return loop(points, projection, plan, undecided);
}

using Counts = std::int32_t __attribute__((vector_size(sizeof(Vec))));
constexpr std::size_t kCountLanes = sizeof(Counts) / sizeof(std::int32_t);

inline Counts load_counts(const std::int32_t* unaligned) {
  Counts counts;
  std::memcpy(&counts, unaligned, sizeof counts);
  return counts;
}

inline void add_running_counts(const std::int32_t* counts, std::size_t size, std::size_t out_size,
                               std::int32_t* out) {
  const std::int32_t total = counts[size - 1];
  std::size_t i = 0;
  for (; i + kCountLanes <= size; i += kCountLanes) {
    const Counts sum = load_counts(out + i) + load_counts(counts + i);
    std::memcpy(out + i, &sum, sizeof sum);
  }
  for (; i < size; ++i) {
    out[i] += counts[i];
  }
  for (; i + kCountLanes <= out_size; i += kCountLanes) {
    const Counts sum = load_counts(out + i) + total;
    std::memcpy(out + i, &sum, sizeof sum);
  }
  for (; i < out_size; ++i) {
    out[i] += total;
  }
}

inline std::int32_t largest_rise(const std::int32_t* counts, std::size_t size, std::size_t lag) {
  Counts lanes{};
  std::size_t i = lag;
  for (; i + kCountLanes <= size; i += kCountLanes) {
    const Counts rise = load_counts(counts + i) - load_counts(counts + i - lag);
    lanes = rise > lanes ? rise : lanes;
  }
  std::int32_t largest = counts[std::min(lag, size) - 1];
  for (; i < size; ++i) {
    largest = std::max(largest, counts[i] - counts[i - lag]);
  }
  for (std::size_t lane = 0; lane < kCountLanes; ++lane) {
    const std::int32_t rise = lanes[lane];
    largest = std::max(largest, rise);
  }
  return largest;
}

}  // namespace trimreg::TRIMREG_LOOPS

#endif
