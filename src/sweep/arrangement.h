#ifndef TRIMREG_SWEEP_ARRANGEMENT_H
#define TRIMREG_SWEEP_ARRANGEMENT_H

#include <cmath>
#include <cstdint>

#include "linalg/matrix.h"
#include "sweep/dyadic.h"

namespace trimreg {

using LineIndex = std::int32_t;
constexpr LineIndex kNoLine = -1;

// The line v = (slope * u + offset) / divisor, with a positive divisor.
struct ExactLine {
  Dyadic slope;
  Dyadic offset;
  Dyadic divisor;
  std::size_t label = 0;  // the caller's
};

// Where two lines cross. The default is to the right of every crossing.
struct Vertex {
  double at = kInfinity;  // u, rounded
  double radius = 0;      // bounds the rounding; NaN or infinite where nothing is known
  LineIndex shallow = kNoLine;
  LineIndex steep = kNoLine;
};

// Lines, numbered from the top as they lie on the far left, and the exact order of their crossings.
// Ties are broken as if line i were raised by e^(i + 1) for an infinitesimal e, so no three lines
// meet and no two coincide.
class Arrangement {
 public:
  // `plain` promises that each divisor is 1 and each slope and offset is a double.
  Arrangement(std::vector<ExactLine> lines, bool plain);

  [[nodiscard]] LineIndex size() const { return static_cast<LineIndex>(rounded_.size()); }
  [[nodiscard]] std::size_t label(LineIndex line) const { return exact(line).label; }
  [[nodiscard]] double slope(LineIndex line) const { return rounded_[line].slope; }
  [[nodiscard]] double offset(LineIndex line) const { return rounded_[line].offset; }
  [[nodiscard]] bool is_steeper(LineIndex line, LineIndex than) const {
    return rounded_[line].rank > rounded_[than].rank;
  }

  [[nodiscard]] Vertex vertex(LineIndex shallow, LineIndex steep) const {
    const Rounded& a = rounded_[shallow];
    const Rounded& b = rounded_[steep];
    const double run = b.slope - a.slope;
    const double at = (a.offset - b.offset) / run;
    double radius = kRounding * std::fabs(at) + kUnderflow;
    if (!plain_) {
      const double run_error = error_of(a.slope, b.slope);
      const double error = error_of(a.offset, b.offset) + std::fabs(at) * run_error;
      radius += run > 2 * run_error ? 2 * error / run : kInfinity;
    }
    return {at, radius, shallow, steep};
  }

  // Whether `a` is strictly to the left of `b`.
  [[nodiscard]] bool precedes(const Vertex& a, const Vertex& b) const {
    const double lead = b.at - a.at;
    return std::fabs(lead) > a.radius + b.radius ? lead > 0 : precedes_exactly(a, b);
  }

  // The lines from the top, just to the right of a vertex.
  [[nodiscard]] std::vector<LineIndex> order_after(const Vertex& last) const;

  static constexpr double kRounding = 4 * std::numeric_limits<double>::epsilon();
  static constexpr double kUnderflow = std::numeric_limits<double>::min();

 private:
  struct Rounded {
    double slope = 0;
    double offset = 0;
    LineIndex rank = 0;    // of the slope; parallel lines share one
    LineIndex source = 0;  // in `exact_`
  };

  // Modulo 2^128, in units of the lowest bit that any slope, or any offset, has.
  struct Whole {
    __extension__ unsigned __int128 slope = 0;
    __extension__ unsigned __int128 offset = 0;
  };

  void find_whole_numbers();
  static double error_of(double a, double b) {
    return kRounding * (std::fabs(a) + std::fabs(b)) + kUnderflow;
  }
  [[nodiscard]] const ExactLine& exact(LineIndex line) const {
    return exact_[rounded_[line].source];
  }
  // A part of line a less the same of line b, times both divisors.
  [[nodiscard]] Dyadic difference(const ExactLine& a, const ExactLine& b,
                                  Dyadic ExactLine::*part) const;
  [[nodiscard]] int compare_parts(const Rounded& a, const Rounded& b, double Rounded::*rounded,
                                  Dyadic ExactLine::*part) const;
  [[nodiscard]] int compare_places(const Vertex& a, const Vertex& b) const;
  [[nodiscard]] bool precedes_exactly(const Vertex& a, const Vertex& b) const;

  std::vector<ExactLine> exact_;
  std::vector<Rounded> rounded_;
  std::vector<Whole> whole_;  // empty unless the lines are plain and have few enough bits
  bool plain_;
};

}  // namespace trimreg

#endif
