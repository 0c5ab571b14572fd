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
