#include "sweep/arrangement.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace trimreg {
namespace {

// NaN where a difference could overflow, which sends every decision to exact arithmetic.
double rounded_ratio(const Dyadic& a, const Dyadic& b) {
  const double value = ratio(a, b);
  return std::fabs(value) < 0x1p1022 ? value : std::numeric_limits<double>::quiet_NaN();
}

__extension__ using Wide = unsigned __int128;

// The values in units of the lowest bit that any can have; empty if those would be too long.
std::vector<Wide> as_whole_numbers(const Vector& values) {
  constexpr int kMostBits = 84;
  constexpr int kLargestExponent = 400;
  int highest = -kLargestExponent;
  int lowest = kLargestExponent;
  for (const double value : values) {
    if (std::isnan(value)) {
      return {};
    }
    highest = value != 0 ? std::max(highest, std::ilogb(value)) : highest;
    lowest = value != 0 ? std::min(lowest, std::ilogb(value) - 52) : lowest;
  }
  if (highest - lowest >= kMostBits || highest > kLargestExponent || lowest < -kLargestExponent) {
    return {};
  }
  std::vector<Wide> numbers;
  for (const double value : values) {
    const auto size = static_cast<Wide>(std::ldexp(std::fabs(value), -lowest));
    numbers.push_back(value < 0 ? -size : size);
  }
  return numbers;
}

}  // namespace

Arrangement::Arrangement(std::vector<ExactLine> lines, bool plain)
    : exact_(std::move(lines)), plain_(plain) {
  rounded_.reserve(exact_.size());
  for (const ExactLine& line : exact_) {
    rounded_.push_back({rounded_ratio(line.slope, line.divisor),
                        rounded_ratio(line.offset, line.divisor), 0, size()});
  }
  const auto by_slope = [this](const Rounded& a, const Rounded& b) {
    return compare_parts(a, b, &Rounded::slope, &ExactLine::slope);
  };
  // Sorting by offset first leaves parallel lines in order, and asks less of exact arithmetic.
  std::stable_sort(rounded_.begin(), rounded_.end(), [this](const Rounded& a, const Rounded& b) {
    return compare_parts(a, b, &Rounded::offset, &ExactLine::offset) > 0;
  });
  std::stable_sort(rounded_.begin(), rounded_.end(),
                   [&](const Rounded& a, const Rounded& b) { return by_slope(a, b) < 0; });
  for (std::size_t i = 1; i < rounded_.size(); ++i) {
    rounded_[i].rank = rounded_[i - 1].rank + by_slope(rounded_[i], rounded_[i - 1]);
  }
  if (plain) {
    find_whole_numbers();
  }
}

void Arrangement::find_whole_numbers() {
  Vector slopes;
  Vector offsets;
  for (const Rounded& line : rounded_) {
    slopes.push_back(line.slope);
    offsets.push_back(line.offset);
  }
  const std::vector<Wide> whole_slopes = as_whole_numbers(slopes);
  const std::vector<Wide> whole_offsets = as_whole_numbers(offsets);
  for (std::size_t i = 0; i < std::min(whole_slopes.size(), whole_offsets.size()); ++i) {
    whole_.push_back({whole_slopes[i], whole_offsets[i]});
  }
}

Dyadic Arrangement::difference(const ExactLine& a, const ExactLine& b,
                               Dyadic ExactLine::*part) const {
  return plain_ ? a.*part - b.*part : a.*part * b.divisor - b.*part * a.divisor;
}

int Arrangement::compare_parts(const Rounded& a, const Rounded& b, double Rounded::*rounded,
                               Dyadic ExactLine::*part) const {
  const double excess = a.*rounded - b.*rounded;
  if (std::fabs(excess) > error_of(a.*rounded, b.*rounded)) {
    return excess > 0 ? 1 : -1;
  }
  return difference(exact_[a.source], exact_[b.source], part).sign();
}

int Arrangement::compare_places(const Vertex& a, const Vertex& b) const {
  // Rounded data is full of ties. Doubles could not tell these vertices apart, so the two products
  // agree in their leading 46 bits of at most 170, and their difference fits in 128.
  if (!whole_.empty()) {
    const auto product = [this](const Vertex& rising, const Vertex& running) {
      return (whole_[rising.shallow].offset - whole_[rising.steep].offset) *
             (whole_[running.steep].slope - whole_[running.shallow].slope);
    };
    const Wide excess = product(a, b) - product(b, a);
    return excess >> 127U != 0 ? -1 : static_cast<int>(excess != 0);
  }
  const auto rise = [this](const Vertex& v) {
    return difference(exact(v.shallow), exact(v.steep), &ExactLine::offset);
  };
  const auto run = [this](const Vertex& v) {
    return difference(exact(v.steep), exact(v.shallow), &ExactLine::slope);
  };
  return compare(rise(a) * run(b), rise(b) * run(a));
}

bool Arrangement::precedes_exactly(const Vertex& a, const Vertex& b) const {
  if (a.steep == kNoLine || b.steep == kNoLine) {
    return a.steep != kNoLine;
  }
  if (a.shallow == b.shallow && a.steep == b.steep) {
    return false;
  }
  if (const int order = compare_places(a, b); order != 0) {
    return order < 0;
  }
  // Raising the shallow line moves a vertex right, the more so the smaller the angle. Raising the
  // steep line moves it left.
  if (a.shallow != b.shallow) {
    return a.shallow > b.shallow;
  }
  return rounded_[a.steep].rank != rounded_[b.steep].rank ? a.steep > b.steep : a.steep < b.steep;
}

std::vector<LineIndex> Arrangement::order_after(const Vertex& last) const {
  const auto have_crossed = [&](LineIndex upper, LineIndex lower) {
    return is_steeper(lower, upper) && !precedes(last, vertex(upper, lower));
  };
  std::vector<LineIndex> order(rounded_.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](LineIndex a, LineIndex b) {
    return a < b ? !have_crossed(a, b) : have_crossed(b, a);
  });
  return order;
}

}  // namespace trimreg
